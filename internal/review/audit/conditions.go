package audit

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file knows the numbers in a result that only name its rows and columns.

var (
	// hasUnit follows an amount.
	hasUnit = lazyregexp.New(`^(?:\\?%)? ?°?\pL`)
	// isScale is the rest of a range such as 1--5, and isReference follows the ratio of a group to itself.
	isScale       = lazyregexp.New(`\([01]--(?:\d|10)\)`)
	isReference   = lazyregexp.New(`(?i)^ ?\(ref`)
	numbersModels = lazyregexp.New(`^\D*\(1\)\D+\(2\)`)
	partsRow      = lazyregexp.New(`[,\t;|&]`)
)

// namesCondition reports whether a number of a result's line names a row or a column, as in "60 kg N/ha" and "(2)", or a scale or a reference.
func (t *typing) namesCondition(n numeral.Numeral, one string) bool {
	before, after := one[:n.Start], one[n.End:]
	if n.Value == 1 && isReference().MatchString(after) || strings.Contains(isScale().FindString(one[max(0, n.Start-4):min(len(one), n.End+5)]), n.Text) {
		return true
	}
	if len(n.Text) == 1 && numbersModels().MatchString(one) && strings.HasSuffix(before, "(") && strings.HasPrefix(after, ")") {
		return true
	}
	// A single digit would be some column's level by chance.
	if !n.IsWhole() || n.Value < 10 || !hasUnit().MatchString(after) || !partsRow().MatchString(one) {
		return false
	}
	hasValues := slices.ContainsFunc(partsRow().Split(one, -1), func(cell string) bool { return len(wordsOf(cell)) == 0 && len(numeral.In(cell)) > 0 })
	isRowName := hasValues && !partsRow().MatchString(strings.TrimLeft(before, "| "))
	return (isRowName || !hasValues) && t.isLevel(n)
}

// isLevel reports whether a number is one of the few that a column of the data repeats.
func (t *typing) isLevel(n numeral.Numeral) bool {
	const mostLevels = 8
	return slices.ContainsFunc(t.tables, func(data *table) bool {
		for at := range data.Rows[0] {
			if cells := data.column(at); slices.Contains(cells, n.Text) && countDistinct(cells) <= min(mostLevels, len(cells)/3) {
				return true
			}
		}
		return false
	})
}
