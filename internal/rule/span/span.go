// Package span finds the spans that a place's match pattern selects.
package span

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
)

// A Pattern is an RE2 pattern and the group of it that holds the value.
type Pattern struct {
	Regexp *regexp.Regexp
	// Group is the index of the group named "value", or of the only group.
	Group int

	// shapes is made on first use, since a pattern is often compiled only to check it.
	shapes func() (*shapes, error)
}

func newPattern(re *regexp.Regexp, group int) *Pattern {
	return &Pattern{re, group, sync.OnceValues(func() (*shapes, error) { return newShapes(re.String()) })}
}

// A Span is the value of one match, as offsets into the text.
type Span struct {
	Start, End int
	// Groups holds the offsets of all groups, as regexp gives them.
	Groups []int
}

// Compile compiles a place's match pattern.
func Compile(pattern string) (*Pattern, error) {
	re, err := regexp.Compile(pattern)
	if err != nil {
		return nil, Explain(err)
	}
	if group := re.SubexpIndex("value"); group > 0 {
		for _, name := range re.SubexpNames()[group+1:] {
			if name == "value" {
				return nil, errors.New(`two groups are named "value"; write a rule for each`)
			}
		}
		return newPattern(re, group), nil
	}
	switch n := re.NumSubexp(); n {
	case 0:
		return nil, errors.New("the pattern has no group; put the value in parentheses")
	case 1:
		return newPattern(re, 1), nil
	default:
		return nil, fmt.Errorf("the pattern has %d groups; name one (?P<value>...), or write the others as (?:...)", n)
	}
}

// Whole compiles a pattern that has to match all of a text.
func Whole(pattern string) (*regexp.Regexp, error) {
	// Alone first, or "a)|(b" would escape from the anchors.
	if _, err := regexp.Compile(pattern); err != nil {
		return nil, Explain(err)
	}
	// This compiles only if a \Q is still open, which would quote the anchor.
	if _, err := regexp.Compile(pattern + `\E`); err == nil {
		pattern += `\E`
	}
	re, err := regexp.Compile(`\A(?:` + pattern + `)\z`)
	if err != nil {
		return nil, Explain(err)
	}
	return re, nil
}

// Explain words an error of regexp.Compile for the author of a policy.
func Explain(err error) error {
	text := strings.TrimPrefix(err.Error(), "error parsing regexp: ")
	for _, lookaround := range []string{"`(?=", "`(?!", "`(?<=", "`(?<!"} {
		if strings.Contains(text, lookaround) {
			return fmt.Errorf("%s; RE2 has no lookaround, so match the context and put only the value in a group", text)
		}
	}
	return errors.New(text)
}

// Find returns the spans in text. A match in which the value's group takes no
// part selects nothing. The result is shared, and must not be changed.
func (p *Pattern) Find(text []byte) []Span {
	if shapes, err := p.shapes(); err == nil {
		return shapes.recall(text, p.search)
	}
	return p.search(text)
}

func (p *Pattern) search(text []byte) []Span {
	var spans []Span
	for _, groups := range p.Regexp.FindAllSubmatchIndex(text, -1) {
		if start := groups[2*p.Group]; start >= 0 {
			spans = append(spans, Span{start, groups[2*p.Group+1], groups})
		}
	}
	return spans
}

// Named returns the text of a named group of the match that gave s.
func (p *Pattern) Named(text []byte, s Span, name string) (string, bool) {
	group := p.Regexp.SubexpIndex(name)
	if group < 0 || s.Groups[2*group] < 0 {
		return "", false
	}
	return string(text[s.Groups[2*group]:s.Groups[2*group+1]]), true
}
