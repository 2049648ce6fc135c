package audit

import (
	"cmp"
	"context"
	"math"
	"path"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds a choice that the authors leave to the data, and that the code has typed in.

// A procedure is a way to let the data choose: what a README calls it, and what code that does it holds.
type procedure struct{ said, done func() *regexp.Regexp }

var numberedTable = lazyregexp.New(`(?i)^tab(?:le)?[-_]?(s?\d+)`)

var procedures = []procedure{
	{lazyregexp.New(`(?i)\b(?:stepwise|(?:backward|forward) (?:selection|elimination)|(?:selected|chosen|retained) by|lowest [ab]ic|(?:model|order|specification) (?:that|which) [^.]*(?:favou?rs|prefers|selects|picks))\b|(?:lowest|best)_[ab]ic|[ab]ic_selected`), lazyregexp.New(`(?i)step\w*\(|[ab]ic|\bmin\b|argm|idxm|which\.m|\bmax\b|select|lasso|glmnet|sort`)},
	{lazyregexp.New(`(?i)(?:^|[^a-z])(?:tertile|quartile|quintile|decile|percentile|median.split)`), lazyregexp.New(`(?i)quantile|qcut|ntile|median|percentile|sort|rank|order\(|describe|summary\(|IQR|fivenum|boxplot`)},
	{lazyregexp.New(`(?i)\bwith the (?:least|lowest|smallest|highest|largest|best)\b`), lazyregexp.New(`(?i)m(?:ax|in)\b|sort|order|rank|nlargest|nsmallest|top_n|arrange|optim|best_|[<>]=? ?[a-z]`)},
	{lazyregexp.New(`(?i)(?:^|[^a-z])(?:top[-_ ]?(?:\d|three|five|ten)|leading|rank(?:ed|ing)|leaderboard)`), lazyregexp.New(`(?i)sort|order ?[(b]|rank\w*\(|nlargest|nsmallest|top_n|arrange|most_common|value_counts|slice_m|m(?:ax|in)\b|reorder|heapq`)},
	{lazyregexp.New(`(?i)order of the (?:cluster|dendro)\w+|dendrogram order`), lazyregexp.New(`(?:linkage|hclust|heatmap\S*|clustermap|dendrogram)\(`)},
}

func (t *typing) findProcedures(context.Context) (*Unexplained, error) {
	if method, scripts := cmp.Or(t.undoneMethod(), t.unusedBound(), t.typedBound()), t.scripts(); method != "" && len(scripts) > 0 {
		return &Unexplained{scripts[0], "the authors go by '" + method + "', and the code works out no such thing"}, nil
	}
	printed := strings.Join(t.outputs[max(0, len(t.outputs)-shortTable):], "\n")
	for _, script := range t.scripts() {
		if choice := experiment.OtherChoice(printed, t.commit.Text(script)); choice != "" && t.account.Roles[script] != experiment.Given {
			return &Unexplained{script, "the command gives " + choice + " in " + script}, nil
		}
		if list, result := t.typedPick(t.commit.Text(script)); list != nil && t.account.Roles[script] != experiment.Given {
			return &Unexplained{script, script + " has a choice typed in (" + excerpt.List(list, 3) + "), which the command does not take from " + result}, nil
		}
	}
	for _, w := range t.question.Watched {
		scripts := t.question.SourcesOf(w)
		said := w.Name + " " + strings.Join(t.commit.SentencesOn(w.Name), " ")
		if numbered := numberedTable().FindStringSubmatch(path.Base(w.Name)); numbered != nil {
			said += strings.Join(t.commit.SentencesOn("Table "+numbered[1]), " ")
		}
		for _, p := range procedures {
			if found := p.said().FindString(said); found != "" && len(t.read) > 0 && len(scripts) > 0 && !t.isDoneFor(w, scripts, p) && !slices.ContainsFunc(t.tables, func(data *table) bool { return p.said().MatchString(strings.Join(data.Header, " ")) }) {
				return &Unexplained{scripts[0], w.Name + " is said to go by '" + strings.Trim(found, "_-/ ") + "', and the code that makes it works out no such thing"}, nil
			}
		}
		if len(scripts) > 0 && ranksByNothing(&table{Grid: experiment.GridOf(t.textOf(w.Expected))}) {
			return &Unexplained{scripts[0], w.Name + " has ranks that follow none of its columns"}, nil
		}
		for _, script := range scripts {
			for _, s := range t.statementsOf(script) {
				if sweep := t.beatenIn(s); sweep != "" {
					return &Unexplained{script, script + " has a choice typed in (" + excerpt.Start(strings.TrimSpace(s.code), 50) + "), and " + sweep + " has a better one"}, nil
				}
			}
		}
	}
	return nil, nil
}

// ranksByNothing reports whether a table counts its rows as ranks, and has columns of measures of which none is in order.
func ranksByNothing(t *table) bool {
	at := max(slices.Index(t.Header, "rank"), slices.Index(t.Header, "place"))
	if at < 0 || len(t.Rows) == 0 || at >= len(t.Rows[0]) {
		return false
	}
	const leastRanks = 3
	columns := t.numbersWith(leastRanks)
	ranks := columns[at]
	measures := slices.DeleteFunc(slices.Delete(columns, at, at+1), func(values []float64) bool { return values == nil })
	return len(ranks) > 0 && slices.IsSorted(ranks) && len(measures) > 0 && !slices.ContainsFunc(measures, isInOrder)
}

// isInOrder reports whether some values rise or fall, or their sizes fall.
func isInOrder(values []float64) bool {
	return slices.IsSorted(values) || slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(b, a) }) ||
		slices.IsSortedFunc(values, func(a, b float64) int { return cmp.Compare(math.Abs(b), math.Abs(a)) })
}

