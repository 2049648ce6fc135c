// Package plain holds the formats that decode nothing.
package plain

import "github.com/recheck/recheck/internal/format"

func init() {
	format.Register(
		&format.Format{Name: "bytes", Shape: format.Text, Native: true},
		&format.Format{Name: "bytes+eol", Shape: format.Text, Native: true, AnyLineEnd: true},
		&format.Format{Name: "present", Shape: format.Unread},
	)
}
