package cli

import (
	"context"
	"errors"
	"slices"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
)

const urlHelp = `

With a Git repository's URL, no clone is needed: the claims are those in its
recheck folder, at REV (a branch, a tag or a full SHA) or else at its HEAD.`

// findClaims loads the claims that the arguments name. If it returns an origin, the caller closes it.
func findClaims(ctx context.Context, console *report.Console, names []string, offline bool) ([]*runner.Claim, *runner.Origin, error) {
	if !slices.ContainsFunc(names, runner.IsURL) {
		claims, err := new(runner.Finder).Claims(ctx, names)
		return claims, nil, err
	}
	if slices.ContainsFunc(names[1:], runner.IsURL) {
		return nil, nil, errors.New("a URL must come first, and only ids may follow it")
	}
	store, err := openCache()
	if err != nil {
		return nil, nil, failed(err)
	}
	task := console.Start("fetching")
	origin, err := runner.OpenOrigin(ctx, store, names[0], offline, task.Status)
	task.Done()
	if err != nil {
		return nil, nil, err
	}
	claims, err := origin.Claims(names[1:])
	if err != nil {
		origin.Close()
		return nil, nil, err
	}
	return claims, origin, nil
}
