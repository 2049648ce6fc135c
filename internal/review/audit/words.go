package audit

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file holds the findings that are no numbers against what a run gave: a ranking or a choice, a word or a date in a table's cell, stars, and which value is in bold.

// ofChoosing says that a list is a choice or an order, and not merely all there is.
var ofChoosing = lazyregexp.New(`(?i)\b(?:rank\w*|top|best|worst|highest|lowest|largest|smallest|most|order\w*|significant\w*|selected|retained|hits|flagged|outliers?|winners?|(?:up|down)-?regulated|differentially|enriched|exceed\w*|results?|findings?)\b`)

// listNotBorne returns a ranking or a choice of the data's labels or columns that no output has, or nil.
func (a *Audit) listNotBorne(lines []line) []string {
	const leastList = 2
	for i := 0; i < len(lines); i++ {
		first := lines[i]
		// A list is the items that follow a colon, or else the first label of each row.
		before, items, _ := strings.Cut(first.text, ":")
		list := a.labelsIn(items)
		if !ofChoosing().MatchString(before) || 2*len(list) < len(wordsOf(items)) || len(list) < leastList {
			isRanked := isNumbered().MatchString(first.text) || ofChoosing().MatchString(first.section+" "+first.heading) && len(numeral.In(first.text)) == 0 && !first.isCell || isRanking().MatchString(first.heading)
			for list = nil; isRanked && i < len(lines) && a.isListed(lines[i]) && lines[i].heading == first.heading; i++ {
				list = append(list, a.labelsIn(lines[i].text)[0])
			}
			if len(list) > 0 {
				i--
			} else if list = rankedWords(lines[i:]); len(list) > 0 {
				i += len(list) - 1
			}
		}
		if chain := a.labelsIn(first.text); len(chain) > leastList && (strings.Count(first.text, " > ") == len(chain)-1 || strings.Contains(first.text, "🥈")) {
			list = chain
		}
		if len(list) >= leastList && !a.givesList(list, isNumbered().MatchString(first.text), isAllOfThem().MatchString(first.heading+" "+before)) {
			return list
		}
	}
	return nil
}

var (
	isNumbered  = lazyregexp.New(`^(?:\d+(?:\.|\)| \|)|[🥇🥈🥉]) `)
	isAllOfThem = lazyregexp.New(`(?i)\b(?:retained|kept|flagged|outliers)\b`)
	isRanking   = lazyregexp.New(`(?i)\b(?:rank\w*|top|leaderboard)\b`)
)

var ranksByName = lazyregexp.New(`(?i)\b(?:rank\w*|leaderboard|top (?:\d|three|five|ten)|(?:best|worst|[a-z]{3,}est|most \w+) (?:first|to))\b`)

// rankedWords returns the first word of each short item of a numbered list that is called a ranking, whatever it ranks.
func rankedWords(lines []line) (list []string) {
	const shortItem = 4
	for _, l := range lines {
		words := wordsOf(l.text)
		if l.isCell || !isNumbered().MatchString(l.text) || len(words) == 0 || len(words) > shortItem || !ranksByName().MatchString(lines[0].heading) {
			break
		}
		list = append(list, words[0])
	}
	return list
}

func (a *Audit) isListed(l line) bool {
	const shortItem = 4
	return len(a.labelsIn(l.text)) > 0 && (!l.isSentence || len(wordsOf(l.text)) <= shortItem)
}

// labelsIn lists the words of a text that are labels of the data or, if it has none, their columns.
func (a *Audit) labelsIn(text string) []string {
	if labels := a.groupsIn(text); len(labels) > 0 {
		return labels
	}
	return slices.DeleteFunc(wordsOf(text), func(word string) bool { return !a.columns[word] })
}

// givesList reports whether an output has some labels in that order, and no other of their kind between them. Those that are numbered must be its first, and a whole list all that it has.
func (a *Audit) givesList(list []string, isNumbered, isWhole bool) bool {
	list = slices.Compact(slices.Clone(list))
	isOfKind := func(word string) bool {
		return a.labels[word] == a.labels[list[0]] && (a.isLabel(word) || a.columns[word]) || slices.Contains(list, word)
	}
	return slices.ContainsFunc(a.outputs, func(text string) bool {
		var all, firsts []string
		for one := range strings.Lines(text) {
			found := slices.DeleteFunc(wordsOf(one), func(word string) bool { return !isOfKind(word) })
			all, firsts = append(all, found...), append(firsts, found[:min(len(found), 1)]...)
		}
		all, firsts = slices.Compact(all), slices.Compact(firsts)
		if isWhole && len(firsts) != len(list) && len(all) != len(list) {
			return false
		}
		if isNumbered {
			all, firsts = all[:min(len(all), len(list))], firsts[:min(len(firsts), len(list))]
		}
		return holdsRun(all, list) || holdsRun(firsts, list)
	})
}

