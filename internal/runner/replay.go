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
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/policy"
)

// replay is what the outputs are compared with, taken before anything runs.
type replay struct {
	policy    *policy.Policy
	reference compare.Paths
	// copies maps each file or folder of the reference to its private copy.
	copies map[string]string
	// seal tells whether an unconfined command found those copies and changed them.
	seal string
	// given holds the digests of the candidate's @ members that are inputs.
	given map[string]string
	// expected is where each of the candidate's paths led before the command.
	expected map[string]string
}

func (s *session) referenceFolder() string { return filepath.Join(s.folders.private, "reference") }

// sealReference takes the policy and the reference out of the reach of all that will run.
func (s *session) sealReference(ctx context.Context) (err error) {
	declared := s.claim.Replay
	if declared == nil {
		return nil
	}
	s.status("taking the reference")
	r := &replay{copies: map[string]string{}, given: map[string]string{}, expected: map[string]string{}}
	s.replay = r
	r.policy, err = s.readPolicy(declared.Policy)
	if err != nil {
		return fmt.Errorf("the replay's policy is invalid: %w", err)
	}
	r.reference = compare.Paths{Roots: declared.Reference.Roots, With: map[string]string{}}
	r.reference.Tree, err = s.copyReference(declared.Reference.Tree)
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(declared.Reference.With)) {
		r.reference.With[name], err = s.copyReference(declared.Reference.With[name])
		if err != nil {
			return err
		}
	}
	for _, text := range declared.Candidate.With {
		if digest := s.inputDigest(ctx, text); digest != "" {
			r.given[text] = digest
		}
	}
	r.seal, err = snapshot.Fingerprint(s.referenceFolder())
	return err
}

