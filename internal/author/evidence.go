package author

import (
	"cmp"
	"context"
	"errors"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/runner"
)

// Limits on the search for the files that the command depends on.
const (
	mostPins       = 1000
	mostCandidates = 5000
	mostRemovals   = 60
)

// searcher tries the command on changed evidence, in the folders of the last run.
type searcher struct {
	*author
	// deadline is when the search under way starts no more runs.
	deadline time.Time
	runsLeft int
	// cutShort says that the search under way met its deadline or its count of runs.
	cutShort bool
}

// search settles the evidence, the controls, the pins and what else the claim reads.
func (a *author) search(ctx context.Context) error {
	compared := slices.Sorted(maps.Keys(a.survey.withDigests))
	if len(a.outputs) > 0 {
		if err := a.prepareReplay(ctx, compared); err != nil {
			return err
		}
	}
	s := &searcher{author: a}
	if left := s.leftOut(); len(left) > 0 {
		s.notef("it ran without what is not committed: %s", s.list(left))
	}
	evidence, others, err := s.findEvidence(ctx)
	if err != nil {
		return err
	}
	controls, err := s.findControls(ctx, slices.Concat(evidence, others))
	if err != nil {
		return err
	}
	for _, c := range controls {
		evidence = appendNew(evidence, c.Mutate.File)
	}
	if err := errors.Join(s.pin(ctx, appendNew(evidence, compared...)), s.findPackages(ctx)); err != nil {
		return err
	}
	if len(controls) == 1 {
		a.manifest.Control = &controls[0]
	} else {
		a.manifest.Controls = controls
	}
	a.writeReads()
	return nil
}

// prepareReplay replaces the last run's folders with those of the claim as it now is, with its replay.
func (a *author) prepareReplay(ctx context.Context, compared []string) error {
	c, err := a.unfinished()
	if err != nil {
		return err
	}
	for _, file := range compared {
		c.Pins = append(c.Pins, claim.Pin{Path: file, SHA256: a.survey.withDigests[file]})
	}
	a.release()
	a.prepared, err = a.runner.Prepare(ctx, c, a.stage("searching"))
	return err
}

func (a *author) writeReads() {
	a.release()
	if a.untraced != nil {
		a.notef(`the manifest has no "reads", so any change to the repository counts as a change to the claim: %v`, a.untraced)
		return
	}
	a.manifest.Reads = append([]string{}, slices.Compact(slices.Sorted(slices.Values(a.reads)))...)
}

// begin starts a search of at most runs runs.
func (s *searcher) begin(runs int) {
	const leastTime, leastRuns = 2 * time.Minute, 20
	budget := cmp.Or(s.Budget, max(leastTime, leastRuns*s.slowest()))
	s.deadline, s.runsLeft, s.cutShort = time.Now().Add(budget), runs, false
}

// mayRun counts a run against the search's limits.
func (s *searcher) mayRun() bool {
	s.runsLeft--
	s.cutShort = s.runsLeft < 0 || time.Now().After(s.deadline)
	return !s.cutShort
}

// readBy lists the committed files that a run read. Where it was not traced in full, those that the command names stand in.
func (p *project) readBy(run *trial) []string {
	if !run.Files.Whole() {
		return p.survey.named
	}
	return slices.DeleteFunc(slices.Clone(p.survey.files), func(name string) bool {
		return !run.Files.HasRead(name)
	})
}

// evidenceIn lists the data files that a run read, with those first that the command or its scripts name.
func (s *searcher) evidenceIn(run *trial) []string {
	likely, rest := s.candidates(s.readBy(run))
	if !run.Files.Whole() {
		likely, _ = s.candidates(s.survey.files)
	}
	return slices.Concat(likely, rest)
}

