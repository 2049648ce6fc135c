package policy

import "iter"

// A use is one place together with the rule that holds it.
type use struct {
	*Place
	rule  any    // a pointer to the rule
	list  string // the rule's list, such as "vary"
	index int
	part  int // the index among the places of a same rule
}

func (u use) field() field {
	if u.list == "same" {
		return field{u.list, u.index, "places", u.part}
	}
	return field{u.list, u.index}
}

// uses yields every place of the policy.
func (p *Policy) uses() iter.Seq[use] {
	return func(yield func(use) bool) {
		more := true
		emit := func(u use) { more = more && yield(u) }
		for i := range p.Require {
			emit(use{&p.Require[i].Place, &p.Require[i], "require", i, 0})
		}
		for i := range p.Same {
			for j := range p.Same[i].Places {
				emit(use{&p.Same[i].Places[j], &p.Same[i], "same", i, j})
			}
		}
		for i := range p.Links {
			emit(use{&p.Links[i].Place, &p.Links[i], "links", i, 0})
		}
		for i := range p.Roles {
			emit(use{&p.Roles[i].Place, &p.Roles[i], "roles", i, 0})
		}
		for i := range p.Vary {
			emit(use{&p.Vary[i].Place, &p.Vary[i], "vary", i, 0})
		}
		for i := range p.Unordered {
			emit(use{&p.Unordered[i].Place, &p.Unordered[i], "unordered", i, 0})
		}
	}
}
