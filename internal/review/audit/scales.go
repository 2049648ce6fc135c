package audit

import (
	"math"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds a column that is another on a new scale, whatever it is called. A scale that the data once gave leaves it nearly centred or nearly 1, and not quite.

// whyOldScale looks at the whole table, and then within the groups of each column of words.
func (t *table) whyOldScale(columns [][]float64, at int) string {
	const leastRows, mostGroups = 12, 12
	if !t.isWhole() || len(t.Rows) < leastRows || !hasManyValues(columns[at]) {
		return ""
	}
	groupings := [][]string{make([]string, len(t.Rows))}
	for by := range t.Rows[0] {
		if cells := t.column(by); columns[by] == nil && countDistinct(cells) <= min(mostGroups, len(cells)/4) {
			groupings = append(groupings, cells)
		}
	}
	play := playOf(t.column(at))
	for other, source := range columns {
		if other == at || source == nil || slices.IsSorted(source) {
			continue
		}
		isScaled := func(groups []string) bool { return isRescaled(source, columns[at], groups, play) }
		if slices.ContainsFunc(groupings, isScaled) && isNearlyNormal(columns[at], groupings, play) {
			return "the column " + t.heading(at) + " of " + t.name + " is " + t.heading(other) + " on a scale that the data nearly give, and the command does not compute it"
		}
	}
	return ""
}

// partsBy returns the values of each group, without the rows that lack one of two.
func partsBy(values, others []float64, groups []string) (parts [][]float64) {
	for _, group := range slices.Compact(slices.Sorted(slices.Values(groups))) {
		var part []float64
		for row, value := range values {
			if groups[row] == group && !math.IsNaN(value+others[row]) {
				part = append(part, value)
			}
		}
		parts = append(parts, part)
	}
	return parts
}

// isRescaled reports whether each group has its values on a line through those of a source, and some group's line has a factor or an offset that nobody would pick.
func isRescaled(source, values []float64, groups []string, play float64) (isOdd bool) {
	xs := partsBy(source, values, groups)
	for i, y := range partsBy(values, source, groups) {
		if len(y) < 3 || slices.Max(missesOf(xs[i:i+1], y, slices.Repeat([]bool{true}, len(y)))) > 2*play {
			return false
		}
		ours, theirs := summaryOf(slices.Clone(y)), summaryOf(slices.Clone(xs[i]))
		factor := ours[spreadOfAll] / theirs[spreadOfAll]
		off := play / ours[spreadOfAll]
		isOdd = isOdd || !mayBePicked(factor, off*factor) && !mayBePicked(1/factor, off/factor) ||
			math.Abs(ours[meanOfAll]) < ours[spreadOfAll] && !mayBePicked(theirs[meanOfAll]-ours[meanOfAll]/factor, play/factor)
	}
	return isOdd
}

// mayBePicked reports whether a value is within some play of one with two digits, or is a well-known constant.
func mayBePicked(value, play float64) bool {
	value = math.Abs(value)
	return value <= play || math.Abs(valueOf(strconv.FormatFloat(value, 'g', 2, 64))-value) <= play || slices.ContainsFunc(numeral.In(strconv.FormatFloat(value, 'g', 3, 64)), numeral.Numeral.IsConventional)
}

// isNearlyNormal reports whether some values, or those of a group, are near one of the usual scales and on none: a mean or median of 0, 1 or 100, or a greatest value of 1 or 100.
func isNearlyNormal(values []float64, groupings [][]string, play float64) (isNear bool) {
	for _, groups := range groupings {
		for _, part := range partsBy(values, values, groups) {
			if len(part) < 3 {
				continue
			}
			summary := summaryOf(part)
			for _, level := range []float64{summary[meanOfAll], summary[medianOfAll], summary[greatestOfAll]} {
				off := min(math.Abs(level-1), math.Abs(level-100))
				if min(off, math.Abs(level)) <= play {
					return false
				}
				isNear = isNear || off < 0.25*level || math.Abs(level) < summary[spreadOfAll]
			}
		}
	}
	return isNear
}
