package mutation

import (
	"cmp"
	"math/bits"
	"math/rand/v2"
	"slices"
	"strings"
)

// groupsOf returns the values by column or field, in the order of their first appearance.
func groupsOf(values []value) [][]value {
	var groups [][]value
	position := map[string]int{}
	for _, v := range values {
		i, ok := position[v.group]
		if !ok {
			i, position[v.group] = len(groups), len(groups)
			groups = append(groups, nil)
		}
		groups[i] = append(groups[i], v)
	}
	return groups
}

// changes lists the changes to one value of a group, the smallest first.
func (f *File) changes(v value, group []value) []Change {
	old, peer := v.text, ""
	if v.kind == word && v.place != "" {
		if i := slices.IndexFunc(group, func(other value) bool { return other.text != old }); i >= 0 {
			peer = group[i].text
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
// The type of a binary number may not hold a change; Mutation says so.
func (f *File) Candidates(clues string, limit int) []Change {
	const perValue, perKind, unmentioned, stretchCost, mostValues = 3, 2, 2, 4, 20_000
	type costed struct {
		Change
		cost int
	}
	var all []costed
	baseOf := func(v value) int {
		if v.name == "" || !strings.Contains(clues, v.name) {
			return unmentioned
		}
		return 0
	}
	groups := groupsOf(f.values)
	for _, group := range groups {
		base := baseOf(group[0])
		for rank, v := range spread(group, min(limit, 1+mostValues/len(groups))) {
			for size, change := range f.changes(v, group) {
				all = append(all, costed{change, base + perValue*rank + perKind*int(v.kind) + size})
			}
		}
	}
	for _, change := range f.stretches() {
		all = append(all, costed{change, baseOf(change.value) + stretchCost + perKind*int(change.value.kind) + bits.Len(uint(change.count))})
	}
	slices.SortStableFunc(all, func(a, b costed) int { return cmp.Compare(a.cost, b.cost) })
	changes := make([]Change, min(len(all), limit))
	for i := range changes {
		changes[i] = all[i].Change
	}
	return changes
}

// OthersIn returns, for a change that showed nothing, one to the middle value of up to limit columns or fields of its file, be it a year or a word. Those that clues name come first.
func (c Change) OthersIn(clues string, limit int) (changes []Change) {
	f, clues := c.file, lettersOf(clues)
	cost := func(c Change) kind {
		if c.value.name != "" && strings.Contains(clues, lettersOf(c.value.name)) {
			return c.value.kind
		}
		return 2*record - c.value.kind // A record counts wherever any of its values does.
	}
	for _, group := range groupsOf(f.values) {
		v := group[len(group)/2]
		if own := f.changes(v, group); len(own) > 0 {
			changes = append(changes, own[0])
		}
	}
	slices.SortStableFunc(changes, func(a, b Change) int { return cmp.Compare(cost(a), cost(b)) })
	return changes[:min(len(changes), limit)]
}

// lettersOf leaves out the spaces and dots by which R's names for columns differ from a file's.
func lettersOf(text string) string { return strings.NewReplacer(" ", "", ".", "").Replace(text) }

// spread returns up to n values: the first, the last, and then the middle of each gap between those taken.
// The last comes second since, in sorted data and in logs, it is the one that counts.
func spread(group []value, n int) []value {
	taken := []value{group[0]}
	if len(group) > 1 {
		taken = append(taken, group[len(group)-1])
	}
	for gaps := [][2]int{{0, len(group) - 1}}; len(gaps) > 0 && len(taken) < n; gaps = gaps[1:] {
		if from, to := gaps[0][0], gaps[0][1]; to-from > 1 {
			middle := (from + to) / 2
			taken, gaps = append(taken, group[middle]), append(gaps, [2]int{from, middle}, [2]int{middle, to})
		}
	}
	return taken[:min(len(taken), n)]
}

// Sample draws the smallest change to each of up to n values. It takes one value from each
// column or field in turn, and those that hold numbers first.
func (f *File) Sample(random *rand.Rand, n int) []Change {
	groups := slices.DeleteFunc(groupsOf(f.values), func(group []value) bool { return group[0].kind == record })
	random.Shuffle(len(groups), func(i, j int) { groups[i], groups[j] = groups[j], groups[i] })
	slices.SortStableFunc(groups, func(a, b []value) int { return cmp.Compare(a[0].kind, b[0].kind) })
	var sample []Change
	for round := 0; len(groups) > 0; round++ {
		for _, group := range groups {
			pick := round + random.IntN(len(group)-round)
			group[round], group[pick] = group[pick], group[round]
			changes := f.changes(group[round], group)
			if i := slices.IndexFunc(changes, func(c Change) bool { return c.unfit() == nil }); i >= 0 {
				sample = append(sample, changes[i])
			}
			if len(sample) >= n {
				return sample
			}
		}
		groups = slices.DeleteFunc(groups, func(group []value) bool { return len(group) == round+1 })
	}
	return sample
}
