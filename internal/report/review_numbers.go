package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/plural"
)

// This file gives the paper's numbers their part in the editor's rows.

func standingOfNumber(n *record.Number) standing {
	switch {
	case n.Judgement != nil && !n.Judgement.Reproduced:
		return differs
	case n.Class == record.Traced:
		return measured
	case n.Judgement != nil:
		return judged
	case n.Class == record.Mismatch && n.Detail == "": // A mismatch has a detail only if it is in doubt.
		return differs
	}
	return needsLook
}

// numbersOfExhibits returns the numbers of each exhibit, and those that none holds. It leaves out the ones that the reviewer says are not the code's.
func numbersOfExhibits(r *record.Review) (held [][]*record.Number, inText []*record.Number) {
	byID, isHeld := numbersByID(r), map[*record.Number]bool{}
	for _, exhibit := range r.Exhibits {
		var numbers []*record.Number
		for _, id := range exhibit.Numbers {
			if n := byID[id]; n != nil && !n.IsNotTheCodes() {
				numbers, isHeld[n] = append(numbers, n), true
			}
		}
		held = append(held, numbers)
	}
	return held, slices.DeleteFunc(slices.Clone(r.Numbers), func(n *record.Number) bool { return isHeld[n] || n.IsNotTheCodes() })
}

// isUntraced knows a number of which neither recheck nor the reviewer has said anything.
func isUntraced(n *record.Number) bool { return n.Class == record.Untraced && n.Judgement == nil }

// weighNumbers lets a row's numbers speak for it, if they stand worse than its files.
func (row *row) weighNumbers(numbers []*record.Number) {
	if len(numbers) == 0 {
		return
	}
	row.Numbers = slices.Clone(numbers)
	slices.SortStableFunc(row.Numbers, func(a, b *record.Number) int { return int(standingOfNumber(a) - standingOfNumber(b)) })
	worst := standingOfNumber(row.Numbers[0])
	if len(row.Files) == 0 || worst <= row.Standing && row.Standing != differs {
		row.Standing, row.Remark, row.byNumbers = worst, remarkOnNumbers(row.Numbers), true
	}
	// A table of which nothing was traced may hold settings, or others' results.
	row.uncounted = len(row.Files) == 0 && !slices.ContainsFunc(numbers, func(n *record.Number) bool { return !isUntraced(n) })
}

// rowOfText is the row of the numbers that no table holds. A text may quote any number of others' results, so untraced ones keep it out of the count.
func rowOfText(numbers []*record.Number) *row {
	text := &row{Name: "Numbers in the text"}
	text.weighNumbers(numbers)
	text.uncounted = text.Standing == needsLook && !slices.ContainsFunc(numbers, func(n *record.Number) bool { return n.Class == record.Mismatch && n.Judgement == nil })
	return text
}

// remarkOnNumbers counts numbers, of which the worst is first.
func remarkOnNumbers(numbers []*record.Number) string {
	count := map[standing]int{}
	for _, n := range numbers {
		count[standingOfNumber(n)]++
	}
	parts := []string{fmt.Sprintf("%d of %s traced to the code's output", count[measured], plural.Count(len(numbers), "number"))}
	if count[judged] > 0 {
		parts = append(parts, fmt.Sprintf("%d confirmed by the reviewer", count[judged]))
	}
	if count[differs] > 0 {
		parts = append(parts, counting(count[differs], "differs: ", "differ, first: ")+contradiction(numbers[0]))
	}
	if isUntraced(numbers[0]) {
		parts = append(parts, "a number may also be quoted, or worked out by hand")
	}
	return sentence(strings.Join(parts, "; "))
}

// contradiction says what is wrong with a number that differs.
func contradiction(n *record.Number) string {
	text := "the paper has " + n.Text
	if n.Class == record.Mismatch && n.Source != nil {
		text += ", and the code gives " + n.Source.Value
		if n.Source.Percent {
			text += " as a share"
		}
	}
	if n.CrossesLevel {
		text += ", on the other side of .05"
	}
	if n.Judgement != nil {
		text += "; in the reviewer's judgement: " + n.Judgement.Why
	}
	return text
}

// requestOnNumbers lists the numbers that differ, each with its place and its source.
func requestOnNumbers(r *record.Review) request {
	asked := request{Text: "The following numbers of the paper are not the ones that the code gives. Please say which is right, and correct the other."}
	for _, n := range r.Numbers {
		if standingOfNumber(n) != differs {
			continue
		}
		item := n.Where + ": " + sentence(contradiction(n))
		if n.Source != nil {
			item += " See " + sourceText(r, n.Source) + "."
		}
		asked.Items = append(asked.Items, item)
	}
	return asked
}
