package policy

import (
	"fmt"
	"iter"
)

// A use is one place together with the rule that holds it.
type use struct {
	*Place
	list  string // the rule's list, such as "vary"
	index int
	part  int // the index among the places of a same rule
	rule  any // a pointer to the rule
}

func (u use) name() string {
	if u.list == "same" {
		return fmt.Sprintf("same[%d].places[%d]", u.index, u.part)
	}
	return ruleName(u.list, u.index)
}

func ruleName(list string, index int) string { return fmt.Sprintf("%s[%d]", list, index) }

// uses yields every place of the policy.
func (p *Policy) uses() iter.Seq[use] {
	return func(yield func(use) bool) {
		more := true
		emit := func(place *Place, list string, index, part int, rule any) {
			more = more && yield(use{place, list, index, part, rule})
		}
		for i := range p.Require {
			emit(&p.Require[i].Place, "require", i, 0, &p.Require[i])
		}
		for i := range p.Same {
			for j := range p.Same[i].Places {
				emit(&p.Same[i].Places[j], "same", i, j, &p.Same[i])
			}
		}
		for i := range p.Links {
			emit(&p.Links[i].Place, "links", i, 0, &p.Links[i])
		}
		for i := range p.Roles {
			emit(&p.Roles[i].Place, "roles", i, 0, &p.Roles[i])
		}
		for i := range p.Vary {
			emit(&p.Vary[i].Place, "vary", i, 0, &p.Vary[i])
		}
		for i := range p.Unordered {
			emit(&p.Unordered[i].Place, "unordered", i, 0, &p.Unordered[i])
		}
	}
}
