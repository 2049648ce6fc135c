package controls

import (
	"slices"
	"sort"
)

// tiedValues returns v and every value that same rules tie to it. exact is false if
// such a rule selects only a part of one, so that they cannot change together.
func tiedValues(v *value) (group []*value, exact bool) {
	group, exact = []*value{v}, true
	seen := map[site]bool{v.site(): true}
	for i := 0; i < len(group); i++ {
		for p := range group[i].site().touching() {
			if p.list.rule.same == nil {
				continue
			}
			exact = exact && p.list.rule.unread == ""
			for _, l := range p.list.rule.lists {
				var tied *value
				if p.index < len(l.values) {
					tied = project(group[i], p.value(), l.values[p.index])
				}
				if tied == nil {
					exact = false
				} else if !seen[tied.site()] {
					seen[tied.site()] = true
					group = append(group, tied)
				}
			}
		}
	}
	return group, exact
}

// project returns the part of other that v is of outer, or nil.
func project(v, outer, other *value) *value {
	switch {
	case v.site() == outer.site():
		return other
	case !outer.site().holds(v.site()):
		return nil
	case outer.isContainer():
		if !other.isContainer() {
			return nil
		}
		for found := range other.node.find(v.node.path()[len(outer.node.path()):]) {
			return project(v, v.node.value(), found.value())
		}
		return nil
	case other.kind() != '"' || other.text != outer.text:
		return nil
	}
	from := len(outer.innerSpelling().read(v.doc.text[outer.site().start:v.start]))
	return other.parts()(from, from+len(v.text))
}

// setAll returns the edits that give each value the same text.
func setAll(group []*value, text string) []edit {
	edits := make([]edit, len(group))
	for i, v := range group {
		edits[i] = v.set(text)
	}
	return edits
}

// keeps reports whether the list's pattern still selects just the same stretches
// around one changed value. edits holds all those of its doc, in order.
func (l *list) keeps(changed edit, edits []edit) bool {
	host := l.hostOf(changed)
	if host == nil {
		return true
	}
	if !host.site().holds(changed.site()) {
		return false
	}
	before, after, moved := l.rematch(host, edits)
	return slices.EqualFunc(before, after, func(was, is *value) bool {
		return moved(was.start, false) == is.start && moved(was.end, true) == is.end
	})
}

// hostOf returns the text that the pattern is matched against at an edit, or nil.
func (l *list) hostOf(e edit) *value {
	if l.pattern == nil || e.doc != l.doc {
		return nil
	}
	if l.takesLines() {
		line, _ := l.doc.lineAt(e.start)
		return line
	}
	i := sort.Search(len(l.hosts), func(i int) bool { return l.hosts[i].end >= e.start })
	if i == len(l.hosts) || l.hosts[i].start > e.end {
		return nil
	}
	return l.hosts[i]
}

// rematch returns a host's spans before and after the edits that lie in it, and
// a function from offsets before to offsets after.
func (l *list) rematch(host *value, edits []edit) (before, after []*value, moved func(offset int, isEnd bool) int) {
	at := host.site()
	inside := edits[sort.Search(len(edits), func(i int) bool { return edits[i].start >= at.start }):]
	inside = inside[:sort.Search(len(inside), func(i int) bool { return inside[i].end > at.end })]
	text := slices.Concat(splice(at, inside)...)
	edited := &value{doc: &doc{text: text}, end: len(text), spelling: host.innerSpelling()}
	edited.text = edited.spelling.read(text)

	from := sort.Search(len(l.spans), func(i int) bool { return l.spans[i].start >= at.start })
	to := sort.Search(len(l.spans), func(i int) bool { return l.spans[i].start > at.end })
	return l.spans[from:to], edited.spans(l.pattern), func(offset int, isEnd bool) int {
		shift := -at.start
		for _, e := range inside {
			if e.end <= offset && (isEnd || e.start < offset) {
				shift += len(e.text) - (e.end - e.start)
			}
		}
		return offset + shift
	}
}
