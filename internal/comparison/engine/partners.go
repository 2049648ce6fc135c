package engine

import (
	"bytes"
	"cmp"
	"context"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/format"
)

// checkPartners holds masked values against their partners on the other side:
// paddings and consistent tokens.
//
// Equal normal forms have their masks at the same paths, and values are logged in
// an order that no layout changes, so the two logs run side by side. Where the forms
// differ the member fails anyway, so its values are paired only until their positions part.
func checkPartners(ctx context.Context, c *comparison) error {
	err := c.each(ctx, func(ctx context.Context, _ *worker, p *pair) error {
		for i, rule := range p.plan.Rules {
			if p.comparable() && rule.Paired() && !rule.Vary.Consistent {
				if err := eachPartner(ctx, c, p, i, checkPadding); err != nil {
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
func eachPartner(ctx context.Context, c *comparison, p *pair, i int, check func(a, b normal.Value) (Kind, string)) error {
	a, b := p.results[reference].Tallies[i].Log.Reader(), p.results[candidate].Tallies[i].Log.Reader()
	equal := p.equal()
	if p.results[reference] == p.results[candidate] && !p.plan.Rules[i].Vary.Consistent {
		return nil
	}
	for raised := 0; ctx.Err() == nil && a.Next() && b.Next() && (equal || p.plan.Format.Shape == format.Values && a.Beside(b)); {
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
	return cmp.Or(ctx.Err(), a.Err(), b.Err())
}

// show leaves the quotes off a number in text.
func show(v normal.Value) string {
	if _, isNumber := v.Number(); isNumber {
		return normal.Shorten(string(v.Text), 0)
	}
	return v.String()
}

func checkPadding(a, b normal.Value) (Kind, string) {
	if len(a.Text) == 0 || len(b.Text) == 0 || bytes.Equal(normal.PaddingOf(a.Text), normal.PaddingOf(b.Text)) {
		return "", ""
	}
	return KindContent, "the padding repeats another character"
}
