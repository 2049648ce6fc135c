package draft

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/policy"
)

// maxTries bounds the patterns tried on all of one field, each of which reads it.
const maxTries = 400

// A rule is a vary or links rule for one place in one file.
type rule struct {
	policy.Place
	reason
	marks  []*mark
	target string
	// copied says that the rule is justified only by its being the same as another.
	copied bool
}

// A candidate is a place that might select a mark.
type candidate struct {
	path   selector.Path
	match  string
	target string
}

// cover finds the first of the mark's candidates that selects nothing but marks
// of its kind, and makes that a rule.
func (d *drafter) cover(m *mark) {
	switch {
	case m.covered || !m.explained():
	case m.as == policy.Root:
		d.coverRoot(m)
	case m.digest != "":
		d.coverLink(m)
	case m.varies:
		// Where no place can part it from a fixed time, as in a column, that is masked too if its label is the same.
		alike := func(other *mark) bool { return !other.covered && other.reason == m.reason }
		var loose []*mark
		var loosely candidate
		for c := range m.candidates {
			marks := d.selectMarks(m.site.field, c)
			if !slices.Contains(marks, m) || !every(marks, alike) || !shareLabels(marks) {
				continue
			}
			if every(marks, m.admits) {
				d.adopt(m, c, marks)
				return
			}
			if loose == nil {
				loose, loosely = marks, c
			}
		}
		if loose != nil {
			d.adopt(m, loosely, loose)
		}
	}
}

// shareLabels reports whether each mark that did not vary has the exact label of one that did.
func shareLabels(marks []*mark) bool {
	steady := func(m *mark) bool { return !m.varies }
	if !slices.ContainsFunc(marks, steady) {
		return true
	}
	varied := map[string]bool{}
	for _, m := range marks {
		if m.varies {
			varied[m.exactLabel()] = true
		}
	}
	return every(marks, func(m *mark) bool { return m.varies || varied[m.exactLabel()] })
}

// exactLabel is all that says which value a mark is, but for numbers: its key, and the words of its line.
// What follows a timestamp says what happened then, so that is no part of its label.
func (m *mark) exactLabel() string {
	s := m.site
	var label strings.Builder
	inList := len(s.path) > 0 && s.path[len(s.path)-1].Kind != selector.Name
	if inList && s.nodes[0].kind == strictjson.String && isDecoded(s.field.member.declaredFormat()) {
		// Only its position says what a cell or a paragraph of a document holds.
		label.WriteString(s.path.String())
	}
	for _, step := range slices.Backward(s.path) {
		if step.Kind == selector.Name {
			label.WriteString(step.Name)
			break
		}
	}
	for i, t := range s.tokens[0] {
		switch {
		case i == m.index && m.as == policy.Timestamp:
			return label.String()
		case i == m.index:
			label.WriteString("\x00")
		case t.kind == word && s.markAt(i) == nil:
			label.WriteString(" " + s.piece(i))
		}
	}
	return label.String()
}

// admits reports whether one rule should mask both marks. A time that did not
// vary goes with one that did, unless it is too exact to be chance.
func (m *mark) admits(other *mark) bool {
	switch {
	case other.varies:
		return true
	case m.as == policy.Duration:
		return every(m.values(), func(varying string) bool { return couldBeChance(other.value(0), varying) })
	case m.as == policy.Timestamp:
		// Runs may overlap by a second; data from another day is constant.
		day := func(text string) string { return text[:min(len(text), len("2006-01-02 15"))] }
		return day(other.value(0)) == day(m.value(0))
	}
	return m.reason == scaledTime
}

// candidates yields places from the plainest to the most particular.
func (m *mark) candidates(yield func(candidate) bool) {
	var matches []func() string
	if m.isWhole() && (m.as != policy.Duration || m.site.nodes[0].kind == strictjson.Number || m.site.field.member.view == asTable) {
		matches = append(matches, func() string { return "" })
	}
	if m.site.nodes[0].kind == strictjson.String {
		line := func() string { return linePattern(m, nil) }
		switch {
		case m.as == policy.Duration && m.isGoTestTime():
			matches = append(matches, func() string { return goTestTimes })
		case m.renamed:
			matches = append(matches, func() string { return barePattern(m) })
		case m.as == policy.Padding:
			matches = append(matches, line)
		}
		matches = append(matches, func() string { return sharedLabelPattern(m) }, func() string { return labelPattern(m) }, func() string { return enclosedPattern(m) }, line)
	}
	for _, path := range m.paths() {
		for _, match := range matches {
			if m.site.field.tries >= maxTries && slices.Equal(path, m.site.field.path) {
				break
			}
			if !yield(candidate{path: path, match: match()}) {
				return
			}
		}
	}
}

