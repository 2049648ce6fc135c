package mutation

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format/strictjson"
)

// Limits on what is held of a JSON file.
const (
	mostScalars = 50_000
	// The fields after the first mostFields share one draw. They are most likely the keys of a map.
	mostFields = 2000
)

// isJSON reports whether head is one or more JSON documents or, if it is cut, the start of them.
func isJSON(head []byte, cut bool) bool {
	if bytes.IndexAny(bytes.TrimSpace(head), "{[") != 0 {
		return false
	}
	w := newJSONWalk(head, bytes.NewReader(head))
	err := w.documents(func() error { return w.scanner.Skip() })
	malformed, ok := errors.AsType[*strictjson.SyntaxError](err)
	return err == nil || (cut && ok && !bytes.ContainsAny(head[min(len(head), int(malformed.Offset)):], "\n"))
}

// jsonValues draws from the scalars of each field, and finds the first elements of lists.
func jsonValues(head []byte, text io.Reader) ([]value, error) {
	w := newJSONWalk(head, text)
	list := listWalk{walk: w}
	err := w.documents(func() error { return list.element(w.value) })
	var values []value
	for _, field := range w.order {
		for _, v := range field.items() {
			if v.kind != record {
				v.kind = kindOf(v.text, v.name)
			}
			values = append(values, v)
		}
	}
	return values, err
}

type jsonWalk struct {
	source  jsonSource
	scanner strictjson.Scanner
	// pointer leads to the value being read, and field is the same with * for each index. name is its last key.
	pointer, field []byte
	name           string

	fields map[string]*fieldDraw
	order  []*fieldDraw
	// held is how many values the fields hold together, and room how many each may.
	held, room int
}

type fieldDraw struct {
	sampler[value]
	group string
}

func newJSONWalk(head []byte, text io.Reader) *jsonWalk {
	whole := head[:1+bytes.LastIndexFunc(head, func(r rune) bool { return r < utf8.RuneSelf })]
	w := &jsonWalk{source: jsonSource{text: text, oneByte: !utf8.Valid(whole)}, fields: map[string]*fieldDraw{}, room: mostScalars}
	w.scanner.Reset(&w.source, strictjson.Options{NaN: true, Duplicates: true, MaxToken: 64 << 20})
	return w
}

func (w *jsonWalk) documents(read func() error) error {
	for {
		if _, err := w.scanner.Peek(); err != nil {
			if w.scanner.End() == nil {
				return w.source.err
			}
			return err
		}
		if err := read(); err != nil {
			return err
		}
	}
}

func (w *jsonWalk) offset() int { return int(w.scanner.Mark().Offset) }

// A listWalk offers to drop each of a list's first elements. Dropping all up to the next one takes the comma too.
type listWalk struct {
	walk                   *jsonWalk
	position, start, begun int
}

func (l *listWalk) element(read func() error) error {
	w := l.walk
	if _, err := w.scanner.Peek(); err != nil {
		return err
	}
	if l.position > 0 && l.position < 4 {
		w.add([]byte("elements"), value{kind: record, start: l.start, end: w.offset(), line: l.begun, place: "the element"})
	}
	l.position, l.start, l.begun = l.position+1, w.offset(), w.source.lineAt(w.offset())
	return read()
}

var pointerEscapes = strings.NewReplacer("~", "~0", "/", "~1")

// below reads the value under a key, or at an index if the key is nil.
func (w *jsonWalk) below(key []byte, index int) error {
	pointer, field, name := len(w.pointer), len(w.field), w.name
	w.pointer = append(w.pointer, '/')
	if key == nil {
		w.pointer = strconv.AppendInt(w.pointer, int64(index), 10)
	} else {
		w.pointer = append(w.pointer, pointerEscapes.Replace(string(key))...)
	}
	if len(bytes.Trim(key, "0123456789")) == 0 {
		w.field = append(w.field, "/*"...)
	} else {
		w.field, w.name = append(w.field, w.pointer[pointer:]...), string(key)
	}
	err := w.value()
	w.pointer, w.field, w.name = w.pointer[:pointer], w.field[:field], name
	return err
}

func (w *jsonWalk) value() error {
	kind, err := w.scanner.Peek()
	switch {
	case err != nil:
		return err
	case kind == strictjson.Object:
		return w.scanner.Object(func(key []byte) error { return w.below(append([]byte{}, key...), 0) })
	case kind == strictjson.Array:
		list := listWalk{walk: w}
		return w.scanner.Array(func(index int) error { return list.element(func() error { return w.below(nil, index) }) })
	}
	const longest = 4 << 10
	start := w.offset()
	written, err := w.scanner.Scalar()
	if err != nil || len(written) > longest {
		return err
	}
	if kind == strictjson.String && len(written) > 2 && !bytes.ContainsAny(written, "\\\x7f") {
		start, written = start+1, written[1:len(written)-1]
	} else if kind != strictjson.Number && kind != strictjson.Boolean {
		return nil
	}
	w.add(w.field, value{
		start: start, end: start + len(written), line: w.source.lineAt(start),
		text: string(written), name: w.name, place: "at " + string(w.pointer),
	})
	return nil
}

func (w *jsonWalk) add(group []byte, v value) {
	field := w.fields[string(group)]
	if field == nil && len(w.fields) >= mostFields && v.kind != record {
		group = []byte("others")
		field = w.fields[string(group)]
	}
	if field == nil {
		field = &fieldDraw{group: string(group)}
		w.fields[field.group], w.order = field, append(w.order, field)
	}
	v.group, field.room = field.group, w.room
	w.held -= field.held
	field.add(v, 1)
	w.held += field.held
	if w.held > mostScalars {
		w.thin()
	}
}

// thin takes from the longest fields, so that a rare one keeps all of its values.
func (w *jsonWalk) thin() {
	w.room = slices.MaxFunc(w.order, func(a, b *fieldDraw) int { return a.held - b.held }).held * 3 / 4
	w.held = 0
	for _, field := range w.order {
		field.room = w.room
		field.thin()
		w.held += field.held
	}
}

// A jsonSource feeds the scanner, and knows on which line each offset is.
type jsonSource struct {
	text io.Reader
	// oneByte says that the text is in an encoding such as Latin-1. DEL then stands in for what is not ASCII.
	oneByte bool
	err     error

	read    int
	afterCR bool
	// breaks holds the offsets of the line breaks that lineAt has not passed, and passed counts the others.
	breaks []int
	passed int
}

func (s *jsonSource) Read(p []byte) (int, error) {
	n, err := s.text.Read(p)
	for i, b := range p[:n] {
		switch {
		case b == '\r', b == '\n' && !s.afterCR:
			s.breaks = append(s.breaks, s.read+i)
		case b >= utf8.RuneSelf && s.oneByte:
			p[i] = 0x7f
		}
		s.afterCR = b == '\r'
	}
	s.read += n
	if err != nil && !errors.Is(err, io.EOF) {
		s.err = err
	}
	return n, err
}

// lineAt must be given offsets that never fall.
func (s *jsonSource) lineAt(offset int) int {
	for len(s.breaks) > 0 && s.breaks[0] < offset {
		s.breaks, s.passed = s.breaks[1:], s.passed+1
	}
	return 1 + s.passed
}
