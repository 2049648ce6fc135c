package reading

import (
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds what may be a fact of the run. Only whoever saw the run can say whether it is one.

// A StampKind is what a stamp tells.
type StampKind string

// The kinds.
const (
	Date    StampKind = "date"
	Version StampKind = "version"
	Host    StampKind = "host"
	User    StampKind = "user"
	Commit  StampKind = "commit"
)

// A Stamp is a date, the version of a well-known tool, or what is labelled as a host, a user or a commit.
type Stamp struct {
	Kind StampKind
	Text string
	// Index counts the stamps of its part, from 0.
	Index int
	// Passage is the index of the one that holds it. Before and After are the text around it.
	Passage       int
	Before, After string
	InTable       bool
}

const (
	month   = `(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]{0,6}`
	weekday = `(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]{0,6},? +)?`
	clock   = `\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?(?: ?[AP]M)?(?:Z| ?[-+]\d\d:?\d\d| (?:UTC|GMT|[A-Z]{1,2}[SDE]T))?`
	day     = `\d{4}[-/]\d\d[-/]\d\d|\d\d?[./]\d\d?[./]\d{4}|\d\d?[ -]` + month + `,?[ -]\d{4}|` + month + ` +\d\d?,? +(?:` + clock + ` )?\d{4}`
	tools   = `python|cpython|ipython|r|julia|stata|matlab|octave|pandoc|quarto|knitr|rmarkdown|jupyter(?:lab)?|numpy|scipy|pandas|matplotlib|seaborn|` +
		`statsmodels|scikit-learn|sklearn|xarray|numba|sympy|networkx|(?:py)?torch|tensorflow|keras|jax|xgboost|lightgbm|pymc3?|arviz|polars|pyarrow|` +
		`ggplot2|dplyr|tidyverse|data\.table|lme4|brms|r?stan|xtable|stargazer|gcc|clang`
)

// stampPatterns each have the stamp as their one group that matches.
var stampPatterns = []struct {
	kind StampKind
	pattern
}{
	{Version, newPattern(`(?i)\b(?:`+tools+`)(?:(?:\.__version__| version)?(?: *[:=]+ *| +|-)v?(\d{1,2}\.\d{1,2}\.\d{1,3}\b(?:\.\d+)?(?:\+\w+)?(?: \(\d{4}-\d\d-\d\d\))?)| version:? +(\d+\.\d+(?:-\d+)?))`, ".")},
	{Date, newPattern(`\b(`+weekday+`(?:`+day+`)(?:(?:T|,? +| at | - )`+clock+`)?)`, "19", "20")},
	{Host, newPattern(`(?i)\b(?:host(?:name)?|machine|node) *[:=] *([\w.-]+)`, "ost", "achine", "ode")},
	{User, newPattern(`(?i)\b(?:user(?:name)? *[:=]|run by:?) *([\w.-]+)`, "ser", "un by")},
	{Commit, newPattern(`(?i)\b(?:commit|revision|git hash)[ :=]+([0-9a-f]{7,40})\b`, "ommit", "evision", "hash")},
}

// Stamps lists those of a part, in the order of its view.
func (p Part) Stamps() (stamps []Stamp) {
	p.Without(func(s Stamp) bool {
		stamps = append(stamps, s)
		return false
	})
	return stamps
}

// Without returns a copy of a part in which the chosen stamps have given way to the names of their kinds.
func (p Part) Without(chosen func(Stamp) bool) Part {
	count, passages := 0, make([]Passage, len(p.Passages))
	for i, passage := range p.Passages {
		choose := func(s Stamp) bool {
			s.Index, s.Passage, s.InTable = count, i, passage.Rows != nil
			count++
			return chosen(s)
		}
		passage.Text, passage.Rows = withoutStamps(passage.Text, choose), slices.Clone(passage.Rows)
		for n, row := range passage.Rows {
			passage.Rows[n] = slices.Clone(row)
			for column, cell := range row {
				passage.Rows[n][column] = withoutStamps(cell, choose)
			}
		}
		passages[i] = passage
	}
	return Part{Passages: passages, IsOutput: p.IsOutput}
}

func withoutStamps(text string, chosen func(Stamp) bool) string {
	// A number is the commonest text, and is no stamp.
	if len(text) < len("R 4.0.5") || strings.Trim(text, "0123456789.-e ,\t") == "" && strings.Count(text, "-") < 2 && strings.Count(text, ".") != 2 {
		return text
	}
	type found struct {
		kind       StampKind
		start, end int
	}
	var all []found
	for _, p := range stampPatterns {
		if !p.mayMatch(text) {
			continue
		}
		for _, match := range p.regexp().FindAllStringSubmatchIndex(text, -1) {
			group := slices.DeleteFunc(match[2:], func(offset int) bool { return offset < 0 })
			all = append(all, found{p.kind, group[0], group[1]})
		}
	}
	slices.SortStableFunc(all, func(a, b found) int { return a.start - b.start })
	var left strings.Builder
	copied, seen := 0, 0
	for _, f := range all {
		if f.start < seen {
			continue
		}
		if seen = f.end; chosen(Stamp{Kind: f.kind, Text: text[f.start:f.end], Before: text[:f.start], After: text[f.end:]}) {
			left.WriteString(text[copied:f.start] + "⟨" + string(f.kind) + "⟩")
			copied = f.end
		}
	}
	return left.String() + text[copied:]
}

var (
	dayAlone   = lazyregexp.New(day)
	clockAlone = lazyregexp.New(clock)
	monthName  = lazyregexp.New(`([A-Z][a-z]{2})[a-z]*`)
)

// Clock returns the time of day of a date, to the minute. It is false for one that has none, or has it in another zone than UTC.
func (s Stamp) Clock() (time.Duration, bool) {
	text := strings.TrimSuffix(strings.TrimSuffix(clockAlone().FindString(s.Text), " UTC"), "Z")
	for _, layout := range []string{"15:04:05", "15:04"} {
		if at, err := time.Parse(layout, text); err == nil {
			return time.Duration(at.Hour())*time.Hour + time.Duration(at.Minute())*time.Minute, true
		}
	}
	return 0, false
}

// Days returns the days that a date may stand for. There are two where the month may come first or second.
func (s Stamp) Days() (days []time.Time) {
	text := monthName().ReplaceAllString(clockAlone().ReplaceAllString(dayAlone().FindString(s.Text), ""), "$1")
	text = strings.Join(strings.FieldsFunc(text, func(c rune) bool { return strings.ContainsRune(" ,./-", c) }), " ")
	for _, layout := range []string{"2006 1 2", "2 1 2006", "1 2 2006", "2 Jan 2006", "Jan 2 2006"} {
		if day, err := time.Parse(layout, text); err == nil {
			days = append(days, day)
		}
	}
	return days
}
