package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file lays a document's table over the lines that it was copied from, whatever its headings say. Where most rows have a column's number
// in the same place of their own lines, the column came from there. Its other rows may then not lean on a number that stands anywhere else.

// A copiedRow is a row of such a table, with the lines of a source that have its label.
type copiedRow struct {
	cells []string
	label int
	own   []string
}

// A place is that of a number in a row: its cell, and how many stand before it there.
type place struct{ cell, number int }

// whyOutOfLine tells of a row with a number that its column's source does not give it. The sources are the output and the data.
func (a *Audit) whyOutOfLine(name string, lines []line) string {
	for _, grid := range gridsIn(slices.DeleteFunc(slices.Clone(lines), a.holdsNoFinding)) {
		for _, rows := range [][][]string{grid, turned(grid)} {
			if row := cmp.Or(a.renamedOutOfLine(rows), a.outOfLine(rows, a.outputLinesOf), a.outOfLine(rows, a.dataLinesOf), a.bareOutOfLine(rows)); row != "" {
				return name + " has '" + excerpt.Start(row, 50) + "', with a number that is not from where the others of its kind are"
			}
		}
	}
	return ""
}

var (
	betweenCells = lazyregexp.New(` *[|\t] *|  +| & `)
	isRule       = lazyregexp.New(`^[-=+|: ]+$`)
)

// gridsIn returns the cells of each run of rows, be they a document's table, a list or set in plain text.
func gridsIn(lines []line) (grids [][][]string) {
	goesOn := false
	for _, l := range lines {
		switch {
		case isRule().MatchString(l.text):
		case l.isListItem && strings.Contains(l.text, ": "):
			if !goesOn {
				grids = append(grids, nil)
			}
			grids[len(grids)-1], goesOn = append(grids[len(grids)-1], strings.SplitN(l.text, ": ", 2)), true
		case !l.isCell:
			goesOn = false
		default:
			if !goesOn || l.isHeader {
				grids = append(grids, nil)
			}
			text := l.text
			if l.above == nil {
				text = strings.Trim(text, `|\ `)
			}
			grids[len(grids)-1], goesOn = append(grids[len(grids)-1], betweenCells().Split(text, -1)), !l.isLastRow
		}
	}
	return grids
}

// turned returns the columns of a grid as rows.
func turned(grid [][]string) (rows [][]string) {
	for _, row := range grid {
		for at := 0; at < len(row) && len(row) == len(grid[0]); at++ {
			if at == len(rows) {
				rows = append(rows, nil)
			}
			rows[at] = append(rows[at], row[at])
		}
	}
	return rows
}

func (a *Audit) outputLinesOf(label string) []string {
	lines := a.byWord[wordsOf(label)[0]]
	return slices.DeleteFunc(slices.Clone(lines[:min(len(lines), mostLines)]), func(one string) bool { return !holdsRun(tokensOf(one), tokensOf(label)) })
}

// dataLinesOf returns the one row of each table of the data that starts with a label.
func (a *Audit) dataLinesOf(label string) (lines []string) {
	for _, data := range a.tables {
		isOwn := func(row []string) bool { return strings.EqualFold(row[0], label) }
		if at := slices.IndexFunc(data.Rows, isOwn); at >= 0 && !slices.ContainsFunc(data.Rows[at+1:], isOwn) {
			lines = append(lines, strings.Join(data.Rows[at], " | "))
		}
	}
	return lines
}

func (a *Audit) outOfLine(grid [][]string, linesOf func(label string) []string) string {
	var rows []copiedRow
	for _, cells := range grid[:min(len(grid), mostLines)] {
		if at := slices.IndexFunc(cells, word().MatchString); at >= 0 {
			rows = append(rows, copiedRow{cells, at, linesOf(cells[at])})
		}
	}
	for _, p := range copiedPlaces(rows) {
		for _, row := range rows {
			if n, has := row.numberAt(p); has && !valuesIn(strings.Join(row.own, "\n")).Give(n) && !a.standsApart(n, row, rows, p) {
				return strings.Join(row.cells, " | ")
			}
		}
	}
	return ""
}

