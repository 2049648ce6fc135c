package audit

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file finds the findings in the code that are words: a winner, a choice of rows or columns, a verdict for each group, or a mark on a figure.

func (t *typing) findChoices(context.Context) (*Unexplained, error) {
	for _, w := range t.question.Watched {
		text := experiment.TableText(t.run.Outputs[w.MadeAs])
		for _, script := range t.question.SourcesOf(w) {
			before := ""
			for _, s := range t.statementsOf(script) {
				isTyped := !decides().MatchString(withoutTexts(before + s.code))
				if before = s.code; len(t.read) > 0 && (t.isPastedChoice(s) || t.picksRows(s) || datesExtreme(s, text) || t.placesByData(s, w) || isTyped && (t.namesWinner(s, text) || t.givesVerdicts(s, text) || givesDirection(s, text) || marksFigure(s, w))) {
					return &Unexplained{script, script + " has a choice typed in that would follow from the data (" + excerpt.Start(strings.TrimSpace(s.code), 50) + ")"}, nil
				}
			}
		}
	}
	return nil, nil
}

// withoutTexts leaves out the quoted texts of some code, and R's arrows.
func withoutTexts(code string) string {
	return quoted().ReplaceAllString(strings.ReplaceAll(code, "<-", "="), "")
}

var (
	saysWinner      = lazyregexp.New(`(?i)\b(?:best|worst|most|least|winner|[a-z]{3,}est|selected|chosen|optimal|top|peak|dominant|leading|preferred|modal|beste[rs]?|(?:höch|hoech|größ|groess|stärk|niedrig|klein)s?te[rs]?|meilleure?|mejor|migliore|melhor)\b[^:=\n]{0,30}(?:[:=]| is) *(.*)`)
	placesWinner    = lazyregexp.New(`(?i)\b(?:peak(?:s|ed)?|best|worst|highest|lowest|strongest|maximum|minimum) at (?:[a-z]+ )?([{%].*)`)
	isNoSuperlative = lazyregexp.New(`(?i)^(?:interest|forest|harvest|(?:pre|post|re|con|pro)test|(?:mid|north|south)?west|request|suggest|manifest|digest|least.squares)`)
	// settingKey is a look-up by name, at the start of some code.
	settingKey = lazyregexp.New(`^[\s,+]*\w+(?:\[+["']|\$)(\w+)`)
	anyName    = lazyregexp.New(`[A-Za-z_][\w.]*`)
)

// winnerRow is a row of two cells that says the same.
var winnerRow = lazyregexp.New(`(?i)\| *(?:best|worst|most|least|peak|[a-z]{3,}est) [\pL ]+\| *\pL[\pL ]*\|`)

// namesWinner knows a line that announces a winner in a result, where that stands in its own text, or a variable which is only ever given a typed value.
func (t *typing) namesWinner(s statement, result string) bool {
	if row := winnerRow().FindString(s.code); row != "" && strings.Contains(result, "\n"+row+"\n") && !strings.Contains(result, row+"\n|-") && !isNoSuperlative().MatchString(strings.Trim(row, "| ")) {
		return true
	}
	// A line of a here-document or a template is a text without quotes.
	for _, text := range append(quoted().FindAllString(s.code, -1), `"`+strings.TrimSpace(s.code)+`"`) {
		found := saysWinner().FindStringSubmatch(text[1 : len(text)-1])
		if placed := placesWinner().FindStringSubmatch(text[1 : len(text)-1]); placed != nil {
			found = placed
		}
		if found == nil || isNoSuperlative().MatchString(found[0]) || !strings.Contains(result, strings.TrimSuffix(found[0], found[1])) {
			continue
		}
		if words := wordsOf(found[1]); len(words) > 0 && !strings.ContainsAny(found[1], "{%$") && strings.Contains(result, strings.TrimSpace(strings.ReplaceAll(found[0], `\n`, ""))) {
			return true
		}
		_, rest, _ := strings.Cut(s.code, text)
		if _, inText, isFilledIn := strings.Cut(found[1], "{"); isFilledIn {
			rest = inText
		}
		if key := settingKey().FindStringSubmatch(rest); key != nil && t.isSettingsKey(key[1]) || t.isOnlyTyped(s, anyName().FindString(withoutTexts(rest))) {
			return true
		}
	}
	return false
}

func (t *typing) isSettingsKey(key string) bool {
	return slices.ContainsFunc(t.read, func(name string) bool {
		return t.commit.HoldsSettings(name) && experiment.HoldsWord(t.commit.Text(name), key)
	})
}

