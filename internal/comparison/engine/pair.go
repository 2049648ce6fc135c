package engine

import (
	"context"
	"fmt"
	"slices"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/comparison/tuned"
	"github.com/recheck/recheck/internal/format"
)

// A pair is a member on both sides. What a side lacks is nil.
type pair struct {
	*member
	files   [2]*file
	results [2]*normal.Result
	// identical says that the stored bytes are the same.
	identical bool
	// faulty says that a side of it broke a check of its own.
	faulty bool
	// differs says that a check between the sides failed.
	differs bool
	// inner holds the files of an archive, unless it is damaged.
	inner   []*pair
	damaged bool
	pixels  pixelCount
	// explainedAs is the format that worded its findings, if that is not its own.
	explainedAs *format.Format
	// tally is set once its values have been paired.
	tally *measure.Tally
	// located holds its differences, if they were all located.
	located []normal.Difference
	// tuned is set if a tuned path gave the results.
	tuned *tuned.Outcome
}

// comparable reports whether both sides were read, and are each valid so far.
func (p *pair) comparable() bool {
	a, b := p.results[reference], p.results[candidate]
	return a != nil && b != nil && !p.faulty && !a.Unreadable && !b.Unreadable
}

// equal reports whether the normal forms of a comparable pair are the same.
func (p *pair) equal() bool {
	a, b := p.results[reference], p.results[candidate]
	return a == b || a.Summed && b.Summed && a.Sum == b.Sum && (p.tuned == nil || len(p.tuned.Unequal) == 0)
}

// A pairReader gives each pair of a comparison its results, by the exact path or a tuned one.
type pairReader struct{ *comparison }

// readPair reads both sides of a member, or perhaps only one if their bytes are the same.
func (c pairReader) readPair(ctx context.Context, w *worker, p *pair) error {
	defer c.advance(1)
	if p.isUnread() || p.isArchive() && !c.thorough {
		return nil
	}
	sources, err := c.loadPair(ctx, w, p)
	if err != nil || p.isArchive() {
		return err
	}
	done, err := c.readTuned(ctx, p, sources)
	if err == nil && !done {
		err = c.readExactly(ctx, p, sources)
	}
	if err != nil {
		return err
	}
	for side, result := range p.results {
		if result == nil {
			continue
		}
		if limit := c.options.Limits.Bytes; c.inflated[side].Add(result.Inflated) > limit {
			return c.failure(side, p.name, &LimitError{"bytes", limit})
		}
		c.raiseFaults(side, p)
	}
	return nil
}

func (c pairReader) readExactly(ctx context.Context, p *pair, sources [2]normal.Source) error {
	sameRoots := slices.Equal(c.sides[reference].roots, c.sides[candidate].roots)
	if !p.identical || !sameRoots && p.plan.UsesRoots() {
		return c.readSides(ctx, p, sources)
	}
	checkOnly := len(p.plan.Rules) == 0 && !c.options.Reuse
	err := c.readSide(ctx, reference, p, sources[reference], checkOnly)
	p.results[candidate] = p.results[reference]
	return err
}

func (c pairReader) loadPair(ctx context.Context, w *worker, p *pair) (sources [2]normal.Source, err error) {
	a, b := p.files[reference], p.files[candidate]
	for side, f := range p.files {
		switch {
		case f == nil:
		case !c.thorough:
			sources[side] = f.source() // not loaded, since a control seldom has to read it again
		default:
			sources[side], err = f.load(&w[side])
			if err != nil {
				return sources, c.failure(side, p.name, err)
			}
		}
	}
	switch {
	case a == nil || b == nil || a.compression != b.compression:
	case a == b:
		p.identical = true
	case a.review != nil || b.review != nil, !c.thorough && p.plan.HasTolerance() && a.kept != b.kept:
		// A control has altered one side, perhaps only at its end.
	case a.size == b.size || a.size == unknownSize || b.size == unknownSize:
		p.identical, err = sameBytes(ctx, sources)
		if err != nil {
			return sources, fmt.Errorf("%s: %w", p.name, c.nameLimit(err))
		}
	}
	return sources, nil
}

// readSides reads two large files at once, since there may be no other member to keep a core busy.
func (c pairReader) readSides(ctx context.Context, p *pair, sources [2]normal.Source) error {
	if f := p.files[candidate]; f == nil || f.size <= loadSize/8 {
		if err := c.readSide(ctx, reference, p, sources[reference], false); err != nil {
			return err
		}
		return c.readSide(ctx, candidate, p, sources[candidate], false)
	}
	group, ctx := errgroup.WithContext(ctx)
	for side, source := range sources {
		group.Go(func() error { return c.readSide(ctx, side, p, source, false) })
	}
	return group.Wait()
}

func (c *comparison) job(side int, p *pair, source normal.Source) normal.Job {
	return normal.Job{
		Plan: p.plan, Source: source, Settings: &c.settings, Roots: c.sides[side].roots, Store: c.logs,
		Altered: !c.thorough && !p.files[side].kept, Review: p.files[side].review,
	}
}

func (c pairReader) readSide(ctx context.Context, side int, p *pair, source normal.Source, checkOnly bool) (err error) {
	f := p.files[side]
	if f == nil {
		return nil
	}
	job := c.job(side, p, source)
	job.CheckOnly = checkOnly
	if !f.kept || p.plan.UsesRoots() && !slices.Equal(job.Roots, c.reference.roots) {
		p.results[side], err = normal.Read(ctx, job)
		return c.failure(side, p.name, err)
	}
	f.mu.Lock()
	defer f.mu.Unlock()
	if known := f.result; known == nil || !known.Summed && !known.Unreadable && !checkOnly {
		job.Store = c.store
		result, err := normal.Read(ctx, job)
		if err != nil {
			return c.failure(side, p.name, err)
		}
		f.result = result
	}
	p.results[side] = f.result
	return nil
}

func (c pairReader) raiseFaults(side int, p *pair) {
	result := p.results[side]
	for _, fault := range result.Faults {
		f := findingAt(Kind(fault.Check), p.name, fault.Rule, fault.Position)
		f.Side, f.Message = sideNames[side], fault.Message
		p.faulty = p.faulty || !c.disabled(Check(f.Kind))
		c.raise(f)
	}
	if result.Omitted > 0 {
		c.omit(result.Omitted)
	}
}

func findingAt(kind Kind, file string, rule *normal.Rule, at normal.Position) Finding {
	f := Finding{Kind: kind, File: file, At: at.At, Line: at.Line, Column: at.Column}
	if rule != nil {
		f.Rule = rule.Name
	}
	return f
}
