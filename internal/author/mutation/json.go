package mutation

import (
	"bytes"
	"errors"
	"io"
	"strings"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var (
	// Python's non-finite numbers become empty lists of the same length.
	nonFinite = strings.NewReplacer("NaN", "[ ]", "-Infinity", "[       ]", "Infinity", "[      ]")
	index     = lazyregexp.New(`/\d+\b`)
)

// jsonValues finds the scalars and list elements in one or more JSON documents.
// It reports false if the text is something else.
func jsonValues(text []byte, cut bool) ([]value, bool) {
	if bytes.IndexAny(bytes.TrimSpace(text), "{[") != 0 {
		return nil, false
	}
	finite := bytes.NewBufferString(nonFinite.Replace(string(text)))
	w := jsonWalk{text: text, elements: map[int]int{},
		decoder: jsontext.NewDecoder(finite, jsontext.AllowDuplicateNames(true), jsontext.AllowInvalidUTF8(true))}
	for len(w.values) < maxValues {
		if err := w.next(); err != nil {
			return w.values, errors.Is(err, io.EOF) || (cut && errors.Is(err, io.ErrUnexpectedEOF))
		}
	}
	return w.values, true
}

type jsonWalk struct {
	text    []byte
	decoder *jsontext.Decoder
	values  []value
	// elements holds, for each depth, where the latest element of its list starts.
	elements map[int]int
}

func (w *jsonWalk) next() error {
	depth := w.decoder.StackDepth()
	parent, position := w.decoder.StackIndex(depth)
	start := len(w.text) - len(bytes.TrimLeft(w.text[w.decoder.InputOffset():], " \t\r\n,:"))
	token, err := w.decoder.ReadToken()
	if err != nil {
		return err
	}
	tokenKind := token.Kind()
	if isName := parent == '{' && position%2 == 0; isName || tokenKind == ']' {
		return nil
	}
	if parent != '{' {
		// Dropping all up to the next element takes the comma too.
		if position > 0 && position < 4 {
			w.values = append(w.values, value{kind: record, start: w.elements[depth], end: start, group: "elements", place: "the element"})
		}
		w.elements[depth] = start
	}
	end := int(w.decoder.InputOffset())
	switch tokenKind {
	case '"':
		if end-start > 2 && !bytes.ContainsRune(w.text[start:end], '\\') {
			w.addScalar(start+1, end-1)
		}
	case '0', 't', 'f':
		w.addScalar(start, end)
	}
	return nil
}

func (w *jsonWalk) addScalar(start, end int) {
	pointer := w.decoder.StackPointer()
	name := jsontext.Pointer(index().ReplaceAllString(string(pointer), "")).LastToken()
	w.values = append(w.values, value{
		kind: kindOf(string(w.text[start:end]), name), start: start, end: end,
		group: index().ReplaceAllString(string(pointer), "/*"), name: name, place: "at " + string(pointer),
	})
}
