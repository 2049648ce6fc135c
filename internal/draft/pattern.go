package draft

import (
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/policy"
)

func literal(text string) string {
	return strings.NewReplacer("\t", `\t`, "\r", `\r`, "\x1b", `\x1b`).Replace(regexp.QuoteMeta(text))
}

func isWordByte(text string, i int) bool {
	if i < 0 || i >= len(text) {
		return false
	}
	b := text[i]
	return b == '_' || b >= '0' && b <= '9' || b|0x20 >= 'a' && b|0x20 <= 'z'
}

// edge returns \b if that holds at this offset of the first run's text.
func (s *site) edge(at int) string {
	if isWordByte(s.texts[0], at-1) != isWordByte(s.texts[0], at) {
		return `\b`
	}
	return ""
}

func (s *site) markAt(index int) *mark {
	if i, ok := slices.BinarySearchFunc(s.marks, index, func(m *mark, index int) int { return m.index - index }); ok {
		return s.marks[i]
	}
	return nil
}

// context returns the pattern of a token that stands beside a span.
func (s *site) context(index int) string {
	m := s.markAt(index)
	switch {
	case m == nil:
		return literal(s.piece(index))
	case m.as == policy.Root:
		return `.+`
	case m.as == policy.Duration:
		return m.class + literal(m.unit(0))
	case m.explained():
		return m.class
	case every(s.tokens, func(tokens []token) bool { return tokens[index].kind == number }):
		return numberPattern
	}
	return `.+?`
}

// tailOf is what must follow a span: its unit, and the end of the word.
func tailOf(m *mark) string {
	unit := ""
	if m.as == policy.Duration {
		unit = literal(m.unit(0))
	}
	if end := m.token().end; isWordByte(m.site.texts[0], end-1) {
		return unit + m.site.edge(end)
	}
	return unit
}

// A lead is what comes just before a span: a label, then the text between them.
type lead struct{ edge, label, between string }

func leadOf(m *mark) lead {
	const reach = 8
	s, l := m.site, lead{edge: "^"}
	for i := m.index - 1; i >= 0; i-- {
		t, other := s.tokens[0][i], s.markAt(i)
		switch {
		case t.kind == word && other == nil:
			return lead{s.edge(t.start), literal(s.piece(i)), l.between}
		case i < m.index-reach, other != nil && other.explained() && other.as != policy.Padding:
			return lead{between: l.between}
		case t.kind == number:
			l.between = numberPattern + l.between
		default:
			l.between = s.context(i) + l.between
		}
	}
	return l
}

// barePattern finds the span by its looks alone.
func barePattern(m *mark) string {
	return m.site.edge(m.token().start) + "(" + m.class + ")" + tailOf(m)
}

// labelPattern finds the span after its label, or after any of several.
func labelPattern(m *mark, labels ...string) string {
	l := leadOf(m)
	if len(labels) > 1 {
		l.label = "(?:" + strings.Join(labels, "|") + ")"
	}
	return l.edge + l.label + l.between + "(" + m.class + ")" + tailOf(m)
}

// enclosedPattern is labelPattern with the token that follows the span.
func enclosedPattern(m *mark) string {
	next := "$"
	if m.index+1 < len(m.site.tokens[0]) {
		next = m.site.context(m.index + 1)
	}
	return strings.TrimSuffix(labelPattern(m), `\b`) + next
}

// sharedLabelPattern also finds the spans that differ from m's only in their label.
func sharedLabelPattern(m *mark) string {
	const most = 64
	own, labels := leadOf(m), []string{}
	for other := range m.site.field.marks {
		if own.label == "" || len(labels) == most {
			break
		}
		if other.covered || !other.varies || other.reason != m.reason || tailOf(other) != tailOf(m) {
			continue
		}
		if l := leadOf(other); l.label != "" && l.edge == own.edge && l.between == own.between && !slices.Contains(labels, l.label) {
			labels = append(labels, l.label)
		}
	}
	return labelPattern(m, labels...)
}

// linePattern finds the span by all of its line, or by much of a long one.
// Where replace gives a pattern for a token, that is used.
func linePattern(m *mark, replace func(index int) (string, bool)) string {
	const reach = 30
	s := m.site
	from, to := max(m.index-reach, 0), min(m.index+reach, len(s.tokens[0]))
	var pattern strings.Builder
	if from == 0 {
		pattern.WriteString("^")
	}
	for i := from; i < to; i++ {
		piece, replaced := "", false
		if replace != nil {
			piece, replaced = replace(i)
		}
		switch {
		case replaced:
		case i != m.index:
			piece = s.context(i)
		case m.as == policy.Duration:
			piece = "(" + m.class + ")" + literal(m.unit(0))
		default:
			piece = "(" + m.class + ")"
		}
		pattern.WriteString(piece)
	}
	if to == len(s.tokens[0]) {
		pattern.WriteString("$")
	}
	return pattern.String()
}

// columnPattern is linePattern with any text in each space-separated column
// but the span's own, from the given column on.
func columnPattern(m *mark, from int) string {
	s := m.site
	columns, column := make([]int, len(s.tokens[0])), 0
	isSpace := func(i int) bool { return strings.TrimSpace(s.piece(i)) == "" }
	for i := range columns {
		if isSpace(i) && i > 0 {
			column++
		}
		columns[i] = column
	}
	return linePattern(m, func(i int) (string, bool) {
		switch {
		case isSpace(i) && len(s.piece(i)) > 1:
			return `\s+`, true
		case isSpace(i) || columns[i] < from || columns[i] == columns[m.index] || strings.Contains(s.piece(i), " "):
			return "", false
		case i == 0 || isSpace(i-1) || strings.Contains(s.piece(i-1), " "):
			return `\S+`, true
		}
		return "", true
	})
}

// significantDigits counts the digits of a number that say something.
func significantDigits(text string) int {
	mantissa, _, _ := strings.Cut(strings.ToLower(text), "e")
	return len(strings.TrimLeft(strings.ReplaceAll(mantissa, ".", ""), "0"))
}

// couldBeChance reports whether a time could have been measured alike in every
// run by a clock as fine as the one that gave the varying time.
func couldBeChance(equal, varying string) bool {
	const ticks = 10_000
	value, _ := strconv.ParseFloat(equal, 64)
	_, decimals, _ := strings.Cut(varying, ".")
	for range decimals {
		value *= 10
	}
	return value < ticks
}
