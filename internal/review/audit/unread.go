package audit

import (
	"context"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manuscript"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the tables, lists and saved objects that the command neither makes nor reads.

// whyValues explains a table, a list or a saved object as a copy of an output, as settings, or as data that the command has no use for.
func (a *Audit) whyValues(ctx context.Context, name string, origin experiment.Origin) string {
	text, t := a.textIn(name), a.tableOf(name)
	if why := a.whyNotMerged(t); why != "" {
		return why
	}
	isData := isBackground(name)
	// A README points to its data as well as to its results.
	includer := a.commit.IncludedBy(name)
	isResult := origin == experiment.Own && !experiment.IsRaw(name) || a.commit.IsReported(name) || includer != "" && (!isData || !experiment.IsReadme(includer))
	switch {
	case t != nil && a.isOldChoice(t) && !a.isCurrent(text):
		return name + " has some rows of the data under the header of a result, and the command does not make it"
	case !isResult && t != nil && a.isMoreData(t) && a.mayFollowFrom(t, a.tables) == nil, text == "" && a.givesValues(ctx, name), text != "" && a.isCurrent(text):
		return ""
	case isResult && (!isData || a.isSmall(name)):
		return name + " is given as a result, and the command does not make it"
	case slices.ContainsFunc(a.tablesIn(name), func(sheet *table) bool { return isExhibitSheet().MatchString(sheet.name) }):
		return name + " has a sheet for a figure or a table, and the command does not make it"
	case text == "" && hasSuffix(name, ".csv .tsv") && !experiment.IsRaw(name):
		return "recheck cannot read " + name + ", which may hold results"
	case text == "" && (!isData || statisticName().MatchString(path.Base(name)) || isSavedObject(name) && !experiment.IsRaw(name) && len(a.tables) > 0):
		return name + " may hold results, and the command neither makes nor reads it"
	case text == "":
		return a.whyUnreadData(ctx, name)
	case experiment.KindOf(name) == experiment.Settings, a.commit.IsTemplate(name) && len(numeral.In(text)) == 0:
		return a.whyNotBorne(ctx, name, plainLines(experiment.WithoutComments(text)))
	}
	if source := a.mayFollowFrom(t, a.tables); source != nil {
		return name + " may be computed from " + source.name + ", and the command neither makes nor reads it"
	}
	// A few words that nothing points to are a tool's, such as a list of packages.
	const fewWords = 200
	isIdle := len(text) < fewWords && len(numeral.In(text)) == 0 && len(a.labelsIn(text)) == 0 && len(a.commit.SentencesOn(name)) == 0 &&
		!slices.ContainsFunc(wordsOf(text), func(word string) bool { return a.made.knows(word) || len(a.linesOn([]string{word})) > 0 })
	isSummary := statisticName().MatchString(path.Base(name)) || t != nil && len(t.Rows) <= shortTable && t.namesStatistic()
	// A short table of numbers beside longer data is what an analysis ends in.
	isSummary = isSummary || t != nil && t.length <= shortTable && !experiment.IsRaw(name) && !isStudyMaterial(name) && a.isSmall(name) && slices.ContainsFunc(t.numbers(), func(column []float64) bool { return column != nil })
	if (isData || isIdle) && !isSummary {
		return ""
	}
	return name + " holds values that the command neither makes nor reads"
}

var isExhibitSheet = lazyregexp.New(`(?i)\.\w+/(?:supp\w*\W*|ext\w* data )?(?:fig(?:ure)?\.?[ _]?|table[ _])s?\d`)

// whyUnreadData is for a binary file among the data. One that is short, or has a short sheet, may be a table of results.
func (a *Audit) whyUnreadData(ctx context.Context, name string) string {
	const fewNumbers = 100
	if at := slices.IndexFunc(a.tablesIn(name), a.isOldSummary); at >= 0 {
		return a.tablesIn(name)[at].name + " holds values that the command neither makes nor reads"
	}
	if experiment.IsRaw(name) || isStudyMaterial(name) || len(a.tablesIn(name)) > 0 || a.sizeOf(name) > experiment.LongestText {
		return ""
	}
	count, isNew := 0, false
	source := manuscript.Source{Name: name, Version: experiment.Version{Name: name, Tree: a.commit.Top}}
	err := source.Values(ctx, func(_, text string) {
		count++
		isNew = isNew || count <= fewNumbers && slices.ContainsFunc(numeral.In(text), a.isNew)
	})
	if err == nil && isNew && count <= fewNumbers && slices.ContainsFunc(a.tables, func(data *table) bool { return data.length*len(data.Rows[0]) > count }) {
		return name + " holds a few values that the command neither makes nor reads"
	}
	return ""
}

// isNew reports whether a number looks measured, and neither the run nor a summary of the data gives it.
func (a *Audit) isNew(n numeral.Numeral) bool {
	return n.IsOdd() && !a.made.all.Give(n) && !a.facts.all.Give(n)
}

// isOldSummary reports whether a short table has such a number, and is named for a statistic or may follow from the data.
func (a *Audit) isOldSummary(t *table) bool {
	return t.length <= shortTable && slices.ContainsFunc(numeral.In(t.text), a.isNew) && !a.isCurrent(t.text) &&
		(t.namesStatistic() || a.mayFollowFrom(t, a.tables) != nil || slices.ContainsFunc(a.results(), func(made *table) bool {
			return len(made.Rows) > 1 && len(t.Rows) > 1 && made.hasRows(t.column(0)) && word().MatchString(t.Rows[0][0])
		}))
}

func isSavedObject(name string) bool {
	return hasSuffix(name, ".pkl .pickle .joblib .rds .rda .rdata .npy .npz .pt .mat")
}

// isMoreData reports whether a table has the columns of one that was read, as a pilot's has, and starts as no output does.
func (a *Audit) isMoreData(t *table) bool {
	return len(t.Header) > 1 && len(a.linesOn(wordsOf(t.Header[0]))) == 0 && slices.ContainsFunc(a.tables, func(read *table) bool {
		return read.role != experiment.Product && slices.Equal(t.Header, read.Header)
	})
}

// isOldChoice reports whether a table picks rows from one that was read, as a result does.
func (a *Audit) isOldChoice(t *table) bool {
	return len(t.Header) > 0 && t.length == len(t.Rows) && slices.ContainsFunc(a.tables, func(read *table) bool {
		picksToo := func(made *table) bool {
			return slices.Equal(made.Header, t.Header) && 2*len(made.Rows) < read.length
		}
		isNew := func(row string) bool { return !strings.Contains(read.text, row) }
		return t.length < read.length && slices.ContainsFunc(a.results(), picksToo) && !slices.ContainsFunc(strings.Split(t.text, "\n"), isNew)
	})
}

// whyUnused tells of a file that a README gives as a part of the analysis, and that the command left alone: more data, classes that the code types otherwise, or the ids of rows that are left out.
func (a *Audit) whyUnused(name string) string {
	if a.isPutAside(name) || a.originOfFile(name) == experiment.Past || experiment.IsReadme(name) || a.commit.IsCode(name) || experiment.KindOf(name) == experiment.Figure {
		return ""
	}
	if t := a.tableOf(name); t != nil && a.isMoreData(t) && !slices.ContainsFunc(a.tables, func(pool *table) bool { return pool.hasStartOf(t) }) {
		kind := strings.Trim(digits().ReplaceAllString(strings.ToLower(strings.Split(path.Base(name), ".")[0]), ""), "_- ")
		isOfAll := regexp.MustCompile(`(?i)\b(?:all|every|both) (?:\w+ )?` + regexp.QuoteMeta(strings.ToValidUTF8(kind, "")) + `(?:e?s)?\b`)
		if kind != "" && len(a.commit.SentencesOn(name)) == 0 && slices.ContainsFunc(a.commit.Sentences(), isOfAll.MatchString) {
			return "the README speaks of every " + kind + ", and the command does not read " + name
		}
	}
	if !slices.ContainsFunc(a.commit.SentencesOn(name), saysLeftOut().MatchString) {
		return a.whyOtherMapping(a.tableOf(name))
	}
	listed := strings.FieldsFunc(a.commit.Text(name), func(r rune) bool { return strings.ContainsRune(" \t\r\n,;|\"", r) })
	for _, data := range a.tables {
		ids := slices.Sorted(slices.Values(data.column(0)))
		for _, id := range listed[:min(len(listed), mostLines)] {
			if _, isThere := slices.BinarySearch(ids, id); isThere && word().MatchString(id) && digits().MatchString(id) && !experiment.HoldsWord(a.code, id) {
				return "the README leaves out the rows of " + name + ", and " + data.name + " has " + id + ", which the code never names"
			}
		}
	}
	return ""
}

var saysLeftOut = lazyregexp.New(`(?i)\b(?:(?:is|are|were|was|been) (?:\w+ )?(?:dropped|excluded|removed|left out|omitted)|we (?:drop|exclude|remove|omit))`)
