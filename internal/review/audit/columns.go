package audit

import (
	"cmp"
	"maps"
	"math"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds a column of the data that was once worked out from others, and no longer follows from them.

// rowsForRule is how many must keep one before it is taken for no chance.
const rowsForRule = 8

// whyColumnOf tells of a column that the code uses, and that follows from others in most rows but not in all, or in none though the README says so. T may be nil.
func (a *Audit) whyColumnOf(t *table) string {
	const mostColumns = 40
	if why := a.whyOldSummary(t); why != "" {
		return why
	}
	if t == nil || len(t.Header) > mostColumns {
		return ""
	}
	if why := cmp.Or(a.whyOnceSet(t), a.whyColoured(t)); why != "" || len(t.Rows) < rowsForRule {
		return why
	}
	columns, looked := t.numbers(), a.lookedUpFor(t)
	for at, heading := range t.Header {
		if at >= len(columns) || !experiment.HoldsWord(a.liveCode, heading) && (columns[at] == nil || !usesByPlace(a.liveCode, at)) {
			continue
		}
		why := a.whyColumn(t, columns, looked, at)
		if why == "" && !setsColumn(a.liveCode, heading) && a.fillerOf(t, heading) == "" {
			if columns[at] == nil {
				why = cmp.Or(a.whyOtherCut(t, slices.Concat(columns, looked), at), t.whyNearlyCut(slices.Concat(columns, looked), at))
			} else {
				why = cmp.Or(t.whyNearlyExact(columns, at), a.whyOtherCurve(t, columns, at), t.whyOldShare(columns, at), t.whyOldScale(columns, at), t.whyOldFilling(at))
			}
		}
		if why != "" {
			return why
		}
	}
	return ""
}

// whyColumn goes by the rules that are stated or usual. Columns are its table's numbers, and looked those that other tables give its rows.
func (a *Audit) whyColumn(t *table, columns, looked [][]float64, at int) string {
	name, heading, code := t.name, t.Header[at], a.liveCode
	terms := a.termsOf(t, columns, at)
	switch {
	case fillsInSQL(code, heading):
		return "the code computes the column " + heading + " of " + name + " only in some rows, so stored values were used"
	case isComputedColumn().MatchString(heading) && !a.isFromOutside(heading) && !setsColumn(code, heading):
		return "the column " + heading + " of " + name + " is named for what code computes, and the command does not compute it"
	case columns[at] == nil && (terms != nil && !t.isCutFrom(terms, at) || a.isDefinedClass(t, columns, at) && !t.isCutFrom(columns, at)):
		return "the authors give a rule for the column " + heading + " of " + name + ", and no cut of the other columns gives it"
	case columns[at] == nil && t.isLopsided(at) && strings.Contains(strings.ToLower(a.commit.Readmes()), "the median") && t.isCutFrom(columns, at):
		return "the README splits at the median, and the column " + heading + " of " + name + " does not give two halves"
	case columns[at] == nil:
		if rule := t.mostlyGoesBy(slices.Concat(columns, looked), at); rule != "" && !setsColumn(code, heading) {
			return "the column " + heading + " of " + name + " " + rule + " in nearly all rows, and the command does not compute it"
		}
		return ""
	case t.itemLeftOut(at) != "" && !setsColumn(code, heading):
		return "the column " + heading + " of " + name + " sums up a series of others without " + t.itemLeftOut(at) + ", and the command does not compute it"
	case t.sumsUpGroups(columns, at) && !setsColumn(code, heading) && !a.isFromOutside(heading):
		return "the column " + heading + " of " + name + " is the same within groups of rows and near their means, and the command does not compute it"
	case (isCentred().MatchString(heading) || slices.ContainsFunc(a.commit.SentencesOn(heading), isCentred().MatchString) && isCentredName().MatchString(heading)) && !hasNoMean(columns[at]):
		return "the column " + heading + " of " + name + " is said to be centred, and its mean is not 0"
	}
	switch holds := mostExplained(slices.Concat(t.plainParts()), slices.Concat(looked, t.withFlags(columns)[:at]), columns[at+1:], t.column(at), t.groupStarts()); {
	case holds == len(t.Rows) && a.idleMaker(t, heading) != "":
		return "the column " + heading + " of " + name + " follows from other columns, and the command does not call " + a.idleMaker(t, heading) + ", which may be what computes it"
	case holds == len(t.Rows), a.fillerOf(t, heading) != "": // A run without its values will tell.
	case 2*holds > len(t.Rows), 4*holds > len(t.Rows) && holds >= rowsForRule && 3*countDistinct(t.column(at)) > 2*len(t.Rows):
		return "the column " + heading + " of " + name + " follows from other columns in " + strconv.Itoa(holds) + " of " + strconv.Itoa(len(t.Rows)) + " rows, and the command does not compute it"
	case terms != nil:
		return "the authors work the column " + heading + " of " + name + " out from other columns, and the command does not"
	}
	return ""
}

// whyOnceSet tells of a column that idle code computes.
func (a *Audit) whyOnceSet(t *table) string {
	for _, heading := range t.Header {
		// Code may pass a column on without naming it.
		if setter := a.onceSet(t, heading); setter != "" && !setsColumn(a.liveCode, heading) && (experiment.HoldsWord(a.liveCode, heading) || len(a.byWord[heading]) > 0) {
			return "the column " + heading + " of " + t.name + " is computed by lines of " + setter + " that did not run"
		}
	}
	return ""
}

var takesPlaces = lazyregexp.New(`\bcut [^|\n]*-f|\.iloc\[:|usecols|\bread (?:-r )?\w+ \w+`)

// usesByPlace reports whether some code may take a column by its number.
func usesByPlace(code string, at int) bool {
	own, next := strconv.Itoa(at), strconv.Itoa(at+1)
	return takesPlaces().MatchString(code) || slices.ContainsFunc([]string{"$" + next, "$f[" + own + "]", "row[" + own + "]", ", " + next + "]", ", " + own + "]"}, func(use string) bool { return strings.Contains(code, use) })
}

// isComputedColumn is the name of a column that follows from all the rows at once, and so goes stale when any changes.
var isComputedColumn = lazyregexp.New(`(?:^|[_. ])(?:resid\w*|fitted|propensity|pscore|ipw|z|zscore|zscored|centered|centred|outlier|imputed|tertile|quartile|quintile|decile|percentile|pc\d)(?:$|[_. ])\w|\w[_. ](?:resid\w*|z|imputed|outlier|tertile|quartile|quintile|decile)$|^(?:resid\w*|fitted|propensity|pscore|zscore|outlier|tertile|quartile|quintile|decile)$`)

var (
	isCentred     = lazyregexp.New(`(?i)cent[e]?red|standardi[sz]ed|z-?score`)
	isCentredName = lazyregexp.New(`[_.](?:c|cen|ctr|z|std|s)$|^[cz][_.]`)
)

func hasNoMean(values []float64) bool {
	summary := summaryOf(slices.DeleteFunc(slices.Clone(values), math.IsNaN))
	return math.Abs(summary[meanOfAll]) < 0.02*summary[spreadOfAll]
}

func setsColumn(code, heading string) bool {
	return regexp.MustCompile(`(?:^|\W)` + regexp.QuoteMeta(strings.ToValidUTF8(heading, "")) + `["'\]]* *(?:<-|=[^=])`).MatchString(code)
}

// columnSet is a line that gives a column values, with its name and what they follow from.
var columnSet = lazyregexp.New(`(?:\w\$(\w+)|\w\[\[?["'](\w+)["']\]\]?) *(?:<-|=)([^=].*)`)

// A formula is such a line of a script.
type formula struct{ script, text string }

// findFormulas has them by the names of their columns, in lower case.
func (a *Audit) findFormulas() map[string][]formula {
	all := map[string][]formula{}
	for _, script := range a.commit.Scripts() {
		if a.commit.IsPutAside(script) || experiment.IsTest(script) {
			continue
		}
		for _, found := range columnSet().FindAllStringSubmatch(strings.ToLower(a.commit.Text(script)), -1) {
			all[found[1]+found[2]] = append(all[found[1]+found[2]], formula{script, found[3]})
		}
	}
	return all
}

// onceSet returns a script that works a column out from another of its table or by several calls, be that in a comment, or "".
func (a *Audit) onceSet(t *table, heading string) string {
	for _, s := range a.formulas()[heading] {
		isUsed := func(column string) bool { return column != "" && experiment.HoldsWord(s.text, column) }
		// A script that was left out may make the whole table from data that are not here.
		isRun, isOfTable := a.account.Roles[s.script] == experiment.Code, slices.ContainsFunc(t.Header, isUsed)
		if !isUsed(heading) && (isRun && (isOfTable || strings.Count(s.text, "(") > 1) || isOfTable && experiment.MentionsIn(a.commit.Text(s.script)).OnlyReads(t.name)) {
			return s.script
		}
	}
	return ""
}

var byLimit = lazyregexp.New(`(?i)\bwhere\b.*[<>]`)

// fillsInSQL reports whether some code works a column out from others where it is empty, or sets it by a limit and never for all rows. One that is only imputed follows from itself.
func fillsInSQL(code, heading string) bool {
	column := regexp.QuoteMeta(strings.ToValidUTF8(heading, ""))
	sets := regexp.MustCompile(`(?i)\bset +`+column+` *=([^;"]*)`).FindAllStringSubmatch(code, -1)
	if len(sets) == 1 && byLimit().MatchString(sets[0][1]) && !strings.HasPrefix(strings.TrimSpace(sets[0][1]), "null") && !experiment.HoldsWord(sets[0][1], heading) {
		return true
	}
	found := regexp.MustCompile(`(?i)\bset +` + column + ` *=([^;]*)\bwhere +` + column + ` +is +null`).FindStringSubmatch(code)
	return found != nil && !experiment.HoldsWord(found[1], heading) && len(wordsOf(withoutTexts(found[1]))) > 0
}

func (a *Audit) isFromOutside(word string) bool { return a.saidOf(word) == experiment.Outside }

// isLopsided reports whether a column has two classes, of which one has over three fifths of the rows.
func (t *table) isLopsided(at int) bool {
	sizes := map[string]int{}
	for _, cell := range t.column(at) {
		sizes[cell]++
	}
	return len(sizes) == 2 && 5*slices.Max(slices.Collect(maps.Values(sizes))) > 3*len(t.Rows)
}

// isCutFrom reports whether the values of a column of classes lie apart on another column, or on the difference or ratio of two.
func (t *table) isCutFrom(columns [][]float64, at int) bool {
	classes := t.column(at)
	return anyTerm(columns, func(values []float64) bool { return liesApart(classes, values) })
}

// anyTerm reports whether something holds of a column, or of the difference or ratio of two. A column may be nil.
func anyTerm(columns [][]float64, holds func(values []float64) bool) bool {
	return slices.ContainsFunc(columns, func(x []float64) bool {
		return x != nil && (holds(x) || slices.ContainsFunc(columns, func(y []float64) bool {
			var differences, ratios []float64
			for row := range y {
				differences, ratios = append(differences, x[row]-y[row]), append(ratios, x[row]/y[row])
			}
			return y != nil && &y[0] != &x[0] && (holds(differences) || holds(ratios))
		}))
	})
}

// numbers is numbersWith for the columns that have a name and four values.
func (t *table) numbers() [][]float64 {
	const leastValues = 4
	columns := t.numbersWith(leastValues)
	for at := range columns {
		if len(wordsOf(t.heading(at))) == 0 {
			columns[at] = nil
		}
	}
	return columns
}

// withFlags adds the columns of 0 and 1 to those of numbers.
func (t *table) withFlags(columns [][]float64) [][]float64 {
	all := slices.Clone(columns)
	for at, values := range t.numbersWith(2) {
		if values != nil && !slices.ContainsFunc(values, func(value float64) bool { return value != 0 && value != 1 }) {
			all[at] = values
		}
	}
	return all
}

// numbersWith returns each column's values, or nil for one that has too few distinct numbers. A missing one is NaN.
func (t *table) numbersWith(leastValues int) (columns [][]float64) {
	for at := range t.Rows[0] {
		values, distinct := []float64{}, map[float64]bool{}
		for _, cell := range t.column(at) {
			value := valueOf(cell)
			if !math.IsNaN(value) {
				distinct[value] = true
			}
			values = append(values, value)
		}
		if len(distinct) < leastValues {
			values = nil
		}
		columns = append(columns, values)
	}
	return columns
}

// valueOf reads a number, with a decimal point or comma, or a date or a time as a count of days. It returns NaN for anything else.
func valueOf(cell string) float64 {
	if value, err := strconv.ParseFloat(strings.Replace(cell, ",", ".", 1), 64); err == nil {
		return value
	}
	if cell == "" || cell[0] > '9' {
		return math.NaN()
	}
	for _, layout := range []string{time.DateOnly, "2/1/2006", "1/2/2006", "2.1.2006", time.DateTime, "2006-01-02 15:04", "2006-01-02T15:04:05", time.RFC3339, "15:04", time.TimeOnly} {
		if day, err := time.Parse(layout, cell); err == nil {
			return float64(day.Unix()) / (24 * 60 * 60)
		}
	}
	return math.NaN()
}
