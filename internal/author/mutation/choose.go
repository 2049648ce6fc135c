package mutation

import (
	"cmp"
	"math/rand/v2"
	"slices"
	"strings"
)

// groups returns the values by column or field, in the order of their first appearance.
func (f *File) groups() [][]value {
	var groups [][]value
	position := map[string]int{}
	for _, v := range f.values {
		i, ok := position[v.group]
		if !ok {
			i, position[v.group] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

func (f *File) textOf(v value) string { return string(f.text[v.start:v.end]) }

// changes lists the changes to one value of a group, the smallest first.
func (f *File) changes(v value, group []value) []Change {
	old, peer := f.textOf(v), ""
	if v.kind == word && v.place != "" {
		if i := slices.IndexFunc(group, func(other value) bool { return f.textOf(other) != old }); i >= 0 {
			peer = f.textOf(group[i])
		}
	}
	var changes []Change
	for _, variant := range variants(v.kind, old, peer) {
		changes = append(changes, Change{file: f, value: v, to: variant})
	}
	return changes
}

// Candidates returns up to limit changes, the most telling first: small before large, numbers
// before words, and one value of every column before a second of any. Columns and fields
// whose names stand in clues, such as a script and what it printed, come earlier.
func (f *File) Candidates(clues string, limit int) []Change {
	const perValue, perKind, unmentioned = 3, 2, 2
	type costed struct {
		Change
		cost int
	}
	var all []costed
	for _, group := range f.groups() {
		base := 0
		if name := group[0].name; name == "" || !strings.Contains(clues, name) {
			base = unmentioned
		}
		// The last value comes second: in sorted data and in logs it is the one that counts.
		order := slices.Concat(group[:1], group[max(1, len(group)-1):], group[1:max(1, len(group)-1)])
		for rank, v := range order[:min(len(order), limit)] {
			for size, change := range f.changes(v, group) {
				all = append(all, costed{change, base + perValue*rank + perKind*int(v.kind) + size})
			}
		}
	}
	slices.SortStableFunc(all, func(a, b costed) int { return cmp.Compare(a.cost, b.cost) })
	changes := make([]Change, min(len(all), limit))
	for i := range changes {
		changes[i] = all[i].Change
	}
	return changes
}

// Sample draws the smallest change to each of up to n values. It takes one value from each
// column or field in turn, and those that hold numbers first.
func (f *File) Sample(random *rand.Rand, n int) []Change {
	groups := slices.DeleteFunc(f.groups(), func(group []value) bool { return group[0].kind == record })
	random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	slices.SortStableFunc(groups, func(a, b []value) int { return cmp.Compare(a[0].kind, b[0].kind) })
	var sample []Change
	for round := 0; len(groups) > 0; round++ {
		for _, group := range groups {
			pick := round + random.IntN(len(group)-round)
			group[round], group[pick] = group[pick], group[round]
			if changes := f.changes(group[round], group); len(changes) > 0 {
				sample = append(sample, changes[0])
			}
			if len(sample) >= n {
				return sample
			}
		}
		groups = slices.DeleteFunc(groups, func(group []value) bool { return len(group) == round+1 })
	}
	return sample
}
