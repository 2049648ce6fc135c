package author

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/author/mutation"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Limits on the search for a control.
const (
	mostChanges = 300
	mostFiles   = 50
	// mostAfterCrash is how many more changes are tried once one has crashed the command.
	mostAfterCrash = 25
	mostLacking    = 3
)

var (
	crash     = lazyregexp.New(`(?m)^(?:Traceback \(most recent|panic: |Exception in thread|Execution halted|thread '.*' panicked)|SyntaxError|syntax error`)
	assertion = lazyregexp.New(`(?i)assert|stopifnot|is not TRUE`)
)

// candidate is a change that could be the control.
type candidate struct {
	file   string
	change mutation.Change
}

// findControl returns the first change that the command notices without crashing, or else one that crashes it.
// With outputs and no evidence at all there is none, and the replay's derived controls stand alone.
func (s *searcher) findControl(ctx context.Context, files []string) (*control, error) {
	if len(files) == 0 && s.outputs != "" {
		s.notef("no committed data file was found that the outputs depend on, so the claim has only the replay's derived controls")
		return nil, nil
	}
	candidates, unchangeable, err := s.changes(files[:min(len(files), mostFiles)])
	if err != nil {
		return nil, err
	}
	var crashing *control
	tried := map[string]int{}
	s.begin(mostChanges)
	for _, c := range candidates {
		find, replace, err := c.change.FindReplace()
		if err != nil {
			unchangeable[c.file] = err
			continue
		}
		if len(tried) > 0 && !s.mayRun() {
			break
		}
		tried[c.file]++
		s.Status(fmt.Sprintf("looking for a control: %s, %s", c.file, c.change))
		outcome, err := s.try(ctx, runner.Edit{File: c.file, Rewrite: c.change.Apply})
		if err != nil {
			return nil, err
		}
		// The replay notices a change to a file that it compares, whether or not the command does.
		if !outcome.Noticed() || (s.isWith(c.file) && len(outcome.Misses) == 0 && !slices.ContainsFunc(outcome.Findings, inResult)) {
			continue
		}
		found := s.controlFor(c, mutate{c.file, find, replace}, outcome)
		if !crash().MatchString(outcome.Stderr) || assertion().MatchString(outcome.Stderr) {
			if s.isWith(c.file) && len(outcome.Misses) == 0 {
				s.notef("the control changed the outputs here, but %s is compared too, so later rechecks cannot tell the two apart; have the command print its result", c.file)
			}
			return found, nil
		}
		if crashing == nil {
			crashing, s.runsLeft = found, mostAfterCrash
		}
	}
	if crashing == nil {
		return nil, s.cannotFail(files, tried, unchangeable)
	}
	s.notef("the control ends the command with an exception; see that it is the check's own, and no accident")
	return crashing, nil
}

// inResult reports whether a finding is in the outputs, and more than the digest of a changed file.
func inResult(f compare.Finding) bool {
	return !strings.HasPrefix(f.File, "@") && f.Follows == ""
}

// changes takes from each file in turn, so that one that plays no part does not use up the search.
func (s *searcher) changes(files []string) (candidates []candidate, unchangeable map[string]error, err error) {
	if err := s.prepared.Restore(); err != nil {
		return nil, nil, err
	}
	clues := strings.Join(s.Command, " ") + s.survey.scripts + s.runs[0].Stdout
	unchangeable = map[string]error{}
	byFile := make([][]mutation.Change, len(files))
	for i, name := range files {
		onDisk, err := s.prepared.Locate(name)
		if err != nil {
			return nil, nil, err
		}
		if file, err := mutation.Open(onDisk); err != nil {
			unchangeable[name] = err
		} else {
			byFile[i] = file.Candidates(clues, 2*mostChanges)
		}
	}
	for rank := range 2 * mostChanges {
		for i, changes := range byFile {
			if rank < len(changes) {
				candidates = append(candidates, candidate{files[i], changes[rank]})
			}
		}
	}
	return candidates, unchangeable, nil
}

