package engine

import (
	"context"
	"fmt"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/policy"
)

// A token is a text that one rule selects. Each rule has a renaming of its own.
type token struct {
	rule *policy.Vary
	text string
}

// A renaming maps the tokens of each side to those of the other.
type renaming [2]map[token]string

// conflict says why two tokens cannot be partners, if they cannot.
func (r renaming) conflict(rule *policy.Vary, texts [2]string) string {
	if other, ok := r[reference][token{rule, texts[reference]}]; ok && other != texts[candidate] {
		return fmt.Sprintf("elsewhere the reference's token became %q; a token must be renamed the same way throughout", normal.Shorten(other, 0))
	}
	if other, ok := r[candidate][token{rule, texts[candidate]}]; ok && other != texts[reference] {
		return fmt.Sprintf("elsewhere the candidate's token stands for %q; different tokens must stay different", normal.Shorten(other, 0))
	}
	return ""
}

// join makes two tokens partners, or says why they cannot be.
func (r renaming) join(rule *policy.Vary, texts [2]string) string {
	problem := r.conflict(rule, texts)
	if problem == "" {
		r[reference][token{rule, texts[reference]}] = texts[candidate]
		r[candidate][token{rule, texts[candidate]}] = texts[reference]
	}
	return problem
}

// checkRenamings demands one renaming, one to one, for all that a consistent rule selects.
func checkRenamings(ctx context.Context, c *comparison) error {
	names := renaming{{}, {}}
	var loose [2][]*row
	for _, p := range c.pairs {
		if len(p.plan.Rules) == 0 || !p.comparable() {
			continue
		}
		for i, rule := range p.plan.Rules {
			if rule.Vary == nil || !rule.Vary.Consistent {
				continue
			}
			err := eachPartner(ctx, c, p, i, func(a, b normal.Value) (Kind, string) {
				return KindRenaming, names.join(rule.Vary, [2]string{string(a.Text), string(b.Text)})
			})
			if err != nil {
				return err
			}
		}
		for side := 0; side < len(loose) && p.equal(); side++ {
			for _, r := range p.results[side].Rows {
				loose[side] = append(loose[side], &row{Row: r, pair: p})
			}
		}
	}
	if len(loose[reference]) == 0 {
		return nil
	}
	return matchRows(ctx, c, names, loose)
}
