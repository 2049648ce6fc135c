package mutation

import (
	"bytes"
	"errors"
	"strconv"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var index = lazyregexp.New(`/\d+\b`)

var errEnough = errors.New("enough values were found")

// jsonValues finds the scalars and list elements in one or more JSON documents.
// It reports false if the text is something else.
func jsonValues(text []byte, cut bool) ([]value, bool) {
	if bytes.IndexAny(bytes.TrimSpace(text), "{[") != 0 {
		return nil, false
	}
	w := jsonWalk{text: validAtSameOffsets(text)}
	for previous := -1; len(bytes.TrimSpace(w.text[w.base:])) > 0; {
		w.scanner.ResetBytes(w.text[w.base:], strictjson.Options{NaN: true, Duplicates: true})
		w.noteElement(previous, w.next(), w.documents)
		previous = w.next()
		if err := w.value(""); err != nil {
			malformed, ok := errors.AsType[*strictjson.SyntaxError](err)
			atCut := cut && ok && !bytes.ContainsAny(w.text[min(len(w.text), w.base+int(malformed.Offset)):], "\n")
			return w.values, atCut || errors.Is(err, errEnough)
		}
		w.base, w.documents = w.offset(), w.documents+1
	}
	return w.values, true
}

// validAtSameOffsets stands in for each byte that is not UTF-8, so that a one-byte encoding can be read too.
func validAtSameOffsets(text []byte) []byte {
	valid := bytes.Clone(text)
	for at := 0; at < len(valid); {
		r, size := utf8.DecodeRune(valid[at:])
		if r == utf8.RuneError && size == 1 {
			valid[at] = '?'
		}
		at += size
	}
	return valid
}

type jsonWalk struct {
	text    []byte
	scanner strictjson.Scanner
	// base is where the document being read starts, after so many others.
	base, documents int
	values          []value
}

func (w *jsonWalk) offset() int { return w.base + int(w.scanner.Mark().Offset) }

// next returns where the next value starts.
func (w *jsonWalk) next() int {
	return len(w.text) - len(bytes.TrimLeft(w.text[w.offset():], " \t\r\n"))
}

// noteElement offers to drop each of a list's first elements. Dropping all up to the next one takes the comma too.
func (w *jsonWalk) noteElement(previous, start, position int) {
	if position > 0 && position < 4 {
		w.values = append(w.values, value{kind: record, start: previous, end: start, group: "elements", place: "the element"})
	}
}

// value reads the next value, which lies at a JSON pointer.
func (w *jsonWalk) value(pointer jsontext.Pointer) error {
	if len(w.values) >= maxValues {
		return errEnough
	}
	kind, err := w.scanner.Peek()
	switch {
	case err != nil:
		return err
	case kind == strictjson.Object:
		return w.scanner.Object(func(key []byte) error { return w.value(pointer.AppendToken(string(key))) })
	case kind == strictjson.Array:
		previous := 0
		return w.scanner.Array(func(position int) error {
			w.noteElement(previous, w.next(), position)
			previous = w.next()
			return w.value(pointer.AppendToken(strconv.Itoa(position)))
		})
	}
	start := w.next()
	written, err := w.scanner.Scalar()
	switch {
	case err != nil:
	case kind == strictjson.String && len(written) > 2 && !bytes.ContainsRune(written, '\\'):
		w.addScalar(pointer, start+1, start+len(written)-1)
	case kind == strictjson.Number, kind == strictjson.Boolean:
		w.addScalar(pointer, start, start+len(written))
	}
	return err
}

func (w *jsonWalk) addScalar(pointer jsontext.Pointer, start, end int) {
	name := jsontext.Pointer(index().ReplaceAllString(string(pointer), "")).LastToken()
	w.values = append(w.values, value{
		kind: kindOf(string(w.text[start:end]), name), start: start, end: end,
		group: index().ReplaceAllString(string(pointer), "/*"), name: name, place: "at " + string(pointer),
	})
}
