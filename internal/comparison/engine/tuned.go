package engine

import (
	"context"
	"errors"
	"slices"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/comparison/tuned"
	"github.com/recheck/recheck/internal/format"
)

// A tunedPath compares both sides of a member in one pass, or returns no Outcome.
type tunedPath func(context.Context, [2]normal.Job) (*tuned.Outcome, error)

// tunedPathOf returns the one that may suit a member, or nil.
func (c *comparison) tunedPathOf(p *pair) tunedPath {
	f := p.plan.Format
	switch {
	case c.options.ExactOnly || p.files[reference] == nil || p.files[candidate] == nil:
		return nil
	case f.Shape == format.Values && !f.Native && !f.Pictures:
		return tuned.Blocks
	case f.Shape != format.Values && p.plan.HasTolerance() && p.plan.OnlyTolerances():
		return tuned.Lines
	}
	return nil
}

// readTuned gives a pair its results, and reports whether it could.
func (c *comparison) readTuned(ctx context.Context, p *pair, sources [2]normal.Source) (bool, error) {
	path := c.tunedPathOf(p)
	if path == nil {
		return false, nil
	}
	var jobs [2]normal.Job
	for side, source := range sources {
		jobs[side] = c.job(side, p, source)
	}
	// What is learnt of the reference is kept, for the controls that leave this member as it is.
	own := p.files[reference]
	keeps := own.kept && !p.plan.UsesRoots()
	known := own.knownResult()
	if keeps && known != nil && p.identical {
		p.results = [2]*normal.Result{known, known}
		return true, nil
	}
	if keeps && known == nil {
		jobs[reference].Store = c.store
	}
	o, err := path(ctx, jobs)
	if damage, ok := errors.AsType[*tuned.Damage](err); ok {
		return c.readBesideDamage(ctx, p, jobs, damage)
	}
	if failure, ok := errors.AsType[*tuned.SideError](err); ok {
		return false, c.failure(failure.Side, p.name, failure.Err)
	}
	if o == nil {
		return false, c.failure(reference, p.name, err)
	}
	p.results, p.tally, p.tuned = o.Results, o.Tally, o
	if keeps && known == nil {
		own.remember(o.Results[reference])
	}
	return true, nil
}

// readBesideDamage checks the side that was not found damaged, by comparing it with itself.
func (c *comparison) readBesideDamage(ctx context.Context, p *pair, jobs [2]normal.Job, damage *tuned.Damage) (bool, error) {
	other := 1 - damage.Side
	result := p.files[other].knownResult()
	if result == nil || p.plan.UsesRoots() {
		o, err := tuned.Blocks(ctx, [2]normal.Job{jobs[other], jobs[other]})
		if second, ok := errors.AsType[*tuned.Damage](err); ok {
			result = second.Result
		} else if o == nil {
			return false, c.failure(other, p.name, err)
		} else {
			result = o.Results[reference]
		}
	}
	p.results[damage.Side], p.results[other] = damage.Result, result
	return true, nil
}

func (f *file) knownResult() *normal.Result {
	f.mu.Lock()
	defer f.mu.Unlock()
	return f.result
}

// remember keeps a tuned result without its digest, which means nothing beside any other.
func (f *file) remember(result *normal.Result) {
	kept := *result
	kept.Summed = false
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.result == nil {
		f.result = &kept
	}
}

// explainTuned adds the differences that the tuned path has located to those in the rest of the member.
func (c *comparison) explainTuned(ctx context.Context, p *pair) (found []normal.Difference, more int) {
	if p.results[reference].Sum != p.results[candidate].Sum {
		found, more, _ = normal.Explain(ctx, p.tuned.Rest[reference], p.tuned.Rest[candidate])
	}
	found = slices.Concat(found, p.tuned.Unequal)
	kept := min(len(found), normal.MaxDifferences)
	return found[:kept], more + p.tuned.Omitted + len(found) - kept
}
