package controls

import (
	"bytes"
	"fmt"
	"strings"

	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/rule/span"
)

// A spelling says how a value's text is written in its file.
type spelling uint8

const (
	verbatim   spelling = iota
	jsonValue           // a whole value, with a string's quotes
	inString            // inside the quotes of a JSON string
	inCSVQuote          // inside the quotes of a cell
)

// A value is a stretch of a doc: a JSON value, a cell, a line or a span.
type value struct {
	doc        *doc
	start, end int
	spelling   spelling
	text       string // with escapes undone; empty for an object or array
	node       *node  // the JSON value that it is, or lies in
	row        *row   // the CSV row that it lies in

	// rigid is set for a number in text that no other can safely replace.
	rigid bool

	host   *value // for a span, what the pattern was matched against
	groups []int  // and the offsets of its groups in the host's text
}

func (n *node) value() *value {
	v := &value{doc: n.doc, start: n.start, end: n.end, spelling: jsonValue, node: n}
	switch {
	case n.kind() == '"':
		v.text = unquote(n.raw())
	case !n.isContainer():
		v.text = string(n.raw())
	}
	return v
}

func (d *doc) stretch(start, end int) *value {
	return &value{doc: d, start: start, end: end, text: string(d.text[start:end])}
}

// kind is that of a JSON value. A span or a cell counts as a string.
func (v *value) kind() byte {
	if v.spelling == jsonValue {
		return v.node.kind()
	}
	return '"'
}

func (v *value) isContainer() bool { return v.kind() == '{' || v.kind() == '[' }

// A site identifies a value. A string and a span of all of it have the same site.
type site struct {
	doc        *doc
	start, end int
}

func (v *value) site() site {
	if v.spelling == jsonValue && v.kind() == '"' {
		return site{v.doc, v.start + 1, v.end - 1}
	}
	return site{v.doc, v.start, v.end}
}

func (s site) holds(inner site) bool { return s.start <= inner.start && inner.end <= s.end }

// innerSpelling is how the bytes of a string's site are written.
func (v *value) innerSpelling() spelling {
	if v.spelling == jsonValue {
		return inString
	}
	return v.spelling
}

func (s spelling) read(written []byte) string {
	switch s {
	case inString:
		return unquote(fmt.Appendf(nil, `"%s"`, written))
	case inCSVQuote:
		return strings.ReplaceAll(string(written), `""`, `"`)
	default:
		return string(written)
	}
}

// set returns the edit that gives the value another text, and keeps its type.
func (v *value) set(text string) edit {
	at := v.site()
	switch {
	case v.kind() != '"':
	case v.innerSpelling() == inString:
		quoted := quote(text)
		text = quoted[1 : len(quoted)-1]
	case v.spelling == inCSVQuote:
		text = strings.ReplaceAll(text, `"`, `""`)
	}
	return edit{v.doc, at.start, at.end, text}
}

// replace returns the edit that writes text in the value's place, as it is.
func (v *value) replace(text string) edit { return edit{v.doc, v.start, v.end, text} }

// offsets returns a function from offsets in a string's text to offsets in its file.
func (v *value) offsets() func(int) int {
	at := v.site()
	written := v.doc.text[at.start:at.end]
	if len(written) == len(v.text) {
		return func(offset int) int { return at.start + offset }
	}
	table := make([]int, 0, len(v.text)+1)
	for i := 0; i < len(written); {
		width, stands := v.innerSpelling().unit(written[i:])
		for range stands {
			table = append(table, at.start+i)
		}
		i += width
	}
	table = append(table, at.end)
	return func(offset int) int { return table[min(offset, len(table)-1)] }
}

// unit gives the width of the first byte or escape, and how many bytes it stands for.
func (s spelling) unit(written []byte) (width, stands int) {
	const escape, pair = len(`\u0000`), 2 * len(`\u0000`)
	switch {
	case s == inCSVQuote && written[0] == '"':
		return 2, 1
	case s != inString || written[0] != '\\':
		return 1, 1
	case written[1] != 'u':
		return 2, 1
	}
	stands = len(s.read(written[:escape]))
	if stands == 3 && len(written) >= pair && string(written[escape:escape+2]) == `\u` {
		if both := s.read(written[:pair]); len(both) == 4 && both[0] >= 0xF0 {
			return pair, 4
		}
	}
	return escape, stands
}

// parts returns a function that cuts a span out of a string, by offsets in its text.
func (v *value) parts() func(from, to int) *value {
	inFile := v.offsets()
	return func(from, to int) *value {
		return &value{doc: v.doc, start: inFile(from), end: inFile(to), spelling: v.innerSpelling(),
			text: v.text[from:to], node: v.node, row: v.row, host: v}
	}
}

// spans returns what a pattern selects in the lines of a string.
func (v *value) spans(pattern *span.Pattern) (spans []*value) {
	var part func(from, to int) *value
	for rest, offset := v.text, 0; ; offset = len(v.text) - len(rest) {
		line, after, ended := strings.Cut(rest, "\n")
		if ended {
			line = strings.TrimSuffix(line, "\r")
		}
		for _, match := range pattern.Find([]byte(line)) {
			if part == nil {
				part = v.parts()
			}
			found := part(offset+match.Start, offset+match.End)
			for _, at := range match.Groups {
				if at >= 0 {
					at += offset
				}
				found.groups = append(found.groups, at)
			}
			spans = append(spans, found)
		}
		rest = after
		if rest == "" {
			return spans
		}
	}
}

// field returns the value of that name in the same row, or in the nearest
// enclosing object that has one.
func (v *value) field(name string) *value {
	if v.row != nil {
		return v.row.cell(name)
	}
	for n := v.node; n != nil; n = n.parent {
		if n.kind() != '{' {
			continue
		}
		if child := n.child(selector.Key(name)); child != nil {
			return child.value()
		}
	}
	return nil
}

// String names the value in a control's label.
func (v *value) String() string {
	var label string
	if v.node != nil {
		label = fmt.Sprintf("%s %s", v.doc.name, v.node.path())
	} else {
		before := v.doc.text[:v.start]
		label = fmt.Sprintf("%s:%d:%d", v.doc.name, 1+bytes.Count(before, []byte("\n")), v.start-bytes.LastIndexByte(before, '\n'))
	}
	if v.spelling == inString {
		label += fmt.Sprintf(" byte %d", v.start-v.node.start)
	}
	return label
}
