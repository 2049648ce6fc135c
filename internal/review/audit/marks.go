package audit

import (
	"context"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the marks of significance in a result. Shuffled data hold no effect, so a mark that is computed goes, and one that is typed stays.

var (
	mark = lazyregexp.New(`(?i)(?:[\d)$^{,|\t"'] ?)(\*{1,3})(?:$|[\s,|}"'\\&$])|(< ?0?\.0+[15])\b|(?:^|[^t ]|[^t] )\b(significant(?:ly)?|reject(?:ed)?)\b`)
	// isLegend is a line that says what the marks mean.
	isLegend = lazyregexp.New(`(?i)signif\. codes|\*\W*p ?[$\\]*<|\bnotes?\b`)
)

// marksIn returns the marks of each line that also gives a number.
func marksIn(text string) (marks []string) {
	for one := range strings.Lines(text) {
		for _, found := range mark().FindAllStringSubmatch(one, -1) {
			if !isLegend().MatchString(one) && (len(numeral.In(mark().ReplaceAllString(one, " "))) > 0 || found[2] == "" && !strings.ContainsAny(one[:min(len(one), 40)], ",\t") || found[1] != "") {
				marks = append(marks, strings.Join(found[1:], ""))
			}
		}
	}
	return marks
}

func (t *typing) findMarks(ctx context.Context) (*Unexplained, error) {
	var edited *experiment.Edited
	for _, w := range t.question.Watched {
		marks := marksIn(experiment.TableText(t.run.Outputs[w.MadeAs]))
		script := t.typesMarks(w, marks)
		if script == "" {
			continue
		}
		if edited == nil {
			var err error
			if edited, err = t.question.With(ctx, "the numbers of each column of the data shuffled, to see the marks of significance go", t.inAllData(shuffleColumns)...); err != nil {
				return nil, err
			}
		}
		if edited.Broke || slices.Equal(marks, marksIn(experiment.TableText(edited.Outputs[w.MadeAs]))) {
			return &Unexplained{script, w.Name + " has '" + marks[0] + "' as it is typed into " + script + ", and shuffling the data does not change that"}, nil
		}
	}
	return nil, nil
}

// decides is code that chooses by a comparison.
var decides = lazyregexp.New(`(?:[<>]|-[lg][te])=? ?[\w.$]|\b(?:cut|symnum|findInterval)\(`)

// typesMarks returns a script that has one of a result's marks on a line which decides nothing, nor follows one that does.
func (t *typing) typesMarks(w experiment.Watched, marks []string) string {
	for _, script := range t.question.SourcesOf(w) {
		before := ""
		for _, s := range t.statementsOf(script) {
			texts := strings.Join(quoted().FindAllString(s.code, -1), " ")
			if !t.commit.IsScript(script) {
				texts = s.code
			}
			isTyped := slices.ContainsFunc(marks, func(one string) bool { return strings.Contains(texts, one) }) && !isLegend().MatchString(texts)
			if isTyped && !decides().MatchString(withoutTexts(before+s.code)) {
				return script
			}
			before = s.code
		}
	}
	return ""
}
