// Package lines holds all of a command's output against expect.stdout_lines: a closed, ordered
// list of lines, in which a hole such as {duration} admits only text of its kind.
package lines

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/rule/template"
	"github.com/recheck/recheck/internal/text/document"
)

// Open is the expected line that stands for any number of lines, or none.
const Open = "{lines}"

// A Line is one expected line.
type Line struct {
	written string
	// literal is the text of a line without holes. Otherwise pattern is set, unless the line is Open.
	literal string
	pattern *regexp.Regexp
}

// Quote returns the expected line, or part of one, that stands for exactly text.
func Quote(text string) string { return template.Quote(text) }

// Parse reads an expected line. {{ and }} are literal braces.
func Parse(written string) (Line, error) {
	line := Line{written: written}
	if written == Open {
		return line, nil
	}
	if strings.Contains(written, "\n") {
		return line, fmt.Errorf("%q holds a line break; give each line an entry of its own", written)
	}
	parts, err := template.Parse(written)
	if err != nil {
		return line, err
	}
	var pattern strings.Builder
	for _, part := range parts {
		switch kind := Kind(part.Text); {
		case !part.Field:
			line.literal += part.Text
			pattern.WriteString(regexp.QuoteMeta(part.Text))
		case kind.Hole() == Open:
			return line, fmt.Errorf("%s must stand alone; {any} admits any text within a line", Open)
		case !slices.Contains(Kinds(), kind):
			return line, fmt.Errorf("%s is no kind of hole%s (a literal brace is doubled)", kind.Hole(), document.Suggest(part.Text, kindNames()))
		default:
			pattern.WriteString("(?:" + patterns[kind] + ")")
		}
	}
	if len(parts.Names()) > 0 {
		line.pattern, err = regexp.Compile(`\A` + pattern.String() + `\z`)
	}
	return line, err
}

// Matches reports whether a line of output, without its line ending, is this line.
func (l Line) Matches(text string) bool {
	switch {
	case l.written == Open:
		return true
	case l.pattern != nil:
		return l.pattern.MatchString(text)
	}
	return text == l.literal
}
