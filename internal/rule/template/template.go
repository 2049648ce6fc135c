// Package template fills in the {name} fields of link targets and role keys.
package template

import (
	"fmt"
	"strings"
)

// A Template is literal text with {name} fields. {{ and }} are literal braces.
type Template []Part

// A Part is a run of literal text, or the name of a field.
type Part struct {
	Text  string
	Field bool
}

// Parse reads a template.
func Parse(text string) (Template, error) {
	var t Template
	var literal strings.Builder
	flush := func() {
		if literal.Len() > 0 {
			t = append(t, Part{Text: literal.String()})
			literal.Reset()
		}
	}
	for rest := text; rest != ""; {
		switch {
		case strings.HasPrefix(rest, "{{"), strings.HasPrefix(rest, "}}"):
			literal.WriteByte(rest[0])
			rest = rest[2:]
		case rest[0] == '{' || rest[0] == '}':
			name, after, closed := strings.Cut(rest[1:], "}")
			if rest[0] == '}' || !closed || name == "" || strings.Contains(name, "{") {
				return nil, fmt.Errorf("%q has a brace that is not part of a {name}; double a literal brace", text)
			}
			flush()
			t = append(t, Part{Text: name, Field: true})
			rest = after
		default:
			literal.WriteByte(rest[0])
			rest = rest[1:]
		}
	}
	flush()
	return t, nil
}

// Quote returns the template that stands for exactly text.
func Quote(text string) string { return strings.NewReplacer("{", "{{", "}", "}}").Replace(text) }

// Names returns the names of the fields, in order.
func (t Template) Names() []string {
	var names []string
	for _, part := range t {
		if part.Field {
			names = append(names, part.Text)
		}
	}
	return names
}

// Fill replaces each field, once, with what lookup gives for its name.
func (t Template) Fill(lookup func(name string) (string, bool)) (string, error) {
	var filled strings.Builder
	for _, part := range t {
		text := part.Text
		if part.Field {
			var ok bool
			text, ok = lookup(part.Text)
			if !ok {
				return "", fmt.Errorf("nothing gives a value for {%s}", part.Text)
			}
		}
		filled.WriteString(text)
	}
	return filled.String(), nil
}
