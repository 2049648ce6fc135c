package report

import (
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/internal/text/redact"
)

//go:embed reviewpage
var reviewPageFiles embed.FS

const (
	// mostOnFirstScreen bounds each of the two lists at the top of the page.
	mostOnFirstScreen = 12
	// reviewPictureBytes bounds all of a page's pictures, so that it can be sent by mail.
	reviewPictureBytes = 16 << 20
)

type reviewView struct {
	*record.Review
	Tone                    string
	Meaning, Counts, Judged string
	// Open holds the results that did not reproduce, and Agreeing those that did.
	Open, Agreeing, New []*resultView
	Failed              *record.CommandRun
}

// resultView is one file on the page.
type resultView struct {
	*record.File
	Anchor, Label string
	Tone          string
	Pictures      []pictureRow
	// NotDrawn says why pictures are missing.
	NotDrawn string
}

// classLabels are the classes in words for someone who is no programmer.
var classLabels = map[record.Class]string{
	record.Identical: "Identical", record.Same: "Same content", record.Close: "Within tolerance", record.Different: "Differs",
	record.Unstable: "Varies between runs", record.Missing: "Not made", record.Unchecked: "Not checked", record.New: "New",
}

// ReviewHTML writes a review's report: one page that needs no other file, runs no script, and prints well.
func ReviewHTML(ctx context.Context, w io.Writer, r *record.Review, folder dossier.Dossier) error {
	page, err := template.New("review.html").Funcs(template.FuncMap{
		"text": pageText, "address": redact.Address, "count": plural.Count, "join": strings.Join, "shell": plan.ShellText,
		"sandbox": Confinement, "environment": Environment, "judged": judgementWords, "place": placeInFile,
		"clip": excerpt.Start, "first": firstResults, "more": func(results []*resultView) int { return max(0, len(results)-mostOnFirstScreen) },
		"sides":      func() []string { return []string{"Published", "Regenerated", "What differs, in red"} },
		"provenance": provenance, "list": excerpt.List,
		"moved": func(moved *bool) bool { return *moved },
	}).ParseFS(reviewPageFiles, "reviewpage/*")
	if err != nil {
		return err
	}
	view := reviewView{Review: r, Tone: "caution", Meaning: reviewMeaning(r), Counts: classCounts(r), Judged: judgedText(r), Failed: r.DecisiveRun()}
	if known, ok := map[verdict.Verdict]string{verdict.Match: "good", verdict.Drift: "bad"}[r.Verdict]; ok {
		view.Tone = known
	}
	room := reviewPictureBytes
	for i, f := range byClass(r.Files) {
		result := &resultView{File: f, Anchor: fmt.Sprintf("file-%d", i+1), Label: classLabels[f.Class], Tone: "caution"}
		switch {
		case f.Class == record.New:
			result.Tone, view.New = "none", append(view.New, result)
			continue
		case f.Class.Reproduced():
			result.Tone, view.Agreeing = "good", append(view.Agreeing, result)
		case f.Class == record.Different:
			result.Tone = "bad"
			fallthrough
		default:
			view.Open = append(view.Open, result)
		}
		result.Pictures, result.NotDrawn = picturesOf(ctx, f, folder, &room)
	}
	return page.Execute(w, view)
}

func firstResults(results []*resultView) []*resultView {
	return results[:min(len(results), mostOnFirstScreen)]
}

func placeInFile(f compare.Finding) string {
	_, inner, _ := strings.Cut(f.File, "//")
	if f.Line > 0 {
		inner += fmt.Sprintf(" line %d", f.Line)
	}
	return strings.TrimSpace(inner + " " + f.At)
}

// reviewMeaning explains the verdict to an editor.
func reviewMeaning(r *record.Review) string {
	switch {
	case r.Verdict == verdict.Drift && len(r.Command) == 0:
		return "The files that the reviewer supplied do not all agree with those that the authors published."
	case r.Verdict == verdict.Drift:
		return "The authors' code ran to its end, but not all that it made here agrees with what they published. " +
			"A difference may be as small as a font, so look at each one below."
	case r.Verdict == verdict.Unproven:
		return "The code makes the published files, but they were not seen to depend on the data."
	case r.Verdict == verdict.Unverifiable:
		return "The review could not be completed, which says nothing for or against the paper."
	case len(r.Command) == 0:
		return "The files that the reviewer supplied agree with those that the authors published. How they were made was not observed."
	}
	return "The authors' code was run without the published results, and made each of them again."
}