func (s *session) readPolicy(text string) (*policy.Policy, error) {
	found, err := s.locateCommitted(text)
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

func (s *session) copyReference(text string) (string, error) {
	found, err := s.locateCommitted(text)
	if err != nil {
		return "", fmt.Errorf("the replay's reference is invalid: %w", err)
	}
	copied, ok := s.replay.copies[found.file]
	if !ok {
		// The copy keeps its name, which decides its format.
		copied = filepath.Join(s.referenceFolder(), strconv.Itoa(len(s.replay.copies)), filepath.Base(found.Name))
		if err := snapshot.Copy(copied, found.file); err != nil {
			return "", fmt.Errorf("cannot copy the reference %s: %w", text, err)
		}
		s.replay.copies[found.file] = copied
	}
	found.file = copied
	return found.String(), nil
}

// inputDigest returns the digest of a file under {inputs}, and "" for anything else.
func (s *session) inputDigest(ctx context.Context, text string) string {
	found, err := s.folders.locate(text)
	if err != nil || !isInside(found.file, s.folders.inputs) {
		return ""
	}
	content, _ := pin.Of(ctx, found.String())
	return content.SHA256
}

func isStream(text string) bool { return text == claimpath.Stdout || text == claimpath.Stderr }

// requireFreshCandidate makes sure that what will be compared can only be the command's work.
func (s *session) requireFreshCandidate(ctx context.Context) error {
	if s.replay == nil {
		return nil
	}
	candidate := s.claim.Replay.Candidate
	for i, text := range append([]string{candidate.Tree}, slices.Sorted(maps.Values(candidate.With))...) {
		if isStream(text) {
			continue
		}
		found, err := s.folders.locate(text)
		if err != nil {
			return err
		}
		s.replay.expected[text] = found.file
		switch {
		case !exists(found.file):
		case i == 0:
			return &Failure{Unverifiable, "the candidate tree " + text + " exists before the command, so it may not be the command's work",
				"have the command write to a new folder, such as {work}/out"}
		case !s.claim.isPinned(found.Path) && !s.isUntouchedInput(ctx, text):
			return &Failure{Unverifiable, "the candidate's file " + text + " exists before the command, and is neither an input nor pinned",
				"pin it, or have the command make it"}
		}
	}
	return nil
}

func (s *session) isUntouchedInput(ctx context.Context, text string) bool {
	digest, ok := s.replay.given[text]
	return ok && digest == s.inputDigest(ctx, text)
}

// compareReplay holds the command's outputs against the reference, and runs the derived controls.
func (s *session) compareReplay(ctx context.Context) (err error) {
	if s.replay == nil {
		return nil
	}
	s.result.Replay, err = s.compare(ctx, true)
	if err != nil {
		return err
	}
	return judgeReplay(s.result.Replay)
}

// replayDrifts reports whether the outputs of a control's run would make the claim DRIFT.
func (s *session) replayDrifts(ctx context.Context) (bool, error) {
	drift, err := s.replayDrift(ctx)
	return drift != nil, err
}

// replayDrift returns the comparison of such outputs, and nil for any others.
func (s *session) replayDrift(ctx context.Context) (*compare.Report, error) {
	report, err := s.compare(ctx, false)
	if err == nil {
		err = judgeReplay(report)
	}
	if failure, ok := errors.AsType[*Failure](err); ok && failure.Verdict == Drift {
		if hasNoRoom(s.folders.private) {
			return nil, &Failure{Unverifiable, "the replay differs, with no space left on the disk", freeSpaceAdvice}
		}
		return report, nil
	}
	return nil, err
}

func judgeReplay(report *compare.Report) error {
	const next = "if a difference is honest, declare it in the policy; --keep DIR saves the outputs for 'recheck compare'"
	switch {
	case report.Verdict == compare.Match:
		return nil
	case report.Verdict == compare.Unproven:
		return &Failure{Unproven, "the replay matches, but a derived control misbehaved", "tighten the policy where the control names it"}
	case slices.Contains(report.InvalidSides, compare.Reference):
		return &Failure{Unverifiable, "the replay's reference is invalid under its policy", "mend the reference or the policy"}
	case report.Verdict == compare.Invalid:
		return &Failure{Drift, "the replay's outputs are invalid under the policy", next}
	}
	return &Failure{Drift, "the replay differs from its reference", next}
}

func (s *session) compare(ctx context.Context, controls bool) (*compare.Report, error) {
	if seal, err := snapshot.Fingerprint(s.referenceFolder()); err != nil || seal != s.replay.seal {
		return nil, errors.New("recheck's private copy of the reference was changed while the claim ran")
	}
	candidate, err := s.candidate()
	if err != nil {
		return nil, err
	}
	report, err := compare.RunPaths(ctx, s.replay.reference, candidate, s.replay.policy, compare.Options{
		Limits:   s.runner.Limits,
		Controls: controls,
		Progress: func(p compare.Progress) { s.status(fmt.Sprintf("replay: %s, %d of %d", p.Stage, p.Done, p.Total)) },
	})
	if passed, ok := errors.AsType[*compare.LimitError](err); ok {
		return nil, &Failure{Unverifiable, "cannot compare the replay: " + err.Error(), "raise the limit with --max-" + passed.Limit}
	} else if err != nil {
		return nil, fmt.Errorf("cannot compare the replay: %w", err)
	}
	return report, nil
}

func (s *session) candidate() (paths compare.Paths, err error) {
	declared := s.claim.Replay.Candidate
	paths = compare.Paths{Roots: map[string]string{}, With: map[string]string{}}
	for name, root := range declared.Roots {
		paths.Roots[name] = s.fill(root)
		if paths.Roots[name] != root {
			paths.Roots[name] = filepath.Clean(paths.Roots[name])
		}
	}
	paths.Tree, err = s.locateOutput(declared.Tree)
	if err != nil {
		return paths, err
	}
	for _, name := range slices.Sorted(maps.Keys(declared.With)) {
		paths.With[name], err = s.locateOutput(declared.With[name])
		if err != nil {
			return paths, err
		}
	}
	return paths, nil
}

func (s *session) locateOutput(text string) (string, error) {
	if isStream(text) {
		return s.outputFile(text), nil
	}
	found, err := s.folders.locate(text)
	switch {
	case err != nil || found.file != s.replay.expected[text]:
		return "", &Failure{Drift, "the replay's outputs are invalid: the command made " + text + " a symlink, or put it behind one",
			"have the command write real files"}
	case !exists(found.file):
		return "", &Failure{Drift, "the replay's outputs are invalid: the command did not make " + text,
			"--keep DIR shows what it did make"}
	}
	return found.String(), nil
}
