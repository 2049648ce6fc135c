package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/comparison/tuned"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/policy"
)

// checkTolerances holds each number under a tolerance against its partner on the other side.
func checkTolerances(ctx context.Context, c *comparison) error {
	return c.each(ctx, func(ctx context.Context, _ *worker, p *pair) error {
		if !p.comparable() || !p.plan.HasTolerance() {
			return nil
		}
		if p.tuned == nil && p.results[reference] != p.results[candidate] && p.hasTolerated() {
			var err error
			p.tally, err = normal.Measure(ctx, c.jobs(p), p.results, p.equal())
			if err != nil {
				return fmt.Errorf("%s: %w", p.name, c.nameLimit(err))
			}
		}
		if p.tally != nil {
			c.raiseFailures(p)
		}
		return nil
	})
}

// hasTolerated reports whether any number of the reference is masked by a tolerance.
func (p *pair) hasTolerated() bool {
	for i, rule := range p.plan.Rules {
		if rule.Tolerance != nil && p.results[reference].Tallies[i].Masked > 0 {
			return true
		}
	}
	return false
}

// count pairs the values of a member that differs, only for the report. That has no counts if it fails.
func (c *comparison) count(ctx context.Context, p *pair, early *earlyCount) {
	if p.tally != nil || p.tuned != nil || p.pixels.pixels > 0 {
		return
	}
	if len(p.plan.Rules) == 0 && p.plan.Format.Shape != format.Values && !c.options.ExactOnly {
		if o, _ := tuned.Lines(ctx, c.jobs(p)); o != nil {
			p.tally = o.Tally
			return
		}
	}
	if early != nil && p.located != nil {
		if early.done.Wait() == nil {
			p.tally, _ = normal.CountFew(ctx, c.jobs(p)[reference], p.located, early.values)
		}
		return
	}
	early.stop()
	p.tally, _ = normal.Measure(ctx, c.jobs(p), p.results, false)
}

// An earlyCount counts the values of large JSON on another core, while its differences are being located.
type earlyCount struct {
	values int
	done   errgroup.Group
	cancel context.CancelFunc
}

// startCount returns nil for a member whose values have to be paired.
func (c *comparison) startCount(ctx context.Context, p *pair) *earlyCount {
	if f := p.plan.Format; !c.thorough || len(p.plan.Rules) > 0 || !f.Verbatim || f.Shape != format.Values || p.isSmall() {
		return nil
	}
	early, job := &earlyCount{}, c.jobs(p)[reference]
	ctx, early.cancel = context.WithCancel(ctx)
	early.done.Go(func() (err error) {
		early.values, err = normal.CountValues(ctx, job)
		return err
	})
	return early
}

func (e *earlyCount) stop() {
	if e != nil {
		e.cancel()
		_ = e.done.Wait() // The count is not wanted any more.
	}
}

func (c *comparison) jobs(p *pair) [2]normal.Job {
	return [2]normal.Job{c.job(reference, p, p.files[reference].source()), c.job(candidate, p, p.files[candidate].source())}
}

func (c *comparison) raiseFailures(p *pair) {
	for i, rule := range p.plan.Rules {
		held := &p.tally.Rules[i]
		for _, failure := range held.Failures {
			f := findingAt(KindTolerance, p.name, rule, normal.Position{At: failure.Selector(), Line: failure.Line})
			f.Reference, f.Candidate = normal.Shorten(failure.Written(reference), 0), normal.Shorten(failure.Written(candidate), 0)
			f.Message = fmt.Sprintf("the numbers are %s apart, which is beyond the tolerance (%s)", failure.Deviation(), describeTolerance(rule.Vary))
			if failure.Integers {
				f.Kind, f.Message = KindContent, "the integers differ, and every gives two integers no tolerance"
			}
			f.Message = labelled(placeIn(p.plan.Format, f.At), f.Message)
			p.differs = true
			c.raise(f)
		}
		c.omit(held.Failed - len(held.Failures))
	}
}

func describeTolerance(v *policy.Vary) string {
	switch {
	case v.Rel == "":
		return "abs " + string(v.Abs)
	case v.Abs == "":
		return "rel " + string(v.Rel)
	}
	return fmt.Sprintf("abs %s, rel %s", v.Abs, v.Rel)
}

// deviation returns the largest distance under the rule at an index, if that is a tolerance.
func (p *pair) deviation(i int) string {
	switch {
	case p.plan.Rules[i].Tolerance == nil || !p.comparable():
		return ""
	case p.tally == nil || p.tally.Rules[i].Widest.Distance == 0:
		return "0"
	}
	return p.tally.Rules[i].Widest.Deviation()
}

func (p *pair) numbersVary() bool {
	return p.tally != nil && slices.ContainsFunc(p.tally.Rules, func(r measure.Rule) bool { return r.Widest.Distance > 0 })
}

// summary gives a member's class and, if it differs, its counts.
func (p *pair) summary() Member {
	m := Member{File: p.name, Class: p.class()}
	switch t := p.tally; {
	case m.Class != Different:
	case p.pixels.differing > 0:
		m.Values, m.Differing = p.pixels.pixels, p.pixels.differing
	case t != nil && t.Differing > 0 && p.comparable():
		m.Values, m.Differing, m.MaxAbs, m.MaxRel = t.Values, t.Differing, rounded(t.MaxAbs), rounded(t.MaxRel)
		m.Largest = deviationOf(&t.Largest)
	}
	return m
}

func deviationOf(pair *measure.Pair) *Deviation {
	if pair.Distance == 0 {
		return nil
	}
	d := &Deviation{
		At: pair.String(), Line: pair.Line, Abs: rounded(pair.Distance),
		Reference: normal.Shorten(pair.Written(reference), 0), Candidate: normal.Shorten(pair.Written(candidate), 0),
	}
	if pair.Size > 0 {
		d.Rel = new(rounded(pair.Distance / pair.Size))
	}
	return d
}

// rounded keeps the digits of a distance that are sure, and keeps it finite, as JSON needs.
func rounded(f float64) float64 {
	const largest = 1e308
	f, _ = strconv.ParseFloat(strconv.FormatFloat(min(f, largest), 'e', 11, 64), 64)
	return f
}
