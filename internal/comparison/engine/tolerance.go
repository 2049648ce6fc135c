package engine

import (
	"context"
	"fmt"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/comparison/measure"
	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/policy"
)

// checkTolerances holds each number under a tolerance against its partner on the other side.
func checkTolerances(ctx context.Context, c *comparison) error {
	return c.each(ctx, func(ctx context.Context, _ *worker, p *pair) error {
		if !p.comparable() || !p.plan.HasTolerance() {
			return nil
		}
		if p.tally == nil && p.results[reference] != p.results[candidate] && p.hasTolerated() {
			if err := c.measure(ctx, p); err != nil {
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

// measure pairs a member's values. If the normal forms are equal, the verdict rests
// on that, and so each number that they mask must have been held to its tolerance.
func (c *comparison) measure(ctx context.Context, p *pair) error {
	jobs := c.jobs(p)
	tally, err := normal.Measure(ctx, jobs[reference], jobs[candidate], p.equal())
	switch {
	case err != nil && p.equal():
		return err
	case err != nil:
		return ctx.Err() // The member differs anyway.
	}
	for i, rule := range p.plan.Rules {
		if masked := p.results[reference].Tallies[i].Masked; rule.Tolerance != nil && p.equal() && tally.Rules[i].Pairs != masked {
			return fmt.Errorf("only %d of the %d numbers of %s were paired; did the file change while it was being read?", tally.Rules[i].Pairs, masked, rule.Name)
		}
	}
	p.tally = tally
	return nil
}

// count pairs the values of a member that differs, only for the report.
func (c *comparison) count(ctx context.Context, p *pair) {
	if p.tally == nil && p.pixels.pixels == 0 {
		_ = c.measure(ctx, p) // Without it, the report has no counts.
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
		At: pair.Place.String(), Line: pair.Line, Abs: rounded(pair.Distance),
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
