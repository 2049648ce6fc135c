package report

import (
	"bufio"
	"cmp"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/review"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
)

// classOrder lists the classes as reports show them: what needs attention first.
var classOrder = []review.Class{
	review.Different, review.Unstable, review.Missing, review.Unchecked, review.Close, review.Same, review.Identical, review.New,
}

// byClass returns a review's files in that order.
func byClass(files []*review.File) []*review.File {
	return slices.SortedStableFunc(slices.Values(files), func(a, b *review.File) int {
		return cmp.Compare(slices.Index(classOrder, a.Class), slices.Index(classOrder, b.Class))
	})
}

// classCounts gives the number of results of each class, as in "2 different, 9 identical".
func classCounts(r *review.Review) string {
	var counts []string
	for _, class := range classOrder {
		if n := r.Count(func(f *review.File) bool { return f.Class == class }); n > 0 && class != review.New {
			counts = append(counts, fmt.Sprintf("%d %s", n, class))
		}
	}
	return strings.Join(counts, ", ")
}

// judgedText counts the reviewer's judgements, or is empty if there are none.
func judgedText(r *review.Review) string {
	var parts []string
	for _, reproduced := range []bool{true, false} {
		if n := r.Count(func(f *review.File) bool { return f.Judgement != nil && f.Judgement.Reproduced == reproduced }); n > 0 {
			parts = append(parts, plural.Count(n, "file")+" "+judgementWords(reproduced))
		}
	}
	return strings.Join(parts, ", and ")
}

func judgementWords(reproduced bool) string {
	if reproduced {
		return "reproduced"
	}
	return "not reproduced"
}

// failedRun returns the run whose failure ended a review, or nil.
func failedRun(r *review.Review) *review.CommandRun {
	for _, run := range slices.Backward(r.Runs) {
		if run.Failure != "" && strings.HasSuffix(r.Reason, run.Failure) {
			return &run
		}
	}
	return nil
}

// Review prints one line for each result, the count, and what to try next.
func Review(w io.Writer, style Style, r *review.Review, dossier review.Dossier) error {
	const longestDetail, mostListed = 160, 5
	out := bufio.NewWriter(w)
	for _, f := range slices.Backward(byClass(r.Results())) {
		paint := style.Caution
		if f.Class.Reproduced() {
			paint = style.Good
		} else if f.Class == review.Different {
			paint = style.Bad
		}
		remarks := []string{excerpt.Start(f.Detail, longestDetail)}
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
		fmt.Fprintln(out, strings.TrimRight(paint(fmt.Sprintf("%-9s", f.Class))+"  "+Line(f.File)+"  "+style.Faint(Line(remark)), " "))
	}
	if run := failedRun(r); run != nil {
		for _, line := range Lines(run.Tail) {
			fmt.Fprintln(out, style.Faint("  | "+excerpt.Start(line, 2*longestDetail)))
		}
	}
	list := func(label string, names []string) {
		if more := len(names) - mostListed; more > 0 {
			names = append(names[:mostListed:mostListed], fmt.Sprintf("and %d more", more))
		}
		if len(names) > 0 {
			fmt.Fprintf(out, "%s: %s\n", label, Line(strings.Join(names, ", ")))
		}
	}
	var added []string
	for _, f := range r.Files {
		if f.Class == review.New {
			added = append(added, f.File)
		}
	}
	list("new, with nothing committed to compare", added)
	list("taken as given", r.Given)
	for _, note := range r.Notes {
		fmt.Fprintln(out, "note: "+Line(note))
	}
	for _, next := range r.Next {
		fmt.Fprintln(out, "next: "+Line(next))
	}
	fmt.Fprintln(out, "report: "+Line(dossier.Path(review.ReportFile)))
	if r.Verdict == verdict.Match {
		fmt.Fprintf(out, "%s  %s\n", style.Good(string(r.Verdict)), r.Summary())
	} else {
		fmt.Fprintf(out, "%s  %s: %s\n", style.Bad(string(r.Verdict)), r.Summary(), Line(r.Reason))
	}
	return out.Flush()
}
