package audit

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds an input that follows from other committed data by a step which is not in the code. Whether it still does, no run can show.

// isOperation is a word for a working out that needs only one other column or file.
var isOperation = lazyregexp.New(`(?i)\b(?:divided by|multiplied|minus|inverse|reciprocal|normali[sz]ed|standardi[sz]ed|(?:re)?scaled|adjusted for|corrected for|relative to|clusters?|k-?means|components?|ranks?|residuals?|` +
	`smoothed|interpolated|cumulative|looked up|majority|consensus|co-?added|averaged|summed|pooled|binned|aggregated|subtracted|concatenated|de-?duplicated|(?:token|lemmat)i[sz]ed|nearest|closest|(?:dis)?similarity|distances? between|` +
	`(?:most|least) (?:frequent|common|abundant|variable)|commonest|rarest|(?:scored|computed|calculated) (?:as in|in|by)|(?:computed|calculated|derived|estimated|predicted|copied|taken) from)\b`)

// namesOf lists the words by which a sentence may speak of a file: those of its stem and its folder, and its own columns.
func (a *Audit) namesOf(name string) []string {
	const shortest = 4
	names := wordsOf(digits().ReplaceAllString(path.Base(path.Dir(name))+" "+strings.TrimSuffix(path.Base(name), path.Ext(name)), ""))
	for _, t := range append(slices.Clip(a.tablesIn(name)), a.tableOf(name)) {
		if t != nil {
			names = append(names, t.Header[:min(len(t.Header), shortTable)]...)
		}
	}
	return slices.DeleteFunc(names, func(word string) bool { return len(word) < shortest || word == "data" })
}

var digits = lazyregexp.New(`\d+`)

// whyDerived tells of an input that a sentence names together with other data and an operation. What brings words of its own was not worked out.
func (a *Audit) whyDerived(name string, others []string) string {
	if a.ofSeries[experiment.ShapeOf(name)] != name {
		return ""
	}
	if other, sentence := a.relatedTo(name, others); other != "" {
		return "the command reads " + name + " and does not work it out from " + other + ", though its authors say '" + excerpt.Start(strings.TrimSpace(sentence), 70) + "'"
	}
	if !isOperation().MatchString(a.commit.Readmes()) {
		return ""
	}
	own := a.namesOf(name)
	for _, sentence := range a.commit.Sentences() {
		operation, words := isOperation().FindStringIndex(sentence), wordsOf(sentence)
		if operation == nil || experiment.IsCited(sentence) || a.isOfResult(sentence) || experiment.HoldsWord(a.liveCode, strings.ToLower(sentence[operation[0]:operation[1]])) {
			continue
		}
		isSaid := func(word string) bool { return slices.Contains(words, word) || slices.Contains(words, word+"s") }
		isNamed := experiment.HoldsWord(sentence, path.Base(name))
		isSubject := isNamed || slices.ContainsFunc(wordsOf(sentence[:operation[0]]), func(word string) bool { return slices.Contains(own, word) })
		for _, other := range others {
			isDigest := a.sizeOf(other) > a.sizeOf(name) && (isNamed && path.Ext(other) == path.Ext(name) && experiment.KindOf(name) != experiment.Table || (isNamed || isSaid("stop")) && a.listsWords(name))
			isSource := slices.ContainsFunc(a.namesOf(other), func(word string) bool { return isSaid(word) && !slices.Contains(own, word) })
			if t, theirs := a.tableOf(name), a.tableOf(other); isDigest || isSubject && isSource && (t == nil || theirs == nil || !t.bringsWords(theirs) || isJSON(name)) {
				return "the command reads " + name + " and does not work it out from " + other + ", though its authors say '" + excerpt.Start(strings.TrimSpace(sentence), 70) + "'"
			}
		}
	}
	return ""
}

// listsWords reports whether a file is only words, one on each line.
func (a *Audit) listsWords(name string) bool {
	text := strings.TrimSpace(experiment.WithoutComments(a.commit.Text(name)))
	return text != "" && len(wordsOf(text)) == strings.Count(text, "\n")+1
}

// onlyLists is what stands between two files that a sentence names side by side.
var onlyLists = lazyregexp.New(`(?i)\b(?:and|or|plus|with)\b|[;|]|^[^\pL]*(?:\w+/)*$`)

// relatedTo returns larger data by which a sentence tells what an input is, in whatever words, and that sentence. It returns "" if there are none.
func (a *Audit) relatedTo(name string, others []string) (other, sentence string) {
	for _, sentence := range a.commit.SentencesOn(name) {
		for _, other := range others {
			own, theirs := strings.Index(sentence, path.Base(name)), strings.Index(sentence, path.Base(other))
			if min(own, theirs) < 0 || a.sizeOf(other) <= a.sizeOf(name) || a.isOfResult(sentence) {
				continue
			}
			between := sentence[min(own+len(path.Base(name)), theirs+len(path.Base(other)), max(own, theirs)):max(own, theirs)]
			t, source := a.tableOf(name), a.tableOf(other)
			if !onlyLists().MatchString(between) && (t == nil || source == nil || !t.bringsWords(source) && !t.bringsPlaces(source)) {
				return other, sentence
			}
		}
	}
	return "", ""
}

// isOfResult reports whether a sentence names a result or a script that ran, and so tells what the code does.
func (a *Audit) isOfResult(sentence string) bool {
	isNamed := func(name string) bool { return experiment.HoldsWord(sentence, path.Base(name)) }
	return slices.ContainsFunc(a.account.Expected, func(e experiment.Expected) bool { return isNamed(e.Name) }) || slices.ContainsFunc(a.account.With(experiment.Code), isNamed)
}

// isMatrixOf reports whether a table has a row and a column for each of another's rows or columns, and is the same across its diagonal.
func (t *table) isMatrixOf(other *table) bool {
	const least = 3
	keys := t.column(0)
	if t == other || len(keys) < least || len(t.Rows[0]) != len(keys)+1 || !t.isKeyedBy(other) {
		return false
	}
	for row := range keys {
		if !slices.Equal(t.Rows[row][min(1, len(t.Rows[row])):], t.column(row+1)) {
			return false
		}
	}
	return true
}
