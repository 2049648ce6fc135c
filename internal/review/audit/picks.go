package audit

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file holds the rows of a result that ticks, colours or a formula pick out against that result.

var isTicked = lazyregexp.New(`^(?:\[[xX]\]|[✅✓✔☑])`)

// tickedNotBorne is notSetApart for the items that a list ticks.
func (a *Audit) tickedNotBorne(lines []line) []string {
	var ticked []string
	for _, l := range lines {
		if isTicked().MatchString(l.text) {
			ticked = append(ticked, l.text)
		}
	}
	return a.notSetApart(ticked)
}

// groupingNotBorne returns one of some lines that share out all the rows of a result, as in "Type I: Avon, Brue", if neither the results nor the data have that class.
func (a *Audit) groupingNotBorne(lines []line) []string {
	const titleWords = 3
	for _, made := range a.results() {
		rows := rowsIn(made)
		keyed := newShift(made.name, rows, rows)
		var groups [][]string
		for _, l := range lines[:min(len(lines), 10*mostLines)] {
			members := l.text[strings.IndexAny(l.text, ":|")+1:]
			if keys := keyed.keysIn([]string{members}); len(keys) > 0 && len(keys)+titleWords >= len(wordsOf(members)) && word().MatchString(strings.Join(keys, "")) {
				groups = append(groups, keys)
			}
		}
		if all := slices.Concat(groups...); len(groups) < 2 || len(all) == len(groups) || len(all) != len(rows.keys) || countDistinct(all) != len(all) {
			continue
		}
		if at := slices.IndexFunc(groups, func(keys []string) bool { return len(keys) > 1 && !a.isClass(keys) }); at >= 0 {
			return groups[at]
		}
	}
	return nil
}

// isClass reports whether some rows alone share a value in a result or in the data.
func (a *Audit) isClass(keys []string) bool {
	return slices.ContainsFunc(slices.Concat(a.results(), a.tables), func(t *table) bool {
		var own, others [][]string
		for _, row := range t.Rows {
			if slices.ContainsFunc(row, func(cell string) bool { return slices.Contains(keys, keyOf(cell)) }) {
				own = append(own, row)
			} else {
				others = append(others, row)
			}
		}
		for at := 0; len(own) > 0 && at < len(own[0]); at++ {
			shared := (&table{Grid: experiment.Grid{Rows: own}}).column(at)
			if countDistinct(shared) == 1 && !slices.Contains((&table{Grid: experiment.Grid{Rows: others}}).column(at), shared[0]) {
				return true
			}
		}
		return false
	})
}

var isColour = lazyregexp.New(`^#[\da-fA-F]{6}$`)

// whyColoured tells of a column that gives a result's rows a few colours, which the code has no use for and which no result explains.
func (a *Audit) whyColoured(t *table) string {
	for at, heading := range t.Header[:min(len(t.Header), len(t.Rows[0]))] {
		colours := t.column(at)
		if !isColour().MatchString(colours[0]) || 2*countDistinct(colours) > len(colours) || experiment.HoldsWord(a.liveCode, heading) {
			continue
		}
		for _, colour := range slices.Compact(slices.Sorted(slices.Values(colours))) {
			var rows []string
			for _, row := range t.Rows {
				if slices.Contains(row, colour) {
					rows = append(rows, strings.Join(row, " "))
				}
			}
			if keys := a.notSetApart(rows); keys != nil {
				return t.name + " gives one colour to " + excerpt.List(keys, 3) + ", and no result sets just those apart"
			}
		}
	}
	return ""
}

// notSetApart returns the rows that some lines name, if results have them among others and none sets them apart, or nil.
func (a *Audit) notSetApart(lines []string) (keys []string) {
	if len(lines) == 0 {
		return nil
	}
	for _, made := range a.results() {
		rows := rowsIn(made)
		switch own := newShift(made.name, rows, rows).keysIn(lines); {
		case len(own) == 0 || len(own) == len(rows.keys) || !word().MatchString(own[0]):
		case len(rows.standingsOf(own)) > 0:
			return nil
		case len(own) > len(keys):
			keys = own
		}
	}
	return keys
}

// termLeftOut returns a column of the data that a displayed formula adds to the terms of every fitted model which shares some, or "".
func (a *Audit) termLeftOut(l line) (term string) {
	_, terms, isFormula := strings.Cut(l.text, "=")
	if !l.isExhibit || !isFormula || !strings.Contains(terms, "+") {
		return ""
	}
	columns := slices.DeleteFunc(wordsOf(terms), func(word string) bool { return !a.columns[word] || len(word) < 2 })
	for _, made := range a.results() {
		rows := wordsOf(strings.Join(made.column(0), " "))
		left := slices.DeleteFunc(slices.Clone(columns), func(column string) bool {
			// R adds a level to its column's name.
			return slices.ContainsFunc(rows, func(row string) bool { return row == column || strings.HasPrefix(row, column) && !a.columns[row] })
		})
		switch {
		case !slices.ContainsFunc(made.column(0), isIntercept().MatchString) || len(left) == len(columns):
		case len(left) == 0:
			return ""
		default:
			term = left[0]
		}
	}
	return term
}

var (
	saysHighest = lazyregexp.New(`(?i)^(?:highest|largest|biggest|greatest|longest)`)
	saysLowest  = lazyregexp.New(`(?i)^(?:lowest|smallest|shortest|fewest)`)
	isSpread    = lazyregexp.New(`^(?:n|sd|std|se|sem|var|df) `)
)

// isOtherWinner reports whether a short line names a row of some results as a winner, and none has it at that end.
func (a *Audit) isOtherWinner(l line) (isOther bool) {
	const short = 8
	said := saysWinner().FindStringSubmatch(l.text)
	if said == nil || len(wordsOf(l.text)) > short || isNoSuperlative().MatchString(said[0]) || l.isCell {
		return false
	}
	for _, made := range a.results() {
		rows := rowsIn(made)
		keys := newShift(made.name, rows, rows).keysIn(said[1:])
		if len(keys) != 1 || len(rows.keys) < 2 || len(made.measures()) == 0 || !word().MatchString(keys[0]) {
			continue
		}
		isOther = true
		for standing := range rows.standingsOf(keys) {
			isWrongEnd := saysHighest().MatchString(said[0]) && !strings.HasSuffix(standing, "highest") || saysLowest().MatchString(said[0]) && !strings.HasSuffix(standing, "lowest")
			if !isWrongEnd && (!isSpread().MatchString(standing) || slices.Contains(wordsOf(l.text), wordsOf(standing)[0])) {
				return false
			}
		}
	}
	return isOther
}
