package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/excerpt"
)

// classOrder lists the classes as reports show them: what needs attention first.
var classOrder = []record.Class{
	record.Different, record.Unstable, record.Missing, record.Unchecked, record.Close, record.Same, record.Identical, record.New,
}

// byClass returns a review's files in that order.
func byClass(files []*record.File) []*record.File {
	return slices.SortedStableFunc(slices.Values(files), func(a, b *record.File) int {
		return cmp.Compare(slices.Index(classOrder, a.Class), slices.Index(classOrder, b.Class))
	})
}

// classCounts gives the number of results of each class, as in "2 different, 9 identical".
func classCounts(r *record.Review) string {
	var counts []string
	for _, class := range classOrder {
		if n := r.Count(func(f *record.File) bool { return f.Class == class }); n > 0 && class != record.New {
			counts = append(counts, fmt.Sprintf("%d %s", n, class))
		}
	}
	return strings.Join(counts, ", ")
}

func judgementWords(reproduced bool) string {
	if reproduced {
		return "reproduced"
	}
	return "not reproduced"
}

// provenance names the script and the data behind a file, or is empty if neither is known.
func provenance(r *record.Review, f *record.File) string {
	const mostNamed = 3
	var parts []string
	if f.MadeAs != "" {
		parts = append(parts, "as "+f.MadeAs)
	}
	if f.MadeBy != "" {
		parts = append(parts, "by "+f.MadeBy)
	}
	if count := len(f.From) + f.FromOmitted; count > mostNamed {
		parts = append(parts, fmt.Sprintf("from %s and %d more", f.From[0], count-1))
	} else if count > 0 {
		parts = append(parts, "from "+strings.Join(f.From, ", "))
	} else if f.MadeBy != "" && len(r.Given) > 0 && f.Moved != nil && !*f.Moved {
		// The trace alone may miss data, as those that a notebook's kernel reads, so the result must also have stood still.
		parts = append(parts, "from no data")
	}
	return strings.Join(parts, " ")
}

// What the terminal shows of a long text, and of a long list.
const longestOnTerminal, mostOnTerminal = 200, 5

// Review prints one line for each result, the count, and what to try next.
func Review(w io.Writer, style Style, r *record.Review, folder dossier.Dossier) error {
	out := bufio.NewWriter(w)
	for _, f := range slices.Backward(byClass(r.Results())) {
		fmt.Fprintln(out, fileLine(style, r, f))
	}
	NumbersText(out, style, r)
	if run := r.DecisiveRun(); run != nil {
		for _, line := range Lines(run.Tail) {
			fmt.Fprintln(out, style.Faint("  | "+excerpt.Start(line, 2*longestOnTerminal)))
		}
	}
	for _, line := range remarksOnReview(r) {
		fmt.Fprintln(out, Line(line))
	}
	if n := r.Count(func(f *record.File) bool { return f.NeedsLook() && f.Judgement == nil }); n > 0 {
		fmt.Fprintf(out, "look: %s a person's look: %s\n", counting(n, "file needs", "files need"), Line(plan.ShellText([]string{"recheck", "judge", string(folder)})))
	}
	if r.Count(func(f *record.File) bool { return f.Judgement != nil }) > 0 || slices.ContainsFunc(r.Numbers, func(n *record.Number) bool { return n.Judgement != nil }) {
		fmt.Fprintln(out, "with your judgements: "+Headline(r))
	}
	fmt.Fprintln(out, "report: "+Line(folder.Path(dossier.ReportFile)))
	switch r.Verdict {
	case verdict.Match:
		fmt.Fprintf(out, "%s  %s\n", style.Good(string(r.Verdict)), r.Summary())
	case verdict.Drift:
		fmt.Fprintf(out, "%s  %s: %s\n", style.Bad(string(r.Verdict)), r.Summary(), Line(r.Reason))
	default:
		fmt.Fprintf(out, "%s  %s: %s\n", style.Caution(string(r.Verdict)), r.Summary(), Line(r.Reason))
	}
	return out.Flush()
}

func fileLine(style Style, r *record.Review, f *record.File) string {
	paint := style.Caution
	if f.Class.Reproduced() {
		paint = style.Good
	} else if f.Class == record.Different {
		paint = style.Bad
	}
	remarks := []string{excerpt.Start(f.Detail, longestOnTerminal), provenance(r, f)}
	if f.Look != "" {
		remarks = append(remarks, "look: "+string(f.Look))
	}
	var kinds []string
	for _, aside := range f.SetAside {
		kinds = append(kinds, aside.Kind)
	}
	if len(kinds) > 0 {
		remarks = append(remarks, "set aside: "+excerpt.List(kinds, mostOnTerminal))
	}
	if f.Admit != "" {
		remarks = append(remarks, f.Admit+" would admit it")
	}
	if f.Moved != nil && !*f.Moved {
		remarks = append(remarks, "did not move with the data")
	}
	if f.Judgement != nil {
		remarks = append(remarks, "judged "+judgementWords(f.Judgement.Reproduced))
	}
	remark := strings.Join(slices.DeleteFunc(remarks, func(text string) bool { return text == "" }), "; ")
	return strings.TrimRight(paint(fmt.Sprintf("%-9s", f.Class))+"  "+Line(f.File)+"  "+style.Faint(Line(remark)), " ")
}

// remarksOnReview returns the lines that follow the results, each with a label before its colon.
func remarksOnReview(r *record.Review) (lines []string) {
	list := func(label string, names []string) {
		if len(names) > 0 {
			lines = append(lines, label+": "+excerpt.List(names, mostOnTerminal))
		}
	}
	var added []string
	for _, f := range r.Files {
		if f.Class == record.New {
			added = append(added, f.File)
		}
	}
	list("new, with nothing committed to compare", added)
	list("taken as given", r.Given)
	if roles := r.Roles; roles != nil {
		list("taken as given, by --given", roles.Declared)
		list("in the manuscript, and not made by the code", roles.NotMade)
	}
	var unexplained []string
	for _, file := range r.Unexplained {
		unexplained = append(unexplained, file.File)
	}
	list("unexplained", unexplained)
	for _, repair := range r.Repairs {
		lines = append(lines, fmt.Sprintf("repaired: %s, since %s", repair.Did, excerpt.Start(repair.Seen, longestOnTerminal)))
	}
	for _, step := range failedSteps(r) {
		lines = append(lines, fmt.Sprintf("failed: %s (%s)", step.Failure, faultWords(step.Fault)))
	}
	for _, failure := range r.Failures {
		if !slices.ContainsFunc(failedSteps(r), func(step record.Step) bool { return step.Failure == failure.Reason || runsScript(step, failure.Script) }) {
			lines = append(lines, "failed: "+failure.Reason)
		}
	}
	for _, note := range r.Notes {
		lines = append(lines, "note: "+note)
	}
	for _, next := range r.Next {
		lines = append(lines, "next: "+next)
	}
	return lines
}
