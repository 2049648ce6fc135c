package audit

import (
	"math"
	"slices"
)

// This file works out what plainly follows from a column along its rows, as a running mean does.

// groupStarts gives each row the first of its group, by the first column whose values stand in a few long runs. A table with none is one group.
func (t *table) groupStarts() []int {
	const leastRun = 3
	starts := make([]int, len(t.Rows))
	for at := range t.Rows[0] {
		cells := t.column(at)
		if runs := len(slices.Compact(slices.Clone(cells))); runs < 2 || runs != countDistinct(cells) || leastRun*runs > len(cells) {
			continue
		}
		for row := 1; row < len(cells); row++ {
			if starts[row] = starts[row-1]; cells[row] != cells[row-1] {
				starts[row] = row
			}
		}
		break
	}
	return starts
}

// mostAlongRows counts the rows in which a stored column follows from some values in that way, if those are two in three. Values may be nil.
func mostAlongRows(values, stored []float64, starts []int, holdsIn func(rule) int) (most int) {
	// Values that recur would agree with their neighbours by chance.
	if values == nil || 3*len(slices.Compact(slices.Sorted(slices.Values(stored)))) <= len(stored) {
		return 0
	}
	for _, formula := range alongRows(values, stored, starts) {
		if holds := holdsIn(formula); 3*holds > 2*len(stored) {
			most = max(most, holds)
		}
	}
	return most
}

// alongRows returns the running sum of some values, their last one, their change, and their means over the usual windows.
// Where a group has too few rows for that or has a gap, authors do as they like, and the stored value stands.
func alongRows(values, stored []float64, starts []int) (formulas []rule) {
	sums, gaps := []float64{0}, []int{0}
	for row, value := range values {
		if sums, gaps = append(sums, sums[row]+value), append(gaps, gaps[row]); math.IsNaN(value) {
			sums[row+1], gaps[row+1] = sums[row], gaps[row]+1
		}
	}
	if 20*gaps[len(values)] > len(values) {
		return nil
	}
	over := func(before, after int, formula rule) {
		formulas = append(formulas, func(row int) float64 {
			if row-before < starts[row] || row+after >= len(values) || starts[row+after] != starts[row] || gaps[row+after+1] > gaps[row-before] {
				return stored[row]
			}
			return formula(row)
		})
	}
	over(0, 0, func(row int) float64 { return sums[row+1] - sums[starts[row]] })
	groups := len(slices.Compact(slices.Clone(starts)))
	for _, window := range []int{2, 3, 4, 5, 7, 10, 12, 14, 28, 30} {
		// Most rows must be put to the test.
		if 5*groups*(window-1) > len(values) {
			break
		}
		if window == 2 {
			over(1, 0, func(row int) float64 { return values[row-1] })
			over(1, 0, func(row int) float64 { return values[row] - values[row-1] })
		}
		for _, after := range []int{0, window / 2} {
			over(window-1-after, after, func(row int) float64 { return (sums[row+after+1] - sums[row+after+1-window]) / float64(window) })
		}
	}
	return formulas
}
