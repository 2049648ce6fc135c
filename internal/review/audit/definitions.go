package audit

import (
	"math"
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
	definesClass = lazyregexp.New(`(?i)\b(?:is|are) (?:an?|the|those|one|any)\b|\b(?:if|when|means|defined|1 (?:for|=)|marks|flags)\b`)
	// acrossRows says that a class goes by other rows than its own.
	acrossRows = lazyregexp.New(`(?i)\b(?:again|another|the same|most|fewest|top|first|last|earlie(?:r|st)|late(?:r|st)|(?:high|low|larg|small|near|old|young|long)est|next|repeat\w*|duplicates?|previous\w*|within|ever|more than once)\b`)
	// remarkInData is a comment in a table or an SQL dump.
	remarkInData = lazyregexp.New(`(?m)(?:^#|(?:^|\s)-- ).*`)
	// onlyHeads is a row of three single words or more, which defines none of them.
	onlyHeads  = lazyregexp.New(`^\s*\|(?: *\w+ *\|){3,}\s*$`)
	isYesOrNo  = lazyregexp.New(`(?i)^(?:yes|no|y|n|true|false|0|1|)$`)
	isCodebook = lazyregexp.New(`(?i)(?:codebook|dictionary|variables)\w*\.(?:md|txt)$`)
)

// readCodebooks returns their lines, and the comments at the start of the data.
func (a *Audit) readCodebooks() []string {
	const start = 4 << 10
	lines := strings.Split(a.commit.TextOf(slices.DeleteFunc(slices.Clone(a.commit.Names), func(name string) bool { return !isCodebook().MatchString(name) })), "\n")
	for _, name := range a.largest[:min(len(a.largest), shortTable)] {
		text := a.commit.Text(name)
		lines = append(lines, remarkInData().FindAllString(text[:min(len(text), start)], shortTable)...)
	}
	return lines
}

// rulesFor lists the sentences of the READMEs and the lines of the codebooks that name a column, in lower case.
func (a *Audit) rulesFor(heading string) (rules []string) {
	for _, one := range slices.Concat(a.commit.Sentences(), a.codebooks()) {
		if one = strings.ToLower(one); experiment.HoldsWord(one, heading) || experiment.HoldsWord(one, heading+"s") || len(heading) > 4 && experiment.HoldsWord(one, strings.TrimSuffix(heading, "s")) {
			rules = append(rules, one)
		}
	}
	return rules
}

// isDefinedClass reports whether the authors give a column of yes and no by a limit, where its table has numbers to go by, or by other rows of the data.
func (a *Audit) isDefinedClass(t *table, columns [][]float64, at int) bool {
	isOther := func(cell string) bool { return !isYesOrNo().MatchString(cell) }
	hasNumbers := slices.ContainsFunc(columns[1:], func(column []float64) bool { return column != nil })
	return !slices.ContainsFunc(t.column(at), isOther) && slices.ContainsFunc(a.rulesFor(t.Header[at]), func(sentence string) bool {
		return definesClass().MatchString(sentence) && (hasNumbers && isFormula().MatchString(sentence) || acrossRows().MatchString(sentence) && a.namesRepeats(sentence, t.Header[at]))
	})
}

// namesRepeats reports whether a sentence names a table of the data, or another column in which many values recur, so that there are other rows to go by.
func (a *Audit) namesRepeats(sentence, heading string) bool {
	isSaid := func(name string) bool {
		name = strings.TrimSuffix(name, "_id")
		return name != heading && len(name) > 2 && (experiment.HoldsWord(sentence, name) || experiment.HoldsWord(sentence, name+"s"))
	}
	return slices.ContainsFunc(a.tables, func(data *table) bool {
		for at, other := range data.Header {
			if kinds := countDistinct(data.column(at)); kinds > 3 && kinds < len(data.Rows) && isSaid(other) {
				return true
			}
		}
		return !slices.Contains(data.Header, heading) && isSaid(strings.Split(path.Base(data.name), ".")[0])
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
		hasFormula := (count > 1 || count > 0 && columns[at] == nil) && startsWithIt && isFormula().MatchString(aFile().ReplaceAllString(sentence, " "))
		if (hasFormula || a.worksOut(sentence, t, heading)) && !strings.Contains(sentence, "~") {
			return terms
		}
	}
	return nil
}

// worksOut reports whether a sentence says what a column is or points to it, and names another measure or table, or an operation and a script or column.
func (a *Audit) worksOut(sentence string, t *table, heading string) bool {
	column := regexp.QuoteMeta(strings.ToValidUTF8(heading, ""))
	found := regexp.MustCompile(`^\W*(?:\S+ ){0,2}\W?` + strings.TrimSuffix(column, "s") + `s?\W*(?: in \S+)?(?: is | are | ?[=:|] | [-–—] )(.*)`).FindStringSubmatch(sentence)
	if found == nil {
		found = regexp.MustCompile(`(.*)(?:\((?:column )?\W?` + column + `\W?\)|\b(?:in|as) (?:the )?column \W?` + column + `\b)`).FindStringSubmatch(sentence)
	}
	if found == nil || setsColumn(a.liveCode, heading) || onlyHeads().MatchString(sentence) {
		return false
	}
	isNamed := func(file string) bool { return experiment.HoldsWord(found[1], strings.ToLower(path.Base(file))) }
	tables, isWorked := slices.Concat(a.tables, a.unread), isOperation().MatchString(found[1])
	// A key names the table that it leads to, and is not worked out from that.
	isSource := func(data *table) bool {
		return data != t && isNamed(data.name) && (isWorked || !t.leadsTo(data, heading))
	}
	if !isWorked {
		return t.namesMeasure(found[1], heading) || slices.ContainsFunc(tables, isSource)
	}
	return slices.ContainsFunc(a.commit.Scripts(), isNamed) || slices.ContainsFunc(tables, func(data *table) bool {
		return isSource(data) || slices.ContainsFunc(data.Header, func(other string) bool {
			return other != heading && len(other) > 1 && experiment.HoldsWord(found[1], other)
		})
	})
}

// leadsTo reports whether a column holds words, or only cells that another table has in a column of that name or in one that tells its rows apart.
func (t *table) leadsTo(other *table, heading string) bool {
	cells := t.column(slices.Index(t.Header, heading))
	for at := range other.Rows[0] {
		if theirs := other.column(at); countDistinct(slices.Concat(theirs, cells)) == countDistinct(theirs) && (other.heading(at) == heading || countDistinct(theirs) == len(theirs)) {
			return true
		}
	}
	return word().MatchString(cells[0])
}

// namesMeasure reports whether some words name a column of measured numbers, other than one that a heading is named after.
func (t *table) namesMeasure(words, heading string) bool {
	for at, values := range t.numbers() {
		other := t.heading(at)
		if values != nil && len(other) > 2 && !strings.Contains(heading, other) && experiment.HoldsWord(words, other) && slices.ContainsFunc(values, func(value float64) bool { return math.Mod(value, 1) > 0 }) {
			return true
		}
	}
	return false
}
