package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/policy"
)

// A reference is what the outputs are compared with, taken before anything runs.
type reference struct {
	claim     *Claim
	workspace *workspace
	limits    compare.Limits
	status    func(string)

	policy *policy.Policy
	paths  compare.Paths
	// copies maps each file or folder of the reference to its private copy.
	copies map[string]string
	// seal tells whether an unconfined command found those copies and changed them.
	seal string
	// given holds the digests of the candidate's @ members that are inputs.
	given map[string]string
	// expected is where each of the candidate's paths led before the command.
	expected map[string]string
}

func (r *reference) folder() string { return filepath.Join(r.workspace.private, "reference") }

// sealReference takes the policy and the reference out of the reach of all that will run.
func sealReference(ctx context.Context, c *Claim, w *workspace, limits compare.Limits, status func(string)) (_ *reference, err error) {
	declared := c.Replay
	r := &reference{
		claim: c, workspace: w, limits: limits, status: status,
		copies: map[string]string{}, given: map[string]string{}, expected: map[string]string{},
	}
	r.policy, err = r.readPolicy(declared.Policy)
	if err != nil {
		return nil, fmt.Errorf("the replay's policy is invalid: %w", err)
	}
	r.paths = compare.Paths{Roots: declared.Reference.Roots, With: map[string]string{}}
	switch {
	case len(declared.Regenerate) > 0:
		r.paths.Tree, err = r.copyResults()
	case len(declared.Reference.Trees) > 0:
		r.paths.Tree, err = r.copyTrees()
	default:
		r.paths.Tree, err = r.copyReference(declared.Reference.Tree)
	}
	if err != nil {
		return nil, err
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Reference.With)) {
		r.paths.With[name], err = r.copyReference(declared.Reference.With[name])
		if err != nil {
			return nil, err
		}
	}
	for _, text := range declared.Candidate.With {
		if digest := r.inputDigest(ctx, text); digest != "" {
			r.given[text] = digest
		}
	}
	r.seal, err = snapshot.Fingerprint(r.folder())
	return r, err
}

func (r *reference) readPolicy(text string) (*policy.Policy, error) {
	found, err := r.workspace.locateCommitted(text)
	if err != nil {
		return nil, err
	}
	file, err := tree.OpenFile(found.String(), tree.Limits{})
	if err != nil {
		return nil, err
	}
	defer file.Close()
	saved, err := io.ReadAll(io.LimitReader(file, document.MaxBytes+1))
	if err != nil {
		return nil, err
	}
	return policy.Parse(text, saved)
}

func (r *reference) copyReference(text string) (string, error) {
	found, err := r.workspace.locateCommitted(text)
	if err != nil {
		return "", fmt.Errorf("the replay's reference is invalid: %w", err)
	}
	copied, ok := r.copies[found.file]
	if !ok {
		// The copy keeps its name, which decides its format.
		copied = filepath.Join(r.folder(), strconv.Itoa(len(r.copies)), filepath.Base(found.Name))
		if err := snapshot.Copy(copied, found.file); err != nil {
			return "", fmt.Errorf("cannot copy the reference %s: %w", text, err)
		}
		r.copies[found.file] = copied
	}
	found.file = copied
	return found.String(), nil
}

// inputDigest returns the digest of a file under {inputs}, and "" for anything else.
func (r *reference) inputDigest(ctx context.Context, text string) string {
	found, err := r.workspace.locate(text)
	if err != nil || !isInside(found.file, r.workspace.inputs) {
		return ""
	}
	content, _ := pin.Of(ctx, found.String())
	return content.SHA256
}

func isStream(text string) bool { return text == claimpath.Stdout || text == claimpath.Stderr }

