package audit

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file holds the lines of a document against what a run gave.

// whyNotBorne tells of the first number or list in a document that the run does not bear out. A paper's sentences are traced elsewhere.
func (a *Audit) whyNotBorne(ctx context.Context, name string, lines []line) string {
	isPaper := experiment.IsReadme(name) || slices.Contains(a.papers, name)
	for _, one := range lines {
		if a.isOtherTree(one) {
			return name + " arranges the data's labels as in '" + excerpt.Start(one.text, 50) + "', and the command does not"
		}
		if a.isOtherWinner(one) {
			return name + " gives '" + excerpt.Start(one.text, 50) + "', and that is at no such end of a result"
		}
		if isPaper && one.isSentence && !one.isExhibit || a.holdsNoFinding(one) {
			continue
		}
		if one.picture != nil && !a.isCopy(one.picture, name) && !isNamedDrawing().MatchString(one.heading) && a.mayBeChart(ctx, one.picture, true) {
			return name + " holds a picture that may be a chart of results, and that the command does not make"
		}
		if why := a.whyLine(name, one); why != "" {
			return why
		}
	}
	if row := a.cellNotBorne(lines); row != "" {
		return name + " has the row '" + excerpt.Start(row, 50) + "', and the command gives that label something else"
	}
	if why := a.whyOutOfLine(name, lines); why != "" {
		return why
	}
	if list := a.listNotBorne(lines); list != nil {
		return name + " lists " + excerpt.List(list, 3) + ", and the command gives no such list"
	}
	if list := a.groupingNotBorne(lines); list != nil {
		return name + " groups " + excerpt.List(list, 3) + ", and the command gives no such group"
	}
	if list := a.tickedNotBorne(lines); list != nil {
		return name + " ticks " + excerpt.List(list, 3) + ", and no result sets just those apart"
	}
	return cmp.Or(a.whyGraph(name), a.whyOtherFigure(name))
}

// whyLine tells of one line that may hold a finding, and that the run does not bear out.
func (a *Audit) whyLine(name string, one line) string {
	if n, found := a.firstNotBorne(one); found {
		return name + " gives " + n.Signed() + " in '" + excerpt.Start(one.text, 50) + "', and the command does not"
	}
	if source := a.otherSource(one); source != "" {
		return name + " gives '" + excerpt.Start(one.text, 50) + "' as from " + source + ", which has other numbers"
	}
	if level := a.otherLevel(one); level != "" {
		return name + " gives " + level + "% intervals, and the code asks for others"
	}
	if column := a.otherColumn(one); column != "" {
		return name + " gives '" + excerpt.Start(one.text, 50) + "' under the words of the column " + column + ", and has the numbers of a plainer one"
	}
	if why := cmp.Or(a.whyCell(one), a.whyNarrowRange(one), a.whyOtherUnit(one)); why != "" {
		return name + " gives '" + excerpt.Start(one.text, 50) + "', and " + why
	}
	if label := a.rowLeftOut(one); label != "" {
		return name + " has a table that lacks " + label + ", which the command now gives with the others"
	}
	if result := a.otherPart(one); result != "" {
		return name + " has a table of a part of " + result + ", and its caption gives other rows"
	}
	if term := a.termLeftOut(one); term != "" {
		return name + " has a formula with " + term + ", which the fitted model lacks"
	}
	if label := a.otherLabel(one); label != "" {
		return name + " gives '" + excerpt.Start(one.text, 50) + "', which the command gives for " + label
	}
	if !one.isSentence && !a.givesRow(one) || a.hidesValue(one) || a.hasOtherBlanks(one) || a.isOtherPick(one) || one.isUnsorted() {
		return name + " gives '" + excerpt.Start(one.text, 50) + "' as a result, and the command does not"
	}
	return ""
}

