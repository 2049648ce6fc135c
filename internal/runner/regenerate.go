package runner

import (
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// This file serves a replay with "regenerate", whose reference is the commit's own results. Review uses the same edits.

// borrowedObjects is the file through which git, in a checkout, finds the commit's objects.
const borrowedObjects = ".git/objects/info/alternates"

// WithoutResults returns the edits after which only the command can have made these files of the checkout.
// A notebook loses its outputs, and any other file is removed. Git loses its objects, so it cannot put them back.
// The edits suit the checkout as it is now, so call Restore first if anything has run.
func (p *PreparedClaim) WithoutResults(names []string) []Edit {
	var edits []Edit
	for _, name := range append(slices.Clone(names), borrowedObjects) {
		edit := Edit{File: claimpath.Checkout + "/" + name}
		if found, err := p.run.workspace.locate(edit.File); err != nil || !exists(found.file) {
			continue
		}
		if ipynb.IsNotebook(name) {
			edit.Rewrite = clearNotebook
		}
		edits = append(edits, edit)
	}
	return edits
}

func clearNotebook(cleared io.Writer, original io.Reader) error {
	saved, err := io.ReadAll(original)
	if err == nil {
		saved, _, err = ipynb.WithoutOutputs(saved)
	}
	if err == nil {
		_, err = cleared.Write(saved)
	}
	return err
}

// UseCommand replaces the command that Try runs, and the manifest's variables.
func (p *PreparedClaim) UseCommand(command []string, variables map[string]*string) {
	p.run.claim.Command, p.run.claim.Env = command, variables
}

// Described returns what is known of the run so far, such as its sandbox and its environment. It has no verdict.
func (p *PreparedClaim) Described() *Result { return p.run.result }

// removeResults is the stage that takes the results out of the checkout, once setup has run.
func (r *claimRun) removeResults(context.Context) error {
	if r.claim.Replay == nil || len(r.claim.Replay.Regenerate) == 0 {
		return nil
	}
	p := &PreparedClaim{r}
	for _, edit := range p.WithoutResults(r.claim.Replay.Regenerate) {
		if err := p.apply(edit); err != nil {
			return fmt.Errorf("cannot take %s out of the checkout: %w", edit.File, err)
		}
	}
	return nil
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
		found, err := r.workspace.locate(claimpath.Checkout + "/" + name)
		switch {
		case err != nil || found.file != filepath.Join(r.workspace.checkoutDir, name):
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
