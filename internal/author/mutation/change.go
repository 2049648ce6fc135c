package mutation

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/files/tree"
)

// The reasons why a change cannot be written as a control's find and replace.
var (
	ErrCompressed = errors.New("it is compressed, and a control can only replace bytes as they are stored")
	ErrAmbiguous  = errors.New("no text of a sensible length is first found at that value")
)

// Change is one change to a File.
type Change struct {
	file  *File
	value value
	to    string
}

// String describes the change, as in "line 3, column score: 0.91 becomes 0.81".
func (c Change) String() string {
	v := c.value
	where := fmt.Sprintf("line %d", 1+bytes.Count(withLF(c.file.text[:v.start]), []byte("\n")))
	from, to := shortened(c.file.textOf(v)), shortened(c.to)
	switch v.kind {
	case record:
		return fmt.Sprintf("%s: %s is dropped", where, v.place)
	case word:
		from, to = `"`+from+`"`, `"`+to+`"`
	}
	if v.place != "" {
		where += ", " + shortened(v.place)
	}
	return fmt.Sprintf("%s: %s becomes %s", where, from, to)
}

func shortened(text string) string {
	const longest = 70
	if runes := []rune(text); len(runes) > longest {
		return string(runes[:longest]) + "…"
	}
	return strings.ToValidUTF8(text, "\uFFFD")
}

// stored returns the span that the change replaces in the payload, and its new bytes.
func (c Change) stored() (start, end int, replacement []byte) {
	encode, text := c.file.encoding.Encode, c.file.text
	mark := len(encode(nil))
	start = len(encode(text[:c.value.start]))
	return start, start + len(encode(text[c.value.start:c.value.end])) - mark, encode([]byte(c.to))[mark:]
}

// FindReplace gives the change as a control declares it: the first match of find in the file
// is the place to change. Both texts are valid UTF-8, whatever the file's encoding.
func (c Change) FindReplace() (find, replace string, err error) {
	const withinLine, widest = 40, 1024
	if c.file.compression != tree.Uncompressed {
		return "", "", ErrCompressed
	}
	payload := c.file.payload
	start, end, replacement := c.stored()
	if !utf8.Valid(payload[start:end]) || !utf8.Valid(replacement) || end-start > widest {
		return "", "", ErrAmbiguous
	}
	from, to := start, end
	if c.value.kind != record {
		from, to = widen(payload, start, end, withinLine, "\r\n\uFEFF")
		from += len(payload[from:start]) - len(bytes.TrimLeft(payload[from:start], " \t"))
	}
	for more := 8; bytes.Index(payload, payload[from:to]) != from; more *= 2 {
		if more > widest {
			return "", "", ErrAmbiguous
		}
		from, to = widen(payload, from, to, more, "")
	}
	return string(payload[from:to]), string(payload[from:start]) + string(replacement) + string(payload[end:to]), nil
}

// widen moves each end of a span outward by about n bytes, up to a stop or to what is not UTF-8.
func widen(text []byte, start, end, n int, stops string) (int, int) {
	passable := func(r rune) bool { return r != utf8.RuneError && !strings.ContainsRune(stops, r) }
	for limit := start - n; start > limit; {
		r, size := utf8.DecodeLastRune(text[:start])
		if !passable(r) {
			break
		}
		start -= size
	}
	for limit := end + n; end < limit; {
		r, size := utf8.DecodeRune(text[end:])
		if !passable(r) {
			break
		}
		end += size
	}
	return start, end
}

// Apply copies the whole file from original to changed, with the change made.
// A compressed file is compressed again.
func (c Change) Apply(changed io.Writer, original io.Reader) error {
	payload := tree.Payload(original, c.file.compression, tree.Limits{})
	defer payload.Close()
	start, end, replacement := c.stored()
	if _, err := io.CopyN(io.Discard, payload, int64(end)); err != nil {
		return err
	}
	content := io.MultiReader(bytes.NewReader(c.file.payload[:start]), bytes.NewReader(replacement), payload)
	return tree.Compress(changed, c.file.compression, func(to io.Writer) error {
		_, err := io.Copy(to, content)
		return err
	})
}
