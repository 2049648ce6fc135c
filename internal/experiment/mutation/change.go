package mutation

import (
	"bufio"
	"bytes"
	"errors"
	"fmt"
	"io"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/text/excerpt"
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
	// count is how many values a stretch changes, and is 0 for a change to one. Its value spans them all.
	count int
}

// String describes the change, as in "line 3, column score: 0.91 becomes 0.81".
func (c Change) String() string {
	v := c.value
	if c.file.editor != nil {
		return fmt.Sprintf("at %s: %s becomes %s", shortened(v.place), shortened(v.text), shortened(c.to))
	}
	where := fmt.Sprintf("line %d", v.line)
	if v.kind == record {
		return fmt.Sprintf("%s: %s is dropped", where, v.place)
	}
	if v.place != "" {
		where += ", " + shortened(v.place)
	}
	if c.count > 0 {
		return fmt.Sprintf("from %s: %d values change", where, c.count)
	}
	from, to := shortened(v.text), shortened(c.to)
	if v.kind == word {
		from, to = `"`+from+`"`, `"`+to+`"`
	}
	return fmt.Sprintf("%s: %s becomes %s", where, from, to)
}

func shortened(text string) string {
	const longest = 70
	return strings.ToValidUTF8(excerpt.Start(text, longest), "\uFFFD")
}

// stored returns the span that the change replaces in the payload, and its new bytes.
func (c Change) stored() (start, end int, replacement []byte) {
	f, encode := c.file, c.file.encoding.Encode
	mark := len(encode(nil))
	offset := func(at int) int {
		if len(encode([]byte("a"))) == mark+1 {
			return mark + at
		}
		return len(encode(f.head[:at])) // UTF-16, which is held whole
	}
	return offset(c.value.start), offset(c.value.end), encode([]byte(c.to))[mark:]
}

// DropsRecord reports whether the change drops a row, a line or an element.
func (c Change) DropsRecord() bool { return c.value.kind == record }

// Rereads reports whether Mutation reads the file again, which must then be as it was when it was opened.
func (c Change) Rereads() bool { return c.file.editor == nil && !c.file.whole }

// Mutation gives the change as a control declares it, for the file that a manifest calls name.
func (c Change) Mutation(name string) (claim.Mutation, error) {
	if c.file.editor != nil {
		return claim.Mutation{File: name, At: c.value.place, Find: c.value.text, Replace: c.to}, c.unfit()
	}
	find, replace, err := c.FindReplace()
	return claim.Mutation{File: name, Find: find, Replace: replace}, err
}

// FindReplace gives a change to a text as two texts: the first match of find in the file
// is the place to change. Both texts are valid UTF-8, whatever the file's encoding.
func (c Change) FindReplace() (find, replace string, err error) {
	const withinLine, widest = 40, 1024
	switch {
	case c.file.editor != nil:
		return "", "", ErrBinary
	case c.file.compression != tree.Uncompressed:
		return "", "", ErrCompressed
	}
	start, end, replacement := c.stored()
	base := max(0, start-4*widest)
	around, err := c.file.read(base, end+4*widest)
	if err != nil {
		return "", "", err
	}
	start, end = start-base, end-base
	if end > len(around) {
		return "", "", errChanged
	}
	if !utf8.Valid(around[start:end]) || !utf8.Valid(replacement) || (end-start > widest && c.count == 0) {
		return "", "", ErrAmbiguous
	}
	from, to := start, end
	if c.value.kind != record {
		from, to = widen(around, start, end, withinLine, "\r\n\uFEFF")
		from += len(around[from:start]) - len(bytes.TrimLeft(around[from:start], " \t"))
	}
	for more := 8; more <= 2*widest; more *= 2 {
		first, err := c.file.index(around[from:to])
		switch {
		case err != nil:
			return "", "", err
		case first == base+from:
			return string(around[from:to]), string(around[from:start]) + string(replacement) + string(around[end:to]), nil
		}
		from, to = widen(around, from, to, more, "")
	}
	return "", "", ErrAmbiguous
}

var errChanged = errors.New("it changed after it was read")

// read returns a span of an uncompressed file, or as much of it as there is.
func (f *File) read(from, to int) ([]byte, error) {
	if f.whole || to <= len(f.payload) {
		return f.payload[from:min(to, len(f.payload))], nil
	}
	stored, err := f.reopen()
	if err != nil {
		return nil, err
	}
	defer stored.Close()
	if _, err := io.CopyN(io.Discard, stored, int64(from)); err != nil {
		return nil, errors.Join(errChanged, err)
	}
	return io.ReadAll(io.LimitReader(stored, int64(to-from)))
}

// index returns where text first stands in an uncompressed file, or -1.
func (f *File) index(text []byte) (int, error) {
	if at := bytes.Index(f.payload, text); at >= 0 || f.whole {
		return at, nil
	}
	stored, err := f.reopen()
	if err != nil {
		return -1, err
	}
	defer stored.Close()
	window := bufio.NewReaderSize(stored, headBytes+len(text))
	for offset := 0; ; offset += headBytes {
		chunk, err := window.Peek(headBytes + len(text))
		if at := bytes.Index(chunk, text); at >= 0 {
			return offset + at, nil
		}
		if errors.Is(err, io.EOF) {
			return -1, nil
		} else if err != nil {
			return -1, err
		}
		_, _ = window.Discard(headBytes) // these bytes were just peeked at
	}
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
	if editor := c.file.editor; editor != nil {
		return tree.Compress(changed, c.file.compression, func(to io.Writer) error { return editor.Write(to, c.value.start, c.to) })
	}
	payload := tree.Payload(original, c.file.compression, tree.Limits{})
	defer payload.Close()
	start, end, replacement := c.stored()
	return tree.Compress(changed, c.file.compression, func(to io.Writer) error {
		if _, err := io.CopyN(to, payload, int64(start)); err != nil {
			return err
		}
		if _, err := io.CopyN(io.Discard, payload, int64(end-start)); err != nil {
			return err
		}
		_, err := io.Copy(to, io.MultiReader(bytes.NewReader(replacement), payload))
		return err
	})
}
