package eps

import (
	"context"

	"github.com/recheck/recheck/internal/format/drawing"
)

// Recognize reports whether a file that starts with head looks like PostScript.
func Recognize(head []byte) bool { return starts(head, "%!") || starts(head, binaryMagic) }

// Pages returns one page, all of which is unread.
func Pages(context.Context, []byte) ([]*drawing.Page, error) {
	return []*drawing.Page{{Unread: []string{"a PostScript program"}}}, nil
}
