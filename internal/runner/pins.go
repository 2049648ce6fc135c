package runner

import (
	"context"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner/pin"
)

func pinPaths(p claim.Pin) []string {
	switch {
	case p.SameAs != "":
		return []string{p.Path, p.SameAs}
	case p.ListedIn != nil:
		return []string{p.Path, p.ListedIn.File}
	}
	return []string{p.Path}
}

func pinsAnInput(p claim.Pin) bool {
	return slices.ContainsFunc(pinPaths(p), func(text string) bool { return claimpath.Accepted(text).Folder == claimpath.Inputs })
}

// checkSourcePins comes before the inputs, so that a pinned archive is authenticated before it is unpacked.
func (s *session) checkSourcePins(ctx context.Context) error {
	s.pins = pin.NewChecker(func(text string) (string, error) {
		found, err := s.folders.locate(text)
		return found.String(), err
	})
	return s.checkPins(ctx, slices.DeleteFunc(slices.Clone(s.claim.Pins), pinsAnInput))
}

func (s *session) checkInputPins(ctx context.Context) error {
	return s.checkPins(ctx, slices.DeleteFunc(slices.Clone(s.claim.Pins), func(p claim.Pin) bool { return !pinsAnInput(p) }))
}

func (s *session) checkPins(ctx context.Context, pins []claim.Pin) error {
	s.status("checking pins")
	results, err := s.pins.Check(ctx, pins)
	s.result.Pins = append(s.result.Pins, results...)
	var failures []string
	for _, result := range results {
		if !result.OK {
			failures = append(failures, "pin "+result.Path+": "+result.Problem)
		}
	}
	if len(failures) > 0 {
		return &Failure{Drift, strings.Join(failures, "\n"),
			"the evidence is not what was pinned; if the change is meant, 'recheck pin " + s.claim.ID + "' records it"}
	}
	return err
}

// recheckPins holds the pinned files against the digests first seen.
func (s *session) recheckPins(ctx context.Context) error {
	changed, err := s.pins.Changed(ctx)
	if len(changed) == 0 {
		return err
	}
	const problem = "changed while the claim ran"
	failures := make([]string, len(changed))
	for i, path := range changed {
		failures[i] = "pin " + path + ": " + problem
	}
	for i := range s.result.Pins {
		if result := &s.result.Pins[i]; slices.Contains(changed, result.Path) {
			result.OK, result.Problem = false, problem
		}
	}
	return &Failure{Drift, strings.Join(failures, "\n"), "setup and the command must leave pinned files as they are"}
}

// isPinned reports whether a pin vouches for the path.
func (c *Claim) isPinned(path claimpath.Path) bool {
	return slices.ContainsFunc(c.Pins, func(p claim.Pin) bool { return claimpath.Accepted(p.Path).Covers(path) })
}
