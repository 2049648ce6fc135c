package normal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"errors"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/files/spool"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/numeral"
	"github.com/recheck/recheck/internal/text/excerpt"
)

// A Value is something that a place selected.
type Value struct {
	// Kind is that of a JSON value, or 0 for a span or a cell.
	Kind strictjson.Kind
	// Text is a string, span or cell itself, a number or literal as it is
	// written, and the digest of an array or object.
	Text []byte
	// Comma says that a number may have a decimal comma here.
	Comma bool
}

// scalarValue keeps the text of a string in room.
func scalarValue(written []byte, room *[]byte) Value {
	kind := strictjson.KindOf(written)
	if kind != strictjson.String {
		return Value{Kind: kind, Text: written}
	}
	*room = strictjson.AppendText((*room)[:0], written)
	return Value{Kind: kind, Text: *room}
}

func literalValue(text []byte) (Value, error) {
	var s strictjson.Scanner
	var f strictjson.Form
	text = bytes.TrimSpace(text)
	s.ResetBytes(text, strictjson.Options{})
	if err := s.Encode(&f); err != nil {
		return Value{}, err
	}
	if kind := strictjson.KindOf(text); kind == strictjson.Array || kind == strictjson.Object {
		sum := f.Sum(0)
		return Value{Kind: kind, Text: sum[:]}, nil
	}
	return scalarValue(text, new([]byte)), nil
}

// IsText reports whether the value is a span or a cell.
func (v Value) IsText() bool { return v.Kind == 0 }

func (v Value) isString() bool { return v.IsText() || v.Kind == strictjson.String }

// Number returns the text of a JSON number, or of a span or cell that is one.
func (v Value) Number() ([]byte, bool) {
	if !v.IsText() {
		return v.Text, v.Kind == strictjson.Number
	}
	text := v.Text
	if v.Comma {
		text = bytes.Replace(text, []byte(","), []byte("."), 1)
	}
	return text, decimal.Valid(text)
}

// isMissing reports whether the value stands for no finite number, as NaN, null and NA do.
func (v Value) isMissing() bool {
	return v.Kind == strictjson.Null || v.Kind == strictjson.NonFinite || v.isString() && numeral.IsMissing(v.Text)
}

// equals is typed equality, in which spans and cells are strings.
func (v Value) equals(w Value) bool {
	if v.Kind != w.Kind && (!v.isString() || !w.isString()) {
		return false
	}
	return bytes.Equal(v.Text, w.Text) ||
		v.Kind == strictjson.Number && bytes.Equal(strictjson.AppendScalar(nil, v.Text), strictjson.AppendScalar(nil, w.Text))
}

// SameAs is equality for a same rule: a span or cell also equals a JSON number of its exact value.
func (v Value) SameAs(w Value) bool {
	a, aIsNumber := v.Number()
	b, bIsNumber := w.Number()
	if v.Kind != w.Kind && aIsNumber && bIsNumber {
		return decimal.Equal(a, b)
	}
	return v.equals(w)
}

// String shows the value in a message.
func (v Value) String() string {
	switch {
	case v.isString():
		return string(strictjson.AppendQuoted(nil, []byte(Shorten(string(v.Text), 0))))
	case v.Kind == strictjson.Array || v.Kind == strictjson.Object:
		return v.Kind.String()
	}
	return Shorten(string(v.Text), 0)
}

// shownLength is how many bytes of a value or line a report shows.
const shownLength = 240

// Shorten cuts a long text down to the part around an offset.
func Shorten(text string, around int) string { return excerpt.Around(text, around, shownLength) }

func commonPrefix[T string | []byte](a, b T) (n int) {
	for n < len(a) && n < len(b) && a[n] == b[n] {
		n++
	}
	return n
}

// shortenBoth keeps the first difference of two texts in sight.
func shortenBoth(a, b string) (string, string) {
	at := commonPrefix(a, b)
	return Shorten(a, at), Shorten(b, at)
}

// A Log is a list of values of any length, with their positions.
type Log struct {
	buffer *spool.Buffer
	lastAt string
	record []byte
}

func (l *Log) add(v Value, p Position) error {
	shared, kind := commonPrefix(l.lastAt, p.At), int(v.Kind)<<1
	if v.Comma {
		kind |= 1
	}
	l.record, l.lastAt = l.record[:0], p.At
	for _, n := range [...]int{kind, p.Line, shared, len(p.At) - shared, len(v.Text)} {
		l.record = binary.AppendUvarint(l.record, uint64(n))
	}
	l.record = append(append(l.record, p.At[shared:]...), v.Text...)
	_, err := l.buffer.Write(l.record)
	return err
}

// A LogReader steps through a Log. Its Value is valid until the next step.
type LogReader struct {
	Value
	source *bufio.Reader
	at     []byte
	line   int
	err    error
}

// Reader starts before the first value. A nil Log is empty.
func (l *Log) Reader() *LogReader {
	if l == nil {
		return &LogReader{err: io.EOF}
	}
	return &LogReader{source: bufio.NewReaderSize(l.buffer.Reader(), int(min(l.buffer.Size(), 32<<10)))}
}

// Next moves to the next value, and reports whether there is one.
func (r *LogReader) Next() bool {
	var fields [5]uint64
	for i := 0; i < len(fields) && r.err == nil; i++ {
		fields[i], r.err = binary.ReadUvarint(r.source)
	}
	if r.err != nil {
		return false
	}
	r.Kind, r.Comma, r.line = strictjson.Kind(fields[0]>>1), fields[0]&1 == 1, int(fields[1])
	r.at = r.read(r.at[:fields[2]], int(fields[3]))
	r.Text = r.read(r.Text[:0], int(fields[4]))
	return r.err == nil
}

func (r *LogReader) read(dst []byte, n int) []byte {
	dst = slices.Grow(dst, n)[:len(dst)+n]
	if r.err == nil {
		_, r.err = io.ReadFull(r.source, dst[len(dst)-n:])
	}
	return dst
}

// Position returns where the value stands.
func (r *LogReader) Position() Position { return Position{At: string(r.at), Line: r.line} }

// Beside reports whether two readers are at one position.
func (r *LogReader) Beside(other *LogReader) bool {
	return r.line == other.line && bytes.Equal(r.at, other.at)
}

// Err returns what ended the reading, unless it was the end of the Log.
func (r *LogReader) Err() error {
	if errors.Is(r.err, io.EOF) {
		return nil
	}
	return r.err
}
