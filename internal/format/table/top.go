package table

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/recheck/recheck/internal/text/excerpt"
)

// A Top is what is kept of a table to say why a column selects nothing.
type Top struct {
	lines   []string // up to the header
	header  []string
	hasBody bool
}

// See takes each row as it is read, with the Reader's Header.
func (t *Top) See(row *Row, header []string) {
	const mostLines, longest = 20, 16 << 10
	t.header, t.hasBody = header, row.Part == Body
	if !t.hasBody && len(t.lines) < mostLines {
		t.lines = append(t.lines, string(row.Raw[:min(len(row.Raw), longest)]))
	}
}

// WhyNot returns a colon and the cause, or "" if the column is there and has cells.
func (t *Top) WhyNot(column string) string {
	switch known := slices.Contains(t.header, column); {
	case known && t.hasBody:
		return ""
	case known:
		return ": there are no rows below the header"
	case len(t.lines) == 0:
		return ": the file is empty"
	}
	for _, line := range t.lines {
		for _, cell := range strings.FieldsFunc(line, func(r rune) bool { return strings.ContainsRune(",;\t", r) }) {
			if LooksLike(strings.Trim(cell, ` "`), column) {
				return fmt.Sprintf(": the header spells it %+q, and names must match exactly", cell)
			}
		}
	}
	if t.header != nil {
		return fmt.Sprintf(": the header is %q", excerpt.Start(t.lines[len(t.lines)-1], 200))
	}
	return fmt.Sprintf(": no row holds that name between commas, tabs or semicolons; the first is %q", excerpt.Start(t.lines[0], 200))
}

// LooksLike reports whether two texts differ only in letter case, in how letters are composed, or in what cannot be seen.
func LooksLike(a, b string) bool {
	seen := func(text string) string {
		return strings.Join(strings.FieldsFunc(norm.NFC.String(text), func(r rune) bool { return !unicode.IsGraphic(r) || unicode.IsSpace(r) }), "")
	}
	return strings.EqualFold(seen(a), seen(b))
}
