package runner

import (
	"context"
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/store/cache"
)

// Lint checks a claim's pins, policy and reference against its commit, if that is at hand.
// It runs nothing and fetches nothing. The notes say what it had to leave unchecked.
func Lint(ctx context.Context, store *cache.Cache, c *Claim) (notes []string, err error) {
	offline := &Runner{Cache: store, Options: Options{Offline: true}}
	s := offline.newSession(c, func(string) {})
	defer s.cleanUp()
	if err := s.fetchCommit(ctx); err != nil {
		return []string{fmt.Sprintf("pins and replay not checked, since the commit is not at hand: %v", err)}, ctx.Err()
	}
	if err := inOrder(ctx, s.placeSource, s.checkSourcePins); err != nil {
		return nil, err
	}
	if err := s.placeInputs(ctx); err != nil {
		if slices.ContainsFunc(c.Inputs, isDownload) {
			return []string{fmt.Sprintf("pins on inputs and replay not checked: %v", err)}, ctx.Err()
		}
		return nil, err
	}
	return nil, inOrder(ctx, s.checkInputPins, s.sealReference)
}
