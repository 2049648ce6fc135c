package audit

import (
	"cmp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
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

// whyCell tells of a cell that its heading or its table's caption gives as something else than the output does.
func (a *Audit) whyCell(l line) string {
	cells, headings := l.headed()
	label, _, _ := strings.Cut(l.text, " | ")
	if len(cells) == 0 {
		return ""
	}
	if model := a.firstModelOf(l, label); model != "" {
		return "those are the numbers of " + model + ", the first of several models, under a caption of an adjusted one"
	}
	own := a.cellsOf(label)
	for at, cell := range cells {
		numbers := numeral.In(cell)
		if len(numbers) == 0 {
			continue
		}
		if why := cmp.Or(a.whyOtherGroup(label, headings[at], numbers[0]), a.whyOtherGroup(label, a.partIn(l), numbers[0]), whyOtherHeading(own, headings[at], numbers), a.whyOtherRange(label, headings[at], cell), a.whyMirrored(l, own, headings[at], numbers[0])); why != "" {
			return why
		}
	}
	return ""
}

var (
	saysAdjusted = lazyregexp.New(`(?i)(?:\b|_)(?:adj(?:usted|usting)?|controlling|multivariab?le|full)(?:\b|_)`)
	saysCrude    = lazyregexp.New(`(?i)unadjusted|crude|univariab?le`)
)

// firstModelOf returns the first of a result's models, if a row that is called adjusted has only that one's numbers, or "". The plain model comes first as a rule.
func (a *Audit) firstModelOf(l line, label string) string {
	numbers := slices.DeleteFunc(numeral.In(l.text), func(n numeral.Numeral) bool { return n.Digits() < 3 })
	if len(numbers) == 0 || !saysAdjusted().MatchString(l.heading) || saysCrude().MatchString(l.heading) {
		return ""
	}
	isShown := func(row []string) bool { return slices.ContainsFunc(numbers, valuesIn(strings.Join(row, " ")).Give) }
	for _, made := range a.results() {
		rows := slices.DeleteFunc(slices.Clone(made.Rows), func(row []string) bool { return len(row) < 3 || !strings.EqualFold(row[1], label) })
		if len(rows) > 1 && strings.Contains(made.heading(0), "model") && isShown(rows[0]) && !slices.ContainsFunc(rows[1:], isShown) && !saysAdjusted().MatchString(rows[0][0]) {
			return rows[0][0]
		}
	}
	return ""
}

func (a *Audit) groupsIn(text string) []string {
	return slices.DeleteFunc(wordsOf(text), func(word string) bool { return !a.isLabel(word) })
}

// A headedCell is a value of a result, with the heading of its column.
type headedCell struct {
	heading string
	value   float64
}

// cellsOf returns the values that the results have in the rows of a label.
func (a *Audit) cellsOf(label string) (cells []headedCell) {
	key := keyOf(label)
	for _, made := range a.results() {
		for _, row := range made.Rows[:min(len(made.Rows), mostLines)] {
			for at := 1; at < len(row) && strings.EqualFold(keyOf(row[0]), key) && key != ""; at++ {
				cells = append(cells, headedCell{made.heading(at), valueOf(row[at])})
			}
		}
	}
	return cells
}

// partIn returns the one group of the data that a table's caption names and its cells do not, or "".
func (a *Audit) partIn(l line) string {
	caption := strings.TrimSuffix(l.heading, strings.Join(l.above[0], " | "))
	caption = caption[max(0, strings.LastIndex(strings.TrimRight(caption, ". "), ". ")):]
	groups := slices.Compact(a.groupsIn(caption))
	isAlike := func(other string) bool { return a.labels[other] == a.labels[groups[0]] }
	if len(groups) != 1 || !limitsTo().MatchString(caption) || slices.ContainsFunc(a.groupsIn(strings.Join(l.above[0], " ")+" "+l.text), isAlike) {
		return ""
	}
	return groups[0]
}

var (
	limitsTo = lazyregexp.New(`(?i)\b(?:among|in|for|of|only|at|on)\b`)
	// saysOrder is a caption by which the rows are in the order of their values.
	saysOrder = lazyregexp.New(`(?i)\b(?:sorted|ordered|ranked) (?:by|from)\b|\b(?:best|worst|[a-z]{3,}est) (?:first|to)\b`)
)

// whyOtherGroup tells of a number whose row and heading are both groups of the data, where the output has values for just that pair and not this one.
func (a *Audit) whyOtherGroup(label, heading string, n numeral.Numeral) string {
	row, column := a.groupsIn(label), a.groupsIn(heading)
	if len(row) == 0 || len(column) == 0 || a.labels[column[0]] == a.labels[row[0]] {
		return ""
	}
	lacks := func(text string) bool { return !slices.Contains(wordsOf(text), column[0]) }
	values := valuesIn(strings.Join(slices.DeleteFunc(slices.Clone(a.byWord[row[0]]), lacks), "\n"))
	for _, c := range slices.DeleteFunc(a.cellsOf(row[0]), func(c headedCell) bool { return lacks(c.heading) }) {
		values.Add(c.value)
	}
	// An output may name the group only once, in its name or above its rows.
	isNamed := func(made *table) bool {
		return !lacks(made.name) || slices.Contains(made.Header, row[0]) && !lacks(strings.Join(made.column(0), " "))
	}
	if values.Len() == 0 || values.Give(n) || slices.ContainsFunc(a.results(), isNamed) {
		return ""
	}
	return "the command gives " + row[0] + " with " + column[0] + " other numbers"
}

// statistics has on each line those that take each other's place in a table. A slash parts the names of one.
const statistics = `mean/avg/average median/mdn
	sd/std/stdev se/sem/stderr var/variance iqr/q1/q3/q25/q75 ci/lower/upper/lo/hi range/min/max
	precision recall/sensitivity specificity accuracy f1 auc
	mae mse rmse
	or/odds rr hr/hazard`

// kindOf returns the line of some kinds on which a word stands, and all its names there. Both are "" if it is on none.
func kindOf(word, kinds string) (kind, names string) {
	for kind := range strings.Lines(kinds) {
		for names := range strings.FieldsSeq(kind) {
			if slices.Contains(strings.Split(names, "/"), word) {
				return kind, names
			}
		}
	}
	return "", ""
}

var standardError = lazyregexp.New(`\b(?:std|standard)[._ ]+err(?:or)?s?`)

// whyOtherHeading tells of some numbers that a row has in the results, only under other names: of a rival statistic, or beside a column with just their heading.
func whyOtherHeading(own []headedCell, heading string, numbers []numeral.Numeral) string {
	namesIn := func(heading string) []string {
		return wordsOf(standardError().ReplaceAllString(strings.ToLower(heading), "se"))
	}
	said := namesIn(heading)
	isNamesake := func(c headedCell) bool { return len(said) > 0 && slices.Equal(namesIn(c.heading), said) }
	isRival := func(c headedCell) bool {
		return slices.ContainsFunc(namesIn(c.heading), func(word string) bool {
			kind, names := kindOf(word, statistics)
			ofKind := slices.DeleteFunc(slices.Clone(said), func(one string) bool { theirs, _ := kindOf(one, statistics); return kind == "" || theirs != kind })
			return len(ofKind) > 0 && !slices.ContainsFunc(ofKind, func(one string) bool { _, theirs := kindOf(one, statistics); return theirs == names })
		})
	}
	for i, n := range numbers {
		found := slices.DeleteFunc(slices.Clone(own), func(c headedCell) bool { return !n.Rounds(c.value) && !n.Rounds(100*c.value) })
		isElsewhere := i == 0 && slices.ContainsFunc(own, isNamesake) && !slices.ContainsFunc(found, func(c headedCell) bool { return slices.Contains(namesIn(c.heading), said[0]) })
		if len(found) > 0 && (isElsewhere || n.Digits() > 1 && !slices.ContainsFunc(found, func(c headedCell) bool { return !isRival(c) })) {
			return "the command has " + n.Text + " as its " + found[0].heading
		}
	}
	return ""
}

// whyMirrored tells of a cell in a table of pairs, where a result with the same corner has another value in its place.
func (a *Audit) whyMirrored(l line, own []headedCell, heading string, n numeral.Numeral) string {
	hasCorner := func(made *table) bool {
		return l.above[0][0] != "" && strings.EqualFold(made.heading(0), l.above[0][0])
	}
	own = slices.DeleteFunc(slices.Clone(own), func(c headedCell) bool { return !strings.EqualFold(c.heading, heading) })
	isThat := func(c headedCell) bool { return n.Rounds(c.value) || n.Rounds(100*c.value) }
	if len(own) == 0 || len(a.groupsIn(heading)) == 0 || slices.ContainsFunc(own, isThat) || !slices.ContainsFunc(a.results(), hasCorner) {
		return ""
	}
	return "the command has another value under " + heading
}

// whyOtherRange tells of the range of a column of the data in one of their groups, if neither the output nor the data give its ends.
func (a *Audit) whyOtherRange(label, heading, cell string) string {
	groups, columns := a.groupsIn(label), slices.DeleteFunc(wordsOf(heading), func(word string) bool { return !a.columns[word] })
	if !isRange().MatchString(cell) || len(groups) == 0 || len(columns) == 0 {
		return ""
	}
	var ends numeral.Values
	for _, data := range a.tables {
		at := slices.Index(data.Header, columns[0])
		for _, row := range data.Rows {
			if at >= 0 && at < len(row) && slices.ContainsFunc(row, func(one string) bool { return strings.EqualFold(one, groups[0]) }) {
				ends.AddIn(row[at])
			}
		}
	}
	if slices.ContainsFunc(numeral.In(cell), func(n numeral.Numeral) bool { return ends.Len() > 0 && !ends.Give(n) && !a.made.gives(n, groups) }) {
		return "the data have no such range of " + columns[0]
	}
	return ""
}

var rangeOfColumn = lazyregexp.New(`^(\w+)(?: \([^)]*\)| range)? ?[:|] ?(\d[\d.]*) ?(?:to|-|–) ?(\d[\d.]*)(?: ?\pL+)?$`)

// whyNarrowRange tells of a row that gives a column of the data a range, beyond which that goes and which the code does not set.
func (a *Audit) whyNarrowRange(l line) string {
	found := rangeOfColumn().FindStringSubmatch(strings.ToLower(l.text))
	if found == nil || !slices.ContainsFunc(numeral.In(found[2]+" "+found[3]), func(n numeral.Numeral) bool { return !a.typed.all.Has(n) && !a.made.all.Give(n) }) {
		return ""
	}
	for _, data := range a.tables {
		if at := slices.Index(data.Header, found[1]); at >= 0 && goesBeyond(data.column(at), found[2], found[3]) {
			return data.name + " goes beyond that"
		}
	}
	return ""
}

// isUnsorted reports whether a row ends a table that is said to be in order, and has no column that is.
func (l line) isUnsorted() bool {
	if !l.isLastRow || len(l.above) < 3 || !saysOrder().MatchString(l.heading) {
		return false
	}
	t := &table{Grid: experiment.Grid{Rows: append(slices.Clone(l.above[1:]), strings.Split(l.text, " | "))}}
	return len(t.measures()) > 0 && !slices.IsSorted(t.column(0)) && !slices.ContainsFunc(t.measures(), isInOrder)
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

// unitOf is kindOf for the last of a heading's words.
func unitOf(heading string) (measure, unit string) {
	if words := wordsOf(strings.ToLower(heading)); len(words) > 1 {
		return kindOf(words[len(words)-1], units)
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

var (
	// withUnit is a value that has its unit or its size without a space, and asClock one in minutes and seconds. Each follows a label.
	withUnit = lazyregexp.New(`((?: \| |: )[-−~]?\d+(?:\.\d+)?)([a-zµ]{1,3}|[KMBG])\b`)
	asClock  = lazyregexp.New(`( \| |: )(\d+):([0-5]\d)(\.\d+)?(?:$| )`)
	powerOf  = map[string]string{"k": "e3", "K": "e3", "M": "e6", "B": "e9", "G": "e9", "bn": "e9"}
)

// withPlainNumbers spells such values of a row as numbers, unless the output, the code or the data spell them as the row does.
func (a *Audit) withPlainNumbers(row string) string {
	isTheirs := func(value string) bool {
		value = strings.Trim(value, "|: ")
		return strings.Contains(a.code, value) || slices.ContainsFunc(a.outputs, func(output string) bool { return strings.Contains(output, value) }) ||
			slices.ContainsFunc(a.tables, func(data *table) bool { return strings.Contains(data.text, value) })
	}
	row = withUnit().ReplaceAllStringFunc(row, func(value string) string {
		found := withUnit().FindStringSubmatch(value)
		if isTheirs(value) || slices.Contains([]string{"st", "nd", "rd", "th", "e"}, found[2]) {
			return value
		}
		return found[1] + cmp.Or(powerOf[found[2]], " "+found[2])
	})
	return asClock().ReplaceAllStringFunc(row, func(value string) string {
		found := asClock().FindStringSubmatch(value)
		if isTheirs(value) || len(a.groupsIn(row)) == 0 {
			return value
		}
		return found[1] + strconv.Itoa(int(60*valueOf(found[2])+valueOf(found[3]))) + found[4] + " "
	})
}
