package audit

import (
	"cmp"
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds a column of classes that was cut from a measure, and no longer fits it.

// whyNearlyCut tells of one with a sharp cut and a few rows far on the wrong side. Classes that nature made overlap where they meet, or leave a gap there.
func (t *table) whyNearlyCut(columns [][]float64, at int) string {
	const leastRows, mostClasses = 40, 5
	classes := t.column(at)
	if kinds := countDistinct(classes); len(classes) < leastRows || kinds < 2 || kinds > mostClasses {
		return ""
	}
	for other, measure := range columns {
		if measure != nil && !slices.IsSorted(measure) && hasManyValues(measure) && isNearlyCut(classes, measure) {
			return "the column " + t.heading(at) + " of " + t.name + " is a sharp cut of " + t.measureName(other) + " but for a few rows that are far off, and the command does not compute it"
		}
	}
	return ""
}

// measureName is the heading of a column, unless that was looked up and comes after the table's own.
func (t *table) measureName(at int) string { return cmp.Or(t.heading(at), "another table's column") }

// straysBothWays reports whether each of two ranks stands well within the rows of the other.
func straysBothWays(ranks []float64) bool {
	low, high := slices.Min(ranks), slices.Max(ranks)
	cut := len(slices.DeleteFunc(slices.Clone(ranks), func(rank float64) bool { return rank == high }))
	return slices.Contains(ranks[:cut/2], high) && slices.Contains(ranks[(cut+len(ranks))/2:], low)
}

func isNearlyCut(classes []string, measure []float64) bool {
	const rowsToStray, leastInClass, far = 10, 8, 0.1
	rankOf, smallest := map[string]float64{}, len(classes)
	for _, class := range slices.Compact(slices.Sorted(slices.Values(classes))) {
		var own []float64
		for row, value := range measure {
			if classes[row] == class && !math.IsNaN(value) {
				own = append(own, value)
			}
		}
		if rankOf[class] = math.NaN(); isGap(class) {
			continue
		}
		if smallest = min(smallest, len(own)); smallest < leastInClass {
			return false
		}
		rankOf[class] = summaryOf(own)[medianOfAll]
	}
	var ranks, kept []float64
	for row, value := range measure {
		if rank := rankOf[classes[row]]; !math.IsNaN(value + rank) {
			ranks, kept = append(ranks, rank), append(kept, value)
		}
	}
	if len(kept) == 0 {
		return false
	}
	var inOrder []float64
	rows := orderOf(kept, ranks, 1)
	for _, row := range rows {
		inOrder = append(inOrder, ranks[row])
	}
	distances := strays(inOrder)
	// A rare class that falls at random is all strays.
	if len(distances) < 2 || 2*len(distances) > smallest || rowsToStray*len(distances) > len(inOrder) || float64(distances[len(distances)/3]) <= far*float64(len(inOrder)) {
		return false
	}
	// A check that fails below a limit, or a subject that is lost before the end, also does so at random. That is in one way only.
	if len(rankOf) == 2 && !straysBothWays(inOrder) {
		return false
	}
	// The widest step between neighbours, in the middle of the range, is a gap if it is a large part of that.
	inner := rows[leastInClass/2 : len(rows)-leastInClass/2]
	for i := 1; i < len(inner); i++ {
		if kept[inner[i]]-kept[inner[i-1]] > far*(kept[inner[len(inner)-1]]-kept[inner[0]]) && ranks[inner[i]] != ranks[inner[i-1]] {
			return false
		}
	}
	return true
}

// whyOtherCut tells of a column of classes that is a cut of a measure, where their names or the authors give a limit at which it is not cut.
func (a *Audit) whyOtherCut(t *table, columns [][]float64, at int) string {
	classes := t.column(at)
	said := slices.Compact(slices.Sorted(slices.Values(classes)))
	if len(said) < 2 || 4*len(said) > len(classes) {
		return ""
	}
	rules := a.rulesFor(t.Header[at])
	for _, class := range said[:min(len(said), shortTable)] {
		if len(class) > 3 && word().MatchString(class) {
			rules = append(rules, slices.DeleteFunc(a.rulesFor(strings.ToLower(class)), func(sentence string) bool { return !definesClass().MatchString(sentence) })...)
		}
	}
	for _, sentence := range rules {
		if isFormula().MatchString(sentence) || orMore().MatchString(sentence) {
			said = append(said, sentence)
		}
	}
	why := ""
	for other, measure := range columns {
		if measure == nil || slices.IsSorted(measure) || !hasManyValues(measure) {
			continue
		}
		if !liesApart(classes, measure) {
			if limit := limitMostlyKept(classes, measure, said); limit != "" {
				why = "the column " + t.heading(at) + " of " + t.name + " cuts " + t.measureName(other) + " at the " + limit + " that its authors give in most rows, and not in all"
			}
			continue
		}
		limit := limitWithin(classes, measure, said)
		if limit == "" {
			return ""
		}
		why = "the column " + t.heading(at) + " of " + t.name + " is a cut of " + t.measureName(other) + ", and not at the " + limit + " that its authors give"
	}
	return why
}

var orMore = lazyregexp.New(`\d\+|\d (?:\w+ )?(?:or|and) (?:more|less|fewer|older|younger|higher|lower|up)\b`)

// limitMostlyKept returns a number of some texts that parts two classes in nine rows of ten, or "".
func limitMostlyKept(classes []string, measure []float64, texts []string) string {
	for _, n := range numeral.In(strings.Join(texts, "\n")) {
		sides := make([]float64, len(measure))
		for row, value := range measure {
			sides[row] = (value - n.Value) / math.Abs(value-n.Value)
		}
		if exceptions, ways := exceptionsTo(sides, classes); ways > 0 && 10*exceptions <= len(classes) && countDistinct(classes) == 2 && n.Value > 1 {
			return n.Text
		}
	}
	return ""
}

// limitWithin returns a number of some texts that has values of one class on both its sides, or "".
func limitWithin(classes []string, measure []float64, texts []string) string {
	for _, text := range texts {
		for _, n := range numeral.In(text) {
			below, above := map[string]bool{}, map[string]bool{}
			for row, value := range measure {
				below[classes[row]], above[classes[row]] = below[classes[row]] || value < n.Value, above[classes[row]] || value > n.Value+2*n.Play()
			}
			if n.Value > 1 && slices.ContainsFunc(classes, func(class string) bool { return below[class] && above[class] }) && !slices.Contains(classes, strconv.Itoa(int(n.Value))) {
				return n.Text
			}
		}
	}
	return ""
}
