package audit

import (
	"cmp"
	"math"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/prose"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file holds a table or a figure against what its caption says that it shows.

// otherPart returns a result of whose rows a table shows others than its caption gives, by a rank or by a limit, or "".
func (a *Audit) otherPart(l line) string {
	limit := statesBound().FindStringSubmatch(saysBold().ReplaceAllString(l.heading, ""))
	if !l.isLastRow || len(l.above) < 2 || !saysChosen().MatchString(l.heading) && limit == nil {
		return ""
	}
	shown, other := l.rowNames(), ""
	for _, ranking := range a.results() {
		var sides [][]string
		if limit != nil && !isExcerpt().MatchString(l.heading) {
			sides = ranking.sidesBy(strings.ToLower(l.heading), valueOf(limit[1]), len(shown))
		}
		switch {
		case !ranking.hasRows(shown):
		case len(sides) > 0:
			if slices.ContainsFunc(sides, func(side []string) bool { return slices.Equal(side, slices.Sorted(slices.Values(shown))) }) {
				return ""
			}
			other = ranking.name
		case !saysChosen().MatchString(l.heading) || ranking.endsWith(shown):
			return ""
		default:
			other = ranking.name
		}
	}
	return other
}

// rowNames lists the first cells of a table, from below its header down to this row.
func (l line) rowNames() []string {
	first, _, _ := strings.Cut(l.text, " | ")
	return append((&table{Grid: experiment.Grid{Rows: l.above[1:]}}).column(0), first)
}

// sidesBy returns the sets of rows that a caption with a limit may mean, above a table of so many. If it names a column, as in p < 0.05, there is one.
func (t *table) sidesBy(caption string, limit float64, shown int) [][]string {
	if named := limitsColumn().FindStringSubmatch(caption); named != nil && slices.Contains(t.Header, named[1]) {
		var side []string
		for row, cell := range t.column(slices.Index(t.Header, named[1])) {
			if value := valueOf(cell); strings.Contains(named[0], "<") && value <= valueOf(named[2]) || strings.Contains(named[0], ">") && value >= valueOf(named[2]) {
				side = append(side, t.Rows[row][0])
			}
		}
		return [][]string{slices.Sorted(slices.Values(side))}
	}
	if shown == len(t.Rows) {
		return nil
	}
	return t.sidesOf(limit)
}

// sidesOf returns the sorted keys of the rows on each side of a limit, with and without those on it, by each measure or size of one that it parts.
func (t *table) sidesOf(limit float64) (sides [][]string) {
	keys := t.column(0)
	for _, values := range t.measures() {
		for _, size := range []func(float64) float64{math.Abs, func(x float64) float64 { return x }, func(x float64) float64 { return 100 * x }} {
			bySide := map[int][]string{}
			for row, value := range values {
				side := cmp.Compare(size(value), limit)
				bySide[side] = append(bySide[side], keys[row])
			}
			for _, side := range [][]string{bySide[-1], bySide[1], slices.Concat(bySide[-1], bySide[0]), slices.Concat(bySide[1], bySide[0])} {
				if len(side) > 0 && len(side) < len(keys) {
					sides = append(sides, slices.Sorted(slices.Values(side)))
				}
			}
		}
	}
	return sides
}

var saysBold = lazyregexp.New(`(?i)[^.]*(?:\.\d[^.]*)*\bbold(?:[^.]|\.\d)*`)

// stressesOthers reports whether the text around a table sets the values beyond a limit in bold type, and the rows that have such type are on no side of it.
func stressesOthers(b prose.Block, around string) bool {
	said := saysBold().FindString(around)
	limit := statesBound().FindStringSubmatch(said)
	if limit == nil || len(b.Rows) < 3 || slices.ContainsFunc(b.Rows, func(row []string) bool { return len(row) != len(b.Rows[0]) }) {
		return false
	}
	isBelow := saysBelow().MatchString(limit[0])
	isBeyond := func(cell string) bool {
		n := numeral.In(cell)
		return len(n) > 0 && (n[0].Value == valueOf(limit[1]) || n[0].Value < valueOf(limit[1]) == isBelow)
	}
	isParted := false
	for column := 1; column < len(b.Rows[0]); column++ {
		beyond, byRow, byCell := 0, true, true
		for row := 1; row < len(b.Rows); row++ {
			isSo := isBeyond(b.Rows[row][column])
			byRow = byRow && isSo == slices.ContainsFunc(b.Stressed, func(at [2]int) bool { return at[0] == row })
			if byCell = byCell && isSo == slices.Contains(b.Stressed, [2]int{row, column}); isSo {
				beyond++
			}
		}
		if byRow || byCell && beyond > 0 {
			return false
		}
		isParted = isParted || beyond > 0 && beyond < len(b.Rows)-1
	}
	return isParted
}

var saysBelow = lazyregexp.New(`(?i)less|fewer|most|below|under|lower|smaller|[<≤]`)

var namesReference = lazyregexp.New(`(?i)\b(?:ref(?:erence)?|vs|versus)\W+(\pL{3,})`)

// otherLabel returns the label under which a result has a row's numbers, where the row and its caption give another of that column, or give that one as the reference. It returns "" if some row fits.
func (a *Audit) otherLabel(l line) (label string) {
	numbers := slices.DeleteFunc(numeral.In(l.text), func(n numeral.Numeral) bool { return !n.IsOdd() })
	if !l.isCell || l.isHeader || len(numbers) == 0 {
		return ""
	}
	said, reference := tokensOf(l.heading+" "+l.text), namesReference().FindStringSubmatch(strings.ToLower(l.text))
	isSaid := func(cell string) bool {
		return word().MatchString(cell) && len(cell) > 1 && holdsRun(said, tokensOf(cell))
	}
	for _, made := range a.results() {
		for _, row := range made.Rows[:min(len(made.Rows), mostLines)] {
			values := valuesIn(strings.Join(row, " "))
			if slices.ContainsFunc(numbers, func(n numeral.Numeral) bool { return !values.Give(n) }) {
				continue
			}
			at := slices.IndexFunc(row, func(cell string) bool {
				column := made.column(slices.Index(row, cell))
				isReference := reference != nil && strings.HasSuffix(strings.ToLower(cell), reference[1]) && len(wordsOf(cell)) == 1
				return isReference || word().MatchString(cell) && !isSaid(cell) && countDistinct(column) < len(column) && slices.ContainsFunc(column, isSaid)
			})
			if at < 0 {
				return ""
			}
			label = row[at]
		}
	}
	return label
}

var (
	statesBelow = lazyregexp.New(`< ?$`)
	// endsInP is a printed header whose last column is of p-values.
	endsInP  = lazyregexp.New(`(?im)\s(?:p|p[-_. ]?val(?:ue)?|pr\(>\S+\))\s*$`)
	isPValue = lazyregexp.New(`^(?:[pq]|pr\(.*|[pq][-_. ]?(?:val(?:ue)?|adj)|p>.*|fdr)$`)
)

// keepsBound reports whether a row gives a level as a bound, as in p < 0.001, and a result's row with its other numbers has its p-values below that.
// In printed output that is the last number of the line, if that is labelled so.
func (a *Audit) keepsBound(n numeral.Numeral, l line, before string) bool {
	others := slices.DeleteFunc(numeral.In(l.text), func(other numeral.Numeral) bool { return other.Value == n.Value || other.Digits() < 2 })
	if !statesBelow().MatchString(before) || !n.IsConventional() || len(others) == 0 {
		return false
	}
	isOwn := func(one string) bool {
		values := valuesIn(one)
		return !slices.ContainsFunc(others, func(other numeral.Numeral) bool { return !values.Give(other) })
	}
	for _, made := range a.results() {
		at := slices.IndexFunc(made.Rows, func(row []string) bool { return isOwn(strings.Join(row, " ")) })
		if at < 0 || !slices.ContainsFunc(made.Header, isPValue().MatchString) {
			continue
		}
		for column, heading := range made.Header {
			if isPValue().MatchString(heading) && !(valueOf(made.column(column)[at]) < n.Value) {
				return false
			}
		}
		return true
	}
	return slices.ContainsFunc(a.linesWith(l.text), func(one string) bool {
		numbers := numeral.In(one)
		if !isOwn(one) || len(numbers) <= len(others) {
			return false
		}
		last := numbers[len(numbers)-1]
		label := strings.ToLower(strings.Trim(one[numbers[len(numbers)-2].End:last.Start], " \t,;:=<"))
		isInColumn := label == "" && slices.ContainsFunc(a.outputs, func(output string) bool { return strings.Contains(output, one) && endsInP().MatchString(output) })
		return (isPValue().MatchString(label) || isInColumn) && last.Value < n.Value
	})
}

// isOtherPick reports whether a row pairs two labels, where a result has a value for each partner of the first, and this one's is neither the highest nor the lowest.
func (a *Audit) isOtherPick(l line) bool {
	cells := strings.Split(l.text, " | ")
	if !l.showsResults() || len(cells) != 2 || !word().MatchString(cells[1]) {
		return false
	}
	isOther := false
	for _, made := range a.results() {
		own := &table{Grid: experiment.Grid{Rows: slices.DeleteFunc(slices.Clone(made.Rows), func(row []string) bool { return len(row) < 3 || row[0] != cells[0] })}}
		for i, row := range own.Rows {
			own.Rows[i] = row[1:]
		}
		switch {
		case len(own.Rows) == 0 || !own.hasRows(cells[1:]):
		case own.endsWith(cells[1:]):
			return false
		default:
			isOther = true
		}
	}
	return isOther
}

// countsColumns reports whether a header only numbers its columns.
func (l line) countsColumns() bool {
	numbers := numeral.In(l.text)
	for i, n := range numbers {
		if n.Text != strconv.Itoa(i+1) {
			return false
		}
	}
	return l.isHeader && len(numbers) > 1
}

// captionedFigure is a picture's name and then its caption in LaTeX, or the caption and then the name in Markdown.
var captionedFigure = lazyregexp.New(`\\includegraphics(?:\[[^\]]*\])?\{([^}]*)\}\s*\\caption\{([^}]*)|!\[([^\]]*)\]\(([^)\s]*)`)

// whyOtherFigure tells of a picture that is a copy of one result, under a caption with the word of the data that names another and not its own.
func (a *Audit) whyOtherFigure(name string) string {
	for _, found := range captionedFigure().FindAllStringSubmatch(a.commit.Text(name), shortTable) {
		file, said := path.Join(path.Dir(name), found[1]+found[4]), wordsOf(found[2]+found[3])
		at := slices.IndexFunc(a.commit.Beside(file), func(other string) bool { return other == file || strings.TrimSuffix(other, path.Ext(other)) == file })
		if at < 0 {
			continue
		}
		shown := experiment.StartOf(a.commit.Path(a.commit.Beside(file)[at]), mostRead)
		var own, other string
		isOwnSaid := false
		for _, e := range a.account.Expected {
			words := slices.DeleteFunc(wordsOf(path.Base(e.Name)), func(word string) bool { return !a.isLabel(word) && !a.columns[word] })
			isSaid := !slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(said, word) })
			switch {
			case experiment.KindOf(e.Name) != experiment.Figure || len(words) == 0:
			case a.sizeOf(e.Name) == int64(len(shown)) && experiment.Holds(a.commit.Path(e.Name), shown, mostRead):
				own, isOwnSaid = e.Name, isOwnSaid || isSaid
			case isSaid:
				other = e.Name
			}
		}
		if own != "" && other != "" && !isOwnSaid && path.Dir(own) == path.Dir(other) {
			return name + " shows " + own + " under a caption that fits " + other
		}
	}
	return ""
}
