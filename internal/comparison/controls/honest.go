package controls

import (
	"slices"
	"sort"

	"github.com/recheck/recheck/policy"
)

// masks returns the vary rules that select exactly this value.
func (v *value) masks() []*mask {
	var masks []*mask
	for p := range v.site().touching() {
		if p.list.rule.vary != nil && p.value().site() == v.site() {
			masks = append(masks, p.list.rule.vary)
		}
	}
	return masks
}

// isFrozen reports whether a require, a link or a fixed digest keeps a value as it is.
func (e *evidence) isFrozen(v *value) bool {
	return e.isPinned(v.doc.name) || v.namesTarget() ||
		v.site().touches(func(r *rule) bool { return r.require != nil || r.link != nil || r.role != nil })
}

// namesGroup reports whether the value lies in a field by which an unordered rule groups.
func (v *value) namesGroup() bool {
	for p := range v.site().touching() {
		if p.list.rule.unordered == nil {
			continue
		}
		by := p.list.rule.unordered.By
		if v.node != nil {
			path, field := v.node.path(), len(p.list.path)+1
			if len(path) > field && slices.Contains(by, path[field].Name) {
				return true
			}
			continue
		}
		// A span of a line does not know its row.
		at := sort.Search(len(v.doc.rows), func(i int) bool { return v.doc.rows[i].whole.end >= v.start })
		if at < len(v.doc.rows) && slices.ContainsFunc(by, func(name string) bool {
			cell := v.doc.rows[at].cell(name)
			return cell != nil && cell.start <= v.end && v.start <= cell.end
		}) {
			return true
		}
	}
	return false
}

// A renamer changes varying values as an honest run could.
type renamer struct {
	*variant
	// tokens holds each consistent rule's values by their text. A name that was
	// given out is there too, without values.
	tokens map[*mask]map[string][]*value
}

// changeVarying changes each sampled value that may vary, together with those tied to it.
func (v *variant) changeVarying() error {
	r := renamer{v, map[*mask]map[string][]*value{}}
	var chosen []pick
	for _, rule := range v.rules {
		if rule.vary == nil || rule.is(policy.Root) || rule.is(policy.Length) {
			continue
		}
		picks := rule.picks()
		if rule.vary.Consistent {
			r.tokens[rule.vary] = map[string][]*value{}
			for _, p := range picks {
				r.tokens[rule.vary][p.value().text] = append(r.tokens[rule.vary][p.value().text], p.value())
			}
		}
		picks, _ = sample(picks, rule.valueLimit())
		chosen = append(chosen, picks...)
	}
	changed, seen := false, map[site]bool{}
	for _, p := range chosen {
		if seen[p.value().site()] {
			continue
		}
		group, free := r.tied(p.value())
		for _, member := range group {
			seen[member.site()] = true
		}
		changed = free && r.change(group, p.list.rule.vary) || changed
	}
	return inapplicableUnless(changed, "no value is free to vary")
}

// tied returns all that must change with v, and whether all of that may.
func (r renamer) tied(v *value) (group []*value, free bool) {
	group = []*value{v}
	seen, renamed := map[site]bool{v.site(): true}, map[*mask]bool{}
	for i := 0; i < len(group); i++ {
		others, exact := tiedValues(group[i])
		masks := group[i].masks()
		if !exact || len(masks) == 0 || r.isFrozen(group[i]) {
			return group, false
		}
		// Only a renaming keeps the members of a group together.
		if group[i].namesGroup() && !slices.ContainsFunc(masks, func(m *mask) bool { return m.Consistent }) {
			return group, false
		}
		for _, m := range masks {
			if !renamed[m] {
				others, renamed[m] = append(others, r.tokens[m][group[i].text]...), true
			}
		}
		for _, other := range others {
			if !seen[other.site()] {
				group, seen[other.site()] = append(group, other), true
			}
		}
	}
	return group, true
}

func (r renamer) change(group []*value, m *mask) bool {
	first := group[0]
	for _, text := range append(m.nearEdge(first), first.others()...) {
		refuses := func(v *value) bool {
			return !v.canTake(text) || slices.ContainsFunc(v.masks(), func(m *mask) bool {
				_, taken := r.tokens[m][text]
				return taken || !m.admits(v, text)
			})
		}
		if slices.ContainsFunc(group, refuses) || !r.fits(setAll(group, text)) {
			continue
		}
		r.editAll(setAll(group, text))
		for _, names := range r.tokens {
			if _, taken := names[text]; !taken {
				names[text] = nil
			}
		}
		return true
	}
	return false
}
