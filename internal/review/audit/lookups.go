package audit

import (
	"maps"
	"math"
	"slices"
	"sort"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the values that one table once took over from another, and that the other no longer has.

var isRange = lazyregexp.New(`^(\d[\d.]*) ?(?:to|-|–) ?(\d[\d.]*)$`)

// oldRangeOf returns a range that a table gives a column of the data, that an output repeats, and that the column does not keep, or "".
func (a *Audit) oldRangeOf(t, data *table) string {
	for _, row := range t.Rows[:min(len(t.Rows), shortTable)] {
		at := slices.Index(data.Header, strings.ToLower(row[0]))
		for _, cell := range row {
			span := isRange().FindStringSubmatch(cell)
			if at >= 0 && span != nil && goesBeyond(data.column(at), span[1], span[2]) && slices.ContainsFunc(a.outputs, func(output string) bool { return strings.Contains(output, cell) }) {
				return cell
			}
		}
	}
	return ""
}

// goesBeyond reports whether some cells lie outside two ends, as far as those are rounded.
func goesBeyond(cells []string, low, high string) bool {
	play := playOf([]string{low, high})
	return slices.ContainsFunc(cells, func(cell string) bool { return valueOf(cell) < valueOf(low)-play || valueOf(cell) > valueOf(high)+play })
}

// oldLookupIn returns a column that gives each key one value, which is mostly and not always that of a table with a row for each key, or -1.
func (t *table) oldLookupIn(master *table) int {
	for key, heading := range master.Header {
		by, keys := slices.Index(t.Header, heading), master.column(key)
		if by < 0 || countDistinct(keys) < len(keys) || 3*countDistinct(t.column(by)) > 2*len(t.Rows) {
			continue
		}
		for at := range t.Header {
			parts := split(t.column(at), t.column(by), keys)
			if at == by || slices.ContainsFunc(parts, func(part []string) bool { return countDistinct(part) > 1 }) {
				continue
			}
			for theirs := range master.Header {
				if mostlyAgree(parts, master.column(theirs)) {
					return at
				}
			}
		}
	}
	return -1
}

// lookedUpFor returns the first few columns of numbers that other tables give a table's rows, by a column of the same name.
func (a *Audit) lookedUpFor(t *table) (columns [][]float64) {
	const most = 8
	for _, master := range slices.Concat(a.tables, a.unread) {
		key := slices.IndexFunc(master.Header, func(heading string) bool { return heading != "" && slices.Contains(t.Header, heading) })
		if master == t || master.role == experiment.Product || key < 0 || slices.Equal(master.Header, t.Header) || countDistinct(master.column(key)) < len(master.Rows) {
			continue
		}
		rowOf := map[string]int{}
		for row, cell := range master.column(key) {
			rowOf[cell] = row + 1
		}
		for at, values := range master.numbersWith(2) {
			if values == nil || at == key || len(columns) == most {
				continue
			}
			var looked []float64
			values = append([]float64{math.NaN()}, values...)
			for _, cell := range t.column(slices.Index(t.Header, master.Header[key])) {
				looked = append(looked, values[rowOf[cell]])
			}
			columns = append(columns, looked)
		}
	}
	return columns
}

// mostlyAgree reports whether some parts start with the cells of a column far more often than by chance, and not always.
func mostlyAgree(parts [][]string, cells []string) bool {
	const leastAgreeing = 4
	agree, differ, sizes := 0, 0, map[string]int{}
	for row, part := range parts {
		switch {
		case len(part) == 0 || isGap(part[0]) || isGap(cells[row]):
			continue
		case strings.EqualFold(part[0], cells[row]) || valueOf(part[0]) == valueOf(cells[row]):
			agree++
		default:
			differ++
		}
		sizes[part[0]]++
	}
	// To give each key the commonest value would miss this many.
	return agree >= leastAgreeing && differ > 0 && 2*differ <= agree+differ-slices.Max(slices.Collect(maps.Values(sizes)))
}

// isOldFormOf reports whether a table under other headings gives its rows the values that another does, and lacks rows of that one.
func (t *table) isOldFormOf(data *table) bool {
	const leastValues = 15
	if slices.Equal(t.Header, data.Header) {
		return false
	}
	theirs := map[[2]string]bool{}
	for _, row := range data.Rows {
		for _, cell := range row[1:] {
			theirs[[2]string{row[0], cell}] = true
		}
	}
	keys := slices.Compact(slices.Sorted(slices.Values(t.column(0))))
	lacksRows := slices.ContainsFunc(data.Rows, func(row []string) bool { _, has := slices.BinarySearch(keys, row[0]); return !has })
	for at := 1; at < len(t.Rows[0]) && lacksRows; at++ {
		cells, shared := t.column(at), 0
		for row, cell := range cells {
			if theirs[[2]string{t.Rows[row][0], cell}] && !math.IsNaN(valueOf(cell)) {
				shared++
			}
		}
		if 10*shared >= 9*len(cells) && countDistinct(cells) >= leastValues {
			return true
		}
	}
	return false
}

// whyOtherCurve tells of a column that is in the very order of another, and near what a second table gives for that one, by a line or from point to point, without being it.
func (a *Audit) whyOtherCurve(t *table, columns [][]float64, at int) string {
	for _, curve := range slices.Concat(a.tables, a.unread) {
		for by, heading := range t.Header[:min(len(t.Header), len(columns))] {
			key := slices.Index(curve.Header, heading)
			if key < 0 || key >= len(curve.Rows[0]) || by == at || columns[by] == nil || curve.role == experiment.Product || slices.Equal(curve.Header, t.Header) || !isMonotone(columns[by], columns[at]) {
				continue
			}
			if isOld(t.column(at), curve.readOff(key, columns[by])) {
				return "the column " + t.heading(at) + " of " + t.name + " may have been read off " + curve.name + " as that once was, and the command does not compute it"
			}
		}
	}
	return ""
}

// readOff returns what each column gives for some values of a key: between its neighbouring points, and by least squares in both directions.
func (t *table) readOff(key int, values []float64) (readings [][]float64) {
	columns := withoutGaps(t.numbersWith(2))
	xs := columns[key]
	for at, ys := range columns {
		if at == key || len(xs) < 2 || ys == nil {
			continue
		}
		rows, x, y, r := orderOf(xs, ys, 1), summaryOf(slices.Clone(xs)), summaryOf(slices.Clone(ys)), correlation(xs, ys)
		var between, forward, backward []float64
		for _, value := range values {
			next := min(max(1, sort.Search(len(rows), func(i int) bool { return xs[rows[i]] >= value })), len(rows)-1)
			low, high := rows[next-1], rows[next]
			between = append(between, ys[low]+(value-xs[low])*(ys[high]-ys[low])/(xs[high]-xs[low]))
			off := (value - x[meanOfAll]) * y[spreadOfAll] / x[spreadOfAll]
			forward, backward = append(forward, y[meanOfAll]+off*r), append(backward, y[meanOfAll]+off/r)
		}
		readings = append(readings, between, forward, backward)
	}
	return readings
}
