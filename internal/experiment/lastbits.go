package experiment

import (
	"context"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
)

// This file stands in for a processor that rounds otherwise. A result that moves with the last bits of its data may move with that too.

var otherProcessor = lazyregexp.New(`(?i)\b(?:aarch64|arm64|ppc64|apple (?:m\d|silicon)|graviton)`)

// WithOtherLastBits repeats the first run with each decimal of some data changed in its fifteenth digit.
// It makes no run unless the repository records another kind of processor, and leaves out one that fails.
func (r *Repeats) WithOtherLastBits(ctx context.Context, commit *Commit, data []string) ([]*Run, error) {
	const digits = 15
	first := r.Runs[0]
	records := where(commit.Names, func(name string) bool {
		return IsReadme(name) || KindOf(name) == Log || KindOf(name) == Document || isManuscript(name)
	})
	if first.duration() > slowRun || !otherProcessor().MatchString(commit.TextOf(records)) {
		return nil, nil
	}
	nudge := RewriteText(func(text string) string {
		return numeral.Replace(text, func(n numeral.Numeral) string {
			if !strings.Contains(n.Text, ".") || strings.ContainsAny(n.Text, "eE") || n.Value == 0 {
				return n.Text
			}
			return n.Text + strings.Repeat("0", max(0, digits-len(n.Text))) + "1"
		})
	})
	trial := first.partOf(first.Trial.For("with the last bits of the data changed, as another processor may round them"), writesAny(r.About))
	for _, name := range data {
		if commit.Text(name) != "" && SizeOf(commit.Path(name)) < mostCompared {
			trial.Edits = append(slices.Clip(trial.Edits), Edit{name, nudge})
		}
	}
	run, err := r.Runner.Run(ctx, trial)
	if err != nil || run.Failure != nil {
		return nil, err
	}
	return []*Run{run}, nil
}