// renamedOutOfLine is outOfLine for rows whose labels no output has. A column with a number for each row of a result, and most of one of its columns, must have them all.
func (a *Audit) renamedOutOfLine(grid [][]string) string {
	const leastRows = 3
	for at := 1; len(grid) > 0 && at < len(grid[0]); at++ {
		var numbers []numeral.Numeral
		var rows []string
		for _, cells := range grid {
			if n, has := (copiedRow{cells: cells}).numberAt(place{at, 0}); has && word().MatchString(cells[0]) && len(a.outputLinesOf(cells[0])) == 0 && !sumsUpRows().MatchString(cells[0]) {
				numbers, rows = append(numbers, n), append(rows, strings.Join(cells, " | "))
			}
		}
		fewest := numbers
		for _, made := range a.results() {
			for column := 0; len(made.Rows) == len(numbers) && column < len(made.Rows[0]); column++ {
				if left := leftOver(numbers, made.column(column)); len(left) < len(fewest) && countDistinct(made.column(column)) > 1 {
					fewest = left
				}
			}
		}
		if len(numbers) >= leastRows && len(fewest) > 0 && 2*len(fewest) < len(numbers) {
			return rows[slices.Index(numbers, fewest[0])]
		}
	}
	return ""
}

// leftOver returns the numbers that remain when each of some cells has been given one that it rounds to. A digit alone must be exact.
func leftOver(numbers []numeral.Numeral, cells []string) []numeral.Numeral {
	left := slices.Clone(numbers)
	for _, cell := range cells {
		if at := slices.IndexFunc(left, func(n numeral.Numeral) bool { return len(placesOf(n, []string{cell})) > 0 }); at >= 0 {
			left = slices.Delete(left, at, at+1)
		}
	}
	return left
}

// bareOutOfLine is outOfLine for rows of numbers alone, as a matrix has. Where a third of them stand in their order on lines of the output, all must.
func (a *Audit) bareOutOfLine(grid [][]string) (stray string) {
	const leastDigits = 4
	found, all := 0, 0
	for _, cells := range grid[:min(len(grid), mostLines)] {
		row := strings.Join(cells, " | ")
		numbers := numeral.In(row)
		if word().MatchString(row) || strings.ContainsAny(row, "<>") || len(numbers) < 2 || len(strings.Join(digits().FindAllString(row, -1), "")) < leastDigits {
			continue
		}
		if all++; slices.ContainsFunc(a.linesGiving(numbers[len(numbers)-1]), func(one string) bool { return hasInOrder(one, numbers) }) {
			found++
		} else {
			stray = cmp.Or(stray, row)
		}
	}
	if 3*found < all {
		return ""
	}
	return stray
}

func hasInOrder(text string, numbers []numeral.Numeral) bool {
	for _, theirs := range numeral.In(text) {
		if len(numbers) > 0 && (numbers[0].Rounds(theirs.Value) || numbers[0].Rounds(100*theirs.Value)) {
			numbers = numbers[1:]
		}
	}
	return len(numbers) == 0
}

// numberAt returns none for a part of the label, a bound or a number in words.
func (r copiedRow) numberAt(p place) (n numeral.Numeral, has bool) {
	if p.cell <= r.label || p.cell >= len(r.cells) || strings.ContainsAny(r.cells[p.cell], "<>≤≥") || slices.ContainsFunc(wordsOf(macro().ReplaceAllString(r.cells[p.cell], "")), func(word string) bool { return !isFiller().MatchString(word) }) {
		return n, false
	}
	if numbers := numeral.In(r.cells[p.cell]); p.number < len(numbers) {
		return numbers[p.number], true
	}
	return n, false
}

