package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"sort"

	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds a column that follows from others by a rule which nobody has stated. A measure strays a little in every row.
// One that was worked out, from values of which some have since changed, is exact in most rows and far off in the rest.

// whyNearlyExact tells of such a column. Columns are its table's numbers, and it is one of them.
func (t *table) whyNearlyExact(columns [][]float64, at int) string {
	const leastRows = 24
	if columns = withoutGaps(columns); len(columns[at]) < leastRows {
		return ""
	}
	var measures [][]float64
	source := ""
	for other, values := range columns {
		if other == at || values == nil {
			continue
		}
		// An id or a date goes with any trend.
		if measures = append(measures, values); !slices.IsSorted(values) && straysFrom(values, columns[at]) {
			source = t.heading(other)
		}
	}
	if play := playOf(t.column(at)); source == "" && (isNearlyLinear(measures, columns[at], play) || isNearlyProduct(measures, columns[at], play)) {
		source = "other columns"
	}
	if source == "" {
		return ""
	}
	return "the column " + t.heading(at) + " of " + t.name + " follows exactly from " + source + " in most rows and is far off in the rest, and the command does not compute it"
}

// withoutGaps leaves out the columns that lack many values, and then the rows that lack one.
func withoutGaps(columns [][]float64) [][]float64 {
	const rowsToGap = 10
	isGap := func(value float64) bool { return math.IsNaN(value) || math.IsInf(value, 0) }
	whole, hasGap := make([][]float64, len(columns)), map[int]bool{}
	for at, values := range columns {
		if filled := len(slices.DeleteFunc(slices.Clone(values), isGap)); filled > 0 && rowsToGap*(len(values)-filled) <= len(values) {
			whole[at] = values
		}
		for row, value := range whole[at] {
			hasGap[row] = hasGap[row] || isGap(value)
		}
	}
	for at, values := range whole {
		whole[at] = nil
		for row, value := range values {
			if !hasGap[row] {
				whole[at] = append(whole[at], value)
			}
		}
	}
	return whole
}

// straysFrom reports whether a column is in the order of a measure, but for some rows that are far from their places.
func straysFrom(measure, own []float64) bool {
	const rowsToStray, far = 4, 0.08
	if !hasManyValues(measure) || !hasManyValues(own) {
		return false
	}
	sign := math.Copysign(1, correlation(measure, own))
	values := make([]float64, len(own))
	for place, row := range orderOf(measure, own, sign) {
		values[place] = sign * own[row]
	}
	distances := strays(values)
	return len(distances) > 1 && rowsToStray*len(distances) <= len(values) && float64(distances[len(distances)/4]) > far*float64(len(values))
}

// orderOf sorts the rows by a measure, and its ties by other values times a sign.
func orderOf(measure, values []float64, sign float64) []int {
	rows := make([]int, len(measure))
	for row := range rows {
		rows[row] = row
	}
	slices.SortFunc(rows, func(i, j int) int {
		return cmp.Or(cmp.Compare(measure[i], measure[j]), cmp.Compare(sign*values[i], sign*values[j]))
	})
	return rows
}

// isMonotone reports whether some values never fall, or never rise, as others rise.
func isMonotone(by, values []float64) bool {
	return slices.ContainsFunc([]float64{1, -1}, func(sign float64) bool {
		return slices.IsSortedFunc(orderOf(by, values, sign), func(i, j int) int { return cmp.Compare(sign*values[i], sign*values[j]) })
	})
}

// hasManyValues reports whether none takes up a fifth of the rows. Rows that tie are in any order.
func hasManyValues(values []float64) bool {
	const many = 12
	sizes := map[float64]int{}
	for _, value := range values {
		sizes[value]++
	}
	return len(sizes) >= many && 5*slices.Max(slices.Collect(maps.Values(sizes))) < len(values)
}

