package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file tells how some rows stand apart from the others of a table, and whether they once did so in a way in which they no longer do.

// A shift is a ranking that has changed. Its name is that of a result, or of the data that it sums up.
type shift struct {
	name    string
	was, is ranking
	// isKey knows the keys of both.
	isKey map[string]bool
	// isRaw says that its values are the data's own, and sum nothing up.
	isRaw bool
}

// A ranking is the rows of a table by their keys, which are in lower case.
type ranking struct {
	keys    []string
	columns map[string][]cell
}

// A cell has the value NaN if it is no number.
type cell struct {
	text  string
	value float64
}

func newShift(name string, was, is ranking) shift {
	s := shift{name: name, was: was, is: is, isKey: map[string]bool{}}
	for _, key := range slices.Concat(was.keys, is.keys) {
		s.isKey[key] = true
	}
	return s
}

// shiftsSince returns those of the results, of the data's rows, and of their groups and columns.
func (a *Audit) shiftsSince(then Earlier) (shifts []shift) {
	add := func(name string, was, is map[string]ranking) {
		for _, by := range slices.Sorted(maps.Keys(was)) {
			if len(was[by].keys) > 1 && len(is[by].keys) > 0 {
				shifts = append(shifts, newShift(name, was[by], is[by]))
				shifts[len(shifts)-1].isRaw = by == "rows"
			}
		}
	}
	for _, e := range a.account.Expected {
		if old := then.Files[e.Name].Text; old != "" {
			add(e.Name, map[string]ranking{"": rowsIn(spacedTable(old))}, map[string]ranking{"": rowsIn(spacedTable(a.textOf(e)))})
		}
	}
	for _, is := range a.tables {
		if was := newTable(is.name, then.Files[is.name].Text, is.role); was != nil && is.isWhole() && is.role != experiment.Product {
			add(is.name, rankingsOf(was), rankingsOf(is))
		}
	}
	return shifts
}

// spacedTable also reads a table whose cells are parted by spaces or bars, as programs print one.
func spacedTable(text string) *table {
	if grid := experiment.GridOf(text); len(grid.Rows) > 0 && len(grid.Rows[0]) > 1 {
		return &table{Grid: grid}
	}
	var rows []string
	for one := range strings.Lines(text) {
		rows = append(rows, strings.Join(strings.FieldsFunc(one, func(r rune) bool { return strings.ContainsRune(" \r\n&\\:=\",", r) }), "\t"))
	}
	return &table{Grid: experiment.GridOf(strings.Join(rows, "\n"))}
}

func keyOf(text string) string { return strings.Join(tokensOf(text), " ") }

// rowsIn keys a table by its first column of distinct words, or else of distinct numbers. It has no keys if there is neither.
func rowsIn(t *table) (r ranking) {
	if len(t.Rows) == 0 {
		return r
	}
	by := -1
	for at := range t.Rows[0] {
		cells := t.column(at)
		if hasWords := math.IsNaN(valueOf(cells[len(cells)-1])); countDistinct(cells) == len(cells) && (hasWords || at == 0) {
			if by = at; hasWords {
				break
			}
		}
	}
	r.columns = map[string][]cell{}
	for _, row := range t.Rows {
		if by < 0 || by >= len(row) || isIntercept().MatchString(row[by]) {
			continue
		}
		r.keys = append(r.keys, keyOf(row[by]))
		for at := range t.Rows[0] {
			if heading := cmp.Or(t.heading(at), strconv.Itoa(at)); at != by && len(r.columns[heading]) < len(r.keys) {
				r.columns[heading] = append(r.columns[heading], cell{row[min(at, len(row)-1)], valueOf(row[min(at, len(row)-1)])})
			}
		}
	}
	return r
}

// rankingsOf returns the rows of some data, their groups by each column with the size and summaries of each, and their columns of numbers.
func rankingsOf(t *table) map[string]ranking {
	const mostColumns = 200
	all := map[string]ranking{"rows": rowsIn(t)}
	if len(t.Rows[0]) > mostColumns {
		return all
	}
	columns, measured := t.numbersWith(2), ranking{columns: map[string][]cell{}}
	var parts [][]string
	for by := range columns {
		if columns[by] != nil {
			measured.keys, parts = append(measured.keys, keyOf(t.heading(by))), append(parts, t.column(by))
			continue
		}
		groups := t.column(by)
		keys := slices.Compact(slices.Sorted(slices.Values(groups)))
		if 2*len(keys) > len(groups) {
			continue
		}
		r := ranking{columns: map[string][]cell{}}
		for _, key := range keys {
			r.keys = append(r.keys, keyOf(key))
		}
		for at := range columns[:min(len(columns), shortTable)] {
			if columns[at] != nil && !slices.IsSorted(columns[at]) {
				r.addSummaries(t.heading(at), split(t.column(at), groups, keys))
			}
		}
		for _, part := range split(groups, groups, keys) {
			r.columns["size"] = append(r.columns["size"], cell{strconv.Itoa(len(part)), float64(len(part))})
		}
		all["by "+cmp.Or(t.heading(by), strconv.Itoa(by))] = r
	}
	measured.addSummaries("", parts)
	all["columns"] = measured
	return all
}

