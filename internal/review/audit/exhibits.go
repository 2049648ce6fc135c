package audit

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file holds a row that is shown as a result to a stricter rule: all that it says must stand in the output, on a line with its label.

var (
	// ofResults is a heading or a caption above results, or that of a column of them.
	ofResults       = lazyregexp.New(`(?i)\b(?:results?|findings?|outputs?|outcomes?|conclusions?|summary|leaderboard|performance|hypothes[ie]s|(?:table|figure) [a-z]?\d|ergebnis\w*|r[eé]sulta\w+)\b`)
	saysSuperlative = lazyregexp.New(`(?i)\b(?:most|top|best|highest|lowest|largest|smallest)\b`)
	// isSymbol is a tick, a cross, an arrow or a sign that stands for a verdict.
	isSymbol = lazyregexp.New(`[\p{So}↑↓→†‡]|\\(?:checkmark|[cx]mark|ding|uparrow|downarrow|dagger)|^[-+x]$|^:\w+:$`)
	// isFiller is a word that a table sets between its numbers.
	isFiller = lazyregexp.New(`(?i)^(?:to|and|of|ci|n|p|sd|se|ref\w*|na|nan|ms|s|kg|g|cm|mm|m|e|times|pm|vs)$`)
	// isGrade is a word by which authors judge a value.
	isGrade    = lazyregexp.New(`(?i)^(?:very )?(?:negligible|small|medium|moderate|large|weak|strong|poor|fair|good|excellent|substantial)$`)
	isSequence = lazyregexp.New(`\b[ACGTUN]{6,}\b`)
	// macro is a value that LaTeX fills in.
	macro  = lazyregexp.New(`\\[A-Za-z]+`)
	isPath = lazyregexp.New(`\w\.[A-Za-z]\w{0,4}\b|\w/(?:\s|$)|[├└│]`)
)

func (l line) showsResults() bool {
	return !l.isSentence && !l.isHeader && (l.isPrinted || ofResults().MatchString(l.section+" "+l.heading) || l.isCell && (statisticName().MatchString(l.heading) || saysSuperlative().MatchString(l.heading)))
}

// givesRow reports whether the output has all that such a row says. Its longer cells and the names of files only describe.
func (a *Audit) givesRow(l line) bool {
	const shortCell = 3
	if isPath().MatchString(strings.ReplaceAll(strings.ToLower(l.text), " n.s", "")) || a.holdsNoFinding(l) || l.isListItem {
		return true
	}
	cells := strings.Split(l.text, " | ")
	own := a.linesWith(l.text)
	isOwn := func(cell string) bool {
		return slices.ContainsFunc(own, func(one string) bool { return strings.Contains(strings.ToLower(one), strings.ToLower(cell)) }) || len(own) == 0 && len(a.byWord[cell]) > 0
	}
	if sequence := isSequence().FindString(l.text); l.showsResults() && sequence != "" && len(a.byWord[strings.ToLower(sequence)]) == 0 {
		return false
	}
	if len(cells) == 1 {
		return !l.showsResults() || l.isCell || len(numeral.In(l.text)) > 0 || a.givesLine(l)
	}
	for _, cell := range cells[1:] {
		if !l.isHeader && len(own) > 0 && !givesCode(cell, own) && !a.isShownData(l) && !a.goesWith(strings.ToLower(cell), cells[0]) {
			return false
		}
		words := slices.DeleteFunc(wordsOf(macro().ReplaceAllString(cell, "")), isFiller().MatchString)
		isVerdict := (isSymbol().MatchString(cell) && cell != "-" || (isVerdict().MatchString(cell) || isGrade().MatchString(cell)) && len(words) > 0) && (l.showsResults() || len(own) > 0 && !l.isHeader)
		if isVerdict && !isOwn(cell) && !a.isShownData(l) || l.showsResults() && len(words) <= max(shortCell, 1+strings.Count(cell, ",")) && slices.ContainsFunc(words, func(word string) bool { return !isOwn(word) && !a.goesWith(word, cells[0]) }) {
			return false
		}
	}
	return !l.showsResults() && !a.showsTally(l, cells) || a.givesSmallNumbers(l, cells)
}

var (
	isLetter         = lazyregexp.New(`^[A-Z]$`)
	isNotSignificant = lazyregexp.New(`(?i)^n\.? ?s\.?$`)
)

