package controls

import (
	"slices"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/policy"
)

// leavesValues reports whether the policy leaves any value of the reference to compare. Keys, headers and
// the number of rows do not count: a comparison of those alone could not have noticed any result.
func (e *evidence) leavesValues() bool {
	return slices.ContainsFunc(e.names, func(name string) bool {
		if e.isArchive(name) || e.isUnread(name) {
			return false
		}
		// Of a file that is too large to hold whole, the rest may be compared.
		d := e.docs[name]
		return d == nil || d.excerpt || !slices.ContainsFunc(d.lists, func(l *list) bool { return l.rule.admitsAny() }) || d.leavesValues()
	})
}

// admitsAny reports whether the rule admits any value of a kind, however far from the reference's.
func (r *rule) admitsAny() bool {
	return r.vary != nil && r.vary.tolerance == nil &&
		slices.Contains([]policy.Kind{policy.Number, policy.Duration, policy.Timestamp, policy.Token}, r.vary.As)
}

func (d *doc) leavesValues() bool {
	switch {
	case d.root != nil:
		for n := range d.root.walk() {
			if v := n.value(); !v.isContainer() && v.kind() != 'n' && v.site().isCompared() {
				return true
			}
		}
		return false
	case len(d.rows) > 0:
		return slices.ContainsFunc(d.rows, func(r *row) bool {
			return slices.ContainsFunc(r.cells, func(cell *value) bool { return cell.site().isCompared() })
		})
	}
	return site{d, 0, len(d.text)}.isCompared()
}

// isCompared reports whether the site holds a letter or a digit that is not free to vary.
func (s site) isCompared() bool {
	for at := s.start; at < s.end; {
		r, size := utf8.DecodeRune(s.doc.text[at:s.end])
		next := at + size
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			next = site{s.doc, at, next}.endOfFreedom()
		}
		if next == at {
			return true
		}
		at = next
	}
	return false
}

// endOfFreedom returns the end of the free value that holds the site, or the site's start if there is none.
// A value that a require rule fixes is not free.
func (s site) endOfFreedom() int {
	end := s.start
	for p := range s.touching() {
		switch held := p.value().site(); {
		case !held.holds(s):
		case p.list.rule.require != nil:
			return s.start
		case p.list.rule.admitsAny():
			end = max(end, held.end)
		}
	}
	return end
}
