package author

import (
	"cmp"
	"context"
	"maps"
	"path"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner"
)

// Limits on the search for the files that the command depends on.
const (
	mostCandidates = 5000
	mostRemovals   = 60
)

// searcher tries the command on changed evidence.
type searcher struct {
	*author
	prepared *runner.PreparedClaim
	// deadline is when the search under way starts no more runs.
	deadline time.Time
	runsLeft int
	// cutShort says that the search under way met its deadline or its count of runs.
	cutShort bool
}

// search settles the evidence, the control and the pins.
func (a *author) search(ctx context.Context) error {
	c, err := a.unfinished()
	if err != nil {
		return err
	}
	compared := slices.Sorted(maps.Keys(a.survey.withDigests))
	for _, file := range compared {
		c.Pins = append(c.Pins, claim.Pin{Path: file, SHA256: a.survey.withDigests[file]})
	}
	prepared, err := a.runner.Prepare(ctx, c, a.stage("searching"))
	if err != nil {
		return err
	}
	defer prepared.Close()
	prepared.Passed(a.runs[0].Step)
	s := &searcher{author: a, prepared: prepared}
	if err := s.refuseChangedDependencies(ctx); err != nil {
		return err
	}
	evidence, others, err := s.findEvidence(ctx)
	if err != nil {
		return err
	}
	a.manifest.Control, err = s.findControl(ctx, slices.Concat(evidence, others))
	if err != nil {
		return err
	}
	if a.manifest.Control != nil {
		evidence = appendNew(evidence, a.manifest.Control.Mutate.File)
	}
	return s.pin(ctx, appendNew(evidence, compared...))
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

// refuseChangedDependencies finds a changed file that the command uses without naming it, such as a module.
func (s *searcher) refuseChangedDependencies(ctx context.Context) error {
	changed := slices.DeleteFunc(slices.Clone(s.survey.changes.Modified), func(name string) bool {
		return !slices.Contains(s.survey.files, name)
	})
	s.begin(mostRemovals)
	needed, err := s.needed(ctx, changed)
	if err != nil {
		return err
	}
	if left := s.leftOut(); len(left) > 0 {
		s.notef("it ran without what is not committed: %s", s.list(left))
	}
	return s.refuseChanged(needed)
}

// findEvidence returns the files to pin, and others in which to look for a control.
func (s *searcher) findEvidence(ctx context.Context) (evidence, others []string, err error) {
	if len(s.Evidence) > 0 {
		return s.survey.given, nil, nil
	}
	s.result.Found = true
	s.begin(mostRemovals)
	likely, rest := s.candidates()
	for _, group := range [][]string{likely, rest} {
		needed, err := s.needed(ctx, group)
		if err != nil {
			return nil, nil, err
		}
		evidence = append(evidence, needed...)
	}
	if s.cutShort {
		s.notef("the search for evidence stopped early, so the command may read more files; 'recheck pin %s PATH' adds them", s.ID)
	}
	// A command may do without a file, and still read it if it is there.
	return evidence, slices.DeleteFunc(likely, func(name string) bool { return slices.Contains(evidence, name) }), nil
}

// candidates returns the data files that the command or its scripts name, and then the rest, nearest first.
func (s *searcher) candidates() (likely, rest []string) {
	var mentioned, near, far []string
	for _, name := range s.survey.files {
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
	edits := make([]runner.Edit, len(files))
	for i, file := range files {
		edits[i].File = file
	}
	outcome, err := s.try(ctx, edits...)
	if err != nil || (!outcome.Noticed() && outcome.Broken == nil) {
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
		s.manifest.Pins = append(s.manifest.Pins, pinned{name, digest})
	}
	s.result.Evidence = evidence
	return s.refuseChanged(evidence)
}