// givesCode reports whether some lines of output bear out a cell that is one letter, or says that a test found nothing. It is true for any other cell.
func givesCode(cell string, own []string) bool {
	const level = 0.05
	has := func(one string) bool { return holdsRun(tokensOf(one), tokensOf(cell)) }
	isSmall := func(n numeral.Numeral) bool { return n.Value > 0 && n.Value < level && n.Sign != numeral.Minus }
	switch {
	case isLetter().MatchString(cell):
		return slices.ContainsFunc(own, has)
	case isNotSignificant().MatchString(cell):
		return slices.ContainsFunc(own, func(one string) bool { return has(one) || !slices.ContainsFunc(numeral.In(one), isSmall) })
	}
	return true
}

// givesLine reports whether an output or the code has the words of a line, in their order.
func (a *Audit) givesLine(l line) bool {
	words := wordsOf(l.text)
	isThere := func(other string) bool { return holdsRun(wordsOf(other), words) }
	return len(words) == 0 || slices.ContainsFunc(a.byWord[words[0]], isThere) || !l.isPrinted && isThere(a.chunks)
}

// goesWith reports whether a word and a label share a row of the data, as a site and its region do.
func (a *Audit) goesWith(word, label string) bool {
	return a.isLabel(word) && slices.ContainsFunc(a.tables, func(t *table) bool {
		return len(t.Rows) <= shortTable && slices.ContainsFunc(t.Rows, func(row []string) bool {
			words := wordsOf(strings.Join(row, " "))
			return slices.Contains(words, word) && slices.ContainsFunc(wordsOf(label), func(one string) bool { return slices.Contains(words, one) })
		})
	})
}

func valuesIn(text string) *numeral.Values {
	var values numeral.Values
	values.AddIn(text)
	return &values
}

var (
	isCounter = lazyregexp.New(`(?i)(?:^|\s)(?:rank|#|no\.?|nr|position|model|step|\s*) \|`)
	isTally   = lazyregexp.New(`^\d+(?: ?[/:–-] ?\d+)+\b`)
)

// showsTally reports whether a row has a cell such as 22/30, and is about a group of the data or stands among results of that form.
func (a *Audit) showsTally(l line, cells []string) bool {
	return !l.isHeader && slices.ContainsFunc(cells[1:], func(cell string) bool {
		tally := numeral.In(isTally().FindString(cell))
		return strings.Contains(cell, "/") && len(tally) == 2 && (len(a.groupsIn(cells[0])) > 0 || a.made.all.Has(tally[0]) || a.made.all.Has(tally[1]))
	})
}

// givesSmallNumbers is for those that would otherwise pass as names: a class in the first cell, and a tally such as 6/0/1.
func (a *Audit) givesSmallNumbers(l line, cells []string) bool {
	if first := numeral.In(cells[0]); len(first) == 1 && first[0].Text == cells[0] && len(l.above) > 0 && !isCounter().MatchString(" "+l.above[0][0]+" |") && !a.givesClass(first[0], l.text) {
		return false
	}
	return !slices.ContainsFunc(cells[1:], func(cell string) bool {
		tally := numeral.In(isTally().FindString(cell))
		hasAll := func(values *numeral.Values) bool {
			return !slices.ContainsFunc(tally, func(n numeral.Numeral) bool { return !values.Give(n) })
		}
		return len(tally) > 0 && !otherFinding().MatchString(cell) && !slices.ContainsFunc(a.linesOfTally(l.text, tally[0]), func(one string) bool { return hasAll(valuesIn(one)) })
	})
}

// linesOfTally returns those of a row or, if the output has it under another name, those with its first number.
func (a *Audit) linesOfTally(row string, first numeral.Numeral) []string {
	if own := a.linesWith(row); len(own) > 0 {
		return own
	}
	return a.linesGiving(first)
}

// givesClass reports whether the output gives a class's number to each of the data's labels in a text.
func (a *Audit) givesClass(class numeral.Numeral, members string) bool {
	return !slices.ContainsFunc(wordsOf(members), func(label string) bool {
		return a.isLabel(label) && a.made.knows(label) && !a.made.byWord[label].Has(class)
	})
}

var listsMembers = lazyregexp.New(`(?i)^(?:cluster|class|group|community|factor|component|module|tier) (\d+) ?[:=–-](.*)`)

// givesMembers is givesClass for a line such as "Cluster 1: Austria, Finland".
func (a *Audit) givesMembers(l line) bool {
	found := listsMembers().FindStringSubmatch(l.text)
	return found == nil || !slices.ContainsFunc(numeral.In(found[1]), func(class numeral.Numeral) bool { return !a.givesClass(class, found[2]) })
}

