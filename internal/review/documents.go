package review

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/look"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/figure"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/marks"
	"github.com/recheck/recheck/internal/format/reading"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/policy"
)

// This file compares a document or a table by what a reader reads, once it was found to differ as a file.

// proseFormat returns the format that reads a result as a reader does, or "" if there is none.
func proseFormat(r *result) string {
	_, payload := tree.CompressionOf(r.Name)
	switch suffix := strings.ToLower(path.Ext(payload)); r.Strict {
	case "html", "docx", "pdf", "notebook", "csv":
		return string(r.Strict) + "+prose"
	case policy.BytesEOL:
		return cmp.Or(map[string]string{".md": reading.Markdown, ".markdown": reading.Markdown, ".tex": reading.LaTeX}[suffix], reading.Text)
	}
	return ""
}

// readBoth returns the published and the regenerated file as a reader reads them. It is false for a figure, and for what cannot be read so.
func (x *examiner) readBoth(ctx context.Context, r *result) (published, made *reading.Document, ok bool) {
	name := proseFormat(r)
	if name == "" {
		return nil, nil, false
	}
	published, err := x.comparer.Read(ctx, r.Published, name)
	if err == nil {
		made, err = x.comparer.Read(ctx, r.Made, name)
	}
	return published, made, err == nil && !published.IsFigure && !made.IsFigure
}

// compareAsProse compares a result anew, with the facts of the run masked. Plain text and
// tables keep their own format unless this one leaves out something in which they differ.
func (x *examiner) compareAsProse(ctx context.Context, found *examination, r *result) {
	published, made, ok := x.readBoth(ctx, r)
	if !ok {
		return
	}
	name := proseFormat(r)
	facts := x.runFacts(found, name, published, made)
	p := experiment.Plain(r.Name, policy.Format(name))
	p.Vary = facts.rules(r.Name, made)
	report, err := x.comparer.Published(ctx, r.Published, r.Made, p)
	if err != nil || report.Verdict == compare.Invalid {
		return
	}
	isPlain := name == reading.Text || name == reading.CSV
	if isPlain && report.Verdict != compare.Match && len(facts.examples) == 0 && slices.Equal(published.Aside, made.Aside) {
		return
	}
	r.plain, r.masked, r.Exact, r.Format = p, p, report, policy.Format(name)
	if report.Verdict == compare.Match {
		r.Unseen = facts.whyFinding(x.commit, found)
	}
	for _, aside := range slices.Concat(facts.examples, published.Aside, made.Aside) {
		isNoChange := aside.Kind == reading.ColumnOrder && slices.Contains(published.Aside, aside) && slices.Contains(made.Aside, aside)
		if !isNoChange && !slices.ContainsFunc(r.SetAside, func(known record.SetAside) bool { return known.Kind == aside.Kind }) {
			r.SetAside = append(r.SetAside, record.SetAside{Kind: aside.Kind, Example: aside.Example})
		}
	}
	if len(r.SetAside) == 0 {
		r.SetAside = []record.SetAside{{Kind: "markup", Example: "blank lines, and the spaces between columns"}}
	}
}

// lookCloser says of each document or table that does not agree what is left between the two, and gives each cell of a notebook its own evidence.
func (x *examiner) lookCloser(ctx context.Context, found *examination, repeats *experiment.Repeats) error {
	return each(ctx, found.results, func(ctx context.Context, r *result) error {
		if r.Exact == nil || r.Unreadable != nil || !r.IsOpen() && r.Format != reading.Notebook {
			return nil //nolint:nilerr // it is the file's, and makes it unchecked
		}
		published, made, ok := x.readBoth(ctx, r)
		var runs []*reading.Document
		if r.Varies != nil && repeats != nil {
			runs = x.readRuns(ctx, repeats, r)
		}
		if ok && len(published.Parts) == len(made.Parts) {
			r.Parts = x.partsOf(ctx, found, r, published, made, runs)
		}
		return nil
	})
}

