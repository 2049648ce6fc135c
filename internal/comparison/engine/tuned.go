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
func (c pairReader) tunedPathOf(p *pair) tunedPath {
	f := p.plan.Format
	switch {
	case c.options.ExactOnly:
		return nil
	case f.Shape == format.Values && !f.Native && !f.Pictures:
		return tuned.Blocks
	case f.Shape != format.Values && p.plan.HasTolerance() && p.plan.OnlyTolerances():
		return tuned.Lines
	}
	return nil
}

// readTuned gives a pair its results, and reports whether it could.
func (c pairReader) readTuned(ctx context.Context, p *pair, sources [2]normal.Source) (bool, error) {
	path := c.tunedPathOf(p)
	if path == nil {
		return false, nil
	}
	if p.files[reference] == nil || p.files[candidate] == nil {
		return c.readAlone(ctx, p, path)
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
		p.results[damage.Side] = damage.Result
		return c.readAlone(ctx, p, path)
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

// readAlone checks a side whose partner is missing or damaged, by comparing it with itself.
func (c pairReader) readAlone(ctx context.Context, p *pair, path tunedPath) (bool, error) {
	for side, f := range p.files {
		if f == nil || p.results[side] != nil {
			continue
		}
		if known := f.knownResult(); known != nil && !p.plan.UsesRoots() {
			p.results[side] = known
			continue
		}
		job := c.job(side, p, f.source())
		o, err := path(ctx, [2]normal.Job{job, job})
		damage, isDamage := errors.AsType[*tuned.Damage](err)
		switch {
		case isDamage:
			p.results[side] = damage.Result
		case o == nil:
			return false, c.failure(side, p.name, err)
		default:
			p.results[side] = o.Results[reference]
		}
	}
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
func (c explainer) explainTuned(ctx context.Context, p *pair) (found []normal.Difference, more int) {
	if p.results[reference].Sum != p.results[candidate].Sum {
		found, more, _ = normal.Explain(ctx, p.tuned.Rest[reference], p.tuned.Rest[candidate])
	}
	found = slices.Concat(found, p.tuned.Unequal)
	kept := min(len(found), normal.MaxDifferences)
	return found[:kept], more + p.tuned.Omitted + len(found) - kept
}
