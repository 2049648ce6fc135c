package audit

import (
	"context"
	"slices"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file explains the numbers in the code, its settings, its templates and the comments of its data that look measured. Each is taken for an old
// finding that was pasted in, unless it is cited, the run computes it too, or no result rests on it.

// findConstants changes all such numbers at once. If a result then moves, each must come out of the run as it was typed.
func (t *typing) findConstants(ctx context.Context) (*Unexplained, error) {
	var statements []statement
	for _, script := range t.scripts() {
		statements = append(statements, t.statementsOf(script)...)
	}
	for _, data := range t.read {
		statements = append(statements, t.remarksIn(data)...)
	}
	var suspects []suspect
	for _, s := range statements {
		if numbers := t.measuredIn(s); len(numbers) > 0 {
			suspects = append(suspects, suspect{s, numbers})
		}
	}
	if len(suspects) == 0 {
		return nil, nil
	}
	together, err := t.try(ctx, change{suspects: suspects})
	if err != nil || !together.Broke && len(together.Moved) == 0 {
		return nil, err
	}
	made, _ := t.madeIn(ctx, together.Run)
	for _, s := range suspects {
		s.numbers = slices.DeleteFunc(slices.Clone(s.numbers), func(n numeral.Numeral) bool {
			return n.Digits() > 2 && made.all.Give(n) || n.Value >= 10 && made.gives(n, wordsOf(s.code))
		})
		if len(s.numbers) == 0 {
			continue
		}
		// With several suspects, the results may rest on another alone.
		edited := together
		if alone := (change{suspects: []suspect{s}}); len(suspects) > 1 && t.mayTry(alone) {
			if edited, err = t.try(ctx, alone); err != nil {
				return nil, err
			}
		}
		if edited.Broke || len(edited.Moved) > 0 {
			return &Unexplained{s.script, restsOn(edited) + " rests on what is typed into " + s.script + " (" + excerpt.List(s.texts(), 3) + "), which the command does not compute and nothing cites"}, nil
		}
	}
	return nil, nil
}

func restsOn(edited *experiment.Edited) string {
	if len(edited.Moved) == 0 {
		return "the command"
	}
	return edited.Moved[0].Name
}
