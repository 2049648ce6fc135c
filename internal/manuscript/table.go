package manuscript

import (
	"maps"
	"math"
	"slices"
)

// This file finds the place of a table's cell in the output, from where the other cells were traced and from its labels.
// Only a cell whose place is known can be a mismatch.

// A table is the numbers of one of the paper's tables.
type table struct {
	cells         []*query
	lines, slots  map[int][]*query
	byLineAndSlot map[[2]int]*query
	// labelled and exact hold each cell's placeByLabels.
	labelled map[*query]*entry
	exact    map[*query]bool
}

func (t tracer) traceTable(cells []*query) {
	const passes = 3
	tab := &table{cells: cells, lines: map[int][]*query{}, slots: map[int][]*query{}, byLineAndSlot: map[[2]int]*query{}}
	for _, q := range cells {
		tab.lines[q.line], tab.slots[q.slot] = append(tab.lines[q.line], q), append(tab.slots[q.slot], q)
		tab.byLineAndSlot[[2]int{q.line, q.slot}] = q
	}
	for _, groups := range []map[int][]*query{tab.lines, tab.slots} {
		for _, key := range slices.Sorted(maps.Keys(groups)) {
			t.traceTogether(groups[key])
		}
	}
	tab.placeAllByLabels()
	for range passes {
		tab.fillIn()
	}
	tab.judge()
}

// placeAllByLabels places each cell. If several sources have its labels, it goes by the one that the cell, or the nearest in its column, was traced to.
func (t *table) placeAllByLabels() {
	t.labelled, t.exact = map[*query]*entry{}, map[*query]bool{}
	for _, q := range t.cells {
		if t.labelled[q], t.exact[q] = q.placeByLabels(nil); t.labelled[q] != nil {
			continue
		}
		if guides := nearest(t.slots[q.slot], q); q.traced != nil {
			t.labelled[q], t.exact[q] = q.placeByLabels(q.traced.series.source)
		} else if len(guides) > 0 {
			t.labelled[q], t.exact[q] = q.placeByLabels(guides[0].traced.series.source)
		}
	}
}

// fillIn traces each cell that agrees with the value in its place.
func (t *table) fillIn() {
	for _, q := range t.cells {
		place, _ := t.placeByNeighbours(q)
		if place == nil && q.traced == nil && q.bound != 0 && slices.Contains(q.columnWords, pWord) {
			place = t.pValueBeside(q)
		}
		if place == nil && q.traced == nil && t.labelled[q] != nil && t.othersAgree(q) {
			place = t.labelled[q]
		}
		if place == nil {
			continue
		}
		if m := q.hold(place); m != nil {
			if q.traced == nil {
				q.why = byNeighbours
			}
			q.traced = m
		}
	}
}

// pValueBeside returns the p-value in the row of the output that the cell to the left was traced to.
func (t *table) pValueBeside(q *query) *entry {
	cells := t.lines[q.line]
	if i := slices.Index(cells, q); i > 0 && cells[i-1].traced != nil {
		return named(cells[i-1].traced.lines[0], pWord)
	}
	return nil
}

// nearest returns the traced cells of a row or column that lie closest to one.
func nearest(cells []*query, q *query) (traced []*query) {
	const most = 6
	at := slices.Index(cells, q)
	for distance := 1; distance < len(cells) && len(traced) < most; distance++ {
		for _, i := range []int{at - distance, at + distance} {
			if i >= 0 && i < len(cells) && cells[i].traced != nil {
				traced = append(traced, cells[i])
			}
		}
	}
	return traced
}

// placeByNeighbours completes rectangles. If three corners of one in the paper are three corners of one in the output,
// either way round, that is a vote for the fourth. A place needs three quarters of the votes.
func (t *table) placeByNeighbours(q *query) (place *entry, votes int) {
	tally, all := map[*entry]int{}, 0
	inColumn := nearest(t.slots[q.slot], q)
	for _, beside := range nearest(t.lines[q.line], q) {
		for _, above := range inColumn {
			opposite := t.byLineAndSlot[[2]int{above.line, beside.slot}]
			if opposite == nil || opposite.traced == nil {
				continue
			}
			if v := fourthCorner(beside.traced.entry, above.traced.entry, opposite.traced.entry); v != nil {
				tally[v]++
				all++
			}
		}
	}
	for v, count := range tally {
		if 4*count >= 3*all {
			return v, count
		}
	}
	return nil, 0
}

