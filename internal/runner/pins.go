package runner

import (
	"slices"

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

// inInputs reports whether a pin reaches into {inputs}.
func inInputs(p claim.Pin) bool {
	return slices.ContainsFunc(pinPaths(p), func(text string) bool { return claimpath.Accepted(text).Folder == claimpath.Inputs })
}

// inSource reports whether a pin can be checked before the inputs are placed.
func inSource(p claim.Pin) bool { return !inInputs(p) }

func (f *folders) pinChecker() *pin.Checker {
	return pin.NewChecker(func(text string) (string, error) {
		found, err := f.locate(text)
		return found.String(), err
	})
}

// isPinned reports whether a pin vouches for the path.
func (c *Claim) isPinned(path claimpath.Path) bool {
	return slices.ContainsFunc(c.Pins, func(p claim.Pin) bool { return claimpath.Accepted(p.Path).Covers(path) })
}