// cellNotBorne returns a row whose word or stars the outputs do not give its label, in a column that they do give for another row.
func (a *Audit) cellNotBorne(lines []line) (row string) {
	type column struct {
		heading string
		at      int
	}
	isOutput, failing := map[column]bool{}, map[column]string{}
	var columns []column
	for _, l := range lines {
		cells := strings.Split(l.text, " | ")
		own := a.linesOn(wordsOf(cells[0]))
		if l.isWrongBest || !a.givesOthers(l) || !a.givesPair(l) || a.isInOtherOrder(l) || !a.givesMembers(l) {
			return l.text
		}
		if !l.isCell || len(own) == 0 {
			continue
		}
		if !a.givesStars(l.text, own) {
			return l.text
		}
		for at, cell := range cells {
			words, place := wordsOf(macro().ReplaceAllString(cell, "")), column{l.heading, at}
			switch {
			case at == 0 || l.isHeader || len(words) == 0 || len(words) > 3:
			case slices.ContainsFunc(own, func(one string) bool { return holdsRun(tokensOf(one), tokensOf(strings.Join(words, " "))) }):
				isOutput[place] = true
			case failing[place] == "":
				failing[place], columns = l.text, append(columns, place)
				isOutput[place] = isOutput[place] || ofChoosing().MatchString(l.heading[strings.LastIndex(l.heading, " | ")+1:])
			}
		}
	}
	if at := slices.IndexFunc(columns, func(place column) bool { return isOutput[place] }); at >= 0 {
		return failing[columns[at]]
	}
	return ""
}

var isExcerpt = lazyregexp.New(`(?i)\b(?:top|first|best|largest|strongest|excerpt|examples?|some|head|main|key|selected)\b|\.\.\.|…`)

var saysEvery = lazyregexp.New(`(?i)\b(?:all|each|every|by)\b`)

// rowLeftOut returns a label that a table of most of a result's rows lacks, where that has chosen them or the caption speaks of all, or "".
func (a *Audit) rowLeftOut(l line) string {
	if !l.isLastRow || len(l.above) < 2 || isExcerpt().MatchString(l.heading+" "+l.text) {
		return ""
	}
	shown, isOfAll := l.rowNames(), saysEvery().MatchString(l.heading) && !statesBound().MatchString(l.heading) && !saysChosen().MatchString(l.heading)
	for _, made := range a.results() {
		chosen := made.column(0)
		left := slices.DeleteFunc(slices.Clone(chosen), func(label string) bool { return slices.Contains(shown, label) })
		if len(left) > 0 && len(left) <= len(shown) && len(chosen) == len(left)+len(shown) && (a.isChoice(chosen) || isOfAll && len(a.groupsIn(left[0])) > 0) {
			return left[0]
		}
	}
	return ""
}

// isDash is a cell that says that there is no value.
var isDash = lazyregexp.New(`(?i)^(?:[-–—.]+|n\.? ?[ad]\.?|n/a)$`)

// hidesValue reports whether a row has a dash where the output's line with its other numbers has one more, that is neither 0 nor 1.
func (a *Audit) hidesValue(l line) bool {
	cells := strings.Split(l.text, " | ")
	// A table of pairs leaves out one of its halves.
	isOfPairs := len(l.above) > 0 && slices.ContainsFunc(l.above[0], func(heading string) bool { return strings.EqualFold(heading, cells[0]) })
	if !l.isCell || l.isHeader || isOfPairs || !slices.ContainsFunc(cells[1:], isDash().MatchString) || len(numeral.In(l.text)) == 0 {
		return false
	}
	return slices.ContainsFunc(a.linesOn(wordsOf(cells[0])), func(one string) bool {
		values, hides := numeral.In(one), false
		for at := 0; at < len(values) && len(values) == len(cells)-1; at++ {
			shown := numeral.In(cells[at+1])
			if len(shown) > 0 && !shown[0].Rounds(values[at].Value) {
				return false
			}
			hides = hides || isDash().MatchString(cells[at+1]) && values[at].Value != 0 && values[at].Value != 1
		}
		return hides
	})
}