func fourthCorner(beside, above, opposite *entry) *entry {
	if beside == opposite || above == opposite {
		return nil
	}
	for along := range 2 {
		across := 1 - along
		if above.lines[along] != opposite.lines[along] || beside.lines[across] != opposite.lines[across] {
			continue
		}
		// Of the two lines that cross in the corner, the row is the short one.
		var corner [2]*line
		corner[along], corner[across] = beside.lines[along], above.lines[across]
		if i := slices.IndexFunc(corner[0].values, func(v *entry) bool { return v.lines == corner }); i >= 0 {
			return corner[0].values[i]
		}
	}
	return nil
}

// placeByLabels returns the only value that has all the words of the cell's row, a word of its column, and the fewest others.
// Exact says that it has no others. Source is nil if any will do.
func (q *query) placeByLabels(source *Source) (place *entry, exact bool) {
	if len(q.rowWords) == 0 {
		return nil, false
	}
	fewest, best, tied := math.MaxInt, 0, false
	for _, f := range q.related {
		if f.score < best {
			break
		}
		if source != nil && f.source != source {
			continue
		}
		best = f.score
		others := f.row.count + f.column.count
		if !isSubset(q.rowWords, f.own) || !shares(q.columnWords, f.own) || others > fewest {
			continue
		}
		differs := func(v *entry) bool { return v.value != f.values[0].value }
		tied = others == fewest && (tied || differs(place)) || slices.ContainsFunc(f.values, differs)
		if others < fewest || f.values[0].before(place) {
			place = f.values[0]
		}
		fewest = others
	}
	if place == nil || tied {
		return nil, false
	}
	s := place.series
	return place, s.row.count+s.column.count == len(q.nearWordsOf(s))
}

// judge looks for mismatches, and then takes back each trace that lies elsewhere than in the cell's place.
func (t *table) judge() {
	// A table that is seen to round a value up does not cut digits off.
	rounds := slices.ContainsFunc(t.cells, func(q *query) bool {
		return q.traced != nil && q.bound == 0 && math.Abs(q.traced.value*q.traced.scale)*slack < math.Abs(q.value)
	})
	elsewhere := map[*query]bool{}
	for _, q := range t.cells {
		place, certain := t.placeOf(q)
		if place == nil || q.hold(place) != nil {
			continue
		}
		m := &match{entry: place, scale: q.scaleOf(place), score: q.score(place.series)}
		if q.traced != nil && q.traced.score > m.score {
			continue
		}
		// A number that agrees with another value, whose labels fit as well, may be meant for that one.
		hasRival := q.traced != nil && q.traced.score == m.score
		q.likely, elsewhere[q] = m, true
		if certain && !hasRival && q.contradicts(m, rounds) {
			q.against = m
		}
	}
	for _, q := range t.cells {
		if elsewhere[q] {
			q.traced = nil
		}
		q.doubtLabels()
	}
}

// placeOf returns the value that a cell should agree with, or nil. It is certain if both labels and neighbours say so, or many neighbours do.
func (t *table) placeOf(q *query) (place *entry, certain bool) {
	const manyVotes = 4
	place, votes := t.placeByNeighbours(q)
	switch labelled := t.labelled[q]; {
	case t.exact[q] && t.isSwapped(q):
		return labelled, true
	case place == nil:
		return labelled, t.exact[q] && t.othersAgree(q)
	case labelled != nil:
		return place, place == labelled
	}
	return place, votes >= manyVotes || votes > 1 && shares(q.near, place.series.own)
}

// scaleOf returns the scale at which a value comes closest to a cell.
func (q *query) scaleOf(v *entry) float64 {
	distance := func(scale float64) float64 { return math.Abs(math.Log(math.Abs(v.value * scale / q.value))) }
	if len(q.scales()) > 1 && distance(100) < distance(1) {
		return 100
	}
	return 1
}

// othersAgree reports whether two other cells, and most of those that can, are traced to the places that their labels give,
// in the same row or column of the output as this one's.
func (t *table) othersAgree(q *query) bool {
	agree, all := 0, 0
	for _, other := range slices.Concat(t.lines[q.line], t.slots[q.slot]) {
		v := t.labelled[other]
		if other == q || v == nil || v.lines[0] != t.labelled[q].lines[0] && v.lines[1] != t.labelled[q].lines[1] {
			continue
		}
		if v == t.labelled[q] {
			return false
		}
		if all++; other.traced != nil && other.hold(v) != nil {
			agree++
		}
	}
	return agree > 1 && 2*agree > all
}

// isSwapped reports whether a cell and another in its row or column are each traced to the other's place.
func (t *table) isSwapped(q *query) bool {
	return q.traced != nil && slices.ContainsFunc(slices.Concat(t.lines[q.line], t.slots[q.slot]), func(other *query) bool {
		return other != q && other.traced != nil && t.labelled[other] != nil && q.hold(t.labelled[other]) != nil && other.hold(t.labelled[q]) != nil
	})
}
