package audit

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file holds what the authors say that they work out against all the code that ran. What none of it does was done by hand, on the data of that day.

// methods are the procedures that count wherever a README, a comment or a result speaks of them, and that any of the code may do.
var methods = []procedure{
	{lazyregexp.New(`(?i)\b(?:at|above|below|over|under|than|up to|on|by) (?:the|its|their|each \w+'s|the \w+)? ?median\b`), lazyregexp.New(`(?i)median|quantile|qcut|ntile|percentile|describe|summary\(|sort -\w*[ng]|sorted\(|sort\(|order by`)},
	{lazyregexp.New(`(?i)\bcent(?:e)?red (?:on|at|around) (?:the|its|their) (?:\w+ )?(?:mean|average)|\bmean-cent(?:e)?red`), lazyregexp.New(`(?i)- ?[\w.$\["'\]]*\(?(?:mean|avg|ave|mu|m)\b|-[^\n]*(?:/ ?n|\.transform\()|scale\(|cent(?:er|re)|standard|zscore|sweep\(`)},
	{lazyregexp.New(`(?i)\b[ab]ic (?:favou?r|prefer|select|pick|choos|chose)\w*|\b(?:favou?red|preferred|picked|chosen|selected) by [ab]ic\b`), lazyregexp.New(`step|argm|idxm|which|\bmin\(|sort|order\(|auto|\bar\(|select|dredge|<[^-]*[ab]ic|[ab]ic\w*\W* <[^-]`)},
	{lazyregexp.New(`(?i)\bcook'?s d|\bleverage\b|\bmahalanobis|\bgrubbs|\bstudenti[sz]ed`), lazyregexp.New(`(?i)cooks|influence|hatvalues|leverage|mahalanobis|grubbs|rstudent|outlier_?test`)},
	{lazyregexp.New(`(?i)\b(?:than|beyond|within|exceed\w*|over|±) ?(?:[\d.]+|two|three) (?:SDs?|standard deviations?)\b`), lazyregexp.New(`(?i)\bsd\(|std|sqrt|zscore|scale\(|\bvar\(|\*\* ?0?\.5`)},
	{lazyregexp.New(`(?i)\b(?:with|has|have|having|of|is|are|as|to|by|at|on|for) (?:the|its|their) (?:\w+ )?(?:largest|smallest|highest|lowest|fewest|strongest|biggest|longest|most (?:common|frequent|abundant|variable)|maximum|minimum)\b|\b(?:ordered|sorted|ranked) by\b|\bthe [a-z]{3,}est (?:\w+ ){1,2}(?:is|was|are|were) (?:left out|dropped|excluded|removed)`), lazyregexp.New(`(?i)m(?:ax|in)\b|m(?:ax|in)imum|sort|order|rank|nlargest|nsmallest|top_n|arrange|most_common|value_counts|mode\(|range\(|summary\(|describe|optim|[<>]=? ?[a-z]\w*(?:\[\w+\])?[){ ]`)},
	{lazyregexp.New(`(?i)\b(?:by|in|into) (?:thirds|fifths|\w+ (?:groups of equal size|equal(?:ly)?[- ]sized))\b|\b(?:[a-z]{3,}e(?:r|st)|top|bottom) (?:half|third|quarter|fifth|tenth)\b(?:[.,]| (?:is|are|was|were|by)\b| of the (?:sample|data|participants|cohort))`), lazyregexp.New(`quantile|qcut|ntile|median|percentile|rank|(?:len|nrow|length)\([^\n]*[/*] ?[\d.]|\bn\w* ?/+ ?\d|top_frac|prop ?=`)},
	{lazyregexp.New(`(?i)\b(?:for|of|from|to|in|is) the (?:latest|most recent|newest|last available) (?:year|wave|round|month|season|survey|date|day)\b`), lazyregexp.New(`max\b|tail|\[-1\]|last|latest|desc|revers|sort -\w*r|[<>]=? ?[a-z]`)},
	{lazyregexp.New(`(?i)\b(?:at|above|below|beyond) the [\d.]+(?:st|nd|rd|th) (?:and [\d.]+\w\w )?percentile`), lazyregexp.New(`quantile|qcut|ntile|winsor|rank|sort`)},
	{lazyregexp.New(`(?i)\bshar\w+ (?:a|no) letter|\b(?:same|different) letters?\b|compact letter`), lazyregexp.New(`cld|multcompletters|\.test\(.*group|\$groups|orderpvalue|chr\(|ascii_|letters\[[a-bd-z]`)},
	{lazyregexp.New(`(?i)\bpost-?stratif|\brak(?:ed|ing)\b|\bweighted (?:up )?to\b`), lazyregexp.New(`(?i)stratify|rake|calibrate|(?:\bw\w*|weights?)["'\]]* *(?:<-|=)(?:[^\n"']|["']\w+["'])*/`)},
	{lazyregexp.New(`(?i)\b(?:season|winter|summer|period|term) (?:is|means|runs from) [a-z]+(?:ary|ch|il|ay|ne|ly|st|ber) (?:to|through) [a-z]+`), lazyregexp.New(`(?i)month|%m|substr|\[5:7\]|["']-["']|-F ?-`)},
	{lazyregexp.New(`(?i)\belbow\b|\bsilhouette|\bscree\b|\bkaiser|parallel analysis`), lazyregexp.New(`(?i)argm|idxm|which|\bm(?:ax|in)\(|sum\(.*>|>.*sum\(|knee|parallel`)},
	{lazyregexp.New(`(?i)\b(?:by|with|using|through) (?:\w+-fold |leave-one-out )?(?:cross-?validation|a grid search)|\byouden|\botsu|box-cox`), lazyregexp.New(`(?i)argm|idxm|which\.m|\bm(?:ax|in)\(|cv|cross_?val|fold|coords\(|otsu|boxcox|sort|loo`)},
}

