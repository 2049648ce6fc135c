package table

import (
	"bytes"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Where the comma is the decimal mark, a spreadsheet may set thousands apart with points, so 1.200 is no fraction.
var (
	pointedCell = lazyregexp.New(`(?:^|;)"? *[-+]?[1-9]\d{0,2}(?:\.\d{3})+(?:,\d+)? *"?(?:;|$)`)
	commaCell   = lazyregexp.New(`(?:^|;)"? *[-+]?[\d.]*\d,\d+(?:[eE][-+]?\d+)?[ %]*"?(?:;|$)`)
)

// GroupsThousands reports whether a row with semicolons has both a decimal comma and a cell for which HasThousands holds.
func GroupsThousands(row []byte) bool {
	return bytes.IndexByte(row, '.') >= 0 && bytes.IndexByte(row, ',') >= 0 && pointedCell().Match(row) && commaCell().Match(row)
}

// HasThousands reports whether a cell is a number with a point before each group of three digits.
func HasThousands(cell []byte) bool { return pointedCell().Match(cell) }
