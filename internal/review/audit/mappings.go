package audit

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file reads code that lists the data's labels or columns, or gives values to them, as the table that it is.

// An entry is a label or a column of the data, and the values that some code sets after it.
type entry struct {
	key     string
	numbers []numeral.Numeral
	words   []string
}

var (
	// keyOfEntry is a name before a colon or an equals sign, or a quoted one.
	keyOfEntry = lazyregexp.New(`["'](\pL[\pL\d]*)["']|(\pL[\pL\d]*) *(?::|=[^=])`)
	// endsEntry is a call, or the end of a line or of the brackets around it.
	endsEntry = lazyregexp.New(`\w{2,}\(|[\n})]`)
)

// entriesIn lists those of some code, in its order.
func (a *Audit) entriesIn(code string) (entries []entry) {
	const most = 500
	keyAt := func(at []int) string { return wordsOf(code[at[0]:at[1]])[0] }
	keys := slices.DeleteFunc(keyOfEntry().FindAllStringIndex(code, most), func(at []int) bool {
		return !a.isLabel(keyAt(at)) && !a.columns[keyAt(at)]
	})
	for i, at := range keys {
		end := len(code)
		if i+1 < len(keys) {
			end = keys[i+1][0]
		}
		values := endsEntry().Split(code[at[1]-1:end], 2)[0]
		values = strings.TrimLeft(values, `"'`)
		if !laysOutLine().MatchString(values) {
			entries = append(entries, entry{keyAt(at), numeral.In(withoutTexts(values)), wordsOf(strings.Join(quoted().FindAllString(values, -1), " "))})
		}
	}
	return entries
}

// otherEntry returns a key of the outputs to which code that was not run gives another value than they do, or "". Places in an order are no values.
func (a *Audit) otherEntry(code string) string {
	entries := slices.DeleteFunc(a.entriesIn(experiment.WithoutComments(code)), func(e entry) bool {
		return len(a.linesOn([]string{e.key})) == 0 || len(e.numbers)+len(e.words) == 0
	})
	var keys []string
	arePlaces := true
	for i, e := range entries {
		keys = append(keys, e.key)
		arePlaces = arePlaces && len(e.numbers) == 1 && e.numbers[0].Value == entries[0].numbers[0].Value+float64(i) && e.numbers[0].Value <= float64(i+1)
	}
	for _, e := range entries {
		key := []string{e.key}
		isOtherNumber := func(n numeral.Numeral) bool {
			return !arePlaces && !a.made.gives(n, key) && (!a.isLabel(e.key) || !a.facts.gives(n, key)) && !a.typed.gives(n, key)
		}
		isOtherWord := func(word string) bool {
			return len(a.byWord[word]) > 0 && !slices.ContainsFunc(a.byWord[e.key], func(one string) bool { return slices.Contains(wordsOf(one), word) })
		}
		if countDistinct(keys) > 1 && (slices.ContainsFunc(e.numbers, isOtherNumber) || slices.ContainsFunc(e.words, isOtherWord)) {
			return e.key
		}
	}
	return ""
}

var (
	listOfTexts   = lazyregexp.New(`(?:\[|\bc\()((?:\s*["'][^"'\n]*["']\s*,?){3,})[\])]`)
	listOfNumbers = lazyregexp.New(`(?:\[|\bc\()((?:\s*-?[\d.]+\s*,?){3,})[\])]`)
)

// chartIn pairs a typed list of the data's labels with the next list of as many numbers, as the rows of a table.
func (a *Audit) chartIn(code string) (rows []line) {
	const near = 300
	for _, at := range listOfTexts().FindAllStringIndex(code, shortTable) {
		labels := quoted().FindAllString(code[at[0]:at[1]], -1)
		after := code[at[1]:min(len(code), at[1]+near)]
		list := listOfNumbers().FindStringIndex(after)
		if list == nil || laysOutLine().MatchString(after[strings.LastIndex(after[:list[0]], "\n")+1:list[0]]) {
			continue
		}
		values := numeral.In(after[list[0]:list[1]])
		for i := 0; i < len(labels) && len(values) == len(labels) && slices.ContainsFunc(wordsOf(labels[i]), a.isLabel); i++ {
			rows = append(rows, line{text: strings.Trim(labels[i], `"'`) + " | " + values[i].Signed(), isCell: true})
		}
	}
	return rows
}

// isOldTally reports whether a line gives groups of the data numbers that add up to about their length, and are not their sizes. Each group may have several, as a weight's two terms are.
func (t *typing) isOldTally(s statement) bool {
	entries := slices.DeleteFunc(t.entriesIn(s.code), func(e entry) bool { return !t.isLabel(e.key) })
	if len(entries) < 2 || isSetting().MatchString(s.code) {
		return false
	}
	for at := range slices.MinFunc(entries, func(a, b entry) int { return len(a.numbers) - len(b.numbers) }).numbers {
		sum, isRight := 0.0, true
		for _, e := range entries {
			sum, isRight = sum+e.numbers[at].Value, isRight && t.facts.gives(e.numbers[at], []string{e.key})
		}
		if !isRight && t.isAboutLength(sum) {
			return true
		}
	}
	return false
}

var (
	anyList = lazyregexp.New(`(?:\[|\bc\(|\{)((?:\s*["'][^"'\n]*["']\s*,?)+)[\])}]|~([\w.+ ]+)|(?m:(?:=|<-) *["'(]?([\w ]+)["')]?$)`)
	// saysChosen is how authors say that the data chose among things.
	saysChosen = lazyregexp.New(`(?i)\b(?:most|least|top|best|strongest|largest|smallest|highest|lowest|significant\w*|selected|retained|leading)\b`)
)

