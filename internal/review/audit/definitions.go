package audit

import (
	"path"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads how a README or a codebook defines a column of the data. One that they give by other data is not raw.

var (
	// isFormula says that a column is worked out.
	isFormula    = lazyregexp.New(`(?i)[\w)\x60] [+*/×-] [\w(\x60]|\b(?:sum|mean|average|ratio|difference|product|total) of\b|\b(?:computed|calculated|derived|at (?:least|most)|above|below|over|under|exceeds?|more than|less than)\b|[<>≤≥]`)
	definesClass = lazyregexp.New(`(?i)\b(?:is|are) (?:an?|those|one|any)\b|\b(?:if|when|means|defined)\b`)
	isYesOrNo    = lazyregexp.New(`(?i)^(?:yes|no|y|n|true|false|0|1|)$`)
	isCodebook   = lazyregexp.New(`(?i)(?:codebook|dictionary|variables)\w*\.(?:md|txt)$`)
)

func (a *Audit) readCodebooks() []string {
	return strings.Split(a.commit.TextOf(slices.DeleteFunc(slices.Clone(a.commit.Names), func(name string) bool { return !isCodebook().MatchString(name) })), "\n")
}

// rulesFor lists the sentences of the READMEs and the lines of the codebooks that name a column, in lower case.
func (a *Audit) rulesFor(heading string) (rules []string) {
	for _, one := range slices.Concat(a.commit.Sentences(), a.codebooks()) {
		if one = strings.ToLower(one); experiment.HoldsWord(one, heading) || experiment.HoldsWord(one, heading+"s") {
			rules = append(rules, one)
		}
	}
	return rules
}

// isDefinedClass reports whether a README gives a column of yes and no by a limit, where its table has numbers to go by.
func (a *Audit) isDefinedClass(t *table, columns [][]float64, at int) bool {
	isOther := func(cell string) bool { return !isYesOrNo().MatchString(cell) }
	return !slices.ContainsFunc(t.column(at), isOther) && slices.ContainsFunc(columns[1:], func(column []float64) bool { return column != nil }) &&
		slices.ContainsFunc(a.rulesFor(t.Header[at]), func(sentence string) bool {
			return definesClass().MatchString(sentence) && isFormula().MatchString(sentence)
		})
}

// termsOf returns the columns of numbers by which the authors define one, with nil for the others. It returns nil if they do not define it by any data.
func (a *Audit) termsOf(t *table, columns [][]float64, at int) [][]float64 {
	heading := t.Header[at]
	for _, sentence := range a.rulesFor(heading) {
		terms, count := make([][]float64, len(columns)), 0
		for other, values := range columns {
			if other != at && values != nil && experiment.HoldsWord(sentence, t.heading(other)) {
				terms[other], count = values, count+1
			}
		}
		first := slices.DeleteFunc(wordsOf(sentence), func(word string) bool { return !a.columns[word] })
		startsWithIt := len(first) > 0 && len(wordsOf(heading)) > 0 && first[0] == wordsOf(heading)[0]
		hasFormula := (count > 1 || count > 0 && columns[at] == nil) && startsWithIt && isFormula().MatchString(sentence)
		if (hasFormula || a.worksOut(sentence, t, heading)) && !strings.Contains(sentence, "~") {
			return terms
		}
	}
	return nil
}

// worksOut reports whether a sentence says what a column is or points to it, and names an operation and a script, or another column or file of the data.
func (a *Audit) worksOut(sentence string, t *table, heading string) bool {
	column := regexp.QuoteMeta(strings.ToValidUTF8(heading, ""))
	found := regexp.MustCompile(`^\W*(?:\S+ ){0,2}\W?` + column + `s?\W*(?: in \S+)?(?: is | are | ?[=:|] | [-–—] )(.*)`).FindStringSubmatch(sentence)
	if found == nil {
		found = regexp.MustCompile(`(.*)(?:\((?:column )?\W?` + column + `\W?\)|\b(?:in|as) (?:the )?column \W?` + column + `\b)`).FindStringSubmatch(sentence)
	}
	if found == nil || !isOperation().MatchString(found[1]) || setsColumn(a.liveCode, heading) {
		return false
	}
	isNamed := func(script string) bool { return experiment.HoldsWord(found[1], strings.ToLower(path.Base(script))) }
	return slices.ContainsFunc(a.commit.Scripts(), isNamed) || slices.ContainsFunc(slices.Concat(a.tables, a.unread), func(data *table) bool {
		return data != t && experiment.HoldsWord(found[1], strings.ToLower(path.Base(data.name))) || slices.ContainsFunc(data.Header, func(other string) bool {
			return other != heading && len(other) > 1 && experiment.HoldsWord(found[1], other)
		})
	})
}