// isChoice reports whether some labels are a part of the values of one column of the data, or of their headings.
func (a *Audit) isChoice(labels []string) bool {
	return slices.ContainsFunc(a.tables, func(data *table) bool {
		isAmong := func(all []string, spare int) bool {
			isOther := func(label string) bool {
				return !slices.ContainsFunc(all, func(one string) bool { return strings.EqualFold(one, label) })
			}
			return countDistinct(all) > len(labels)+spare && !slices.ContainsFunc(labels, isOther)
		}
		for at := range data.Rows[0] {
			if isAmong(data.column(at), 0) {
				return true
			}
		}
		return isAmong(data.Header, 2) // An id and a group are no choices.
	})
}

// givesPair reports whether an output has on one line the two labels that are all a line says, as an edge of a graph is, and in the order of its arrow. It is true if none pairs such labels.
func (a *Audit) givesPair(l line) bool {
	pair := wordsOf(l.text)
	if l.isSentence || len(pair) != 2 || !a.isLabel(pair[0]) || !a.isLabel(pair[1]) || l.isHeader || a.isShownData(l) && l.isCell && !l.showsResults() {
		return true
	}
	isPair := func(one string) bool {
		return len(a.groupsIn(one)) == 2
	}
	pairs := slices.DeleteFunc(slices.Concat(a.byWord[pair[0]], a.byWord[pair[1]]), func(one string) bool { return !isPair(one) })
	// Where the output has a value for every pairing, a table that gives a label one partner has chosen it.
	isChosen := l.isCell && len(numeral.In(l.text)) == 0 && a.labels[pair[0]] != a.labels[pair[1]] && l.showsResults()
	hasOthers := func(output string) bool { return strings.Count(strings.ToLower(output), strings.ToLower(pair[0])) > 1 }
	return len(pairs) == 0 || slices.ContainsFunc(pairs, func(one string) bool {
		isAlone := func(output string) bool { return strings.Contains(output, one) && !hasOthers(output) }
		from, to := slices.Index(wordsOf(one), pair[0]), slices.Index(wordsOf(one), pair[1])
		return from >= 0 && to >= 0 && (from < to || !strings.Contains(l.text, "->")) && (!isChosen || slices.ContainsFunc(a.outputs, isAlone))
	})
}

// nestsLabels is a line that has only labels in brackets within brackets, as a tree or a partition is written.
var nestsLabels = lazyregexp.New(`^[\w ]*[:=]? *[(\[{].*[(\[{].*[)\]}][^()\[\]{}]*[)\]}];?$`)

// isOtherTree reports whether a line nests the data's labels, and no output or input nests them so.
func (a *Audit) isOtherTree(l line) bool {
	const leastLabels = 3
	labels := a.labelsIn(l.text)
	if len(labels) < leastLabels || 2*len(labels) <= len(wordsOf(l.text)) || !nestsLabels().MatchString(l.text) {
		return false
	}
	bare := func(text string) string { return strings.Join(nesting().FindAllString(text, -1), " ") }
	tree := bare(l.text[strings.IndexAny(l.text, "([{"):])
	return !slices.ContainsFunc(append(slices.Clone(a.outputs), a.code, a.commit.TextOf(a.largest)), func(text string) bool { return strings.Contains(bare(text), tree) })
}

var nesting = lazyregexp.New(`[()\[\]{}]|\pL[\pL\d]*`)

// isInOtherOrder reports whether a row has the numbers of an output in another order, under headings that no output has. Nothing then shows which is which.
func (a *Audit) isInOtherOrder(l line) bool {
	const shortOutput = 2 << 10
	if !l.isCell || len(l.above) == 0 {
		return false
	}
	var shown []numeral.Numeral
	for at, cell := range strings.Split(l.text, " | ") {
		if at == 0 || at < len(l.above[0]) && !slices.ContainsFunc(wordsOf(l.above[0][at]), func(word string) bool { return len(a.byWord[word]) > 0 }) {
			shown = append(shown, numeral.In(cell)...)
		}
	}
	if len(shown) < 2 {
		return false
	}
	isOther := false
	texts := a.linesOn(wordsOf(l.text))
	// A table may be turned, so that a row's numbers stand on several lines.
	for _, output := range a.outputs[:min(len(a.outputs), shortTable)] {
		if len(output) < shortOutput && !slices.ContainsFunc(shown, func(n numeral.Numeral) bool { return n.Digits() < 2 }) {
			texts = append(slices.Clip(texts), output)
		}
	}
	for _, one := range texts {
		made := numeral.In(one)
		var places []int
		for _, n := range shown {
			places = append(places, slices.IndexFunc(made, func(m numeral.Numeral) bool { return n.Rounds(m.Value) }))
		}
		if !slices.Contains(places, -1) {
			if slices.IsSorted(places) {
				return false
			}
			isOther = true
		}
	}
	return isOther
}

