package pdf

import (
	"bytes"
	"encoding/binary"
	"encoding/hex"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf16"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// deepest is how far references are followed in place. The links of an outline form chains of any length.
const deepest = 40

// A writer walks the graph of objects, with the keys of each dictionary in order, and writes the view.
type writer struct {
	*file
	source format.Source
	view   []byte
	// viewLimit bounds the view's length.
	viewLimit int
	// place is the page or other part that is being written, and path the way from there.
	place string
	path  []string
	// met holds where each object was first met.
	met map[int]string
	// postponed holds the objects that lay too deep, for the view's "tail".
	postponed []object
	// subsetTag is that of the font that is being written, as in "ABCDEF+".
	subsetTag string
	fonts     map[reference]*font
}

func (w *writer) meet(o object, place string) {
	if r, ok := o.(reference); ok {
		w.met[r.number] = place
	}
}

func (w *writer) quote(s string) { w.view = strictjson.AppendQuoted(w.view, []byte(s)) }

// end closes a list or an object whose members are each followed by a comma.
func (w *writer) end(bracket byte) {
	w.view = append(bytes.TrimSuffix(w.view, []byte(",")), bracket)
	w.checkRoom(0)
}

// checkRoom holds the view to its limit, together with so many bytes that are yet to join it.
func (w *writer) checkRoom(pending int) {
	if len(w.view)+pending > w.viewLimit {
		w.fail(fmt.Errorf("what the PDF holds %w of %d bytes", format.ErrTooLarge, w.viewLimit))
	}
}

func (w *writer) object(o object) {
	if w.err != nil {
		return
	}
	switch o := o.(type) {
	case nil:
		w.view = append(w.view, "null"...)
	case bool:
		w.view = strconv.AppendBool(w.view, o)
	case number:
		w.view = o.appendTo(w.view, "")
	case name:
		w.quote("/" + latin1(o))
	case text:
		w.quote(o.spelled())
	case keyword:
		w.quote("@keyword " + latin1(o))
	case reference:
		w.reference(o)
	case array:
		w.view = append(w.view, '[')
		for i, element := range o {
			w.inside(strconv.Itoa(i), element)
		}
		w.end(']')
	case dictionary:
		w.members(o, nil)
	case *stream:
		w.stream(o)
	}
}

func (w *writer) inside(step string, o object) {
	w.path = append(w.path, step)
	w.object(o)
	w.path, w.view = w.path[:len(w.path)-1], append(w.view, ',')
}

func (w *writer) reference(r reference) {
	o := w.resolve(r)
	switch {
	case isPlainValue(o):
		w.object(o)
	case w.met[r.number] != "":
		w.quote("@same as " + w.met[r.number])
	case len(w.path) > deepest:
		w.met[r.number], w.postponed = fmt.Sprintf("tail %d", len(w.postponed)), append(w.postponed, o)
		w.quote("@same as " + w.met[r.number])
	default:
		w.met[r.number] = w.place + ": " + strings.Join(w.path, "/")
		w.object(o)
	}
}

// isPlainValue reports whether an object means the same whether it is shared or written out: one value, or a few numbers such as a page's size.
func isPlainValue(o object) bool {
	const few = 16
	switch o := o.(type) {
	case array:
		return len(o) <= few && !slices.ContainsFunc(o, func(element object) bool { return !isNumberObject(element) })
	case dictionary, *stream:
		return false
	}
	return true
}

// members writes a dictionary, and lets more add members of its own.
func (w *writer) members(d dictionary, more func()) {
	outerTag := w.subsetTag
	for _, key := range []name{"BaseFont", "FontName"} {
		if tag := subsetTagOf(w.name(d[key])); tag != "" {
			w.subsetTag = tag
		}
	}
	w.view = append(w.view, '{')
	for _, key := range slices.Sorted(maps.Keys(d)) {
		value := d[key]
		if w.isLeftOut(key, w.resolve(value)) {
			continue
		}
		if n := w.name(value); w.subsetTag != "" && subsetTagOf(n) == w.subsetTag {
			value = n[len(w.subsetTag):]
		} else if key == "PTEX.InfoDict" && w.dictionary(value) != nil { // pdfTeX keeps that of each figure that it includes.
			value = withoutProducer(w.dictionary(value))
		}
		step := strings.ReplaceAll(latin1(key), "@", "@@")
		w.quote(step)
		w.view = append(w.view, ':')
		w.inside(step, value)
	}
	if more != nil {
		more()
	}
	w.end('}')
	w.subsetTag = outerTag
}

// isLeftOut knows the dates and XMP. An entry that is null is the same as none.
func (w *writer) isLeftOut(key name, value object) bool {
	switch value := value.(type) {
	case nil:
		return true
	case text:
		return key == "CreationDate" || key == "ModDate" || key == "LastModified" || key == "M" && strings.HasPrefix(string(value), "D:")
	case *stream:
		return key == "Metadata" && w.name(value.dictionary["Subtype"]) == "XML"
	}
	return false
}

func (w *writer) stream(s *stream) {
	data, d := w.decode(s)
	key := func(name string) { w.view = append(w.view, `"`+name+`":`...) }
	isDrawing := w.name(d["Subtype"]) == "Form" || w.integer(d["PatternType"], 0) == 1
	if isDrawing && d["Filter"] == nil {
		w.members(d, func() { w.content("@", data, d["Resources"]) })
	} else if picture := w.picture(d, data); picture != nil {
		w.members(d, func() {
			key("@picture")
			w.view = append(w.view, picture...)
		})
	} else {
		w.members(d, func() {
			key("@data")
			if w.subsetTag != "" {
				data = bytes.ReplaceAll(data, []byte(w.subsetTag), []byte("SUBSET+"))
			}
			if len(w.path) > 0 && strings.HasPrefix(w.path[len(w.path)-1], "FontFile") {
				data = withoutFontDates(data)
			}
			w.quote(format.Digest(data))
		})
	}
}

// appendTo writes a number as JSON has it, with no needless zeros. A whole number is followed by whole.
func (n number) appendTo(view []byte, whole string) []byte {
	digits, fraction, _ := strings.Cut(strings.TrimLeft(string(n), "+-"), ".")
	digits, fraction = strings.TrimLeft(digits, "0"), strings.TrimRight(fraction, "0")
	if n[0] == '-' && (digits != "" || fraction != "") {
		view = append(view, '-')
	}
	if digits == "" {
		digits = "0"
	}
	view = append(view, digits...)
	if fraction == "" {
		return append(view, whole...)
	}
	return append(append(view, '.'), fraction...)
}

// latin1 makes each byte the character of its number.
func latin1[Bytes ~string](raw Bytes) string {
	runes := make([]rune, len(raw))
	for i := range len(raw) {
		runes[i] = rune(raw[i])
	}
	return string(runes)
}

func fromUTF16(raw string) string {
	units := make([]uint16, len(raw)/2)
	for i := range units {
		units[i] = binary.BigEndian.Uint16([]byte(raw[2*i : 2*i+2]))
	}
	return string(utf16.Decode(units))
}

// spelled gives "(text)" for what can be read, and otherwise one word of hexadecimal digits.
func (t text) spelled() string {
	raw := string(t)
	if units, isUnicode := strings.CutPrefix(raw, "\xfe\xff"); isUnicode && len(units)%2 == 0 {
		if decoded := fromUTF16(units); !strings.ContainsRune(decoded, unicode.ReplacementChar) {
			return "(" + decoded + ")"
		}
	}
	if strings.ContainsFunc(raw, func(r rune) bool { return r > '~' || r < ' ' && r != '\n' && r != '\r' && r != '\t' }) {
		return "x" + hex.EncodeToString([]byte(raw))
	}
	return "(" + raw + ")"
}
