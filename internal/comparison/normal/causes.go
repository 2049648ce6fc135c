package normal

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/recheck/recheck/internal/format/table"
)

// unseenCause names a difference between two texts that a reader could stare at
// in vain, such as editors and spreadsheets leave. It is "" for any other.
func unseenCause(a, b string) string {
	const longest = 64 << 10
	switch {
	case a == b || a == "" || b == "" || len(a)+len(b) > longest:
		return ""
	case utf8.ValidString(a) != utf8.ValidString(b) && keeping(a, isASCII) == keeping(b, isASCII):
		return "; one side is not UTF-8, so it was probably saved in another encoding"
	case norm.NFC.String(a) == norm.NFC.String(b):
		return "; the letters look alike, but are composed differently (Unicode NFC and NFD)"
	case keeping(a, isVisible) == keeping(b, isVisible):
		at := commonPrefix(a, b)
		for at > 0 && at < len(a) && !utf8.RuneStart(a[at]) {
			at--
		}
		for _, rest := range []string{b[at:], a[at:]} {
			if r, _ := utf8.DecodeRuneInString(rest); r != ' ' && !isVisible(r) {
				return fmt.Sprintf("; only spaces or invisible characters differ, first %U", r)
			}
		}
		return "; only spaces differ"
	}
	return ""
}

func isASCII(r rune) bool   { return r < utf8.RuneSelf }
func isVisible(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) }

func keeping(text string, keep func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !keep(r) }), "")
}

// A tableTop is what is kept of a CSV file to say why a column selects nothing.
type tableTop struct {
	lines   []string // up to the header
	header  []string
	hasBody bool
}

func (t *tableTop) see(row *table.Row, header []string) {
	const mostLines, longest = 20, 16 << 10
	t.header, t.hasBody = header, row.Part == table.Body
	if !t.hasBody && len(t.lines) < mostLines {
		t.lines = append(t.lines, string(row.Raw[:min(len(row.Raw), longest)]))
	}
}

func (t *tableTop) whyNot(column string) string {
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
			if strings.EqualFold(keeping(strings.Trim(norm.NFC.String(cell), ` "`), isVisible), keeping(norm.NFC.String(column), isVisible)) {
				return fmt.Sprintf(": the header spells it %+q, and names must match exactly", cell)
			}
		}
	}
	if t.header != nil {
		return fmt.Sprintf(": the header is %q", Shorten(t.lines[len(t.lines)-1], 0))
	}
	return fmt.Sprintf(": no row holds that name between commas, tabs or semicolons; the first is %q", Shorten(t.lines[0], 0))
}
