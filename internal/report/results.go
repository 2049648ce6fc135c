package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/excerpt"
)

// longestValue is how much of a result's value a line shows. The JSON has all of it.
const longestValue = 200

// A publishedView is a result's row, as every report shows it.
type publishedView struct {
	runner.ResultRow
	// Controls says what each control made of the result, as in "control 1: 0.67".
	Controls []string
}

func viewResults(r *runner.Result) (views []publishedView) {
	for i, row := range r.Results {
		view := publishedView{ResultRow: row}
		for n, control := range r.Controls {
			if i >= len(control.Results) {
				continue
			}
			name, value := "control", control.Results[i]
			if len(r.Controls) > 1 {
				name = fmt.Sprintf("control %d", n+1)
			}
			switch shown := excerpt.Start(value.Shown(), longestValue); {
			case value.Problem != "":
				view.Controls = append(view.Controls, name+" did not produce it")
			case value.OK:
				view.Controls = append(view.Controls, name+" left it at "+shown)
			case slices.Contains(row.MovedBy, n+1):
				view.Controls = append(view.Controls, name+" moved it to "+shown)
			default:
				view.Controls = append(view.Controls, name+" gave "+shown+", which does not count")
			}
		}
		views = append(views, view)
	}
	return views
}

// Outcome says whether the result agrees, in a word or two.
func (v publishedView) Outcome() string {
	switch {
	case v.Problem != "":
		return "not produced"
	case v.OK:
		return "agrees"
	}
	return "differs"
}

// line gives all of the row but its name.
func (v publishedView) line() string {
	parts := []string{"published " + excerpt.Start(v.Expected, longestValue), v.Outcome()}
	if v.Problem == "" {
		parts[1] = fmt.Sprintf("observed %s (%s)", excerpt.Start(v.Shown(), longestValue), v.Outcome())
	}
	return strings.Join(append(parts, v.Controls...), ", ")
}

func (b *block) results(r *runner.Result) {
	for _, view := range viewResults(r) {
		b.field("result", view.Name+": "+view.line())
	}
}

func (b *block) caveats(caveats []string) {
	for _, caveat := range caveats {
		b.labelled(b.style.Caution("caveat:"), caveat)
	}
}

// resultLines lists a claim's results and caveats, for a report that has only lines.
func resultLines(r *runner.Result) (lines []string) {
	for _, view := range viewResults(r) {
		lines = append(lines, "result "+view.Name+": "+view.line())
	}
	for _, caveat := range r.Caveats {
		lines = append(lines, "caveat: "+caveat)
	}
	return lines
}
