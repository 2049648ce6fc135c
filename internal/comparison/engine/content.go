package engine

import (
	"cmp"
	"context"
	"slices"

	"github.com/recheck/recheck/internal/comparison/normal"
)

const (
	// maxExplained is how many differing members have their differences located.
	maxExplained = 200
	// triedSize is the largest payload in which Try locates them.
	triedSize = 256 << 10
)

// checkContent raises a finding for each member whose normal forms differ.
func checkContent(ctx context.Context, c *comparison) error {
	var differing []*pair
	for _, p := range c.pairs {
		if p.comparable() && !p.equal() {
			p.differs, differing = true, append(differing, p)
		}
	}
	e := explainer{c}
	return inParallel(ctx, len(differing), func(ctx context.Context, _ *worker, i int) error {
		p := differing[i]
		var found []normal.Difference
		var early *earlyCount
		if i < maxExplained && (c.thorough || p.isSmall()) {
			early = c.startCount(ctx, p)
			defer early.stop()
			found = e.explainOtherwise(ctx, p, e.reword(ctx, p, e.explain(ctx, p)))
		}
		if c.thorough {
			c.count(ctx, p, early)
		}
		if len(found) == 0 {
			c.raise(Finding{Kind: KindContent, File: p.name, Message: "the contents differ", Reference: unlocated, Candidate: unlocated})
		}
		for _, d := range found {
			f := findingAt(KindContent, p.name, nil, d.Position)
			f.Message, f.Diff = d.Message, d.Diff
			f.Reference, f.Candidate = cmp.Or(d.Values[reference], Absent), cmp.Or(d.Values[candidate], Absent)
			f.Follows = p.follows(d)
			if f.Follows != "" {
				f.Message = e.describeFollower(f.Follows)
			}
			c.raise(f)
		}
		return ctx.Err()
	})
}

const unlocated = "(not located)"

func (p *pair) isSmall() bool {
	return max(p.files[reference].size, p.results[reference].Inflated, p.results[candidate].Inflated) < triedSize
}

// An explainer locates and words the differences of a pair that is known to differ. It cannot change a verdict.
type explainer struct{ *comparison }

// explain may find nothing, as when there is no room for a temporary file. The
// digests have shown that the members differ, so that does not touch the verdict.
func (c explainer) explain(ctx context.Context, p *pair) []normal.Difference {
	if p.tuned != nil {
		found, more := c.explainTuned(ctx, p)
		c.omit(more)
		return found
	}
	jobs := c.jobs(p)
	found, more, err := normal.Explain(ctx, jobs[reference], jobs[candidate])
	// What one side lacks may be any number of values.
	if more == 0 && err == nil && !slices.ContainsFunc(found, func(d normal.Difference) bool { return slices.Contains(d.Values[:], "") }) {
		p.located = slices.Clone(found)
	}
	c.omit(more)
	return found
}

func (c explainer) describeFollower(target string) string {
	if p := c.byName[target]; p != nil && p.class() != Different {
		return "the digest of " + target + " differs, though that file matches; if its bytes may differ, give the link \"rebind\": true"
	}
	return "the digest of " + target + " differs, because that file does"
}