var (
	// aboutTools is a line, or the heading of one, about what the work needs.
	aboutTools = lazyregexp.New(`(?i)\b(?:versions?|run ?time|running time|elapsed|wall|t(?:ook|akes):? (?:\S+ ){0,6}\W?[\d.]*(?:s|h|(?:sec|min|hour|day|week)\w*)|licen[sc]e|copyright|grant|orcid|isbn|issn|requirements?|dependenc\w+|tested (?:on|with)|ram|cores?)\b|\d ?[kmg]i?b\b|[=>~]=\s?\d|stretch\b`)
	// aboutDesign is the heading of a table of what was chosen.
	aboutDesign = lazyregexp.New(`(?i)^\W*(?:(?:study|experimental|field|trial) )?(?:design|protocol|settings|materials|instruments|primers|reagents|apparatus|equipment|stimuli|parts (?:for|list)|(?:growth|culture) medi(?:a|um))\b|\b(?:buffers?|recipes?)\b`)
	statesBytes = lazyregexp.New(`(?i)\d ?[kmg]i?b\b`)
	isCommand   = lazyregexp.New(`^(?:[$>] |#|(?:\./|(?:python3?|Rscript|R|make|bash|sh|pip3?|conda|git|cd|docker|export|sudo|apt|install\.packages)\b))|\s--\w`)
)

func (a *Audit) holdsNoFinding(l line) bool {
	if l.isCell && l.showsResults() && statesBytes().MatchString(l.text) && len(a.linesOn(wordsOf(l.text))) > 0 {
		return false
	}
	_, lastSentence, _ := strings.Cut(". "+l.heading[max(0, strings.LastIndex(l.heading, ". ")):], ". ")
	return l.countsColumns() || experiment.IsCited(l.text) || aboutTools().MatchString(l.text) || !l.isCell && isCommand().MatchString(l.text) && !strings.HasPrefix(l.text, "## ") && !strings.HasPrefix(l.text, "#> ") ||
		!l.isSentence && aboutTools().MatchString(lastSentence) && !slices.ContainsFunc(wordsOf(l.text), a.made.knows) ||
		l.isCell && (aboutDesign().MatchString(lastSentence) || aboutDesign().MatchString(l.section)) && !statisticName().MatchString(l.heading) && !countName().MatchString(l.heading) && !ofChoosing().MatchString(l.heading)
}

var (
	// namesOne is what stands before a number that only names a thing, and isNoAmount what follows one that is a code, a length, a date or a part of a range.
	namesOne   = lazyregexp.New(`(?i)(?:\b(?:tables?|tab|figures?|figs?|sections?|chapter|appendix|eq|equation|step|model|wave|study|experiment|item|page|pp?|vol|day|week|phase|stage|level|python|r|stata|matlab|ubuntu|debian|macos|gcc|v)\.? ?|^python \| |\d[-–/:]|\w-|[#^_@]|(?:^|\W|\w\w)\[)$`)
	isNoAmount = lazyregexp.New(`^(?: ?= ?\pL|[-–/:]\d|-\pL|\+|\\[a-z]*(?:width|height)|[.)] \pL)`)
	statesSize = lazyregexp.New(`\b[Nn] ?= ?$`)
	endsCells  = lazyregexp.New(`^\s*(?:[%％]|\\%|\*+)?\s*(?:$|[|&(\])},;"'<]|\s\s|\t|\\\\)`)
)

func isYear(n numeral.Numeral) bool { return len(n.Text) == 4 && n.Value >= 1900 && n.Value <= 2100 }

// firstNotBorne goes through the numbers that may be findings. A label ties a number to the values that the run gives that label.
func (a *Audit) firstNotBorne(l line) (_ numeral.Numeral, found bool) {
	l.text = a.withPlainNumbers(thousands().ReplaceAllString(l.text, "$1$2"))
	text := l.text
	var labels []string
	end := 0
	for i, n := range numeral.In(text) {
		before, after := text[:n.Start], text[n.End:]
		words := wordsOf(text[end:n.Start])
		if end = n.End; i == 0 || slices.ContainsFunc(words, a.isLabel) || labels == nil {
			labels = words
		}
		if l.isExhibit && a.endsOtherPeriod(n, before) && !strings.Contains(a.liveCode, n.Text) && !a.typed.all.Has(numeral.Numeral{Value: n.Value + 1}) {
			return n, true
		}
		// A sentence may give the sign in words, as in "fell by 3.2".
		if l.isSentence && n.Sign == numeral.Plus && !strings.HasSuffix(strings.TrimSpace(before), "=") {
			n.Sign = numeral.Either
		}
		if isAmount(n, before, after) && !a.isVersion(words) && a.mayBeFinding(n, l, labels, before, after) && !a.keepsBound(n, l, before) && !a.placesSite(l, before) && !a.bears(n, l, labels, words) {
			return n, true
		}
	}
	return numeral.Numeral{}, false
}