// typedPick returns a typed list of some of a result's rows, where the authors say that the data chose or give its members a class. It also returns that result.
func (t *typing) typedPick(code string) (list []string, result string) {
	lines, lists := strings.Split(code, "\n"), anyList().FindAllStringIndex(code, 10*shortTable)
	isChoosing := func(sentence string) bool { return saysChosen().MatchString(sentence) && t.isOfResult(sentence) }
	for _, ranking := range t.results() {
		said := t.commit.SentencesOn(ranking.name)
		if len(ranking.Rows) < 3 {
			continue
		}
		isChosen := len(said) > 0 && slices.ContainsFunc(t.commit.Sentences(), isChoosing) || t.setsClassOf(ranking, code)
		for _, at := range lists {
			found := anyList().FindStringSubmatch(code[at[0]:at[1]])
			list = strings.FieldsFunc(strings.Join(found[1:], ""), func(r rune) bool { return strings.ContainsRune("\"', +\t\r\n", r) })
			// One name alone is mostly no choice.
			isSuspect := len(list) > 1 && (isChosen || saysChosen().MatchString(experiment.CommentOn(lines, strings.Count(code[:at[0]], "\n")))) ||
				len(list) == 1 && found[3] != "" && slices.ContainsFunc(said, isChoosing)
			// Which end of a ranking is the good one, only a reader knows.
			if isSuspect && ranking.choosesAmong(list) {
				return list, ranking.name
			}
		}
	}
	return nil, ""
}

// setsClassOf reports whether some code sets a column by membership in a list, where a result has computed that column.
func (t *typing) setsClassOf(result *table, code string) bool {
	return slices.ContainsFunc(setsByList().FindAllStringSubmatch(strings.ToLower(code), -1), func(found []string) bool {
		return slices.Contains(result.Header, found[1]) && !t.columns[found[1]]
	})
}

var setsByList = lazyregexp.New(`(\w+)["'\]]* *(?:<-|=)[^=\n]*(?:%in%|\.isin\(| in \w)`)

// measures returns the columns after the first that have numbers to rank the rows by.
func (t *table) measures() [][]float64 {
	return slices.DeleteFunc(t.numbersWith(2)[1:], func(values []float64) bool { return values == nil })
}

// choosesAmong reports whether some keys are rows of a table that has measures, and not all of them.
func (t *table) choosesAmong(keys []string) bool {
	isLeft := func(key string) bool { return !slices.Contains(keys, key) && !isIntercept().MatchString(key) }
	return t.hasRows(keys) && slices.ContainsFunc(t.column(0), isLeft) && len(t.measures()) > 0
}

// endsWith reports whether the rows of some keys are the highest or the lowest by a column, with or without its signs. It is true if they are no choice.
func (t *table) endsWith(keys []string) bool {
	if !t.choosesAmong(keys) {
		return true
	}
	all := t.column(0)
	classes := make([]string, len(all))
	for row, key := range all {
		if !isIntercept().MatchString(key) {
			classes[row] = strconv.FormatBool(slices.Contains(keys, key))
		}
	}
	return slices.ContainsFunc(t.measures(), func(values []float64) bool {
		sizes := slices.Clone(values)
		for row := range sizes {
			sizes[row] = math.Abs(sizes[row])
		}
		return liesApart(classes, values) || liesApart(classes, sizes)
	})
}

func (t *table) hasRows(keys []string) bool {
	all := t.column(0)
	return !slices.ContainsFunc(keys, func(key string) bool { return !slices.Contains(all, key) })
}

var isIntercept = lazyregexp.New(`(?i)^\W?(?:intercept|const)\W?$`)

// whyOtherMapping tells of a table that the command left alone and that gives keys a class, where the code sets that class beside most of the keys and another beside some.
func (a *Audit) whyOtherMapping(t *table) string {
	const leastAgreeing, mostRows = 3, 200
	if t == nil || len(t.Rows) > mostRows || len(t.Rows[0]) < 2 {
		return ""
	}
	code, keys := tokensOf(a.liveCode), t.column(0)
	for at := 1; at < len(t.Rows[0]); at++ {
		classes := t.column(at)
		for row := range classes {
			classes[row] = keyOf(classes[row])
		}
		stray := ""
		for _, way := range []int{1, -1} {
			agreeing, others := 0, []string(nil)
			for row, key := range keys {
				switch typed := nextAmong(code, slices.Index(code, keyOf(key)), way, classes); {
				case typed == "" || !word().MatchString(key):
				case typed == classes[row]:
					agreeing++
				default:
					others = append(others, key)
				}
			}
			if agreeing >= leastAgreeing && len(others) == 0 {
				return ""
			}
			if agreeing >= leastAgreeing && agreeing > 2*len(others) {
				stray = others[0]
			}
		}
		if stray != "" {
			return "the code gives most keys of " + t.name + " their " + t.heading(at) + " there, and not " + stray
		}
	}
	return ""
}

// nextAmong returns the first of some words that stands near a place among tokens, in one way, or "".
func nextAmong(tokens []string, from, way int, words []string) string {
	const near = 12
	for at := from + way; from >= 0 && at >= 0 && at < len(tokens) && way*(at-from) <= near; at += way {
		if slices.Contains(words, tokens[at]) {
			return tokens[at]
		}
	}
	return ""
}
