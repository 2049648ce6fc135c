package audit

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file holds each cell of a document's table against the heading of its own column.

// headed returns the cells of a row after its first, with their headings. It returns none for any other line.
func (l line) headed() (cells, headings []string) {
	if !l.isCell || len(l.above) == 0 {
		return nil, nil
	}
	cells = strings.Split(l.text, " | ")
	width := min(len(cells), len(l.above[0]))
	return cells[1:width], l.above[0][1:width]
}

// whyOtherCell tells of a cell whose row and column are both groups of the data, where the output has lines on just that pair and none with its number.
func (a *Audit) whyOtherCell(l line) string {
	groupsIn := func(text string) []string {
		return slices.DeleteFunc(wordsOf(text), func(word string) bool { return !a.isLabel(word) })
	}
	cells, headings := l.headed()
	row := groupsIn(strings.Split(l.text, " | ")[0])
	for at := 0; at < len(cells) && len(row) > 0; at++ {
		column, numbers := groupsIn(headings[at]), numeral.In(cells[at])
		if len(column) == 0 || len(numbers) == 0 || a.labels[column[0]] == a.labels[row[0]] {
			continue
		}
		own := slices.DeleteFunc(slices.Clone(a.byWord[row[0]]), func(one string) bool { return !slices.Contains(wordsOf(one), column[0]) })
		isWide := func(made *table) bool { return slices.Contains(wordsOf(strings.Join(made.Header, " ")), column[0]) }
		if len(own) > 0 && !valuesIn(strings.Join(own, "\n")).Give(numbers[0]) && !slices.ContainsFunc(a.results(), isWide) {
			return "the command gives " + row[0] + " with " + column[0] + " other numbers"
		}
	}
	return ""
}

// units has those of one measure on a line. A slash parts the spellings of one.
const units = `wh kwh mwh gwh twh
	w kw mw gw
	j kj mj kcal
	µg/ug mg g/grams kg t/tonnes lb/lbs
	nm µm/um mm cm m/metres/meters km ft mi/miles
	µs/us ms s/sec/seconds min/minutes h/hr/hours d/days weeks months yr/years
	ml l/litres/liters
	kb mb gb
	hz khz mhz ghz
	ppm ppb
	usd/dollars eur/euros gbp
	thousands millions billions`

// unitOf returns the measure of the last word of a heading, and which of its units that is. Both are "" if it is none.
func unitOf(heading string) (measure, unit string) {
	words := wordsOf(strings.ToLower(heading))
	for kind := range strings.Lines(units) {
		for spellings := range strings.FieldsSeq(kind) {
			if len(words) > 1 && slices.Contains(strings.Split(spellings, "/"), words[len(words)-1]) {
				return kind, spellings
			}
		}
	}
	return "", ""
}

// whyOtherUnit tells of a cell that has the digits of a result's column, under another unit of the same measure.
func (a *Audit) whyOtherUnit(l line) (why string) {
	cells, headings := l.headed()
	for at, cell := range cells {
		measure, unit := unitOf(headings[at])
		numbers := numeral.In(cell)
		if measure == "" || len(numbers) == 0 || numbers[0].Digits() < 2 {
			continue
		}
		for _, made := range a.results() {
			for column, heading := range made.Header {
				theirs, theirUnit := unitOf(heading)
				switch {
				case theirs != measure || !slices.ContainsFunc(made.column(column), func(one string) bool { return numbers[0].Rounds(valueOf(one)) }):
				case theirUnit == unit:
					return ""
				default:
					why = made.name + " has that number as " + heading
				}
			}
		}
	}
	return why
}

var placesOnEarth = lazyregexp.New(`(?i)^(?:lat|lon|long|latitude|longitude|elevation|altitude)\b`)

// placesSite reports whether a number, after some text of its row, says where a site lies. Neither the data nor the output may have such a column.
func (a *Audit) placesSite(l line, before string) bool {
	_, headings := l.headed()
	at := strings.Count(before, " | ") - 1
	isKnown := func(word string) bool { return a.columns[word] || a.made.knows(word) }
	return at >= 0 && at < len(headings) && placesOnEarth().MatchString(headings[at]) && !slices.ContainsFunc(strings.Fields("lat latitude elev elevation altitude"), isKnown) &&
		slices.ContainsFunc(headings, func(heading string) bool { return strings.HasPrefix(strings.ToLower(heading), "lat") })
}