var (
	defines    = lazyregexp.New(`^(?:def +(\w+)|([A-Za-z_][\w.]*) *(?:<-|=))`)
	onlyWrites = lazyregexp.New(`^(?:write|print|cat|save)[\w.]*\(`)
)

// isDoneFor reports whether the script that names a result does a procedure, or uses a name or a file that another gives to its outcome.
func (t *typing) isDoneFor(w experiment.Watched, scripts []string, p procedure) bool {
	writers := slices.DeleteFunc(slices.Clone(scripts), func(script string) bool { return !experiment.MentionsIn(t.commit.Text(script)).Writes(w.MadeAs) })
	own := experiment.WithoutComments(t.commit.TextOf(writers))
	ancestry, _ := t.run.Lineage().Of(w.MadeAs)
	for _, script := range scripts {
		name := ""
		for _, s := range t.statementsOf(script) {
			if found := defines().FindStringSubmatch(s.code); found != nil {
				name = found[1] + found[2]
			} else if onlyWrites().MatchString(s.code) {
				name = ""
			}
			isUsed := len(writers) == 0 || slices.Contains(writers, script) || experiment.HoldsWord(own, name) || slices.ContainsFunc(ancestry.Made, func(made string) bool { return made != w.MadeAs })
			if isUsed && !t.goesElsewhere(s, w) && p.done().MatchString(aFile().ReplaceAllString(s.code, "")) {
				return true
			}
		}
	}
	return false
}

// goesElsewhere reports whether all that follows from a line is only printed, or goes into another file than a result.
func (t *typing) goesElsewhere(s statement, w experiment.Watched) bool {
	if len(t.question.SourcesOf(w)) > 1 {
		return onlyPrints().MatchString(s.code)
	}
	isCaptured := strings.Contains(t.code, "sink(") || !experiment.MentionsIn(t.commit.Text(s.script)).Writes(w.MadeAs)
	var names []string
	decided := -1 // the indent of a condition that follows from it
	depth := 0    // of the brackets that earlier lines left open
	for _, one := range t.statementsOf(s.script) {
		code, goesOn := strings.TrimSpace(one.code), depth > 0
		depth += strings.Count(withoutTexts(code), "(") - strings.Count(withoutTexts(code), ")")
		indent := strings.Index(one.code, code)
		if indent <= decided {
			decided = -1
		}
		if one.line != s.line && decided < 0 && !slices.ContainsFunc(names, func(name string) bool { return experiment.HoldsWord(code, name) }) {
			continue
		}
		switch changed := changesName().FindStringSubmatch(code); {
		case goesOn, strings.Contains(code, path.Base(w.MadeAs)), one.line == s.line && indent > 0 && definesFunction().MatchString(t.commit.Text(s.script)):
			return false
		case changed != nil:
			names = append(names, changed[1]+changed[2])
		case isCondition().MatchString(code):
			decided = indent
		case !aFile().MatchString(code) && !onlyPrints().MatchString(code) && (isCaptured || !showsOnConsole().MatchString(code)):
			return false
		}
	}
	return true
}

var (
	// changesName gives a variable a value or adds to it, and isCondition starts or leaves a block of Python.
	changesName     = lazyregexp.New(`^([A-Za-z_][\w.]*) *(?:<-|=[^=])|^(\w+)\.(?:append|add|extend|remove)\(`)
	isCondition     = lazyregexp.New(`^(?:(?:if|elif|while) .*:|break|continue)$`)
	definesFunction = lazyregexp.New(`(?m)^def |function ?\(.*\{ *$`)
	// onlyPrints is a search of R whose outcome gets no name.
	onlyPrints = lazyregexp.New(`^(?:\w+\()*step\w*\(`)
	// showsOnConsole is a call that prints one value, and names no file for it.
	showsOnConsole = lazyregexp.New(`^(?:print|summary|message|cat)\([^,]*(?:, *"\\n"\))?$`)
	aFile          = lazyregexp.New(`[\w/.-]+\.(?:csv|tsv|txt|R|py|png|pdf|tex)\b`)
	saysTuning     = lazyregexp.New(`(?i)\b(?:best|highest|lowest|optimal|tuned|selected|chosen|m(?:ax|in)imi[sz]\w+)\b`)
)

// beatenIn returns an output that tries several values of a setting, if the README has the data choose and the typed one is best by no column.
func (t *typing) beatenIn(s statement) string {
	given, numbers := givesValue().FindStringSubmatch(s.code), numeral.In(s.code)
	if given == nil || len(numbers) != 1 || !isOnlyValues(s.code) || !saysTuning().MatchString(t.commit.Readmes()) {
		return ""
	}
	names := wordsOf(given[1])
	for _, sweep := range t.results() {
		if len(names) == 0 || len(sweep.Rows) < 3 || !slices.Contains(wordsOf(sweep.heading(0)), names[len(names)-1]) {
			continue
		}
		row := slices.IndexFunc(sweep.column(0), func(cell string) bool {
			value, err := strconv.ParseFloat(cell, 64)
			return err == nil && value == numbers[0].Value
		})
		isBestBy := func(column int) bool {
			return isBest(append([][]string{sweep.Header}, sweep.Rows...), row+1, column, "best")
		}
		if row >= 0 && len(sweep.Rows[0]) > 1 && !isBestBy(1) && !isBestBy(len(sweep.Rows[0])-1) {
			return sweep.name
		}
	}
	return ""
}