func (m *mark) paths() []selector.Path {
	if slices.Equal(m.site.path, m.site.field.path) {
		return []selector.Path{m.site.path}
	}
	return []selector.Path{m.site.field.path, m.site.path}
}

func (f *field) sitesAt(path selector.Path) []*site {
	if slices.Equal(path, f.path) {
		f.tries++
		if f.tries > maxTries {
			return nil
		}
		return f.sites
	}
	if f.byPath == nil {
		f.byPath = map[string][]*site{}
		for _, s := range f.sites {
			f.byPath[s.path.String()] = append(f.byPath[s.path.String()], s)
		}
	}
	return f.byPath[path.String()]
}

// holdsOnly reports whether path selects values of one kind in every run.
func (m *member) holdsOnly(path selector.Path, kind strictjson.Kind) bool {
	only := true
	for _, top := range m.values {
		top.reach(path, func(n *node) { only = only && (n == nil || n.kind == kind) })
	}
	return only
}

// selectMarks returns what a candidate selects, or nil unless that is marks
// only, and the same ones in every run.
func (d *drafter) selectMarks(f *field, c candidate) []*mark {
	sites := f.sitesAt(c.path)
	if len(sites) == 0 || !f.member.holdsOnly(c.path, sites[0].nodes[0].kind) {
		return nil
	}
	var marks []*mark
	for _, s := range sites {
		if f.member.view == asTable && allEqual(s.texts) && s.texts[0] == "" {
			continue
		}
		if c.match == "" {
			if len(s.marks) != 1 || !s.marks[0].isWhole() {
				return nil
			}
			marks = append(marks, s.marks[0])
			continue
		}
		found, ok := s.matchMarks(d.compile(c.match))
		if !ok {
			return nil
		}
		marks = append(marks, found...)
	}
	return marks
}

func (d *drafter) compile(pattern string) *regexp.Regexp {
	re, known := d.compiled[pattern]
	if !known {
		re, _ = regexp.Compile(pattern) // nil if the evidence made it too large
		d.compiled[pattern] = re
	}
	return re
}

func (s *site) matchMarks(re *regexp.Regexp) (marks []*mark, ok bool) {
	if re == nil {
		return nil, false
	}
	group := 2 * max(re.SubexpIndex("value"), 1)
	if s.tokens == nil {
		// Text that cannot be lined up differs anyway. Anything else was not read, so no difference in it may be masked.
		return nil, allEqual(s.texts) || every(s.texts, isText) || !slices.ContainsFunc(s.texts, re.MatchString)
	}
	for run, text := range s.texts {
		if run > 0 && text == s.texts[0] {
			continue
		}
		var found []*mark
		for _, groups := range re.FindAllStringSubmatchIndex(text, -1) {
			index, _ := slices.BinarySearchFunc(s.tokens[run], groups[group], func(t token, at int) int { return t.start - at })
			m := s.markAt(index)
			if m == nil {
				return nil, false
			}
			if start, end := m.span(run); start != groups[group] || end != groups[group+1] {
				return nil, false
			}
			found = append(found, m)
		}
		if run > 0 && !slices.Equal(found, marks) {
			return nil, false
		}
		marks = found
	}
	return marks, true
}

func (d *drafter) adopt(m *mark, c candidate, marks []*mark) *rule {
	r := &rule{Place: m.site.field.member.place(c.path), reason: m.reason, marks: marks, target: c.target}
	r.Match = c.match
	for _, selected := range marks {
		selected.covered = true
	}
	d.rules = append(d.rules, r)
	return r
}

// coverRoot masks every occurrence of the mark's root in its field or file.
func (d *drafter) coverRoot(m *mark) {
	f := m.site.field
	for _, path := range m.paths() {
		if !f.member.holdsOnly(path, strictjson.String) {
			continue
		}
		var marks []*mark
		for _, s := range f.sitesAt(path) {
			for _, other := range s.marks {
				if other.reason == m.reason {
					marks = append(marks, other)
				}
			}
		}
		if marks != nil {
			d.adopt(m, candidate{path: path}, marks)
			return
		}
	}
}

// inRunOrder lists the marks as one run's file has them.
func inRunOrder(marks []*mark, run int) []*mark {
	return slices.SortedStableFunc(slices.Values(marks), func(a, b *mark) int {
		return cmp.Compare(a.site.nodes[run].order, b.site.nodes[run].order)
	})
}