// isOnlyTyped reports whether a script types a variable's value, and gives it no other or does so last of all before a use.
func (t *typing) isOnlyTyped(use statement, variable string) bool {
	given := slices.DeleteFunc(slices.Clone(t.statementsOf(use.script)), func(s statement) bool {
		return variable == "" || !regexp.MustCompile(`\b`+regexp.QuoteMeta(variable)+`\b[\w, ]*(?:<-|=[^=]| in )`).MatchString(withoutTexts(s.code))
	})
	if last := len(given) - 1; last > 0 && given[last].line < use.line && word().MatchString(given[last].code[:1]) {
		given = given[last:]
	}
	return len(given) == 1 && isOnlyValues(given[0].code) && strings.ContainsAny(given[0].code, `"'0123456789`)
}

// dropsByPlace is code that leaves out rows by their numbers, other than the first few.
var dropsByPlace = lazyregexp.New(`\[-(?:c\((?:\d+, ?)*)?(?:[4-9]|\d\d+)[\d, ]*\)?, *\]|\.drop\((?:index ?= ?)?\[?(?:\d+, ?)*(?:[4-9]|\d\d+)[\],)]|\bNR ?!= ?(?:[4-9]|\d\d)`)

// picksRows knows a typed list of some of the data's ids, or of their places. Its authors can explain it, as by a withdrawal.
func (t *typing) picksRows(s statement) bool {
	const leastRows = 12
	var ids []string
	for _, text := range quoted().FindAllString(s.code, -1) {
		ids = append(ids, cellEnd().Split(text[1:len(text)-1], -1)...)
	}
	return dropsByPlace().MatchString(s.code) || len(ids) > 1 && slices.ContainsFunc(t.tables, func(data *table) bool {
		all := slices.Compact(slices.Sorted(slices.Values(data.column(0))))
		picked := slices.DeleteFunc(slices.Clone(all), func(id string) bool {
			return !word().MatchString(id) || !strings.ContainsAny(id, "0123456789") || !slices.Contains(ids, id)
		})
		// A short table of words lists variables, among which an analysis may choose.
		isMeasured := data.digits > 0 || len(t.largest) > 0 && data.name == t.largest[0]
		return isMeasured && len(all) >= leastRows && len(picked) > 1 && 2*len(picked) < len(all)
	})
}

// isVerdict is a word with which a test sorts groups.
var isVerdict = lazyregexp.New(`(?i)^(?:[a-e]{1,3}|yes|no|pass(?:ed)?|fail(?:ed)?|ns|n\.s\.|sig\w*|up|down|higher|lower|better|worse|(?:not )?(?:supported|confirmed|rejected|met))$`)

// givesVerdicts knows a typed list of such words, one for each of some rows of a result that also hold computed numbers.
func (t *typing) givesVerdicts(s statement, result string) bool {
	var verdicts []string
	for _, text := range quoted().FindAllString(s.code, -1) {
		if text = text[1 : len(text)-1]; isVerdict().MatchString(text) && !t.isLabel(strings.ToLower(text)) && !t.isLabel(text) {
			verdicts = append(verdicts, text)
		}
	}
	if len(verdicts) < 2 || isLevels().MatchString(s.code) {
		return false
	}
	var shown []string
	for one := range strings.Lines(result) {
		cells := cellEnd().Split(letterOnNumber().ReplaceAllString(strings.TrimSpace(one), "$1 $2"), -1)
		if at := slices.IndexFunc(cells[1:], func(cell string) bool { return slices.Contains(verdicts, cell) }); at >= 0 && strings.Contains(one, ".") {
			shown = append(shown, cells[at+1])
		}
	}
	return slices.Equal(shown, verdicts)
}

var (
	isLevels       = lazyregexp.New(`\b(?:levels|labels|for|if|ifelse|else|where)\b`)
	letterOnNumber = lazyregexp.New(`(\d)\^?([a-e]+)\b`)
	// placesPeak is a figure's text that says where an extreme lies.
	placesPeak  = lazyregexp.New(`(?i)(?:text|annotate|title|legend|label\w*)\b.*["'](?:peak|max|min|optim|best|highest|lowest|onset|change.?point)[^"'{%\n]*\d[^"'{%\n]*["']`)
	cellEnd     = lazyregexp.New(`[\s,;|&"\\]+`)
	namesPanels = lazyregexp.New(`["']a["'], *["']b["'](?:, *["']c["'](?:, *["']d["'])?)?[\])]`)
	// drawsMark is a call that writes stars, a p-value's bound or the letters of a test onto a figure.
	drawsMark = lazyregexp.New(`(?i)(?:text|annotate|title|legend|label\w*)\b.*["'](?:\*{1,3}|n\.?s\.?|[^"']*\bp ?< ?0?\.0+[15]|a["'], *["'](?:a|ab)|[ab]["'], *["']b|[ab]["'], *["']a)["']`)
)

