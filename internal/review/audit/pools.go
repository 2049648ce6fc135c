package audit

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
)

// This file finds a table that the command reads, and that was once pooled from others which have since grown.

// whyNotMerged tells of a pool that lacks rows of a table. T may be nil.
func (a *Audit) whyNotMerged(t *table) string {
	for _, pool := range a.tables {
		isSibling := func(part *table) bool {
			return part.shape == t.shape || path.Dir(part.name) == path.Dir(t.name) && 2*part.length <= pool.length
		}
		switch {
		case t == nil || pool == t || pool.role != experiment.Data || !pool.isWhole():
		case pool.takesSomeOf(t):
			return "the command reads " + pool.name + ", which has most of the ids of " + t.name + " and not all, and does not make it"
		case slices.Equal(t.Header, pool.Header) && slices.ContainsFunc(a.partsOf(pool), isSibling) && !pool.hasStartOf(t), a.isLeftOutOf(pool, t):
			return "the command reads " + pool.name + ", which holds the rows of other files beside " + t.name + ", and not its own"
		}
	}
	return ""
}

// whyGrownSince tells of a text that the command left alone, and whose first lines a larger input has without the rest.
func (a *Audit) whyGrownSince(name string) string {
	const leastLines, mostPools = 5, 3
	lines := strings.Split(strings.TrimSpace(a.commit.Text(name)), "\n")
	if len(lines) <= leastLines+1 || a.isPutAside(name) {
		return ""
	}
	for _, pool := range a.largest[:min(len(a.largest), mostPools)] {
		if a.account.Roles[pool] != experiment.Data || a.sizeOf(pool) <= a.sizeOf(name) || a.sizeOf(pool) > experiment.LongestText {
			continue
		}
		if text := a.commit.Text(pool); strings.Contains(text, strings.Join(lines[1:leastLines+1], "\n")) && !strings.Contains(text, lines[len(lines)-1]) {
			return "the command reads " + pool + ", which has the start of " + name + " and not its end, and does not make it"
		}
	}
	return ""
}

// isLeftOutOf reports whether a pool lacks the values of a file that was not read, and has those of another like it in its folder, in whatever layout.
func (a *Audit) isLeftOutOf(pool, t *table) bool {
	beside := a.commit.Beside(t.name)
	return t.role == experiment.Other && t.length < pool.length && !pool.hasValuesOf(t) && slices.ContainsFunc(beside[:min(len(beside), shortTable)], func(name string) bool {
		if a.account.Roles[name] != experiment.Other || path.Ext(name) != path.Ext(t.name) {
			return false
		}
		part := a.tableOf(name)
		return part != nil && part.length < pool.length && len(part.Rows[0]) == len(t.Rows[0]) && slices.Equal(part.Header, t.Header) && pool.hasValuesOf(part)
	})
}

// hasValuesOf reports whether one column of a table has nearly all the values in the last of another, which must be many and no count.
func (t *table) hasValuesOf(part *table) bool {
	const leastValues = 6
	theirs := part.numbersWith(leastValues)[len(part.Rows[0])-1]
	return theirs != nil && !slices.IsSorted(theirs) && slices.ContainsFunc(t.numbersWith(leastValues), func(ours []float64) bool {
		left := map[float64]int{}
		for _, value := range ours {
			left[value]++
		}
		lacking := slices.DeleteFunc(slices.Clone(theirs), func(value float64) bool { left[value]--; return left[value] >= 0 })
		return 10*len(lacking) <= len(theirs)
	})
}

// findParts lists the other tables whose start a pool has.
func (a *Audit) findParts(pool *table) []*table {
	return slices.DeleteFunc(slices.Concat(a.tables, a.unread), func(other *table) bool { return other == pool || !pool.hasStartOf(other) })
}

// hasStartOf reports whether a table has the first two rows of another.
func (t *table) hasStartOf(part *table) bool {
	return !slices.ContainsFunc(part.Rows[:min(2, len(part.Rows))], func(theirs []string) bool {
		return !slices.ContainsFunc(t.Rows, func(row []string) bool { return slices.Equal(row, theirs) })
	})
}

// isCutOf reports whether a table has one value in a column, and lacks rows to which another gives that value.
func (t *table) isCutOf(whole *table) bool {
	for at := range t.Header {
		cells, theirs := t.column(at), whole.column(at)
		alike := slices.DeleteFunc(slices.Clone(theirs), func(cell string) bool { return cell != cells[0] })
		if countDistinct(cells) == 1 && len(alike) < len(theirs) && len(alike) != len(cells) && t.isWhole() && whole.isWhole() {
			return true
		}
	}
	return false
}

// takesSomeOf reports whether a table's first column has most ids of a shorter one that was not read, and lacks some. Ids have letters and digits.
func (t *table) takesSomeOf(part *table) bool {
	ids := part.column(0)
	if part.role != experiment.Other || t.length <= part.length || len(ids) <= shortTable || !word().MatchString(ids[0]) || !strings.ContainsAny(ids[0], "0123456789") {
		return false
	}
	ours := slices.Sorted(slices.Values(t.column(0)))
	left := slices.DeleteFunc(slices.Clone(ids), func(id string) bool { _, isThere := slices.BinarySearch(ours, id); return isThere })
	return len(left) > 0 && 2*len(left) < len(ids)
}
