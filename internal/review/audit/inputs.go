package audit

import (
	"bytes"
	"cmp"
	"context"
	"maps"
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the files that the command read. Data that stand alone are given. Beside other data, a file that
// could have been computed from those may be the code's own old work, unless its authors say where it comes from.

// isWorkedOn is a name for what a step has been at.
var isWorkedOn = lazyregexp.New(`(?i)(?:^|[/_.-])(?:derived|processed|prepared|prepped|clean(?:ed)?|tidy|merged|combined|filtered|subset|scored|normali[sz]ed|aggregated|analysis|ready|final|interim|features|folds?|splits?|train|test|index|cached?)[/_.-]`)

// isSplit is a part of a data set, which follows from none of the other parts.
var isSplit = lazyregexp.New(`(?i)(^|[/_.-])(?:train|dev|val|valid|validation|test)([_.-][^/]*)$`)

// rowOfOurs starts the authors' own row among those of other studies.
var rowOfOurs = lazyregexp.New(`(?im)^"?(?:ours|(?:the )?(?:present|current|this|our) (?:study|work|paper))"?[,;\t]`)

// isWordList is the name of one that a study takes from others or is made with.
var isWordList = lazyregexp.New(`(?i)stop[-_]?(?:words|list)|\bstop\.txt|lexicon|stimul|withdr[ae]w`)

func (a *Audit) whyInput(ctx context.Context, name string) string {
	origin, sentence := a.commit.OriginOf(name)
	others := a.otherData(name)
	switch {
	case a.run.Files.Whole() && !a.run.Files.HasRead(name), experiment.IsLitter(name) && experiment.KindOf(name) != experiment.Table:
		return ""
	case origin == experiment.Past:
		return "the command reads " + name + ", which its authors call outdated"
	case a.isCalledExhibit(name):
		return "the README gives " + name + " as a figure or table, and the command only reads it"
	case origin == experiment.Own && (a.namesSource(sentence, name) || a.isSmall(name) && !a.bringsNews(name)) && !experiment.IsRaw(name):
		return "the command reads " + name + " and does not make it, though its authors say '" + excerpt.Start(strings.TrimLeft(strings.TrimSpace(sentence), "#-* "), 70) + "'"
	}
	if why := a.whyOldCode(name); why != "" || origin == experiment.Outside {
		return why
	}
	if why := cmp.Or(a.whyPassedOn(name), a.whyPackedWork(name), a.whyNotMerged(a.tableOf(name)), a.whyDatabase(name), a.whyTally(name), a.whyOldLength(name), a.whyOldRemark(name), a.whyOldAlleles(name), a.whyField(ctx, name), a.whyStoredResult(name), a.whyDerived(name, others), a.whyIdleMaker(name)); why != "" {
		return why
	}
	switch {
	case experiment.IsRaw(name), isWordList().MatchString(name), a.commit.HoldsSettings(name), a.commit.IsTemplate(name) && a.tableOf(name) == nil:
		return ""
	case a.unreadRaw() != "" && (a.tableOf(name) == nil && experiment.KindOf(name) != experiment.Figure || slices.ContainsFunc(a.commit.SentencesOn(name), saysSame().MatchString)):
		return "the command reads " + name + ", and never the raw data in " + a.unreadRaw()
	case len(others) == 0:
		return ""
	case rowOfOurs().MatchString(a.commit.Text(name)):
		return "the command reads " + name + ", which has a row for this study, and does not compute that"
	case hasSuffix(name, ".csv .tsv") && a.sizeOf(name) > 0 && a.commit.Text(name) == "":
		return "recheck cannot read " + name + ", which may have been computed from other data"
	case experiment.KindOf(name) == experiment.Figure:
		if why := a.whyPicture(ctx, name, origin); why != "" && slices.ContainsFunc(others, func(other string) bool { return experiment.KindOf(other) != experiment.Figure }) {
			return why
		}
		return ""
	}
	if source := cmp.Or(a.saidSource(name, others), a.sourceOf(name, others)); source != "" {
		return "the command reads " + name + ", which may have been computed from " + source + ", and does not make it"
	}
	return ""
}

// isCalledExhibit reports whether a README says that a file is a numbered figure or table, and not that one comes from it.
func (a *Audit) isCalledExhibit(name string) bool {
	const exhibit = `(?:figure|fig|table) s?\d+\w?`
	file := `\W?[\w./-]*` + regexp.QuoteMeta(strings.ToValidUTF8(path.Base(name), "")) + `\W?`
	sentences := a.commit.SentencesOn(name)
	return len(sentences) > 0 && slices.ContainsFunc(sentences, regexp.MustCompile(`(?i)`+exhibit+`(?: of the \w+)?\)? is (?:\[[^\]]*\])?`+file+`|`+file+` is (?:our )?`+exhibit+`(?:[^'’]|$)`).MatchString)
}

var saysSame = lazyregexp.New(`(?i)\b(?:is|are|has|holds) (?:just )?the same\b`)

var saysRaw = lazyregexp.New(`(?i)\braw\b`)

// findUnreadRaw returns a table that a README calls raw and that the command left alone, where it read nothing that is named raw, or "".
func (a *Audit) findUnreadRaw() string {
	if !saysRaw().MatchString(a.commit.Readmes()) || slices.ContainsFunc(a.read, experiment.IsRaw) {
		return ""
	}
	for _, name := range a.account.With(experiment.Other) {
		if experiment.KindOf(name) == experiment.Table && slices.ContainsFunc(a.commit.SentencesOn(name), saysRaw().MatchString) {
			return name
		}
	}
	return ""
}

// otherData lists the committed data, read or not, that are not of one series with a file. The largest comes first.
func (a *Audit) otherData(name string) []string {
	own := a.ofSeries[experiment.ShapeOf(name)]
	return slices.DeleteFunc(slices.Clone(a.largest), func(other string) bool { return other == own })
}

// isSmall reports whether other data are as large as a file.
func (a *Audit) isSmall(name string) bool {
	others := a.otherData(name)
	return len(others) > 0 && a.sizeOf(others[0]) >= a.sizeOf(name)
}

// bringsNews reports whether a long table has many words that no other has. However its authors put it, it was then not computed from those.
func (a *Audit) bringsNews(name string) bool {
	t := a.tableOf(name)
	return t != nil && t.length > shortTable && !t.namesStatistic() && a.knowsWordsOfData() && !slices.ContainsFunc(slices.Concat(a.tables, a.unread), func(other *table) bool {
		return other != t && other.role != experiment.Product && t.countNewWords(other) < shortTable && t.isKeyedBy(other)
	})
}

// knowsWordsOfData reports whether all the data that the command read are tables of text, so that a word which they lack is known to be new.
func (a *Audit) knowsWordsOfData() bool {
	return !slices.ContainsFunc(a.read, func(name string) bool {
		return a.tableOf(name) == nil && !a.commit.HoldsSettings(name) && !a.commit.IsCode(name)
	})
}

// namesSource reports whether a sentence names committed data or a script, beside the file that it is about.
func (a *Audit) namesSource(sentence, name string) bool {
	return slices.ContainsFunc(a.commit.Names, func(other string) bool {
		if other == name || !experiment.HoldsWord(sentence, path.Base(other)) {
			return false
		}
		return experiment.KindOf(other) == experiment.Table && a.account.Roles[other] != experiment.Result ||
			a.commit.IsScript(other) && !experiment.Fetches(a.commit.Text(other)) && (a.account.Roles[other] != experiment.Code || len(a.otherData(name)) > 0)
	})
}

// saidSource returns larger data of which a README's sentence gives an input, by its stem, as a part or a summary, or "".
func (a *Audit) saidSource(name string, others []string) string {
	stem := strings.TrimSuffix(path.Base(name), path.Ext(name))
	for _, other := range others {
		isOf := regexp.MustCompile(`(?i)\b` + regexp.QuoteMeta(strings.ToValidUTF8(stem, "")) + `\b[^|]* (?:of|from|across|over|among) (?:\w+ ){0,3}\W*[\w./-]*$`)
		for _, sentence := range a.commit.SentencesOn(other) {
			if before, _, _ := strings.Cut(sentence, path.Base(other)); isOf.MatchString(before) && a.sizeOf(other) > a.sizeOf(name) && !strings.Contains(before, " and ") {
				return other
			}
		}
	}
	return ""
}

// sourceOf returns other data from which an input may have been computed, or "".
func (a *Audit) sourceOf(name string, others []string) string {
	// An index is named as its file is, with one more suffix.
	if indexed := strings.TrimSuffix(name, path.Ext(name)); slices.Contains(others, indexed) && hasSuffix(name, ".fai .bai .crai .tbi .csi .idx .index") {
		return indexed
	}
	shape := experiment.ShapeOf(name)
	isOtherSplit := func(other string) bool {
		return isSplit().MatchString(name) && isSplit().ReplaceAllString(other, "$1$2") == isSplit().ReplaceAllString(name, "$1$2") && isSplit().MatchString(other)
	}
	others = slices.DeleteFunc(slices.Clone(others), isOtherSplit)
	tables := slices.DeleteFunc(slices.Concat(a.tables, a.unread), func(t *table) bool {
		return t.shape == shape || path.Dir(t.name) == name || isOtherSplit(t.name) || isOtherSplit(path.Dir(t.name)) || a.isMadeFrom(t.name, name)
	})
	if a.commit.Text(name) != "" {
		t := a.tableOf(name)
		if source := a.mayFollowFrom(t, tables); source != nil {
			return source.name
		}
		if source := a.listedIn(t, others); source != "" {
			return source
		}
		if len(tables) > 0 && a.isSmall(name) && !a.isLikeOthers(t, tables) && a.looksComputed(name) && (t == nil || !slices.ContainsFunc(tables, t.bringsWords) && !slices.ContainsFunc(tables, t.bringsPlaces) || statisticName().MatchString(path.Base(name))) {
			return tables[0].name
		}
		return ""
	}
	return a.sourceOfSaved(name, others, tables)
}

// sourceOfSaved is sourceOf for a file that is no text. A person corrects a table of text, and not what a program saved or packed.
func (a *Audit) sourceOfSaved(name string, others []string, tables []*table) string {
	payloads := slices.Collect(maps.Values(experiment.PayloadsOf(a.commit.Path(name))))
	if len(payloads) > 0 && !slices.ContainsFunc(payloads, func(payload []byte) bool { return !a.isCommitted(payload, others) }) {
		return ""
	}
	for _, t := range tables {
		isPeer := t.role == experiment.Data && !experiment.IsRaw(t.name) && path.Dir(name) == path.Dir(t.name) && path.Ext(name) == path.Ext(t.name)
		if isSavedObject(name) && a.sizeOf(name) < 20*a.sizeOf(t.name) || !isPeer && slices.ContainsFunc(payloads, t.isHeadedIn) || isNamesake(name, t.name) {
			return t.name
		}
	}
	if at := slices.IndexFunc(others, func(other string) bool { return a.sizeOf(other) > a.sizeOf(name) || experiment.IsRaw(other) }); at >= 0 &&
		(statisticName().MatchString(path.Base(name)) || isWorkedOn().MatchString(name) || isSavedObject(name) && path.Dir(name) != path.Dir(others[at]) || slices.ContainsFunc(payloads, fittedModel().Match)) {
		return others[at]
	}
	return ""
}

// isMadeFrom reports whether the run made a file, and an input that is no shorter went into that.
func (a *Audit) isMadeFrom(made, input string) bool {
	ancestry, _ := a.run.Lineage().Of(made)
	return a.run.Made(made) && slices.Contains(ancestry.Stored, input) && a.tableOf(input) != nil && a.tableOf(input).length >= a.tableOf(made).length
}

// listedIn returns a larger text that is no table, of whose records a table of two columns gives each a whole number, as an index does, or "". T may be nil.
func (a *Audit) listedIn(t *table, others []string) string {
	if t == nil || len(t.Rows[0]) != 2 || len(t.Rows) < 2 || slices.ContainsFunc(t.column(1), func(cell string) bool { return strings.Trim(cell, "0123456789") != "" }) {
		return ""
	}
	for _, other := range others {
		isThere := func(row []string) bool {
			return word().MatchString(row[0]) && experiment.HoldsWord(a.textIn(other), row[0])
		}
		if a.sizeOf(other) > a.sizeOf(t.name) && experiment.KindOf(other) != experiment.Table && isThere(t.Rows[0]) && isThere(t.Rows[1]) && (t.Header == nil || isOfLength().MatchString(t.heading(1))) {
			return other
		}
	}
	return ""
}

var isOfLength = lazyregexp.New(`len|size|count|^n(?:$|_)|bp|tokens|words|lines|offset`)

// fittedModel is what R and Python write into a file that holds one.
var fittedModel = lazyregexp.New(`(?s)coefficients.{0,100}(?:residuals|loglik)|\(Intercept\)|stanfit|brmsfit|lmerMod|randomForest|\b(?:sklearn|statsmodels|xgboost|lightgbm)\.\w`)

func (a *Audit) isCommitted(payload []byte, names []string) bool {
	return slices.ContainsFunc(names, func(name string) bool { return experiment.Holds(a.commit.Path(name), payload, mostRead) })
}

func isNamesake(name, other string) bool {
	stem := func(name string) string { return strings.ToLower(strings.Split(path.Base(name), ".")[0]) }
	return stem(name) == stem(other)
}

// isHeadedIn reports whether some bytes hold most of a table's headings, as a copy of it in another format does.
func (t *table) isHeadedIn(payload []byte) bool {
	payload = bytes.ToLower(payload[:min(len(payload), 1<<20)])
	absent := slices.DeleteFunc(slices.Clone(t.Header), func(heading string) bool { return bytes.Contains(payload, []byte(heading)) })
	return len(t.Header) > 1 && 4*len(absent) <= len(t.Header)
}

// isLikeOthers reports whether a table has the columns of another, as a second site's or wave's has.
func (a *Audit) isLikeOthers(t *table, others []*table) bool {
	const fewRows = 3
	return t != nil && t.length > fewRows && slices.ContainsFunc(others, func(other *table) bool {
		return slices.Equal(t.Header, other.Header) && len(t.Rows[0]) == len(other.Rows[0]) && path.Dir(t.name) == path.Dir(other.name) && path.Ext(t.name) == path.Ext(other.name) && 4*t.length > other.length
	})
}

// looksComputed reports whether a text that is smaller than the data holds what code gives: statistics, a few measured numbers, or a choice of the data's rows or columns.
func (a *Audit) looksComputed(name string) bool {
	const few = 30
	text := experiment.WithoutComments(a.commit.Text(name))
	numbers, words := numeral.In(text), wordsOf(text)
	isChoice := len(words) > 0 && len(numbers) == 0 && 2*len(a.labelsIn(text)) >= len(words) || len(words) <= 1 && len(numbers) > 2 && !slices.ContainsFunc(numbers, func(n numeral.Numeral) bool { return !n.IsWhole() })
	return statisticName().MatchString(path.Base(name)) || isWorkedOn().MatchString(name) && !isWithData().MatchString(name) || isChoice ||
		len(numbers) <= few && slices.ContainsFunc(numbers, numeral.Numeral.IsOdd) || longestDigits(text) > 9
}

// mayFollowFrom returns one of some tables from which another may have been computed, or nil: it is about that one's rows,
// groups or columns, brings no words of its own, and either sums it up or is marked as code marks its work. T may be nil.
func (a *Audit) mayFollowFrom(t *table, others []*table) *table {
	if t == nil {
		return nil
	}
	isNamedSo := statisticName().MatchString(path.Base(t.name)) || isWorkedOn().MatchString(t.name)
	for _, other := range others {
		isSibling := slices.Equal(t.Header, other.Header) && len(t.Header) > 1 && !isNamedSo && t.digits <= other.digits+1 && !experiment.IsRaw(other.name)
		if t.isMatrixOf(other) || isSibling && t.length < other.length && t.length > 2 && other.hasStartOf(t) && t.isCutOf(other) {
			return other
		}
		if other.name == t.name || t.length > other.length || isSibling || !t.isKeyedBy(other) || (t.bringsWords(other) || t.bringsPlaces(other)) && !t.namesStatistic() {
			continue
		}
		own := strings.Join(slices.DeleteFunc(slices.Clone(t.Header), func(heading string) bool { return slices.Contains(other.Header, heading) }), " ")
		isMarked := statisticName().MatchString(own+" "+path.Base(t.name)) || isWorkedOn().MatchString(t.name) && !isWorkedOn().MatchString(other.name) ||
			t.digits > max(4, 1+other.digits) || countName().MatchString(own) || experiment.IsRaw(other.name) && other.role == experiment.Other
		sumsUp := 2*t.length <= other.length && !slices.Equal(t.Header, other.Header) &&
			(len(t.Rows[0]) == 1 || slices.ContainsFunc(numeral.In(t.text), numeral.Numeral.IsOdd) || t.role != experiment.Data || other.role == experiment.Other)
		if isMarked || sumsUp {
			return other
		}
	}
	return nil
}

// bringsPlaces reports whether a table has a latitude and a longitude, and another has none to compute them from.
func (t *table) bringsPlaces(other *table) bool { return t.givesPlaces() && !other.givesPlaces() }

func (t *table) givesPlaces() bool {
	has := func(names ...string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return slices.Contains(t.Header, name) })
	}
	return has("lat", "latitude") && has("lon", "lng", "long", "longitude")
}

var countName = lazyregexp.New(`(?i)(?:^|[^a-z])(?:n|counts?|total|sum|freq|fold|split|min|max|lower|upper|cutoff|threshold)(?:$|[^a-z])`)
