package readout

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"golang.org/x/text/encoding/charmap"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/files/lfspointer"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/published"
)

// maxPaperBytes is the size of the largest file, or of the text in it, that a quotation is sought in.
const maxPaperBytes = 64 << 20

var errLargePaper = fmt.Errorf("it passes the limit of %d MiB", maxPaperBytes>>20)

// Quotes reports whether a quotation stands in the file at path: in its text, or in the strings that its format
// gives, as of a notebook. The error says that the file is not text, so that an absence there shows nothing.
func Quotes(ctx context.Context, path, quotation string, limits compare.Limits) (bool, error) {
	f := newFile(ctx, path, limits)
	var text []byte
	err := f.view(func(view io.Reader) (err error) {
		text, err = io.ReadAll(io.LimitReader(view, maxPaperBytes+1))
		return err
	})
	switch {
	case err != nil:
		return false, err
	case len(text) > maxPaperBytes:
		return false, errLargePaper
	case lfspointer.Starts(text):
		return false, errors.New("it is a Git LFS pointer")
	}
	isText := !bytes.Contains(text, []byte{0}) && !bytes.HasPrefix(text, []byte("%PDF-"))
	if isText && !utf8.Valid(text) {
		text, _ = charmap.Windows1252.NewDecoder().Bytes(text) // it decodes any bytes
	}
	if isText && published.Stands(quotation, string(text)) || f.stringsHold(quotation) {
		return true, nil
	}
	if !isText {
		return false, errors.New("it is not text; quote the paper's source")
	}
	return false, ctx.Err()
}

// stringsHold looks for a quotation in the strings of a file whose format has values, each after the one before.
func (f *file) stringsHold(quotation string) bool {
	f.format, _ = f.recognize(func(candidate *format.Format) bool { return candidate.Shape == format.Values })
	var text []byte
	return f.format != nil && f.scan(func(s *strictjson.Scanner) error { return gatherStrings(s, &text) }) == nil &&
		published.Stands(quotation, string(text))
}

func gatherStrings(s *strictjson.Scanner, text *[]byte) error {
	switch kind, err := s.Peek(); {
	case err != nil:
		return err
	case len(*text) > maxPaperBytes:
		return errLargePaper
	case kind == strictjson.Object:
		return s.Object(func([]byte) error { return gatherStrings(s, text) })
	case kind == strictjson.Array:
		return s.Array(func(int) error { return gatherStrings(s, text) })
	case kind == strictjson.String:
		content, err := readText(s, kind)
		*text = append(append(*text, content...), ' ')
		return err
	}
	return s.Skip()
}
