package runner

import (
	"fmt"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// This file serves a side whose "tree" is a list. It is compared as one folder, in which each path keeps its name.

// copyTrees makes the reference of several committed files and folders, and returns its folder.
func (r *reference) copyTrees() (string, error) {
	folder := filepath.Join(r.folder(), "trees")
	for _, text := range r.claim.Replay.Reference.Trees {
		found, err := r.workspace.locateCommitted(text)
		if err == nil {
			err = snapshot.Copy(filepath.Join(folder, found.Name), found.file)
		}
		if err != nil {
			return "", fmt.Errorf("the replay's reference is invalid: %w", err)
		}
	}
	return folder, nil
}

// gatherTrees copies the last step's outputs into one folder, or else says which of them it did not make.
func (r *reference) gatherTrees() (folder string, absent *verdict.Replay, err error) {
	folder = filepath.Join(r.workspace.private, "candidate")
	if err := snapshot.Remove(folder); err != nil {
		return "", nil, err
	}
	for _, text := range r.claim.Replay.Candidate.Trees {
		made, absent := r.locateOutput(text)
		if absent != nil {
			return "", absent, nil
		}
		if err := snapshot.Copy(filepath.Join(folder, claimpath.Accepted(text).Name), made); err != nil {
			return "", nil, err
		}
	}
	return folder, nil, nil
}