// undoneMethod returns one that is spoken of, and that none of the code does, or "".
func (t *typing) undoneMethod() string {
	const start = 2 << 10
	said, code := t.commit.Readmes()+t.code, t.liveCode
	for _, output := range t.outputs[:min(len(t.outputs), shortTable)] {
		said += output[:min(len(output), start)]
	}
	for _, m := range methods {
		// The code also has the words of its labels.
		if found := m.said().FindString(said); found != "" && len(t.read) > 0 && !m.done().MatchString(m.said().ReplaceAllString(code, "")) {
			return found
		}
	}
	return ""
}

var (
	// choosesBy is a sentence on which rows or columns count, and statesBound the limit by which it goes.
	choosesBy   = lazyregexp.New(`(?i)\b(?:is|are) (?:\w+ )?(?:dropped|excluded|removed|left out|kept|retained|flagged|pooled|lumped|selected|included|called)\b|\b(?:we|that|it) (?:drops?|excludes?|removes?|keeps?|retains?|flags?)\b|\b(?:without|only|(?:every|all) (?:predictor|variable|covariate|column|gene|feature|term|item)s?|excluding|omits?|leaves out)\b.*\b(?:with|whose|that|which|where)\b|\b(?:fewest|enough|as many|has (?:the|those)|keeps) (?:\w+ ){1,2}(?:that|which|as|to|needed)\b`)
	statesBound = lazyregexp.New(`(?i)(?:\b(?:(?:more|less|fewer|greater) than|at (?:least|most)|above|below|over|under|exceed(?:s|ing)?|reach(?:es)?|(?:higher|lower|larger|smaller) than)|[<>≤≥]=?) ?(\d*\.?\d+)`)
)

var (
	// boundsByData is a limit that is given by other values, and namesLimit one that only has a name.
	boundsByData = lazyregexp.New(`(?i)\b(?:exceeds?|above|below|(?:more|less|higher|lower|greater|larger|smaller) than) (?:that of|those of|every|all|any|the|its|their) [\pL' -]+`)
	namesLimit   = lazyregexp.New(`(?i)limit|thresh|cut-?off|standard\b|guideline|level|\d`)
)

// typedBound returns a limit that a README gives by the data, where some code types a cut-off, or "".
func (t *typing) typedBound() string {
	isCutoff := func(s statement) bool {
		given := givesValue().FindStringSubmatch(s.code)
		return given != nil && (cutName().MatchString(given[1]) || strings.EqualFold(given[1], "limit")) && isOnlyValues(s.code) && len(numeral.In(s.code)) == 1 && !numeral.In(s.code)[0].IsConventional()
	}
	for _, sentence := range t.commit.Sentences() {
		bound := boundsByData().FindString(sentence)
		if bound != "" && !namesLimit().MatchString(sentence) && slices.ContainsFunc(t.scripts(), func(script string) bool { return slices.ContainsFunc(t.statementsOf(script), isCutoff) }) {
			return bound
		}
	}
	return ""
}

// unusedBound returns a limit by which a README chooses among the data, and that the code and its settings lack, or "".
func (t *typing) unusedBound() string {
	for _, sentence := range t.commit.Sentences() {
		bound := statesBound().FindStringSubmatch(sentence)
		if bound == nil || len(t.read) == 0 || !choosesBy().MatchString(sentence) || aboutTools().MatchString(sentence) {
			continue
		}
		// Code may have a percentage as a share, and a count as the next whole number.
		limit := valueOf(bound[1])
		spellings := []float64{limit, limit / 100}
		if limit > 3 {
			spellings = append(spellings, limit-1, limit+1)
		}
		if !slices.ContainsFunc(spellings, func(value float64) bool { return t.typed.all.Has(numeral.Numeral{Value: value}) }) {
			return bound[0]
		}
	}
	return ""
}