// copiedPlaces lists those at which two rows or more, and most of those that have lines, have the number that stands at one place of those.
func copiedPlaces(rows []copiedRow) (places []place) {
	const mostCells, mostInCell = 20, 3
	for i := range mostCells * mostInCell {
		p, tried, agreeing := place{i / mostInCell, i % mostInCell}, 0, map[int]int{}
		for _, row := range rows {
			if n, has := row.numberAt(p); has && len(row.own) > 0 {
				tried++
				for _, at := range placesOf(n, row.own) {
					agreeing[at]++
				}
			}
		}
		for _, count := range agreeing {
			if count > 1 && 2*count > tried && !slices.Contains(places, p) {
				places = append(places, p)
			}
		}
	}
	return places
}

// placesOf returns how many numbers follow that one, wherever some lines have it. A digit alone must be exact.
func placesOf(n numeral.Numeral, lines []string) (places []int) {
	for _, one := range lines {
		numbers := numeral.In(one)
		for at, theirs := range numbers {
			if theirs.Value == n.Value || n.Digits() > 1 && (n.Rounds(theirs.Value) || n.Rounds(100*theirs.Value)) {
				places = append(places, len(numbers)-1-at)
			}
		}
	}
	return slices.Compact(slices.Sorted(slices.Values(places)))
}

// standsApart reports whether a number rightly comes from elsewhere: it sums up its column or all the data, or its row has another name than its line has.
func (a *Audit) standsApart(n numeral.Numeral, row copiedRow, rows []copiedRow, p place) bool {
	var others []float64
	var taken []string
	sum := 0.0
	for _, other := range rows {
		if value, has := other.numberAt(p); has && !slices.Equal(other.cells, row.cells) && !saysTotal().MatchString(other.cells[other.label]) {
			others, sum, taken = append(others, value.Value), sum+value.Value, append(taken, other.own...)
		}
	}
	label := row.cells[row.label]
	switch {
	case len(row.own) > 0 && len(a.groupsIn(label)) > 0 && !saysTotal().MatchString(label):
		return false
	case n.Value == 0 || n.Value == 1 && !saysTotal().MatchString(label), n.Rounds(sum), n.Value == 100, a.facts.gives(n, wordsOf(label)):
		return true
	case sumsUpRows().MatchString(label) && (slices.ContainsFunc(summaryOf(others), n.Rounds) || a.isOfAllData(n)):
		return true
	}
	giving := a.linesGiving(n)
	return len(giving) == 0 && !saysTotal().MatchString(label) || slices.ContainsFunc(giving, func(one string) bool { return !slices.Contains(taken, one) })
}

// hasOtherBlanks reports whether a row ends a table that leaves cells of a result blank, and no limit parts those from the ones that it shows. A table of pairs leaves out one of its halves.
func (a *Audit) hasOtherBlanks(l line) bool {
	if !l.isLastRow || len(l.above) < 2 {
		return false
	}
	var kinds []string
	var sizes []float64
	for _, cells := range append(slices.Clone(l.above[1:]), strings.Split(l.text, " | ")) {
		if !word().MatchString(cells[0]) || slices.ContainsFunc(l.above[0], func(heading string) bool { return strings.EqualFold(heading, cells[0]) }) {
			continue
		}
		for _, one := range a.outputLinesOf(cells[0]) {
			values := numeral.In(one)
			if !slices.EqualFunc(cells[1:], values, func(cell string, value numeral.Numeral) bool {
				return cell == "" || slices.ContainsFunc(numeral.In(cell), valuesIn(value.Signed()).Give)
			}) {
				continue
			}
			for at, value := range values {
				if value.Value != 0 && value.Value != 1 {
					kinds, sizes = append(kinds, strconv.FormatBool(cells[at+1] == "")), append(sizes, value.Value)
				}
			}
			break
		}
	}
	return !liesApart(kinds, sizes)
}

var sumsUpRows = lazyregexp.New(`(?i)\b(?:total|all|sum|overall|both|pooled|combined|mean|average|median|min\w*|max\w*)\b`)

// isOfAllData reports whether a number is the length of the data, or a summary of one of their columns.
func (a *Audit) isOfAllData(n numeral.Numeral) bool {
	for column := range a.columns {
		if a.facts.byWord[column].Give(n) {
			return true
		}
	}
	return a.facts.byWord["total"].Has(n)
}