// findEvidence returns the files to pin, and others in which to look for a control.
func (s *searcher) findEvidence(ctx context.Context) (evidence, others []string, err error) {
	traced := s.runs[0].Files.Whole()
	if !traced {
		if err := s.refuseChangedDependencies(ctx); err != nil {
			return nil, nil, err
		}
	}
	if len(s.Evidence) > 0 {
		return s.survey.given, nil, nil
	}
	s.result.Found = true
	if !traced {
		return s.findByRemoval(ctx)
	}
	evidence = s.evidenceIn(s.runs[0].trial)
	if len(evidence) > mostPins {
		s.notef("the command reads %d data files, and only the first %d are pinned; the commit fixes the rest", len(evidence), mostPins)
	}
	return evidence[:min(len(evidence), mostPins)], nil, nil
}

// refuseChangedDependencies finds a changed file that an untraced command uses without naming it, such as a module.
func (s *searcher) refuseChangedDependencies(ctx context.Context) error {
	changed := slices.DeleteFunc(slices.Clone(s.survey.changes.Modified), func(name string) bool {
		return !slices.Contains(s.survey.files, name)
	})
	s.begin(mostRemovals)
	needed, err := s.needed(ctx, changed)
	if err != nil {
		return err
	}
	return s.refuseChanged(needed)
}

// findByRemoval is findEvidence where no trace tells what the command read.
func (s *searcher) findByRemoval(ctx context.Context) (evidence, others []string, err error) {
	s.begin(mostRemovals)
	likely, rest := s.candidates(s.survey.files)
	for _, group := range [][]string{likely, rest} {
		needed, err := s.needed(ctx, group)
		if err != nil {
			return nil, nil, err
		}
		evidence = append(evidence, needed...)
	}
	if s.cutShort {
		s.caveatf("The search for evidence stopped early, so the command may read more files than are pinned.")
	}
	// A command may do without a file, and still read it if it is there.
	return evidence, slices.DeleteFunc(likely, func(name string) bool { return slices.Contains(evidence, name) }), nil
}

// candidates returns the data files that the command or its scripts name, and then the rest, nearest first.
func (s *searcher) candidates(files []string) (likely, rest []string) {
	var mentioned, near, far []string
	for _, name := range files {
		inNamedFolder := func(folder string) bool { return claimpath.Within(name, folder) }
		switch {
		case isCode(name) || claimpath.Within(name, runner.ClaimsFolder):
		case slices.Contains(s.survey.named, name):
			likely = append(likely, name)
		case strings.Contains(s.survey.scripts, path.Base(name)):
			mentioned = append(mentioned, name)
		case slices.ContainsFunc(s.survey.folders, inNamedFolder) || claimpath.Within(name, s.here):
			near = append(near, name)
		default:
			far = append(far, name)
		}
	}
	rest = slices.Concat(near, far)
	return append(likely, mentioned...), rest[:min(len(rest), mostCandidates)]
}

// needed returns the files that the command cannot do without. It removes them in halves,
// so that the many which play no part cost few runs.
func (s *searcher) needed(ctx context.Context, files []string) ([]string, error) {
	if len(files) == 0 || !s.mayRun() {
		return nil, nil
	}
	s.Status("looking for what the command reads: without " + s.list(files))
	outcome, err := s.try(ctx, experiment.Trial{Remove: files})
	if err != nil || (!outcome.Noticed() && outcome.Broken == nil && !s.missesLines(outcome)) {
		return nil, err
	}
	if len(files) == 1 {
		return files, nil
	}
	first, err := s.needed(ctx, files[:len(files)/2])
	if err != nil {
		return nil, err
	}
	second, err := s.needed(ctx, files[len(files)/2:])
	return slices.Concat(first, second), err
}

func (s *searcher) pin(ctx context.Context, evidence []string) error {
	if err := s.prepared.Restore(); err != nil {
		return err
	}
	for _, name := range evidence {
		digest, err := digestOf(ctx, s.prepared, name)
		if err != nil {
			return err
		}
		s.manifest.Pins = append(s.manifest.Pins, manifest.Pin{Path: name, SHA256: digest})
	}
	s.result.Evidence = evidence
	return s.refuseChanged(evidence)
}
