package engine

import (
	"bytes"
	"cmp"
	"context"
	"fmt"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/policy"
)

// checkPartners holds masked values against their partners on the other side:
// numbers with a tolerance, paddings and consistent tokens.
//
// Equal normal forms have their masks at the same paths, and values are logged in
// an order that no layout changes, so the two logs run side by side. Where the forms
// differ the member fails anyway, so its values are paired only until their positions part.
func checkPartners(ctx context.Context, c *comparison) error {
	err := c.each(ctx, func(_ context.Context, _ *worker, p *pair) error {
		for i, rule := range p.plan.Rules {
			if p.comparable() && rule.Paired() && !rule.Vary.Consistent {
				if err := checkValues(c, p, i); err != nil {
					return err
				}
			}
		}
		return nil
	})
	if err != nil {
		return err
	}
	return checkRenamings(ctx, c)
}

// eachPartner calls check for the values of a rule, and raises what it returns.
func eachPartner(c *comparison, p *pair, i int, check func(a, b normal.Value) (Kind, string)) error {
	a, b := p.results[reference].Tallies[i].Log.Reader(), p.results[candidate].Tallies[i].Log.Reader()
	equal := p.equal()
	if p.results[reference] == p.results[candidate] && !p.plan.Rules[i].Vary.Consistent {
		return nil
	}
	for raised := 0; a.Next() && b.Next() && (equal || p.plan.Format.Shape == format.Values && a.Beside(b)); {
		kind, problem := check(a.Value, b.Value)
		if problem == "" {
			continue
		}
		p.differs, raised = true, raised+1
		if raised > maxPerRule {
			c.omit(1)
			continue
		}
		f := findingAt(kind, p.name, p.plan.Rules[i], a.Position())
		f.Message, f.Reference, f.Candidate = problem, show(a.Value), show(b.Value)
		c.raise(f)
	}
	return cmp.Or(a.Err(), b.Err())
}

// show leaves the quotes off a number in text.
func show(v normal.Value) string {
	if _, isNumber := v.Number(); isNumber {
		return normal.Shorten(string(v.Text), 0)
	}
	return v.String()
}

func checkValues(c *comparison, p *pair, i int) error {
	rule := p.plan.Rules[i]
	if rule.Tolerance == nil {
		return eachPartner(c, p, i, checkPadding)
	}
	var largest decimal.Deviation
	err := eachPartner(c, p, i, func(a, b normal.Value) (Kind, string) {
		before, _ := a.Number()
		after, _ := b.Number()
		largest.Add(before, after)
		if rule.Tolerance.Admits(before, after) {
			return "", ""
		}
		var deviation decimal.Deviation
		deviation.Add(before, after)
		return KindTolerance, fmt.Sprintf("the numbers are %s apart, which is beyond the tolerance (%s)", &deviation, describeTolerance(rule.Vary))
	})
	if p.deviations == nil {
		p.deviations = map[*normal.Rule]string{}
	}
	p.deviations[rule] = largest.String()
	return err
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

func checkPadding(a, b normal.Value) (Kind, string) {
	if len(a.Text) == 0 || len(b.Text) == 0 || bytes.Equal(normal.PaddingOf(a.Text), normal.PaddingOf(b.Text)) {
		return "", ""
	}
	return KindContent, "the padding repeats another character"
}
