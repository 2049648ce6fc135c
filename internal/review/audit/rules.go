package audit

import (
	"cmp"
	"maps"
	"math"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file tries the usual rules by which a column follows from others, and counts the rows that keep each.

var isDay = lazyregexp.New(`^\d{4}-\d\d-\d\d$|^\d\d?[/.]\d\d?[/.]\d{4}$`)

// dayOf is for a value of valueOf.
func dayOf(value float64) time.Time { return time.Unix(int64(value)*24*60*60, 0).UTC() }

// plainParts returns what anybody can read off a cell: the month and the weekday of a date, and the length of a text or the share of G and C in it.
func (t *table) plainParts() (calendar, lengths [][]float64) {
	for at := range t.Rows[0] {
		cells := t.column(at)
		var months, weekdays, letters, words, shares, percents []float64
		for _, cell := range cells {
			day := dayOf(valueOf(cell))
			months, weekdays = append(months, float64(day.Month())), append(weekdays, float64(day.Weekday()))
			letters, words = append(letters, float64(utf8.RuneCountInString(cell))), append(words, float64(len(strings.Fields(cell))))
			share := float64(strings.Count(cell, "G")+strings.Count(cell, "C")) / float64(len(cell))
			shares, percents = append(shares, share), append(percents, 100*share)
		}
		switch {
		case !slices.ContainsFunc(cells, func(cell string) bool { return !isDay().MatchString(cell) }):
			calendar = append(calendar, months, weekdays)
		case isSequence().MatchString(cells[0]):
			lengths = append(lengths, letters, shares, percents)
		case word().MatchString(cells[0]):
			lengths = append(lengths, letters, words)
		}
	}
	return calendar, slices.DeleteFunc(lengths, func(values []float64) bool { return len(slices.Compact(slices.Sorted(slices.Values(values)))) < 4 })
}

// mostlyGoesBy returns what a column of classes follows in nearly all rows and not in all, or "". Columns are the numbers that its rows have.
func (t *table) mostlyGoesBy(columns [][]float64, at int) string {
	const mostClasses = 12
	classes := t.column(at)
	if countDistinct(classes) > mostClasses {
		return ""
	}
	calendar, _ := t.plainParts()
	_, flags := overRuns(t.withFlags(make([][]float64, len(t.Rows[0])))[:at])
	for _, kind := range []struct {
		name                  string
		terms                 [][]float64
		ways, rowsToException int
	}{
		{"says which of two others is larger", comparisons(columns), 1, 20}, // Classes that nature made may go by that in nine rows of ten.
		{"says whether two others agree", t.agreements(at), 1, 10},
		{"says whether any or all of some flags are set", flags, 1, 10},
		{"goes by the calendar", calendar, 2, 10}, // Holidays are exceptions in one way only.
	} {
		isNear, isExact := false, false
		for _, term := range kind.terms {
			exceptions, ways := exceptionsTo(term, classes)
			isNear, isExact = isNear || ways >= kind.ways && kind.rowsToException*exceptions <= len(classes), isExact || exceptions == 0
		}
		if isNear && !isExact && !slices.ContainsFunc(columns, func(values []float64) bool { return values != nil && liesApart(classes, values) }) {
			return kind.name
		}
	}
	return ""
}

// comparisons gives each pair of columns 1 where the first is larger, and -1 where it is smaller. A tie may go any way, and is NaN.
func comparisons(columns [][]float64) (terms [][]float64) {
	for i, x := range columns {
		for _, y := range columns[:i] {
			if x == nil || y == nil {
				continue
			}
			term := make([]float64, len(x))
			for row := range term {
				term[row] = (x[row] - y[row]) / math.Abs(x[row]-y[row])
			}
			terms = append(terms, term)
		}
	}
	return terms
}

// agreements gives each pair of the other columns 1 where their cells are the same.
func (t *table) agreements(except int) (terms [][]float64) {
	for i := range t.Rows[0] {
		for j := range i {
			x, y, term := t.column(i), t.column(j), make([]float64, len(t.Rows))
			for row := range term {
				if strings.EqualFold(x[row], y[row]) {
					term[row] = 1
				}
			}
			// With two answers to give, to agree says little more than the answer does.
			if i != except && j != except && slices.Contains(term, 1) && (word().MatchString(x[0]) || countDistinct(x) > 2) {
				terms = append(terms, term)
			}
		}
	}
	return terms
}

// exceptionsTo counts the rows that lack the commonest class of their value of a term, and the classes that have such exceptions. A term that tells few rows apart has all for exceptions.
func exceptionsTo(term []float64, classes []string) (exceptions, ways int) {
	groups, counted := map[float64]map[string]int{}, 0
	for row, value := range term {
		if math.IsNaN(value) || isGap(classes[row]) {
			continue
		}
		if groups[value] == nil {
			groups[value] = map[string]int{}
		}
		groups[value][classes[row]]++
		counted++
	}
	given, strayedFrom := map[string]int{}, map[string]bool{}
	for _, sizes := range groups {
		commonest := slices.MaxFunc(slices.Sorted(maps.Keys(sizes)), func(a, b string) int { return cmp.Compare(sizes[a], sizes[b]) })
		given[commonest] += sizes[commonest]
		for class, size := range sizes {
			if class != commonest {
				exceptions, strayedFrom[commonest] = exceptions+size, true
			}
		}
	}
	// The term must do far better than to give every row one class.
	const better = 3
	if len(given) < 2 || 2*counted < len(term) || better*len(groups) > counted || better*exceptions > counted-exceptions-slices.Max(slices.Collect(maps.Values(given))) {
		return len(term), 0
	}
	return exceptions, len(strayedFrom)
}

// itemLeftOut returns the one or two columns that follow a series such as q1 to q8, whose sum or mean a column is in every row, and that are of that series too. It returns "" if there are none.
func (t *table) itemLeftOut(at int) string {
	const leastItems, mostLeft = 3, 2
	columns := t.numbersWith(2)
	for first := range at {
		stem, end := digits().ReplaceAllString(t.heading(first), "#"), first
		for end < at && columns[end] != nil && strings.Contains(stem, "#") && digits().ReplaceAllString(t.heading(end), "#") == stem {
			end++
		}
		for last := max(first+leastItems, end-mostLeft); last < end && (first == 0 || digits().ReplaceAllString(t.heading(first-1), "#") != stem); last++ {
			if isSumOrMean(t.column(at), columns[first:last]) && !isSumOrMean(t.column(at), columns[first:end]) {
				return t.heading(last)
			}
		}
	}
	return ""
}

func isSumOrMean(cells []string, items [][]float64) bool {
	return slices.ContainsFunc([]int{1, len(items)}, func(divisor int) bool {
		for row, cell := range cells {
			sum := 0.0
			for _, item := range items {
				sum += item[row]
			}
			if !math.IsNaN(sum) && !(numeral.Numeral{Text: cell, Value: valueOf(cell)}).Rounds(sum/float64(divisor)) {
				return false
			}
		}
		return true
	})
}

// A rule gives the value of a row.
type rule func(row int) float64

// mostExplained counts the rows in which a column keeps the best of those rules: it is one of some parts, follows from the columns before it, or follows along the rows from one of those or of the later ones.
func mostExplained(parts, columns, later [][]float64, column []string, starts []int) (most int) {
	const noise = 1e-12
	var cells []numeral.Numeral
	var stored []float64
	for _, cell := range column {
		cells, stored = append(cells, numeral.Numeral{Text: cell, Value: valueOf(cell)}), append(stored, valueOf(cell))
	}
	// Small whole numbers often agree with a rounded value by chance.
	holdsIn := func(one rule) (holds int) {
		for row, n := range cells {
			if value := one(row); math.IsNaN(value) && math.IsNaN(n.Value) || math.Abs(value-n.Value) <= noise*math.Abs(n.Value) || n.Value != 0 && n.Rounds(value) && (n.Digits() > 1 || n.Value >= 10 && strings.Contains(n.Text, ".")) {
				holds++
			}
		}
		return holds
	}
	for _, values := range slices.Concat(columns, later) {
		most = max(most, mostAlongRows(values, stored, starts, holdsIn))
	}
	// Any other rule of later columns would as well tell that one of those follows from this.
	sums, extremes := overRuns(slices.Concat(columns, [][]float64{nil}, later))
	for _, one := range slices.Concat(sums, arithmetic(columns)) {
		most = max(most, holdsIn(one))
	}
	if hasManyValues(stored) {
		parts = append(parts, extremes...)
	}
	// A column that is merely like another is often the same by chance.
	for _, values := range parts {
		if holds := holdsIn(func(row int) float64 { return values[row] }); 5*holds > 4*len(stored) {
			most = max(most, holds)
		}
	}
	// To give every row the commonest value, such as 0, must do far worse.
	if usual := countOfMiddle(column); 2*usual > len(column) && 2*most <= len(column)+usual {
		return 0
	}
	return most
}

// overRuns returns the sum and the mean of each run of columns, and its least and greatest values unless one column always has those.
func overRuns(columns [][]float64) (sums []rule, extremes [][]float64) {
	for first, start := range columns {
		sum, least, greatest := start, start, start
		for last := first + 1; start != nil && last < len(columns) && columns[last] != nil; last++ {
			sum, least, greatest = slices.Clone(sum), slices.Clone(least), slices.Clone(greatest)
			for row, value := range columns[last] {
				sum[row], least[row], greatest[row] = sum[row]+value, min(least[row], value), max(greatest[row], value)
			}
			own := sum
			sums = append(sums, func(row int) float64 { return own[row] }, func(row int) float64 { return own[row] / float64(last-first+1) })
			if !slices.ContainsFunc(columns[first:last+1], func(one []float64) bool { return slices.Equal(one, least) || slices.Equal(one, greatest) }) {
				extremes = append(extremes, least, greatest)
			}
		}
	}
	return sums, extremes
}

var (
	ofOne = []func(x float64) float64{func(x float64) float64 { return x * x }, math.Sqrt, math.Log, math.Log10, math.Log2, math.Log1p}
	ofTwo = []func(x, y float64) float64{
		func(x, y float64) float64 { return x - y },
		func(x, y float64) float64 { return math.Round((x-y)*24*60*60) / 60 }, // the minutes between two times
		func(x, y float64) float64 { return x * y },
		func(x, y float64) float64 { return x * y / 100 },
		func(x, y float64) float64 { return x / y },
		func(x, y float64) float64 { return 100 * x / y },
		func(x, y float64) float64 { return x/y - 1 },
		func(x, y float64) float64 { return 100 * (x/y - 1) },
		func(x, y float64) float64 { return x / (x + y) },
		func(x, y float64) float64 { return 100 * x / (x + y) },
		func(x, y float64) float64 { return x / y / y },
		func(x, y float64) float64 { return 1e4 * x / y / y },
	}
)

// arithmetic returns the rules of one column and of two, and the log odds and risk ratios of four in a row.
func arithmetic(columns [][]float64) (rules []rule) {
	for first, w := range columns {
		if w == nil {
			continue
		}
		for _, of := range ofOne {
			rules = append(rules, func(row int) float64 { return of(w[row]) })
		}
		for second, x := range columns {
			for i := 0; i < len(ofTwo) && x != nil && first != second; i++ {
				rules = append(rules, func(row int) float64 { return ofTwo[i](w[row], x[row]) })
			}
		}
		if next := columns[first+1 : min(first+4, len(columns))]; len(next) == 3 && next[0] != nil && next[1] != nil && next[2] != nil {
			x, y, z := next[0], next[1], next[2]
			rules = append(rules, func(row int) float64 { return math.Log(w[row] / x[row] / (y[row] / z[row])) },
				func(row int) float64 { return math.Log(w[row] / (x[row] - w[row]) / (y[row] / (z[row] - y[row]))) })
		}
	}
	return rules
}

// countOfMiddle counts the cells that are as the middle one is, once sorted. If most are the same, it is those.
func countOfMiddle(cells []string) int {
	sorted := slices.Sorted(slices.Values(cells))
	middle := sorted[len(sorted)/2]
	return len(slices.DeleteFunc(sorted, func(cell string) bool { return cell != middle }))
}
