package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/store/cache"
)

// PinsError says that a claim's evidence is not what its manifest pins or quotes.
type PinsError struct{ Reason string }

func (e *PinsError) Error() string { return e.Reason }

// Lint checks a claim's pins, quotations, policy and reference against its commit, if that is at hand.
// It runs nothing and fetches nothing. The notes say what it had to leave unchecked.
func Lint(ctx context.Context, store *cache.Cache, c *Claim) (notes []string, err error) {
	offline := &Runner{Cache: store, Options: Options{Offline: true}}
	run := offline.newRun(c, func(string) {})
	defer run.close()
	switch {
	case !run.advance(ctx, run.checkOut, run.checkPins(inSource)):
		lacksLFS := c.LFS && run.pins == nil
		if lacksLFS || run.workspace == nil || run.workspace.commit == nil {
			return []string{fmt.Sprintf("pins and replay not checked, since the commit is not at hand: %v", run.seen.Trouble)}, ctx.Err()
		}
	case !run.advance(ctx, run.placeInputs):
		if slices.ContainsFunc(c.Inputs, isDownload) {
			return []string{fmt.Sprintf("pins on inputs and replay not checked: %v", run.seen.Trouble)}, ctx.Err()
		}
	default:
		run.advance(ctx, run.checkPins(inInputs), run.seekQuotations, run.sealReference)
	}
	if decision := verdict.Decide(&run.seen); decision.Verdict == verdict.Drift {
		return nil, &PinsError{decision.Reason}
	}
	return nil, run.seen.Trouble
}
