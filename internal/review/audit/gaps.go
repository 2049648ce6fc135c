package audit

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file explains a column that the code works out only where it is empty. The stored values are its old work, so it must give the same results without them.

var (
	seeksGaps = lazyregexp.New(`is\.na\(|isna|isnull|notna|fillna|coalesce|nzchar|[=!]= *(?:""|'')|\bif +not +\w+(?:\[|\.get\()|\] +or +|\bif +\w+\[\S+\] *(?::|else)`)
	picksGaps = lazyregexp.New(`\bis\.na\([^()]*\)|\w+(?:\.\w+|\[["']\w+["']\])\.is(?:na|null)\(\)`)
	// computes is a call or a sum, and imputes one that takes a gap's value from the other rows or only converts a value.
	computes = lazyregexp.New(`\w\(|[\w)\]] ?[-+*/] ?[\w(]`)
	imputes  = lazyregexp.New(`mean|median|mode|interpol|[fb]fill|impute|predict|sample|approx|shift|lag\(|\bm(?:in|ax)\(|\blod\b|\bloq\b`)
	converts = lazyregexp.New(`\b(?:float|int|str|strip|as\.\w+|astype|is\.na|isna|isnull)\(`)
)

// fillerOf returns a script that computes a column of the data where it has gaps, from something other than the column itself, or "".
func (a *Audit) fillerOf(data *table, heading string) string {
	if !a.isData(data) || heading == "" || !experiment.HoldsWord(a.liveCode, heading) || a.isFromOutside(heading) {
		return ""
	}
	column := `\b` + regexp.QuoteMeta(strings.ToValidUTF8(heading, "")) + `\b["'\])]*`
	fills := regexp.MustCompile(column + `(?:\.fillna\(| +or +| +else +)(.*)|(?:is\.na|coalesce)\([\w$]*` + column + `, *(.*), *[\w$]+\)$|` + column + `(?:\[.*\])? *(?:<-|=)([^=].*)`)
	for _, script := range a.account.With(experiment.Code) {
		sought := false
		for _, s := range a.statementsOf(script) {
			code := strings.ToLower(strings.TrimSpace(s.code))
			sought = sought || seeksGaps().MatchString(code) && experiment.HoldsWord(code, heading)
			for rest := code; sought && fills.MatchString(rest); {
				rest = strings.Join(fills.FindStringSubmatch(rest)[1:], "")
				value := picksGaps().ReplaceAllString(argumentOf(rest), "")
				if !experiment.HoldsWord(value, heading) && computes().MatchString(converts().ReplaceAllString(withoutTexts(value), " ")) && !imputes().MatchString(value) {
					return script
				}
			}
		}
	}
	return ""
}

// argumentOf returns some code up to the bracket that closes the call in which it starts.
func argumentOf(code string) string {
	depth := 0
	for i, character := range code {
		switch character {
		case '(':
			depth++
		case ')':
			if depth--; depth < 0 {
				return code[:i]
			}
		}
	}
	return code
}

func (t *typing) findStored(ctx context.Context) (*Unexplained, error) {
	const mostColumns = 100
	for _, data := range t.tables {
		for at, heading := range data.Header[:min(len(data.Header), mostColumns)] {
			script := t.fillerOf(data, heading)
			if script == "" {
				continue
			}
			cells := append(data.column(at), "")
			gap := cells[slices.IndexFunc(cells, isGap)]
			edited, err := t.question.With(ctx, "the column "+heading+" of "+data.name+" emptied, to see the code fill it", emptyColumn(at, gap).in(data.name))
			if err != nil {
				return nil, err
			}
			if edited.Broke || len(edited.Moved) > 0 {
				return &Unexplained{script, script + " computes the column " + heading + " of " + data.name + " only where it is empty, and " + restsOn(edited) + " rests on the stored values"}, nil
			}
		}
	}
	return nil, nil
}
