package engine

import (
	"cmp"
	"context"
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/comparison/normal"
)

// A list is what one place of a same rule selects in one file.
type list struct {
	file  string
	rule  *normal.Rule
	tally normal.Tally
}

func (l list) isText() bool { return len(l.rule.Place.At) == 0 || l.rule.Place.Match != "" }

// checkSame checks the same rules on each side.
func checkSame(ctx context.Context, c *comparison) error {
	for side := range c.sides {
		byRule := map[*normal.Rule][]list{}
		for _, p := range c.pairs {
			for i, rule := range p.plan.Rules {
				// Where a file is unreadable or the place selects nothing, that is the finding.
				if r := p.results[side]; rule.Same != nil && r != nil && !r.Unreadable && r.Tallies[i].Selected > 0 {
					byRule[rule] = append(byRule[rule], list{p.name, rule, r.Tallies[i]})
				}
			}
		}
		groups := map[string][]list{}
		for _, rule := range c.planner.rules {
			if rule.Same != nil {
				groups[rule.Name] = append(groups[rule.Name], byRule[rule]...)
			}
		}
		for _, lists := range groups {
			if err := cmp.Or(ctx.Err(), checkLists(c, side, lists)); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkLists holds each list against the first of its sort. Among JSON values
// equality is transitive, and among texts too, but not across them: "1" is both 1 and 1.0.
func checkLists(c *comparison, side int, lists []list) error {
	for i := 1; i < len(lists); i++ {
		first := slices.IndexFunc(lists, func(l list) bool { return l.isText() == lists[i].isText() })
		if first == i {
			first = 0
		}
		if err := checkTwoLists(c, side, lists[first], lists[i]); err != nil {
			return err
		}
	}
	return nil
}

func checkTwoLists(c *comparison, side int, first, other list) error {
	raise := func(at normal.Position, message string) {
		f := findingAt(KindSame, other.file, other.rule, at)
		f.Side, f.Message = sideNames[side], message
		c.raise(f)
	}
	if first.tally.Selected != other.tally.Selected {
		raise(normal.Position{At: other.rule.At}, fmt.Sprintf("the number of values is %d for %s, but %d for %s in %s, which must be the same",
			other.tally.Selected, other.rule.Where(), first.tally.Selected, first.rule.Where(), first.file))
		return nil
	}
	a, b := first.tally.Log.Reader(), other.tally.Log.Reader()
	for raised := 0; a.Next() && b.Next(); {
		if a.SameAs(b.Value) {
			continue
		}
		raised++
		if raised > maxPerRule {
			c.omit(1)
			continue
		}
		message := fmt.Sprintf("is %s, but must be the same as %s, which is %s", b.Value, where(first.file, a.Position()), a.Value)
		if a.String() == b.String() {
			message = fmt.Sprintf("is %s that differs from the one at %s, but must be the same", b.Kind, where(first.file, a.Position()))
		}
		raise(b.Position(), message)
	}
	return cmp.Or(a.Err(), b.Err())
}

func where(file string, at normal.Position) string {
	if at.Line > 0 {
		return fmt.Sprintf("%s line %d", file, at.Line)
	}
	return file + " " + at.At
}