func (r ranking) addSummaries(heading string, parts [][]string) {
	summaries := summarise(parts)
	for figure, at := range map[string]int{"sum": sumOfPart, "mean": meanOfPart, "median": medianOfPart, "spread": spreadOfPart} {
		for _, value := range summaries[at] {
			r.columns[figure+" "+heading] = append(r.columns[figure+" "+heading], cell{strconv.FormatFloat(value, 'g', -1, 64), value})
		}
	}
}

// keysIn returns the keys that some lines name, in their order.
func (s shift) keysIn(lines []string) (keys []string) {
	const longestKey = 4
	for _, one := range lines {
		tokens := tokensOf(one)
		for start := 0; start < len(tokens); start++ {
			for end := min(len(tokens), start+longestKey); end > start; end-- {
				if key := strings.Join(tokens[start:end], " "); s.isKey[key] {
					if start = end - 1; !slices.Contains(keys, key) {
						keys = append(keys, key)
					}
					break
				}
			}
		}
	}
	return keys
}

// hasUndone reports whether some rows have lost a standing that chance seldom gives, or all that they had.
func (s shift) hasUndone(keys []string) bool {
	// A number or a letter alone may be anything.
	if len(keys) == 0 || len(keys) == 1 && (len(keys[0]) < 2 || !word().MatchString(keys[0])) {
		return false
	}
	was, is := s.was.standingsOf(keys), s.is.standingsOf(keys)
	kept := 0
	for standing, isTelling := range was {
		if _, isKept := is[standing]; isKept {
			kept++
		} else if isTelling {
			return true
		}
	}
	return len(was) > 0 && kept == 0 && word().MatchString(keys[0])
}

// hasLost reports whether a row that some words name had a number, and has it no longer. If they name none, any row will do for a number that nobody would pick.
func (s shift) hasLost(n numeral.Numeral, words []string) bool {
	has := func(r ranking, isOwn func(key string) bool) bool {
		for _, cells := range r.columns {
			for row, c := range cells {
				if n.Rounds(c.value) && isOwn(r.keys[row]) {
					return true
				}
			}
		}
		return false
	}
	isOwn := func(key string) bool { return slices.Contains(words, key) }
	if !slices.ContainsFunc(s.was.keys, isOwn) {
		if n.Digits() < 2 || n.IsConventional() || isYear(n) || n.IsWhole() && !isUnroundCount(int(n.Value)) {
			return false
		}
		isOwn = func(string) bool { return true }
	}
	return !s.isRaw && (n.Value >= 10 || !n.IsWhole()) && has(s.was, isOwn) && !has(s.is, isOwn)
}

// standingsOf returns the ways in which some rows stand apart, and says of each whether it is unlikely by chance.
func (r ranking) standingsOf(keys []string) map[string]bool {
	const seldom, level = 20, 0.05
	standings := map[string]bool{}
	var rows []int
	for _, key := range keys {
		rows = append(rows, slices.Index(r.keys, key))
	}
	if len(rows) == 0 || slices.Contains(rows, -1) {
		return nil
	}
	isAll, ways := len(rows) == len(r.keys), 1.0
	for i := range rows {
		ways *= float64(len(r.keys)-i) / float64(i+1)
	}
	if isAll {
		standings["all"] = word().MatchString(keys[0])
	}
	for heading, cells := range r.columns {
		// are reports whether those rows are just the ones of which something holds.
		are := func(holds func(cell) bool) bool {
			count := 0
			for _, c := range cells {
				if holds(c) {
					count++
				}
			}
			return !isAll && count == len(rows) && !slices.ContainsFunc(rows, func(row int) bool { return !holds(cells[row]) })
		}
		var own []float64
		for _, row := range rows {
			own = append(own, cells[row].value)
		}
		first, least, greatest := cells[rows[0]], slices.Min(own), slices.Max(own)
		note := func(standing string, holds, isTelling bool) {
			if holds {
				standings[heading+" "+standing] = isTelling
			}
		}
		note("class "+first.text, are(func(c cell) bool { return c.text == first.text }) && hasClasses(cells), math.IsNaN(least) || ways >= seldom)
		note("significant", isPValue().MatchString(heading) && are(func(c cell) bool { return c.value < level }), true)
		note("highest", are(func(c cell) bool { return c.value >= least }), ways >= seldom)
		note("lowest", are(func(c cell) bool { return c.value <= greatest }), ways >= seldom)
		note("falling", len(rows) > 2 && !slices.IsSorted(keys) && isRising(own, -1), len(rows) > 3)
		note("rising", len(rows) > 2 && !slices.IsSorted(keys) && isRising(own, 1), len(rows) > 3)
	}
	return standings
}

// hasClasses reports whether a column's texts recur.
func hasClasses(cells []cell) bool {
	texts := map[string]bool{}
	for _, c := range cells {
		texts[c.text] = true
	}
	return 3*len(texts) <= 2*len(cells)
}

// isRising reports whether some values, times a sign, are in order and not all the same.
func isRising(values []float64, sign float64) bool {
	return slices.Min(values) < slices.Max(values) && slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(sign*a, sign*b) })
}