// requireFreshCandidate makes sure that what will be compared can only be the command's work.
// A claim with no replay has a nil reference, and nothing to require.
func (r *reference) requireFreshCandidate(ctx context.Context) error {
	if r == nil || len(r.claim.Replay.Regenerate) > 0 {
		return nil
	}
	candidate := r.claim.Replay.Candidate
	trees := candidate.Trees
	if trees == nil {
		trees = []string{candidate.Tree}
	}
	for i, text := range slices.Concat(trees, slices.Sorted(maps.Values(candidate.With))) {
		if isStream(text) {
			continue
		}
		found, err := r.workspace.locate(text)
		if err != nil {
			return err
		}
		r.expected[text] = found.file
		switch {
		case !exists(found.file):
		case i < len(trees):
			return obstacle.New("the candidate tree "+text+" exists before the command, so it may not be the command's work",
				"have the command write to a new folder, such as {work}/out")
		case !r.claim.isPinned(found.Path) && !r.isUntouchedInput(ctx, text):
			return obstacle.New("the candidate's file "+text+" exists before the command, and is neither an input nor pinned",
				"pin it, or have the command make it")
		}
	}
	return nil
}

func (r *reference) isUntouchedInput(ctx context.Context, text string) bool {
	digest, ok := r.given[text]
	return ok && digest == r.inputDigest(ctx, text)
}

// Whether a comparison runs the policy's derived controls too.
const (
	plainly             = false
	withDerivedControls = true
)

// compare holds the outputs of the last step against the reference.
func (r *reference) compare(ctx context.Context, e *executor, controls bool) (*verdict.Replay, error) {
	if seal, err := snapshot.Fingerprint(r.folder()); err != nil || seal != r.seal {
		return nil, errors.New("recheck's private copy of the reference was changed while the claim ran")
	}
	candidate, absent := r.candidate(e)
	var err error
	if len(r.claim.Replay.Regenerate) > 0 {
		candidate.Tree, absent, err = r.gatherResults()
	} else if absent == nil && len(r.claim.Replay.Candidate.Trees) > 0 {
		candidate.Tree, absent, err = r.gatherTrees()
	}
	if absent != nil || err != nil {
		return absent, err
	}
	report, err := compare.RunPaths(ctx, r.paths, candidate, r.policy, compare.Options{
		Limits:   r.limits,
		Controls: controls,
		Progress: func(p compare.Progress) { r.status(fmt.Sprintf("replay: %s, %d of %d", p.Stage, p.Done, p.Total)) },
	})
	if passed, ok := errors.AsType[*compare.LimitError](err); ok {
		return nil, obstacle.New("cannot compare the replay: "+err.Error(), "raise the limit with --max-"+passed.Limit)
	} else if err != nil {
		return nil, fmt.Errorf("cannot compare the replay: %w", err)
	}
	return &verdict.Replay{Report: report}, nil
}

// candidate finds the step's outputs, or else says which of them is not where it should be.
func (r *reference) candidate(e *executor) (paths compare.Paths, absent *verdict.Replay) {
	declared := r.claim.Replay.Candidate
	paths = compare.Paths{Roots: map[string]string{}, With: map[string]string{}}
	for name, root := range declared.Roots {
		paths.Roots[name] = e.fill(root)
		if paths.Roots[name] != root {
			paths.Roots[name] = filepath.Clean(paths.Roots[name])
		}
	}
	if declared.Tree != "" {
		paths.Tree, absent = r.locateOutput(declared.Tree)
	}
	for _, name := range slices.Sorted(maps.Keys(declared.With)) {
		if absent == nil {
			paths.With[name], absent = r.locateOutput(declared.With[name])
		}
	}
	return paths, absent
}

func (r *reference) locateOutput(text string) (path string, absent *verdict.Replay) {
	if isStream(text) {
		return r.workspace.outputFile(text), nil
	}
	found, err := r.workspace.locate(text)
	switch {
	case err != nil || found.file != r.expected[text]:
		return "", &verdict.Replay{Symlinked: text}
	case !exists(found.file):
		return "", &verdict.Replay{NotMade: text}
	}
	return found.String(), nil
}