// try runs the command on changed files. If the output changed in a way that the expectation
// lets through, the expectation is tightened and the change tried again.
func (s *searcher) try(ctx context.Context, edits ...runner.Edit) (*runner.Outcome, error) {
	expect := &s.manifest.Expect
	outcome, err := s.tryAgainst(ctx, *expect, edits)
	if err != nil || outcome.Broken != nil || outcome.Noticed() {
		return outcome, err
	}
	tighter, ok := s.tightened(*expect, newline.Replace(outcome.Stdout))
	if !ok {
		return outcome, nil
	}
	// Only the ends of a long output are at hand here, so the runner must judge.
	outcome, err = s.tryAgainst(ctx, tighter, edits)
	if err == nil && outcome.Noticed() {
		*expect = tighter
	}
	return outcome, err
}

// tightened returns an expectation that the unchanged runs meet, and printed does not.
func (s *searcher) tightened(expect expectation, printed string) (expectation, bool) {
	for _, text := range s.stable {
		if !strings.Contains(printed, text) && !slices.Contains(expect.StdoutContains, text) {
			expect.StdoutContains = append(slices.Clone(expect.StdoutContains), text)
			return expect, true
		}
	}
	// No line break marks the start of the first line, so "valid" is found in "invalid".
	for _, text := range expect.StdoutContains {
		at := strings.Index(printed, text)
		if at <= 0 || at > longestText || strings.Contains(printed[:at], "\n") || !strings.HasPrefix(newline.Replace(s.runs[0].Stdout), text) {
			continue
		}
		longer := printed[:at+len(text)]
		if utf8.ValidString(longer) && !strings.Contains(newline.Replace(s.runs[0].Stdout), longer) {
			expect.StdoutLacks = append(slices.Clone(expect.StdoutLacks), longer)
			return expect, true
		}
	}
	return expect, false
}

func (s *searcher) tryAgainst(ctx context.Context, expect expectation, edits []runner.Edit) (*runner.Outcome, error) {
	// A change may send the command into a loop, which is not worth a long wait.
	const leastWait, factor = 10 * time.Second, 10
	s.prepared.Expect(claim.Expect{ExitCode: expect.ExitCode, StdoutContains: expect.StdoutContains, StdoutLacks: expect.StdoutLacks},
		max(leastWait, factor*s.slowest()))
	return s.prepared.Try(ctx, edits...)
}

func (s *searcher) controlFor(c candidate, m mutate, outcome *runner.Outcome) *control {
	found := &control{
		Description: fmt.Sprintf("In %s, %s.", c.file, c.change),
		Mutate:      &m,
		Expect:      expectation{ExitCode: *outcome.ExitCode, StdoutLacks: outcome.Lacking[:min(len(outcome.Lacking), mostLacking)]},
	}
	for _, text := range s.manifest.Expect.StdoutLacks {
		if strings.Contains(newline.Replace(outcome.Stdout), text) {
			found.Expect.StdoutContains = append(found.Expect.StdoutContains, text)
		}
	}
	if outcome.Drifts {
		found.Expect.Replay = "DRIFT"
	}
	return found
}

func (s *searcher) cannotFail(files []string, tried map[string]int, unchangeable map[string]error) error {
	r := &Refusal{
		Reason: "the check cannot fail: the command noticed no change to the evidence",
		Next:   "have the command print its result, or exit with an error when the data is wrong; or name other files with --evidence",
	}
	for _, name := range files[:min(len(files), mostFiles)] {
		switch {
		case tried[name] > 0:
			r.Details = append(r.Details, fmt.Sprintf("%s: every change went unnoticed (%d tried)", name, tried[name]))
		case unchangeable[name] != nil:
			r.Details = append(r.Details, fmt.Sprintf("%s: %v", name, unchangeable[name]))
		}
	}
	switch {
	case len(files) == 0:
		r.Reason = "the check cannot fail: no committed data file was found that the command depends on"
		r.Next = "name what it checks with --evidence, which may be a source file"
	case len(tried) == 0:
		r.Reason = "the check cannot fail, as far as recheck can show: no value in the evidence can be changed"
		r.Next = "name a text file that the command reads with --evidence, or write the control yourself"
	case s.cutShort:
		r.Reason = "the check cannot fail, as far as recheck can show: the command noticed no change before the search ended"
		r.Next += "; --budget gives the search more time"
	}
	if len(s.stable) == 0 {
		r.Details = append(r.Details, "the command prints nothing on standard output that stays the same")
	}
	r.Details = append(r.Details, s.result.Notes...)
	return r
}