// otherSource returns an output that the text above a row names, by its path or its whole stem, if that lacks one of the row's long numbers.
func (a *Audit) otherSource(l line) string {
	if l.isSentence || l.isHeader || a.holdsNoFinding(l) {
		return ""
	}
	var named, texts []string
	heading, section := strings.ToLower(l.heading), wordsOf(l.section)
	for _, e := range a.account.Expected {
		base := strings.ToLower(path.Base(e.Name))
		stem := strings.TrimSuffix(base, path.Ext(base))
		isCalledSo := (slices.Contains(section, stem) || l.isCell && a.isCalledIn(heading, e)) && !ofResults().MatchString(stem)
		if (experiment.HoldsWord(heading, base) || isCalledSo) && a.textOf(e) != "" {
			named, texts = append(named, e.Name), append(texts, a.textOf(e))
		}
	}
	values := valuesIn(strings.Join(texts, "\n"))
	if len(named) > 0 && slices.ContainsFunc(numeral.In(l.text), func(n numeral.Numeral) bool { return n.IsOdd() && !values.Give(n) && !isTotal(n, l) }) {
		return named[0]
	}
	return ""
}

// isCalledIn reports whether a caption has the words by which a result's path differs from that of a twin: a table with the same columns and the same rows' names.
func (a *Audit) isCalledIn(caption string, e experiment.Expected) bool {
	said := wordsOf(caption)
	return slices.ContainsFunc(a.account.Expected[:min(len(a.account.Expected), shortTable)], func(twin experiment.Expected) bool {
		theirs := wordsOf(twin.Name)
		apart := slices.DeleteFunc(wordsOf(e.Name), func(word string) bool { return slices.Contains(theirs, word) })
		if len(apart) == 0 || slices.ContainsFunc(apart, func(word string) bool { return !slices.Contains(said, word) }) {
			return false
		}
		own, other := &table{Grid: experiment.GridOf(a.textOf(e))}, &table{Grid: experiment.GridOf(a.textOf(twin))}
		return len(own.Rows) > 0 && slices.Equal(other.Header, own.Header) && len(other.Rows) == len(own.Rows) && other.hasRows(own.column(0))
	})
}

// otherColumn returns a column of a result, such as "se_robust", whose words stand above a row that has the value of the plain one, "se", and not its own.
func (a *Audit) otherColumn(l line) string {
	if !l.isCell || l.isHeader {
		return ""
	}
	above, numbers := wordsOf(l.heading), numeral.In(l.text)
	has := func(cell string) bool {
		return slices.ContainsFunc(numbers, func(n numeral.Numeral) bool { return n.Digits() > 1 && n.Rounds(valueOf(cell)) })
	}
	for _, made := range a.results() {
		for at, heading := range made.Header {
			words := wordsOf(heading)
			if len(words) < 2 || slices.ContainsFunc(words, func(word string) bool { return !slices.Contains(above, word) }) {
				continue
			}
			plain := slices.IndexFunc(made.Header, func(other string) bool { return slices.Contains(words, other) })
			if plain >= 0 && slices.ContainsFunc(made.Rows, func(row []string) bool {
				return max(at, plain) < len(row) && has(row[plain]) && !has(row[at]) && experiment.HoldsWord(l.text, row[0])
			}) {
				return heading
			}
		}
	}
	return ""
}

var (
	statesLevel = lazyregexp.New(`(?i)\b(\d\d) ?\\?% (?:CI|conf|cred|interval)`)
	asksLevel   = lazyregexp.New(`\b(?:conf[._]level|level|confidence(?:_level)?) ?= ?0?\.(\d\d?)\b`)
)

// otherLevel returns the level of the intervals in a table's header, if the code names levels and not that one, or "".
func (a *Audit) otherLevel(l line) string {
	stated := statesLevel().FindStringSubmatch(l.text)
	if stated == nil || !l.isHeader {
		return ""
	}
	asked := asksLevel().FindAllStringSubmatch(a.liveCode, -1)
	if asked == nil || slices.ContainsFunc(asked, func(level []string) bool { return (level[1] + "0")[:2] == stated[1] }) {
		return ""
	}
	return stated[1]
}

func (a *Audit) textOf(e experiment.Expected) string {
	return experiment.TableText(a.run.Outputs[e.MadeAs])
}
