package audit

import (
	"cmp"
	"math"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file works out what plainly follows from the data for each row of another table: the size of its group, and a summary of each column there.
// A column that is one of those is current. One that is only near may once have been it.

// whyOldSummary tells of such a column, or of a table that holds another's values and not all of them. T may be nil.
func (a *Audit) whyOldSummary(t *table) string {
	const mostColumns = 40
	if t == nil || !t.isWhole() || len(t.Rows[0]) > mostColumns {
		return ""
	}
	if sizes := a.sizesOfFiles(t.column(0)); sizes != nil {
		for at := 1; at < len(t.Rows[0]); at++ {
			if isOld(t.column(at), sizes) {
				return "the column " + t.heading(at) + " of " + t.name + " may count what the files of its rows once held, and the command does not compute it"
			}
		}
	}
	for _, data := range slices.Concat(a.tables, a.unread) {
		if data == t || data.role == experiment.Product || !data.isWhole() || len(data.Rows[0]) > mostColumns || data.shape == t.shape && slices.Equal(data.Header, t.Header) {
			continue
		}
		if t.isOldFormOf(data) {
			return t.name + " holds the values of " + data.name + " in another layout, and not all of them"
		}
		if span := a.oldRangeOf(t, data); span != "" {
			return t.name + " gives the range " + span + ", which the command passes on and " + data.name + " goes beyond"
		}
		if at := t.oldLookupIn(data); at >= 0 && experiment.HoldsWord(a.liveCode, t.heading(at)) {
			return "the column " + t.heading(at) + " of " + t.name + " repeats one of " + data.name + " for most of its keys and not for all, so it may be an old copy"
		}
		if at := t.oldSummaryOf(data); at >= 0 && !t.bringsPlaces(data) {
			return "the column " + t.heading(at) + " of " + t.name + " may sum up " + data.name + " as that once was, and the command does not compute it"
		}
	}
	return ""
}

// sizesOfFiles counts the lines, the records of two or four lines and the words of the file that each key names. It returns nil unless each names one that was read.
func (a *Audit) sizesOfFiles(keys []string) [][]float64 {
	const mostFiles = 200
	if len(keys) < 2 || len(keys) > mostFiles {
		return nil
	}
	sizes := make([][]float64, 5)
	for _, key := range keys {
		at := slices.IndexFunc(a.read, func(name string) bool { return isNamesake(name, key) })
		if at < 0 {
			return nil
		}
		text := a.textIn(a.read[at])
		if text == "" || len(text) >= experiment.LongestText {
			return nil
		}
		lines := float64(strings.Count(strings.TrimRight(text, "\n"), "\n") + 1)
		for i, size := range []float64{lines, lines - 1, lines / 2, lines / 4, float64(len(strings.Fields(text)))} {
			sizes[i] = append(sizes[i], size)
		}
	}
	return sizes
}

// isWhole reports whether a table was read to its end. A small one was, whatever titles and empty lines add to its length.
func (t *table) isWhole() bool {
	const fewRows, fewCells = 1000, 10_000
	return t.length == len(t.Rows) || t.length < fewRows && t.length*len(t.Rows[0]) < fewCells
}

// oldSummaryOf returns a column that may be one of the data, or -1. The groups are named by the first column, or by another of words.
func (t *table) oldSummaryOf(data *table) int {
	for by := range t.Rows[0] {
		keys := t.column(by)
		if by > 0 && !word().MatchString(keys[len(keys)/2]) {
			continue
		}
		summaries := summariesOf(keys, data)
		for at := 0; at < len(t.Rows[0]) && summaries != nil; at++ {
			if at != by && (!isPlace().MatchString(t.heading(at)) || slices.ContainsFunc(data.Header, isPlace().MatchString)) && isOld(t.column(at), summaries) {
				return at
			}
		}
	}
	return -1
}

// isStart is a column that a design repeats on each row of a subject or a standard, and that their measures follow by nature.
var isStart = lazyregexp.New(`base|^pre|pre$|init|start|first|true|known|nominal|target|expected|actual|set|conc|dose|stim|0$`)

// sumsUpGroups reports whether a column has one value for each group that one or two others make, and may be an old summary of another column there.
func (t *table) sumsUpGroups(columns [][]float64, at int) bool {
	const leastGroups, leastSize, mostKeys = 6, 3, 6
	cells := t.column(at)
	if !t.isWhole() || leastSize*countDistinct(cells) > len(cells) || isStart().MatchString(t.heading(at)) {
		return false
	}
	for first := range min(at, mostKeys) {
		for second := first; second < min(at, mostKeys); second++ {
			groups, others := t.column(first), t.column(second)
			for row := range groups {
				groups[row] += "\x00" + others[row]
			}
			keys := slices.Compact(slices.Sorted(slices.Values(groups)))
			parts := split(cells, groups, keys)
			if len(keys) < leastGroups || leastSize*len(keys) > len(cells) || slices.ContainsFunc(parts, func(part []string) bool { return countDistinct(part) > 1 }) {
				continue
			}
			var stored []string
			for _, part := range parts {
				stored = append(stored, part[0])
			}
			return isOld(stored, t.centresOf(columns, groups, keys))
		}
	}
	return false
}

// centresOf returns the means and the medians in some groups, of each column that varies within them.
func (t *table) centresOf(columns [][]float64, groups, keys []string) (centres [][]float64) {
	for at := range columns {
		parts := split(t.column(at), groups, keys)
		if columns[at] != nil && slices.ContainsFunc(parts, func(part []string) bool { return countDistinct(part) > 1 }) {
			centres = append(centres, summarise(parts)[meanOfPart:medianOfPart+1]...)
		}
	}
	return centres
}

var isPlace = lazyregexp.New(`^(?:lat|latitude|lon|lng|longitude)$`)

// summariesOf returns none unless some keys name groups of the data's rows, or their columns. Each summary has a value for each key, which is NaN if the data lack that.
func summariesOf(keys []string, data *table) (summaries [][]float64) {
	if len(keys) < 2 || len(keys) >= len(data.Rows) || 4*countDistinct(keys) < 3*len(keys) {
		return nil
	}
	byColumn := make([][]string, len(keys))
	for row, key := range keys {
		if at := slices.Index(data.Header, strings.ToLower(key)); at >= 0 {
			byColumn[row] = data.column(at)
		}
	}
	if areMostFilled(byColumn) {
		return summarise(byColumn)
	}
	for by := range data.Rows[0] {
		groups := data.column(by)
		if 3*countDistinct(groups) > 2*len(groups) || !areMostFilled(split(groups, groups, keys)) {
			continue
		}
		for at := range data.Rows[0] {
			cells := data.column(at)
			summaries = slices.Concat(summaries, summarise(split(cells, groups, keys)), tallies(cells, split(cells, groups, keys)))
		}
	}
	return summaries
}

// tallies returns how often some parts of a column have each of its words, and which share of them that is. It returns none unless there are few words.
func tallies(cells []string, parts [][]string) (all [][]float64) {
	const fewWords = 4
	words := slices.Compact(slices.Sorted(slices.Values(cells)))
	if len(words) < 2 || len(words) > fewWords || !word().MatchString(words[len(words)-1]) {
		return nil
	}
	for _, one := range words {
		var counts, shares []float64
		for _, part := range parts {
			count := float64(len(slices.DeleteFunc(slices.Clone(part), func(cell string) bool { return cell != one })))
			if len(part) == 0 {
				count = math.NaN()
			}
			counts, shares = append(counts, count), append(shares, count/float64(len(part)))
		}
		all = append(all, counts, shares)
	}
	return all
}

// split gives each key the cells whose group it is.
func split(cells, groups, keys []string) (parts [][]string) {
	byGroup := map[string][]string{}
	for row, cell := range cells {
		byGroup[groups[row]] = append(byGroup[groups[row]], cell)
	}
	for _, key := range keys {
		parts = append(parts, byGroup[key])
	}
	return parts
}

func areMostFilled(parts [][]string) bool {
	return 2*len(slices.DeleteFunc(slices.Clone(parts), func(part []string) bool { return len(part) > 0 })) < len(parts)
}

func countDistinct(cells []string) int {
	return len(slices.Compact(slices.Sorted(slices.Values(cells))))
}

// The places of some of the figures that summarise returns.
const sumOfPart, meanOfPart, medianOfPart, spreadOfPart = 2, 5, 6, 8

// summarise returns the sizes of some parts, how many values each has, their sums, and each figure of summaryOf.
func summarise(parts [][]string) [][]float64 {
	const figures = 9
	summaries := make([][]float64, figures)
	for _, cells := range parts {
		var values []float64
		sum := 0.0
		for _, cell := range cells {
			if value := valueOf(cell); !math.IsNaN(value) {
				values, sum = append(values, value), sum+value
			}
		}
		own := append([]float64{float64(len(cells)), float64(countDistinct(cells)), sum}, summaryOf(values)...)
		if len(cells) == 0 {
			own = []float64{math.NaN()}
		}
		for i := range summaries {
			summaries[i] = append(summaries[i], own[min(i, len(own)-1)])
		}
	}
	return summaries
}

// isDegree is a word for the side of a cut on which a value lies.
var isDegree = lazyregexp.New(`(?i)^(?:very )?(?:high|low|mid|medium|middle|large|small|big|fast|slow|long|short|heavy|light|top|bottom|upper|lower|above|below|rare|common|frequent|[qt][1-5])$`)

// isOld reports whether a column is none of some summaries, and is near one. A column of degrees must be a cut of one.
func isOld(cells []string, summaries [][]float64) bool {
	if !slices.ContainsFunc(cells, func(cell string) bool { return !isDegree().MatchString(cell) }) {
		return len(cells) >= 4*countDistinct(cells) && !slices.ContainsFunc(summaries, func(summary []float64) bool { return liesApart(cells, summary) })
	}
	isOld := false
	for _, summary := range summaries {
		// A total, a row of units or a gap is passed over.
		var stored []numeral.Numeral
		var values []float64
		for row, cell := range cells {
			if value := valueOf(cell); !math.IsNaN(value+summary[row]) && !math.IsInf(value, 0) {
				stored, values = append(stored, numeral.Numeral{Text: cell, Value: value}), append(values, summary[row])
			}
		}
		if len(stored) > 1 && slices.EqualFunc(stored, values, numeral.Numeral.Rounds) {
			return false
		}
		isOld = isOld || len(stored) > 1 && isNear(stored, values)
	}
	return isOld
}

// isNear reports whether half of some numbers are those of a summary, or else all are of its size and rise and fall with it. A few must all be close, and not all round.
func isNear(stored []numeral.Numeral, summary []float64) bool {
	const many, closeness = 6, 0.3
	var ours, theirs, gap float64
	var values []float64
	right, isRound := 0, true
	for row, n := range stored {
		values, isRound = append(values, n.Value), isRound && !n.IsOdd() && (n.Value < 5 || math.Mod(n.Value, 5) == 0)
		ours, theirs, gap = ours+n.Value, theirs+summary[row], max(gap, math.Abs(n.Value/summary[row]-1))
		if n.Rounds(summary[row]) && (math.Abs(n.Value) >= 5 || n.IsOdd()) {
			right++
		}
	}
	switch {
	case 2*right >= len(stored):
		return true
	case len(stored) < many:
		// All years are near each other.
		return gap < closeness && !isRound && slices.ContainsFunc(stored, func(n numeral.Numeral) bool { return !isYear(n) })
	}
	// Chance seldom gives so strong a correlation.
	return ours/theirs > 0.5 && ours/theirs < 1.5 && correlation(values, summary) > max(0.6, min(0.9, 3/math.Sqrt(float64(len(stored)))))
}

func correlation(x, y []float64) float64 {
	var sumX, sumY, xx, yy, xy float64
	for i := range x {
		sumX, sumY, xx, yy, xy = sumX+x[i], sumY+y[i], xx+x[i]*x[i], yy+y[i]*y[i], xy+x[i]*y[i]
	}
	n := float64(len(x))
	return (n*xy - sumX*sumY) / math.Sqrt((n*xx-sumX*sumX)*(n*yy-sumY*sumY))
}

// liesApart reports whether the classes of some rows do not overlap on their values. A row that lacks either is passed over.
func liesApart(classes []string, values []float64) bool {
	var rows []int
	for row := range classes {
		if !math.IsNaN(values[row]) && classes[row] != "" {
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(i, j int) int { return cmp.Compare(values[i], values[j]) })
	var inOrder []string
	for i, row := range rows {
		if i > 0 && values[rows[i-1]] == values[row] && classes[rows[i-1]] != classes[row] {
			return false
		}
		inOrder = append(inOrder, classes[row])
	}
	inOrder = slices.Compact(inOrder)
	return len(inOrder) == countDistinct(inOrder)
}

// whyOldFilling tells of a column that has one middling value in all the rows that a flag marks, which is not the mean or the median of the others.
func (t *table) whyOldFilling(at int) string {
	const leastFilled = 4
	for flag := range t.Rows[0] {
		marks := t.column(flag)
		kinds := slices.Compact(slices.Sorted(slices.Values(marks)))
		if len(kinds) != 2 || !t.isWhole() {
			continue
		}
		parts := split(t.column(at), marks, kinds)
		for i, filled := range parts {
			if len(filled) < leastFilled || len(filled) > len(parts[1-i]) || countDistinct(filled) > 1 || countDistinct(parts[1-i]) < 2*leastFilled {
				continue
			}
			rest := summarise(parts[1-i : 2-i])
			n := numeral.Numeral{Text: filled[0], Value: valueOf(filled[0])}
			if n.Value != 0 && math.Abs(n.Value-rest[meanOfPart][0]) < rest[spreadOfPart][0] && !n.Rounds(rest[meanOfPart][0]) && !n.Rounds(rest[medianOfPart][0]) {
				return "the column " + t.heading(at) + " of " + t.name + " has " + n.Text + " wherever " + t.heading(flag) + " is set, which is not the mean or the median of the rest, and the command does not fill that in"
			}
		}
	}
	return ""
}
