package audit

import (
	"maps"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds the values in an input that no key ties to the data, and that may be an old tally of them or an old form of a result.

var numberInJSON = lazyregexp.New(`"(\w+)"\s*:\s*(-?[\d.]+)`)

// fieldsOf returns the numbers of a table's columns or of JSON's keys, by their names in lower case.
func (a *Audit) fieldsOf(name string) map[string][]numeral.Numeral {
	fields := map[string][]numeral.Numeral{}
	for _, found := range numberInJSON().FindAllStringSubmatch(a.commit.Text(name), -1) {
		key := strings.ToLower(found[1])
		fields[key] = append(fields[key], numeral.In(found[2])...)
	}
	if t := a.tableOf(name); t != nil {
		for at, heading := range t.Header {
			// A column of addresses holds a few numbers too.
			if numbers := numeral.In(strings.Join(t.column(at), " ")); len(numbers) == t.length {
				fields[heading] = numbers
			}
		}
	}
	return fields
}

// whyTally tells of a field with a count for each group of the data that is not its size.
func (a *Audit) whyTally(name string) string {
	fields := a.fieldsOf(name)
	for _, field := range slices.Sorted(maps.Keys(fields)) {
		if counts := fields[field]; len(counts) <= shortTable && a.hasGroups(len(counts)) && a.mayBeTally(counts) {
			return "the command reads " + name + ", whose values of " + field + " may be a tally of other data, and does not compute them"
		}
	}
	return ""
}

// whyStoredResult tells of a result's column that an input has too, with as many values, not all the same, and that the code does not look up.
func (a *Audit) whyStoredResult(name string) string {
	fields := a.fieldsOf(name)
	isStale := func(n numeral.Numeral) bool { return n.IsOdd() && !a.made.all.Give(n) }
	isMade := func(n numeral.Numeral) bool { return n.IsOdd() && a.made.all.Has(n) }
	for _, made := range a.results() {
		for _, heading := range slices.Sorted(maps.Keys(fields)) {
			more := len(fields[heading]) - len(made.Rows) // A first row may have been taken for a header.
			// A group of one has its member's value for its mean.
			isTheirs := 4*len(slices.DeleteFunc(slices.Clone(fields[heading]), isMade)) <= 3*len(fields[heading])
			if experiment.HoldsWord(a.liveCode, heading) {
				isTheirs = slices.Contains(made.Header, heading) || isTheirs && setsColumn(a.liveCode, heading)
			}
			if more >= 0 && more <= 1 && isTheirs && slices.ContainsFunc(fields[heading], isStale) && !looksUp(a.liveCode, heading) {
				return "the command reads " + name + ", whose values of " + heading + " it does not use, and it computes others under that name"
			}
		}
	}
	return ""
}

// looksUp reports whether some code takes a column by its name, or has it in a formula.
func looksUp(code, heading string) bool {
	column := regexp.QuoteMeta(strings.ToValidUTF8(heading, ""))
	return regexp.MustCompile(`(?:[\[,] *["']|[$.~+] *)` + column + `\b|\b` + column + ` *~`).MatchString(code)
}

// mayBeTally reports whether some whole numbers add up to about the length of the data, and are not the sizes of their groups. Breaks and sizes that people choose are in order, or round.
func (a *Audit) mayBeTally(counts []numeral.Numeral) bool {
	var values []int
	sum, isRound := 0.0, true
	for _, n := range counts {
		if !n.IsWhole() || n.Sign == numeral.Minus {
			return false
		}
		values, sum, isRound = append(values, int(n.Value)), sum+n.Value, isRound && int(n.Value)%5 == 0
	}
	sorted := slices.Sorted(slices.Values(values))
	// A list with every number up to its length is an order.
	if len(values) < 3 || isRound || slices.IsSorted(values) || sorted[len(sorted)-1] <= len(sorted) {
		return false
	}
	return slices.ContainsFunc(a.tables, func(data *table) bool {
		isRight := func(sizes map[string]int) bool { return slices.Equal(sorted, slices.Sorted(maps.Values(sizes))) }
		share := sum / float64(data.length)
		return data.length > shortTable && share > 0.7 && share < 1.3 && !slices.ContainsFunc(data.Groupings(), isRight)
	})
}

// hasGroups reports whether a column of the data sorts their rows into so many groups.
func (a *Audit) hasGroups(count int) bool {
	return slices.ContainsFunc(a.tables, func(data *table) bool {
		return slices.ContainsFunc(data.Groupings(), func(sizes map[string]int) bool { return len(sizes) == count })
	})
}