// isAmount reports whether a number is more than a name, a code or a length. One that looks measured is so in a range too.
func isAmount(n numeral.Numeral, before, after string) bool {
	const near = 16
	before = before[max(0, len(before)-near):]
	if !n.IsOdd() {
		return !isYear(n) && !namesOne().MatchString(before) && !isNoAmount().MatchString(after)
	}
	isLength := strings.HasPrefix(after, `\`) && isNoAmount().MatchString(after)
	isSection := n.Digits() < 4 && namesOne().MatchString(before) && !strings.ContainsAny(before[len(before)-1:], "-/:[") && !strings.HasSuffix(before, "–")
	return !isLength && !isSection
}

var isFlowChart = lazyregexp.New(`-->|\w -> \w|\[label ?=`)

var thousands = lazyregexp.New(`\b(\d{1,3}),(\d{3})\b`)

func (a *Audit) isLabel(word string) bool { return a.labels[word] != "" }

// isVersion reports whether the word before a number is a package's name.
func (a *Audit) isVersion(words []string) bool {
	return len(words) > 0 && slices.ContainsFunc([]string{"import ", "from ", "library("}, func(use string) bool {
		return experiment.HoldsWord(a.liveCode, use+words[len(words)-1])
	})
}

func (a *Audit) mayBeFinding(n numeral.Numeral, l line, labels []string, before, after string) bool {
	isAbout := func(word string) bool {
		return a.isLabel(word) || a.columns[word] || a.columns[strings.TrimSuffix(word, "s")] || a.made.knows(word) || statisticName().MatchString(word)
	}
	switch {
	case n.IsOdd(), l.isPrinted, isFlowChart().MatchString(l.text) && n.Value >= 10, statesSize().MatchString(before) && (!l.isSentence || l.isExhibit):
		return true
	case l.isPlace:
		return !n.IsWhole() && !strings.HasSuffix(n.Text, "5") && len(a.groupsIn(l.heading)) > 1
	case l.isSentence, n.IsConventional() && !endsCells().MatchString(after), labels == nil && n.IsWhole() && (!l.isCell || strings.Trim(before, "| ") == ""):
		return false
	case a.isTied(labels), l.isCell && l.showsResults():
		return true
	}
	isAlone, isOnTopic := endsCells().MatchString(after), slices.ContainsFunc(slices.Concat(labels, wordsOf(l.heading)), isAbout)
	return (n.Value >= 10 || !n.IsWhole()) && (isAlone || isOnTopic) || isAlone && isOnTopic && l.isCell
}

// isTied reports whether a row's label is one that the data or the outputs have.
func (a *Audit) isTied(labels []string) bool {
	const shortLabel = 4
	return len(labels) > 0 && len(labels) <= shortLabel && (slices.ContainsFunc(labels, a.isLabel) || !slices.ContainsFunc(labels, func(word string) bool { return !a.made.knows(word) }))
}

// bears reports whether the run gives a number. Labels are those of its row, and words stand right before it.
func (a *Audit) bears(n numeral.Numeral, l line, labels, words []string) bool {
	if l.isPrinted && !a.made.all.Give(n) {
		return len(tokensOf(l.text)) > 2 && a.isShownData(l)
	}
	if l.isPlace && !n.IsOdd() {
		return slices.ContainsFunc(wordsOf(l.heading), func(label string) bool { return a.isLabel(label) && a.isScaledFrom(n, label) })
	}
	if ofData := slices.DeleteFunc(slices.Clone(labels), func(word string) bool { return !a.isLabel(word) }); len(ofData) > 0 && (!l.isSentence || a.statesMadeSize(n, l, ofData)) {
		return a.bearsForGroup(n, l, ofData)
	}
	// A model leaves out the rows that lack a value, so the length of the data may not be its size.
	if slices.ContainsFunc(labels, isObservations().MatchString) && !a.made.all.Has(n) && (a.hasGaps || a.made.knows("n") || a.made.knows("nobs") || dropsRows().MatchString(a.code)) {
		return false
	}
	if column, isPlural := strings.CutSuffix(strings.Join(labels, " "), "s"); isPlural && a.columns[column] && n.IsWhole() && n.Digits() < 2 && !a.typed.gives(n, labels) {
		return a.facts.gives(n, []string{column}) || a.made.gives(n, []string{column, labels[0]})
	}
	near := slices.Concat(labels, words, wordsOf(l.heading))
	if a.made.gives(n, near) || a.facts.gives(n, near) || a.typed.gives(n, near) {
		return true
	}
	// With no word to tie them, some value would round to any short whole number.
	isGiven := a.made.all.Has(n) || a.facts.all.Has(n) || (strings.Contains(n.Text, ".") || !n.IsWhole() || n.Digits() > 2 || strings.ContainsAny(l.text, "%％")) && (a.made.all.Give(n) || a.facts.all.Give(n))
	return a.isShownData(l) || isTotal(n, l) || (n.Digits() > 1 || !a.isTied(labels)) && (isGiven || a.typed.all.Has(n))
}

// statesMadeSize reports whether a number is given as the size of a group that the output counts, or from which the code drops repeated rows.
func (a *Audit) statesMadeSize(n numeral.Numeral, l line, groups []string) bool {
	before := l.text[:min(n.Start, len(l.text))]
	at := strings.Count(before, " | ")
	isHeadedSo := len(l.above) > 0 && at > 0 && at < len(l.above[0]) && headsSize().MatchString(l.above[0][at]) ||
		l.isCell && followsLabel().MatchString(before) && strings.HasPrefix(l.text[min(n.End, len(l.text)):], ")") && a.facts.gives(n, groups)
	return (statesSize().MatchString(before) || isHeadedSo) && (a.made.knows("n") && slices.ContainsFunc(groups, a.made.knows) || dropsRepeats().MatchString(a.liveCode))
}

var (
	headsSize    = lazyregexp.New(`^\W*[Nn]\W*$`)
	followsLabel = lazyregexp.New(`\pL \($`)
)

// bearsForGroup is bears for a number beside some labels of the data. Another group's values do not count.
func (a *Audit) bearsForGroup(n numeral.Numeral, l line, groups []string) bool {
	// The data's own count may be that before some rows were left out.
	if a.statesMadeSize(n, l, groups) {
		return a.made.gives(n, groups)
	}
	isMade := slices.ContainsFunc(groups, a.made.knows)
	isSetting := a.typed.gives(n, groups) || (n.Digits() > 1 || n.Value >= 10 && !l.showsResults() && !isMade) && a.typed.all.Has(n)
	return isTotal(n, l) || a.isShareOfAll(n, l) || a.isShownData(l) || a.made.gives(n, groups) || a.facts.gives(n, groups) || isSetting ||
		(a.standsWithItsRow(n, l) || (n.Digits() > 2 || !isMade) && a.made.all.Give(n)) && !a.isOthers(n, groups)
}

// standsWithItsRow reports whether a number and another of its row are on a line of output that has no label which the row lacks. A wrapped table has such lines.
func (a *Audit) standsWithItsRow(n numeral.Numeral, l line) bool {
	row := wordsOf(l.text)
	others := slices.DeleteFunc(numeral.In(l.text), func(other numeral.Numeral) bool {
		return other.Value == n.Value || other.Value < 10 && other.Digits() < 2
	})
	return slices.ContainsFunc(a.linesGiving(n), func(one string) bool {
		values := valuesIn(one)
		return values.Give(n) && slices.ContainsFunc(others, values.Give) && !slices.ContainsFunc(wordsOf(one), func(word string) bool { return a.isLabel(word) && !slices.Contains(row, word) })
	})
}

var (
	isObservations = lazyregexp.New(`^(?:observations|obs|nobs)$`)
	dropsRepeats   = lazyregexp.New(`!duplicated\(|drop_duplicates\(`)
	dropsRows      = lazyregexp.New(`subset ?[(=]|filter\(|\.query\(|dropna|na\.omit|complete\.cases|\w\[[^\]\n]*[<>=!]`)
)

// isTotal reports whether a number is the sum of a column above it or of the others in its row, the share of one earlier number in another, or the rest of the percentage before it.
func isTotal(n numeral.Numeral, l line) bool {
	const mostEarlier = 8
	earlier := numeral.In(l.text[:min(n.Start, len(l.text))])
	for _, whole := range earlier[:min(len(earlier), mostEarlier)] {
		isShare := func(part numeral.Numeral) bool {
			return part.IsWhole() && part.Value < whole.Value && n.Rounds(100*part.Value/whole.Value)
		}
		if (l.isCell && n.Digits() > 2 || strings.HasPrefix(l.text[min(n.End, len(l.text)):], "%")) && whole.IsWhole() && slices.ContainsFunc(earlier, isShare) {
			return true
		}
	}
	isRest := func(share numeral.Numeral) bool {
		return share.Play() == n.Play() && n.Digits() > 2 && n.Rounds(100-share.Value)
	}
	if l.isCell && strings.Count(l.heading, "%") > 1 && len(earlier) > 0 && isRest(earlier[len(earlier)-1]) {
		return true
	}
	sums := map[int]float64{}
	for _, row := range l.above[min(1, len(l.above)):] {
		for column, cell := range row {
			for _, value := range numeral.In(cell)[:min(1, len(numeral.In(cell)))] {
				sums[column] += value.Value
			}
		}
	}
	for _, value := range earlier {
		sums[-1] += value.Value
	}
	return len(l.above) > 0 && slices.ContainsFunc(slices.Collect(maps.Values(sums)), n.Rounds) && saysTotal().MatchString(l.text+" "+l.heading)
}

// isShareOfAll reports whether a percentage is that of the count before it, in all the rows of the data.
func (a *Audit) isShareOfAll(n numeral.Numeral, l line) bool {
	earlier := numeral.In(l.text[:min(n.Start, len(l.text))])
	return len(earlier) > 0 && strings.Contains(l.text+l.heading, "%") && slices.ContainsFunc(a.tables, func(data *table) bool {
		count := earlier[len(earlier)-1]
		return count.IsWhole() && n.Rounds(100*count.Value/float64(data.length))
	})
}

var saysTotal = lazyregexp.New(`(?i)\b(?:total|all|sum|overall)\b`)

// isOthers reports whether the run gives a number to another group of the same column.
func (a *Audit) isOthers(n numeral.Numeral, labels []string) bool {
	for other, column := range a.labels {
		if column == a.labels[labels[0]] && a.made.byWord[other].Give(n) {
			return true
		}
	}
	return false
}

// Explains reports whether a number of a row is one that the data give its label, as in a copy of a short table.
func (a *Audit) Explains(number, row string) bool {
	return slices.ContainsFunc(numeral.In(number), func(n numeral.Numeral) bool {
		return n.Digits() > 1 && a.facts.gives(n, wordsOf(row))
	})
}

// isShownData reports whether a line is a row of the data, shown as an example.
func (a *Audit) isShownData(l line) bool {
	shown := tokensOf(l.text)
	return len(shown) > 1 && slices.ContainsFunc(a.tables, func(t *table) bool {
		return holdsRun(tokensOf(t.text[:min(len(t.text), 8<<10)]), shown)
	})
}

// token is a word, or a number with its sign.
var token = lazyregexp.New(`(?:\B-)?\d*\.?\d+(?:[eE][-+]?\d+)?|\pL[\pL\d]*`)

func tokensOf(text string) []string {
	return token().FindAllString(strings.ReplaceAll(strings.ToLower(text), "−", "-"), -1)
}

// holdsRun reports whether some tokens follow each other among others. A number may be rounded.
func holdsRun(tokens, run []string) bool {
	isSame := func(theirs, ours string) bool {
		if theirs == ours || ours[0] > '9' || theirs[0] > '9' || (theirs[0] == '-') != (ours[0] == '-') {
			return theirs == ours
		}
		exact, rounded := numeral.In(theirs), numeral.In(ours)
		return len(exact) == 1 && len(rounded) == 1 && rounded[0].Rounds(exact[0].Value) && (!rounded[0].IsWhole() || exact[0].IsWhole() || rounded[0].Digits() > 1)
	}
	for start := 0; start+len(run) <= len(tokens); start++ {
		if slices.EqualFunc(tokens[start:start+len(run)], run, isSame) {
			return true
		}
	}
	return false
}
