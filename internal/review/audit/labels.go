package audit

import (
	"context"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the labels that the code types beside computed numbers. It thins one group of the data at a time: the numbers that then move are that group's.

// A labelledRow is a row or a column of a result that names just one group. Its words and their count so far tell it from the others.
type labelledRow struct{ result, words, group string }

var (
	comparesText = lazyregexp.New(`[=!]= *["']`)
	// leavesOut is a row that is named for the group which it lacks.
	leavesOut = lazyregexp.New(`(?i)without|exclu|except|leav|left.out|\bloo\b|drop|omit|remov|\bno[nt]?\b|other|held|hold.?out|jack`)
)

func (t *typing) findLabels(ctx context.Context) (*Unexplained, error) {
	const mostColumns = 2
	tried := map[string]bool{}
	for _, data := range t.tables {
		for _, sizes := range data.Groupings() {
			groups := slices.Sorted(maps.Keys(sizes))
			script, key := t.typesLabel(groups), strings.Join(groups, "\n")
			if script == "" || !t.isData(data) || tried[key] || len(tried) == mostColumns || len(t.labelledRows(t.run, groups)) == 0 {
				continue
			}
			tried[key] = true
			if why, err := t.whyMislabelled(ctx, groups); why != "" || err != nil {
				return &Unexplained{script, why + ", so the label that is typed into " + script + " may be wrong"}, err
			}
		}
	}
	return nil, nil
}

// typesLabel returns a script that spells one of some groups, other than to pick its rows, or "".
func (t *typing) typesLabel(groups []string) string {
	for _, script := range t.scripts() {
		for _, s := range t.statementsOf(script) {
			texts := quoted().FindAllString(comparesText().ReplaceAllString(s.code, "'' '"), -1)
			if !hasSuffix(script, ".py .r") {
				texts = []string{s.code}
			}
			if slices.ContainsFunc(texts, func(text string) bool { return len(groupsIn(text, groups)) > 0 }) {
				return script
			}
		}
	}
	return ""
}

// groupsIn lists those that a text names or, if there is none, those with which it starts, as "Female" does with F.
func groupsIn(text string, groups []string) []string {
	words := tokensOf(text)
	named := slices.DeleteFunc(slices.Clone(groups), func(group string) bool {
		return !strings.Contains(" "+strings.Join(words, " ")+" ", " "+strings.Join(tokensOf(group), " ")+" ")
	})
	if len(named) > 0 || len(words) == 0 || statisticName().MatchString(words[0]) {
		return named
	}
	return slices.DeleteFunc(slices.Clone(groups), func(group string) bool { return !strings.HasPrefix(words[0], strings.ToLower(group)) })
}

// labelledRows gives the numbers of each, but for single digits, which may be ranks.
func (t *typing) labelledRows(run *experiment.Run, groups []string) map[labelledRow]string {
	const mostRows = 500
	rows := map[labelledRow]string{}
	for _, w := range t.question.Watched {
		text := experiment.TableText(run.Outputs[w.MadeAs])
		lines := strings.SplitN(text, "\n", mostRows+1)
		if len(lines) > mostRows || leavesOut().MatchString(w.Name+" "+lines[0]) {
			continue
		}
		if grid := (&table{Grid: experiment.GridOf(text)}); len(grid.Rows) > 0 {
			for at, heading := range grid.Header {
				lines = append(lines, heading+" "+strings.Join(grid.column(at), " "))
			}
		}
		seen := map[string]int{}
		for _, one := range lines {
			words := strings.Join(wordsOf(one), " ")
			numbers := suspect{numbers: slices.DeleteFunc(numeral.In(one), func(n numeral.Numeral) bool { return len(n.Text) == 1 })}.texts()
			if named := groupsIn(one, groups); len(named) == 1 && len(numbers) > 0 && !leavesOut().MatchString(strings.ReplaceAll(one, named[0], "")) {
				seen[words+named[0]]++
				rows[labelledRow{w.Name, words + strconv.Itoa(seen[words+named[0]]), named[0]}] = strings.Join(numbers, " ")
			}
		}
	}
	return rows
}

// whyMislabelled tells of a row that stays when its own group is thinned, and moves with just one other.
func (t *typing) whyMislabelled(ctx context.Context, groups []string) (string, error) {
	const mostGroups = 6
	honest, movedBy := t.labelledRows(t.run, groups), map[labelledRow][]string{}
	var done []string
	for left := slices.Clone(groups); len(left) > 0 && len(done) < mostGroups && t.question.MayTake(len(done)+1); {
		group := left[0]
		edited, err := t.question.With(ctx, "a third of the rows of "+group+" dropped, to see which numbers are that group's", t.inAllData(thinGroup(group))...)
		if err != nil || edited.Broke {
			return "", err
		}
		left, done = left[1:], append(done, group)
		thinned, suspects := t.labelledRows(edited.Run, groups), map[string]bool{}
		for row, numbers := range honest {
			if _, isThere := thinned[row]; !isThere {
				delete(honest, row)
			} else if thinned[row] != numbers {
				movedBy[row], suspects[row.group] = append(movedBy[row], group), true
			}
		}
		// A group whose rows moved with another's is tried next.
		left = slices.Concat(slices.DeleteFunc(slices.Clone(left), func(next string) bool { return !suspects[next] }), slices.DeleteFunc(left, func(next string) bool { return suspects[next] }))
	}
	var whys []string
	for row, numbers := range honest {
		if by := movedBy[row]; len(by) == 1 && by[0] != row.group && slices.Contains(done, row.group) {
			whys = append(whys, row.result+" gives "+excerpt.Start(numbers, 30)+" to "+row.group+", and that moves only with the rows of "+by[0])
		}
	}
	if whys == nil {
		return "", nil
	}
	return slices.Min(whys), nil
}