var stars = lazyregexp.New(`\*+`)

// givesStars reports whether a row has the stars of its line in an output. Where the code gives none, the line must have a p-value small enough for them.
func (a *Audit) givesStars(row string, own []string) bool {
	longest := func(text string) (most int) {
		for _, run := range stars().FindAllString(text, -1) {
			most = max(most, len(run))
		}
		return most
	}
	count, isStarred := longest(row), quotedStars().MatchString(a.code)
	return !isStarred && count == 0 || len(numeral.In(row)) == 0 && count == 0 || slices.ContainsFunc(own, func(one string) bool {
		if isStarred || longest(one) > 0 {
			return longest(one) == count || count == 0 && !strings.Contains(row, ".")
		}
		return slices.ContainsFunc(numeral.In(one), func(n numeral.Numeral) bool { return n.Value < []float64{0.05, 0.05, 0.01}[min(count, 3)-1] })
	})
}

var quotedStars = lazyregexp.New(`["']\*{1,3}["']`)

// isLoss is a measure of which less is better.
var isLoss = lazyregexp.New(`(?i)\b(?:r?m[sa]p?e|err\w*|loss|[abd]ic|deviance|time|latency|ms|seconds|cost|perplexity|bias|brier|[wc]er|fid|lowe(?:r|st))\b|↓`)

// isBest reports whether a stressed number is the best of its column or its row, where the caption says that the stress means that. A stressed label stands for its row.
func isBest(rows [][]string, row, column int, caption string) bool {
	valueAt := func(row, column int) (value float64, isNumber bool) {
		found := numeral.In(rows[row][min(column, len(rows[row])-1)])
		if row == 0 || column == 0 || len(found) == 0 {
			return 0, false
		}
		return found[0].Readings()[0], true
	}
	if row == 0 || !saysBest().MatchString(caption) {
		return true
	}
	if column == 0 {
		column = 1
	}
	own, isNumber := valueAt(row, column)
	isLess := isLoss().MatchString(rows[0][min(column, len(rows[0])-1)] + " " + caption)
	isBeaten := func(row, column int) bool {
		other, isNumber := valueAt(row, column)
		return isNumber && other != own && other < own == isLess
	}
	inColumn, inRow := false, strings.Contains(caption, "column") || len(rows[row]) < 3 || !saysRow().MatchString(caption)
	for other := range rows {
		inColumn = inColumn || isBeaten(other, column)
	}
	for other := range rows[row] {
		inRow = inRow || isBeaten(row, other)
	}
	return !isNumber || !inColumn || !inRow
}

var (
	saysBest = lazyregexp.New(`(?i)\b(?:best|winner|highest|lowest)\b`)
	saysRow  = lazyregexp.New(`(?i)\b(?:per|each|every)\b`)
	// otherFinding is a date, a time of day, or a bar that is drawn in letters.
	otherFinding = lazyregexp.New(`\b\d{4}-\d\d(?:-\d\d)?\b|\b\d\d?[/.]\d\d?[/.]\d{4}\b|\b\d\d?:\d\d\b|\b(?:19|20)\d\d\b|[\s|:](?:[#=+@xXoO]{2,}|\*{4,}|[\x{2580}-\x{25FF}]+)(?:[\s|]|$)`)
)

// givesOthers reports whether the output or the data have each date and bar of a row, on a line with its label.
func (a *Audit) givesOthers(l line) bool {
	words := wordsOf(l.text)
	if l.isSentence || l.isHeader || len(words) == 0 || !a.isLabel(words[0]) && len(a.linesOn(words)) == 0 {
		return true
	}
	own := a.linesOn(words)
	return !slices.ContainsFunc(otherFinding().FindAllString(l.text, -1), func(found string) bool {
		bar := strings.Trim(found, " \t|:")
		isDate := bar == found
		isOwn := func(one string) bool {
			return isDate && strings.Contains(one, found) || slices.Contains(cellEnd().Split(one, -1), bar)
		}
		// A date says nothing of the run unless the output gives that label one too.
		return !slices.ContainsFunc(own, isOwn) && (!isDate || slices.ContainsFunc(own, otherFinding().MatchString) || statisticName().MatchString(l.heading))
	})
}