var saysExtreme = lazyregexp.New(`(?i)\b(?:highest|lowest|peak|max\w*|min\w*|best|worst|record|[a-z]{3,}est|change.?point|break.?point)\b`)

// datesExtreme knows a year that is given to a variable, and that ends a line of a result which speaks of an extreme.
func datesExtreme(s statement, result string) bool {
	numbers := numeral.In(s.code)
	if len(numbers) != 1 || !isYear(numbers[0]) || !isOnlyValues(s.code) {
		return false
	}
	return slices.ContainsFunc(strings.Split(result, "\n"), func(one string) bool {
		return strings.HasSuffix(strings.Trim(one, "\"\r |"), numbers[0].Text) && saysExtreme().MatchString(one)
	})
}

// directionCell is a last cell of a row that says which way a difference goes, and statesTrend a title that does.
var (
	directionCell = lazyregexp.New(`(?i)[|&,] *(up|down|higher|lower|(?:in|de)creas(?:ed?|ing)|declining|better|worse) *(?:\||\\\\|/)? *["']?$`)
	statesTrend   = lazyregexp.New(`(?i)(?:main ?=|title\w*(?: ?=|\()) *["'][^"']*\b(?:(?:in|de)creases|declines|rises|falls|reduces|improves|outperforms|is (?:higher|lower)|no effect)\b`)
)

// givesDirection knows such a cell in a row whose other cells are filled in.
func givesDirection(s statement, result string) bool {
	found := directionCell().FindStringSubmatch(strings.TrimSpace(s.code))
	return found != nil && (strings.ContainsAny(s.code, "${%") || strings.HasPrefix(s.code, "s/")) && strings.Contains(result, found[1])
}

// typesPlace is a call that draws a line or a band at a typed place other than 0 and 1.
var typesPlace = lazyregexp.New(`\b(?:ax[hv](?:line|span)|abline|geom_[hv]line|rect)\((?:\w+ ?= ?)?(?:[2-9]|\d\d)[\d.]* ?[,)]`)

// placesByData knows such a call for a figure whose caption speaks of an extreme.
func (t *typing) placesByData(s statement, w experiment.Watched) bool {
	return experiment.KindOf(w.Name) == experiment.Figure && typesPlace().MatchString(s.code) && slices.ContainsFunc(t.commit.SentencesOn(w.Name), func(sentence string) bool {
		return (byExtreme().MatchString(sentence) || namesPeak().MatchString(sentence)) && !slices.ContainsFunc(numeral.In(typesPlace().FindString(s.code)), valuesIn(sentence).Has)
	})
}

var namesPeak = lazyregexp.New(`(?i)\b(?:peak|optim\w+|maximum|minimum|change.?point|break.?point|mean|median)\b.*\b(?:line|band|shad\w+|gr[ae]y)|\b(?:line|band|shad\w+|gr[ae]y)\b.*\b(?:peak|optim\w+|maximum|minimum|change.?point|break.?point|mean|median)\b`)

func marksFigure(s statement, w experiment.Watched) bool {
	return experiment.KindOf(w.Name) == experiment.Figure && (drawsMark().MatchString(s.code) || placesPeak().MatchString(s.code) || statesTrend().MatchString(s.code)) && !isLegend().MatchString(s.code) && !namesPanels().MatchString(s.code)
}

// isPastedChoice knows a list of the data's labels or columns, or a word, that its comment calls computed.
func (t *typing) isPastedChoice(s statement) bool {
	given := givesValue().FindStringSubmatch(s.code)
	if given == nil || strings.ContainsAny(given[2], "/.") || !isOnlyValues(s.code) && t.commit.IsScript(s.script) && !hasSuffix(s.script, ".sh .bash") {
		return false
	}
	isComputed := s.origin == experiment.Own || s.isFromResult || foundName().MatchString(given[1])
	return isComputed && word().MatchString(strings.Join(quoted().FindAllString(given[2], -1), "")) || isComputed && len(t.labelsIn(given[2])) > 0 && !strings.ContainsAny(given[2], "$`(")
}