// strays returns how far each value lies from its place, of those that are not in the longest run which never falls. The nearest comes first.
func strays(values []float64) (distances []int) {
	var ends []int // of the best run of each length
	before := make([]int, len(values))
	for i, value := range values {
		length := sort.Search(len(ends), func(at int) bool { return values[ends[at]] > value })
		if before[i] = -1; length > 0 {
			before[i] = ends[length-1]
		}
		if length == len(ends) {
			ends = append(ends, i)
		}
		ends[length] = i
	}
	var run []int
	for i := ends[len(ends)-1]; i >= 0; i = before[i] {
		run = append(run, i)
	}
	slices.Reverse(run)
	for i, value := range values {
		if own, isInRun := slices.BinarySearch(run, i); !isInRun {
			first := sort.Search(len(run), func(at int) bool { return values[run[at]] >= value })
			last := sort.Search(len(run), func(at int) bool { return values[run[at]] > value })
			distances = append(distances, max(first-own, own-last))
		}
	}
	slices.Sort(distances)
	return distances
}

// playOf is half a unit in the last place of a column's most precise number.
func playOf(cells []string) float64 {
	play := 0.5
	for _, cell := range cells {
		for _, n := range numeral.In(cell) {
			play = min(play, n.Play())
		}
	}
	return play
}

// isNearlyLinear reports whether a sum of some measures, each times a factor, gives a column to its last digit in three rows of four, and misses it widely in some.
func isNearlyLinear(measures [][]float64, own []float64, play float64) bool {
	const passes, rowsToMeasure, mostMeasures, wide = 5, 6, 20, 8
	if len(measures) == 0 || len(measures) > mostMeasures || len(own) < rowsToMeasure*(len(measures)+1) {
		return false
	}
	play = max(play, 1e-9*math.Abs(own[0]))
	counts, limit := slices.Repeat([]bool{true}, len(own)), 0.0
	var misses []float64
	for range passes {
		misses = missesOf(measures, own, counts)
		limit = slices.Sorted(slices.Values(misses))[3*len(own)/4]
		for row, miss := range misses {
			counts[row] = miss <= limit
		}
	}
	sorted := slices.Sorted(slices.Values(own))
	middle := sorted[3*len(own)/4] - sorted[len(own)/4]
	// One row alone may start a series.
	second := slices.Sorted(slices.Values(misses))[len(own)-2]
	return limit <= 1.2*play && middle > 2*wide*play && second > wide*play || limit < play/100 && middle > wide*play && second > play
}

// isNearlyProduct is isNearlyLinear for a product of powers, such as a rate or a volume.
func isNearlyProduct(measures [][]float64, own []float64, play float64) bool {
	logsOf := func(values []float64) (logs []float64) {
		for _, value := range values {
			logs = append(logs, math.Log(value))
		}
		return logs
	}
	var factors [][]float64
	for _, measure := range measures {
		if slices.Min(measure) > 0 {
			factors = append(factors, logsOf(measure))
		}
	}
	return slices.Min(own) > 0 && isNearlyLinear(factors, logsOf(own), play/slices.Sorted(slices.Values(own))[len(own)/4])
}

// missesOf returns by how much least squares on the rows that count misses each row.
func missesOf(measures [][]float64, own []float64, counts []bool) []float64 {
	dot := func(x, y []float64) (sum float64) {
		for row := range x {
			if counts[row] {
				sum += x[row] * y[row]
			}
		}
		return sum
	}
	axes := [][]float64{slices.Repeat([]float64{1}, len(own))}
	rest := func(values []float64) []float64 {
		values = slices.Clone(values)
		for _, axis := range axes {
			share := dot(values, axis) / dot(axis, axis)
			for row := range values {
				values[row] -= share * axis[row]
			}
		}
		return values
	}
	for _, measure := range measures {
		if axis := rest(measure); dot(axis, axis) > 1e-18*dot(measure, measure) {
			axes = append(axes, axis)
		}
	}
	misses := rest(own)
	for row := range misses {
		misses[row] = math.Abs(misses[row])
	}
	return misses
}
