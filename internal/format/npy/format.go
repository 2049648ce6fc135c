package npy

import (
	"bytes"
	"context"

	"github.com/recheck/recheck/internal/format"
)

func init() {
	format.Register(&format.Format{
		Name: "npy", Shape: format.Values, NaN: true, Suffixes: []string{".npy"},
		Labels: []string{"dtype", "shape"},
		Magic:  func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) },
		Open: func(_ context.Context, file format.Source) (format.View, error) {
			return open(file), nil
		},
		Edit:    edit,
		Damages: []format.Damage{{Label: "a truncated array", Keep: format.AllButLastByte}},
	})
}
