package report

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/plural"
)

// A countView says how far apart the sides of one member are. Its File and Largest may hold untrusted text.
type countView struct{ File, Count, Largest string }

// countsOf lists the members whose values were counted, the furthest apart first.
// It leaves out those in which only digests differ, as a result of the others.
func countsOf(r *compare.Report) []countView {
	onlyFollows := map[string]bool{}
	for _, f := range r.Findings {
		follows, seen := onlyFollows[f.File]
		onlyFollows[f.File] = f.Follows != "" && (follows || !seen)
	}
	counted := slices.DeleteFunc(slices.Clone(r.Members), func(m compare.Member) bool { return m.Differing == 0 || onlyFollows[m.File] })
	slices.SortStableFunc(counted, func(a, b compare.Member) int { return cmp.Compare(relativeDeviation(b), relativeDeviation(a)) })
	views := make([]countView, len(counted))
	for i, m := range counted {
		verb := "differ"
		if m.Differing == 1 {
			verb = "differs"
		}
		views[i] = countView{m.File, fmt.Sprintf("%d of %s %s", m.Differing, plural.Count(m.Values, "value"), verb), describeDeviation(m.Largest)}
	}
	return views
}

// relativeDeviation takes a change that has no relative size, as of a word or from zero, for a whole one.
func relativeDeviation(m compare.Member) float64 {
	if m.Largest == nil || m.Largest.Rel == nil {
		return 1
	}
	return *m.Largest.Rel
}

func describeDeviation(d *compare.Deviation) string {
	if d == nil {
		return ""
	}
	const longest = 30
	size := fmt.Sprintf("abs %.3g", d.Abs)
	if d.Rel != nil {
		size += fmt.Sprintf(", rel %.3g", *d.Rel)
	}
	return fmt.Sprintf("the largest deviation is at %s: %s became %s (%s)", d.At, excerpt.Start(d.Reference, longest), excerpt.Start(d.Candidate, longest), size)
}

// counts comes before the findings, whose number is capped.
func (p *comparisonPage) counts() {
	views := countsOf(p.result)
	if len(views) > 0 {
		p.gap()
	}
	for i, v := range views {
		if i == shownFindings && !p.Verbose {
			p.more(len(views) - i)
			return
		}
		p.line("%s  %s", p.Style.Strong(Line(v.File)), v.Count)
		if v.Largest != "" {
			p.line("  %s", Line(v.Largest))
		}
	}
}
