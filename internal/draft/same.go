package draft

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/policy"
)

// minDigits is how many significant digits of varying times must agree, over
// all runs, before that is taken for a copy and not for chance. A time that did
// not vary counts as one digit.
const minDigits = 4

// valuesKey returns the values that marks stand for, in each run's own order, as one key.
func valuesKey(marks []*mark, spell func(string) string) string {
	var key strings.Builder
	for run := range marks[0].site.texts {
		for _, m := range inRunOrder(marks, run) {
			key.WriteString(spell(m.value(run)) + "\x00")
		}
	}
	return key.String()
}

func asWritten(text string) string { return text }

// byValue spells 0.50 and 0.5 alike.
func byValue(text string) string {
	if strings.Contains(text, ".") && !strings.ContainsAny(text, "eE") && isNumber(text) {
		return strings.TrimSuffix(strings.TrimRight(text, "0"), ".")
	}
	return text
}

func digitsOf(marks []*mark) (digits int) {
	for _, m := range marks {
		if !m.varies {
			digits++
			continue
		}
		for _, value := range m.values() {
			digits += significantDigits(value)
		}
	}
	return digits
}

// coverCopies explains numbers that repeat, in every run, times that have a rule.
func coverCopies(d *drafter) {
	sources, values := map[string]*rule{}, map[string]bool{}
	for _, r := range d.rules {
		if r.as == policy.Duration && digitsOf(r.marks) >= minDigits && !isGoTest(r.marks[0].site.field.member) {
			sources[valuesKey(r.marks, byValue)] = r
			for _, m := range r.marks {
				values[valuesKey([]*mark{m}, byValue)] = true
			}
		}
	}
	d.eachMark(func(m *mark) {
		if m.varies && (m.as == policy.Duration || !m.explained() && m.token().kind == number) && values[valuesKey([]*mark{m}, byValue)] {
			coverCopy(d, m, sources)
		}
	})
}

func coverCopy(d *drafter, m *mark, sources map[string]*rule) {
	f := m.site.field
	f.markEqualNumbers()
	named := m.explained()
	m.reason = reason{as: policy.Duration, class: numberPattern}
	matches := []string{""}
	if !m.isWhole() || m.site.nodes[0].kind == strictjson.String && f.member.view != asTable {
		matches = []string{labelPattern(m), columnPattern(m, 1), columnPattern(m, 0), linePattern(m, nil)}
	}
	for _, path := range m.paths() {
		for _, match := range matches {
			c := candidate{path: path, match: match}
			marks := d.selectMarks(f, c)
			if !slices.Contains(marks, m) || slices.ContainsFunc(marks, func(other *mark) bool { return other.covered }) {
				continue
			}
			if source := sources[valuesKey(marks, byValue)]; source != nil && agree(source.marks, marks) {
				d.adopt(m, c, marks).copied = true
				return
			}
		}
	}
	if !named {
		m.reason = reason{}
	}
}

// markEqualNumbers lets a copied list hold numbers that were the same in every run.
func (f *field) markEqualNumbers() {
	if f.numbersMarked {
		return
	}
	f.numbersMarked = true
	for _, s := range f.sites {
		if s.tokens == nil && s.nodes[0].kind == strictjson.Number && allEqual(s.texts) {
			s.tokens = slices.Repeat([][]token{lex(s.texts[0], nil)}, len(s.texts))
		}
		if s.tokens == nil {
			continue
		}
		var equal []*mark
		for i, t := range s.tokens[0] {
			if t.kind == number && s.markAt(i) == nil {
				equal = append(equal, &mark{site: s, index: i})
			}
		}
		s.marks = slices.SortedFunc(slices.Values(append(s.marks, equal...)), func(a, b *mark) int { return a.index - b.index })
	}
}

// agree reports whether a same rule would hold for lists of equal value: only
// between a JSON number and text may the spelling differ.
func agree(a, b []*mark) bool {
	isJSON := func(marks []*mark) bool { return marks[0].site.nodes[0].kind == strictjson.Number }
	return isJSON(a) != isJSON(b) || valuesKey(a, asWritten) == valuesKey(b, asWritten)
}

// beyondChance reports whether two rules can hardly agree by accident.
func beyondChance(a, b *rule) bool {
	first := a.marks[0]
	sameName := len(first.name()) > 0 && slices.Equal(first.name(), b.marks[0].name())
	switch {
	case a.copied || b.copied || a.renamed:
		return true
	case isGoTest(first.site.field.member) && a.as == policy.Duration:
		return false // it measures a package twice, and often gets the same
	case a.as == policy.Duration:
		isEpoch := significantDigits(strings.Split(first.value(0), ".")[0]) >= 10
		return sameName || digitsOf(a.marks) >= minDigits && !isEpoch
	case a.as == policy.Timestamp:
		_, fraction, _ := strings.Cut(first.value(0), ".")
		return sameName || len(fraction) >= 6 && isNumber(fraction[:6])
	}
	return false
}

// findSame ties together the places whose varying values agree in every run.
func findSame(d *drafter) []policy.Same {
	var groups [][]*rule
	index := map[string]int{}
	for _, r := range slices.Concat(d.rules, firstMentions(d)) {
		if r.as != policy.Duration && r.as != policy.Timestamp && !r.renamed {
			continue
		}
		key := valuesKey(r.marks, byValue)
		i, known := index[key]
		switch {
		case !known:
			index[key], groups = len(groups), append(groups, []*rule{r})
		case beyondChance(groups[i][0], r) && every(groups[i], func(other *rule) bool { return agree(other.marks, r.marks) }):
			groups[i] = append(groups[i], r)
		case r.copied: // it needs its tie even if it cannot join the others
			source := slices.IndexFunc(groups[i], func(other *rule) bool { return agree(other.marks, r.marks) })
			groups = append(groups, []*rule{groups[i][max(source, 0)], r})
		}
	}
	var same []policy.Same
	for _, group := range groups {
		if len(group) > 1 {
			why := fmt.Sprintf("these agree within each run; %s", seenIn(group[0].marks))
			same = append(same, policy.Same{Places: mapped(group, func(r *rule) policy.Place { return r.Place }), Why: why})
			d.neededSame[why] = slices.ContainsFunc(group, func(r *rule) bool { return r.copied })
		}
	}
	return same
}

// firstMentions gives, for an id that a text repeats, a place that selects it
// once. The rule's renaming then ties the other mentions to that one.
func firstMentions(d *drafter) []*rule {
	var mentions []*rule
	for _, r := range d.rules {
		if !r.renamed || r.Match == "" || len(r.marks) < 2 || !allEqual(mapped(r.marks, func(m *mark) string { return m.value(0) })) {
			continue
		}
		m := r.marks[0]
		c := candidate{path: m.site.path, match: linePattern(m, nil)}
		if marks := d.selectMarks(m.site.field, c); len(marks) == 1 && marks[0] == m {
			once := &rule{Place: m.site.field.member.place(c.path), reason: r.reason, marks: marks}
			once.Match = c.match
			mentions = append(mentions, once)
		}
	}
	return mentions
}
