package audit

import (
	"context"
	"slices"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file is for a document that the command brings up to date in place. It agrees with itself wherever the command leaves it alone.

// findSurvivors gives such a document other numbers. The lines that keep those were not made, and the other outputs must bear them out.
func (t *typing) findSurvivors(ctx context.Context) (*Unexplained, error) {
	otherNumbers := func(text string) string { return numeral.Replace(text, numeral.Numeral.Other) }
	for _, e := range t.account.Expected {
		ancestry, _ := t.run.Lineage().Of(e.Name)
		if !hasSuffix(e.Name, documents) || t.commit.Text(e.Name) == "" || !slices.Contains(ancestry.Stored, e.Name) {
			continue
		}
		edited, err := t.question.With(ctx, "the numbers of "+e.Name+" changed, to see which the command writes anew", experiment.Edit{File: e.Name, Rewrite: experiment.RewriteText(otherNumbers)})
		if err != nil {
			return nil, err
		}
		kept := tokensOf(experiment.AsText(experiment.StartOf(edited.Outputs[e.MadeAs].Path(), experiment.LongestText)))
		lines, _ := t.linesOf(ctx, e.Name) // It was read when it was compared.
		lines = slices.DeleteFunc(lines, func(l line) bool {
			return !edited.Broke && len(kept) > 0 && (len(numeral.In(l.text)) == 0 || !holdsRun(kept, tokensOf(otherNumbers(l.text))))
		})
		if why := t.without(ctx, e.MadeAs).whyNotBorne(ctx, e.Name, lines); why != "" {
			return &Unexplained{e.Name, why}, nil
		}
	}
	return nil, nil
}

// without returns the audit of the same run, had that not made one of its outputs.
func (a *Audit) without(ctx context.Context, output string) *Audit {
	other := *a
	other.passedOver = output
	other.readOutputs(ctx)
	return &other
}
