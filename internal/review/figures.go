package review

import (
	"cmp"
	"context"
	"encoding/json"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/figure"
	"github.com/recheck/recheck/internal/format/marks"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/policy"
)

// This file looks at the figures that differ as a reader would: by their marks and their words.

// lookAtFigures holds each figure that differs against the published one, by its marks.
func (x *examiner) lookAtFigures(ctx context.Context, found *examination) error {
	figures := slices.DeleteFunc(slices.Clone(found.results), func(r *result) bool {
		return !r.IsOpen() || r.CopyOf != "" || !slices.Contains([]policy.Format{"image", "pdf", "svg", "eps"}, r.Format)
	})
	return each(ctx, figures, func(ctx context.Context, r *result) error {
		if r.Format != "image" {
			x.lookAtDrawing(ctx, r)
		} else if r.Varies == nil {
			r.Marks = lookAtPixels(ctx, r)
		}
		return nil
	})
}

func notLinedUp(err error) figure.Finding {
	return figure.Finding{Verdict: figure.Redrawn, Detail: "it differs, and could not be lined up with the published one: " + err.Error()}
}

func contentOf(v experiment.Version) []byte { return experiment.StartOf(v.Path(), v.Size) }

func lookAtPixels(ctx context.Context, r *result) figure.Finding {
	published, err := figure.Decode(ctx, contentOf(r.Published))
	if err != nil {
		return notLinedUp(err)
	}
	made, err := figure.Decode(ctx, contentOf(r.Made))
	if err != nil {
		return notLinedUp(err)
	}
	if slices.ContainsFunc(r.Exact.Findings, func(f compare.Finding) bool { return strings.Contains(f.At, "orientation") }) {
		return figure.Finding{Verdict: figure.Redrawn, Detail: "a viewer is told to turn it in another way than the published one"}
	}
	seen := figure.Compare(published, made)
	return figure.Finding{Verdict: seen.Verdict, Detail: seen.Detail}
}

func (x *examiner) lookAtDrawing(ctx context.Context, r *result) {
	// R gives a PDF the name of a temporary file as its title.
	isTitle := func(f compare.Finding) bool { return f.At == "$.summary.Title" }
	if v := r.Varies; v != nil && v.Omitted == 0 && len(v.Findings) == 1 && isTitle(v.Findings[0]) {
		r.Varies = nil
	}
	if max(r.Published.Size, r.Made.Size) > marks.MaxFile {
		r.Marks = figure.Finding{Verdict: figure.Redrawn, Detail: "it differs, and is too large to be compared by its marks"}
		return
	}
	published, err := marks.Read(ctx, contentOf(r.Published))
	made, madeErr := marks.Read(ctx, contentOf(r.Made))
	if err = cmp.Or(err, madeErr); err != nil {
		r.Marks = notLinedUp(err)
		return
	}
	if r.Marks = figure.CompareDrawings(published, made); r.Marks.Verdict != figure.Alike {
		return
	}
	// Only a policy can show that two files are the same, so that the dossier's claim shows it again.
	p := figurePolicy(r.Name, published)
	report, err := x.comparer.Published(ctx, r.Published, r.Made, p)
	switch {
	case slices.ContainsFunc(slices.Concat(published, made), func(page *marks.Page) bool { return page.Outlined }):
		r.Marks.Detail += "; its letters are only outlines, which cannot be read"
	case err != nil || report.Verdict != compare.Match:
		r.Marks.Detail += ", and it has the same words; some stand a little elsewhere, or are painted in another order or way"
	case !slices.Equal(hoverText().FindAllString(string(contentOf(r.Published)), -1), hoverText().FindAllString(string(contentOf(r.Made)), -1)):
		r.Marks.Detail += "; it gives other numbers under the pointer"
	default:
		r.FigureDress = []record.SetAside{{Kind: "fonts and layout", Example: layoutExample(published, made)}}
		r.plain, r.masked, r.Exact, r.Format, r.Varies, r.MasksUnfit = p, p, report, marks.Name, nil, false
	}
}

// hoverText is what an SVG shows under the pointer, if that has a number.
var hoverText = lazyregexp.New(`<title>[^<]*\d[^<]*</title>`)

func figurePolicy(name string, pages []*marks.Page) *policy.Policy {
	p := experiment.Plain(name, marks.Name)
	for _, t := range marks.Tolerances(pages) {
		p.Vary = append(p.Vary, policy.Vary{
			Place: policy.Place{File: []string{name}, At: []string{t.At}, Optional: true}, As: policy.Number,
			Abs: json.Number(strconv.FormatFloat(t.Abs, 'f', -1, 64)), Why: t.Why,
		})
	}
	return p
}

func layoutExample(published, made []*marks.Page) string {
	size := func(pages []*marks.Page) string {
		panel := pages[0].Panels[0].Size()
		return strconv.FormatFloat(panel.X, 'f', 1, 64) + " × " + strconv.FormatFloat(panel.Y, 'f', 1, 64)
	}
	if len(published) == 0 || size(published) == size(made) {
		return "its fonts, its paper, or the way in which the file is written"
	}
	return "a panel of " + size(published) + " points became one of " + size(made)
}