// readRuns reads what each honest run made of a result that varies, and holds the published numbers against those. It may return none.
func (x *examiner) readRuns(ctx context.Context, repeats *experiment.Repeats, r *result) (runs []*reading.Document) {
	name := proseFormat(r)
	if _, isText := experiment.Formats(r.Published); name == "" && isText {
		name = reading.Text
	}
	published, err := x.comparer.Read(ctx, r.Published, name)
	if err != nil || published.IsFigure {
		return nil
	}
	for _, run := range repeats.Runs {
		v, isMade, err := x.store.VersionIn(ctx, run, r.Expected)
		if err != nil || !isMade {
			return nil
		}
		document, err := x.comparer.Read(ctx, v, name)
		if err != nil {
			return nil
		}
		runs = append(runs, document)
	}
	r.Spread, r.Runs = new(look.SpreadOf(published, runs)), len(runs)
	return runs
}

func (x *examiner) partsOf(ctx context.Context, found *examination, r *result, published, made *reading.Document, runs []*reading.Document) []assess.PartEvidence {
	name := proseFormat(r)
	facts := x.runFacts(found, name, published, made)
	options := look.Options{Lasted: found.counts.Seconds, Reflowed: name == reading.PDF}
	options.Rel, _ = strconv.ParseFloat(x.relative(), 64) // Both were checked, and an empty one is 0.
	options.Abs, _ = strconv.ParseFloat(x.abs, 64)
	if options.Rel > 0 {
		options.Zero = nextToNothing
	}
	parts := make([]assess.PartEvidence, len(made.Parts))
	for i := range parts {
		ours := facts.without(i, made)
		for _, run := range runs {
			if len(run.Parts) != len(parts) {
				parts[i].Varies = true
			} else if other := look.Parts(ours, facts.without(i, run), options); other.Kind > look.Close && other.Kind != look.Timings || other.Pictures != nil {
				parts[i].Varies = true
			}
		}
		held := options
		if string(r.Format) == name && r.Exact.Omitted == 0 && !r.MasksUnfit {
			held.Agrees = agreesIn(r.Exact, made.PathOf(i))
		}
		parts[i].Outcome = look.Parts(facts.without(i, published), ours, held)
		parts[i].IsCell, parts[i].Unpublished = made.IsNotebook, made.IsNotebook && len(published.Parts[i].Passages) == 0
		parts[i].HasOutput = ours.IsOutput && len(ours.Passages)+len(published.Parts[i].Passages) > 0
		for _, pair := range parts[i].Pictures {
			parts[i].LinedUp = append(parts[i].LinedUp, lineUp(ctx, pair))
		}
		parts[i].Pictures = nil
	}
	return parts
}

// agreesIn tells the passages of a part in which a comparison, with its masks, found nothing. It is nil if that cannot be told.
func agreesIn(report *compare.Report, part string) func(passage int) bool {
	faulted := map[int]bool{}
	for _, finding := range report.Findings {
		var passage int
		if rest, isWithin := strings.CutPrefix(finding.At, part); !isWithin && strings.HasPrefix(finding.At, "$.cells[") {
			continue
		} else if _, err := fmt.Sscanf(rest, ".passages[%d]", &passage); err != nil {
			return nil
		}
		faulted[passage] = true
	}
	return func(passage int) bool { return !faulted[passage] }
}

// lineUp holds two pictures of a document against each other, by their pixels or else by their marks.
func lineUp(ctx context.Context, files [2][]byte) figure.Finding {
	if published, err := figure.Decode(ctx, files[0]); err == nil {
		if made, err := figure.Decode(ctx, files[1]); err == nil {
			seen := figure.Compare(published, made)
			return figure.Finding{Verdict: seen.Verdict, Detail: seen.Detail}
		}
	}
	if published, err := marks.Read(ctx, files[0]); err == nil {
		if made, err := marks.Read(ctx, files[1]); err == nil {
			return figure.CompareDrawings(published, made)
		}
	}
	return figure.Finding{Verdict: figure.Redrawn, Detail: "what is drawn is not the same, and could not be lined up"}
}
