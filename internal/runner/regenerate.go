package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// This file serves a replay with "regenerate", whose reference is the commit's own results.

// removeResults is the stage that takes the results out of the checkout, once setup has run.
func (r *claimRun) removeResults(context.Context) error {
	if r.claim.Replay == nil || len(r.claim.Replay.Regenerate) == 0 {
		return nil
	}
	trial := experiment.Trial{WithoutHistory: true}.Without(slices.Concat(r.claim.Replay.Regenerate, r.claim.Replay.Remove)...)
	return errors.Join(r.workspace.alter(trial), r.workspace.forgetRemoved())
}

// copyResults makes the reference of the commit's own results, and returns its folder.
func (r *reference) copyResults() (string, error) {
	folder := filepath.Join(r.folder(), "results")
	for _, name := range r.claim.Replay.Regenerate {
		found, err := r.workspace.locateCommitted(claimpath.Checkout + "/" + name)
		if err == nil {
			err = snapshot.Copy(filepath.Join(folder, name), found.file)
		}
		if err != nil {
			return "", fmt.Errorf("the replay's reference is invalid: %w", err)
		}
	}
	return folder, nil
}

// gatherResults copies what the last step made of the results into one folder, or else says which it did not make.
func (r *reference) gatherResults() (folder string, absent *verdict.Replay, err error) {
	folder = filepath.Join(r.workspace.private, "regenerated")
	if err := snapshot.Remove(folder); err != nil {
		return "", nil, err
	}
	for _, name := range r.claim.Replay.Regenerate {
		madeAs := r.madeAs(name)
		found, err := r.workspace.locate(claimpath.Checkout + "/" + madeAs)
		switch {
		case err != nil || found.file != filepath.Join(r.workspace.checkoutDir, madeAs):
			return "", &verdict.Replay{Symlinked: name}, nil //nolint:nilerr // the command's doing, and no trouble of recheck's
		case !exists(found.file):
			return "", &verdict.Replay{NotMade: name}, nil
		}
		if err := snapshot.Copy(filepath.Join(folder, name), found.file); err != nil {
			return "", nil, err
		}
	}
	return folder, nil, nil
}

// madeAs returns the name under which the last step made a result. A stored file that its glob happens to match is not that.
func (r *reference) madeAs(name string) string {
	pattern, renamed := r.claim.Replay.MadeAs[name]
	if !renamed {
		return name
	}
	matches, _ := fs.Glob(os.DirFS(r.workspace.checkoutDir), pattern) // The manifest's reader has checked the pattern.
	matches = slices.DeleteFunc(matches, func(match string) bool {
		wasRemoved := slices.Contains(r.claim.Replay.Regenerate, match) || slices.Contains(r.claim.Replay.Remove, match)
		return r.workspace.checkout.Snapshot.Has(match) && !wasRemoved
	})
	if len(matches) != 1 {
		return name
	}
	return matches[0]
}
