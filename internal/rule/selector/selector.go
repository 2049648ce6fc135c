// Package selector holds the paths that name JSON values: the part of RFC 9535
// that is made of names, indices and wildcards.
package selector

import (
	"errors"
	"fmt"
	"strconv"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/theory/jsonpath/parser"
	"github.com/theory/jsonpath/registry"
	"github.com/theory/jsonpath/spec"
)

// MaxLength is the longest selector, in bytes. It bounds the parser's recursion.
const MaxLength = 16 << 10

// A Path leads from the top of a document to its values. The empty Path is $.
type Path []Step

// A Step leads from an object or array to one or all of its children.
type Step struct {
	Kind  Kind
	Name  string
	Index int // from the end if negative
}

// Kind tells the steps apart.
type Kind uint8

// The kinds of step.
const (
	Name Kind = iota
	Index
	Wildcard
)

// Key returns the step to an object's member.
func Key(name string) Step { return Step{Kind: Name, Name: name} }

// Item returns the step to an array's element.
func Item(index int) Step { return Step{Kind: Index, Index: index} }

// Parse reads a path.
func Parse(text string) (Path, error) {
	if len(text) > MaxLength {
		return nil, fmt.Errorf("the path is over the limit of %d bytes", MaxLength)
	}
	if !strings.HasPrefix(text, "$") {
		return nil, fmt.Errorf("%q is not a path; start with $, as in $.results[*].seconds", text)
	}
	query, err := parser.Parse(registry.New(), text)
	if err != nil {
		return nil, fmt.Errorf("%q is not a path: %s; write an unusual name as ['a-b']",
			text, strings.TrimPrefix(err.Error(), "jsonpath: "))
	}
	path := Path{}
	for _, segment := range query.Segments() {
		step, err := stepOf(segment)
		if err != nil {
			return nil, fmt.Errorf("%q has %w", text, err)
		}
		path = append(path, step)
	}
	return path, nil
}

func stepOf(segment *spec.Segment) (Step, error) {
	if segment.IsDescendant() {
		return Step{}, errors.New("a descent (..), which could select more than was meant; spell out each level")
	}
	if len(segment.Selectors()) != 1 {
		return Step{}, errors.New("several selectors in one bracket; give a list of paths")
	}
	switch s := segment.Selectors()[0].(type) {
	case spec.Name:
		return Key(string(s)), nil
	case spec.Index:
		return Item(int(s)), nil
	case spec.WildcardSelector:
		return Step{Kind: Wildcard}, nil
	case spec.SliceSelector:
		return Step{}, errors.New("a slice; use an index or *")
	default:
		return Step{}, errors.New("a filter; use names, indices and *")
	}
}

// String returns the path as it is written in a policy.
func (p Path) String() string {
	text := []byte{'$'}
	for _, step := range p {
		switch {
		case step.Kind == Wildcard:
			text = append(text, "[*]"...)
		case step.Kind == Index:
			text = append(strconv.AppendInt(append(text, '['), int64(step.Index), 10), ']')
		case isShorthand(step.Name):
			text = append(append(text, '.'), step.Name...)
		default:
			text = append(appendEscaped(append(text, "['"...), step.Name), "']"...)
		}
	}
	return string(text)
}

func isShorthand(name string) bool {
	for i, r := range name {
		if r != '_' && !unicode.IsLetter(r) && (i == 0 || r < '0' || r > '9') {
			return false
		}
	}
	return name != ""
}

func appendEscaped(text []byte, name string) []byte {
	for name != "" {
		r, size := utf8.DecodeRuneInString(name)
		switch {
		case r == '\'' || r == '\\':
			text = append(text, '\\', byte(r))
		case size == 1 && len(name) >= 3 && name[0] == 0xED:
			// A lone surrogate, which a reader keeps as three bytes.
			text, size = fmt.Appendf(text, `\u%04x`, 0xD000|rune(name[1]&0x3F)<<6|rune(name[2]&0x3F)), 3
		case unicode.IsControl(r):
			text = fmt.Appendf(text, `\u%04x`, r)
		default:
			text = utf8.AppendRune(text, r)
		}
		name = name[size:]
	}
	return text
}

// Covers reports whether p selects all that q does, in any document.
func (p Path) Covers(q Path) bool {
	if len(p) != len(q) {
		return false
	}
	for i, step := range p {
		if step.Kind != Wildcard && step != q[i] {
			return false
		}
	}
	return true
}

// Meets reports whether p and q run together for the length of the shorter one.
func (p Path) Meets(q Path) bool {
	for i := range min(len(p), len(q)) {
		if p[i].Kind != Wildcard && q[i].Kind != Wildcard && p[i] != q[i] {
			return false
		}
	}
	return true
}
