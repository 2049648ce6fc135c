package author

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file searches for controls. Changes come in this order: a number's leading digit moves by one; a number becomes much
// larger, zero or negative; true and false swap; an id or a word changes; many values of one column change, within the file's
// first 32 KiB; a row, an element or a line is dropped. One value of every column is tried before many of any, and those that
// the script or its output names go first. Values are drawn evenly from a whole file, and include its first and last. Pins play no part.

// Limits on the search for controls.
const (
	mostChanges  = 300
	mostFiles    = 50
	mostControls = 5
	// mostAfterFind is how many more changes are tried once one will do.
	mostAfterFind = 25
)

var assertion = lazyregexp.New(`(?i)assert|stopifnot|is not TRUE`)

// A controlSearch tries changes until the claim's results have moved or, if it has none, until one is noticed.
type controlSearch struct {
	*searcher
	found []manifest.Control
	// crashing is the first change that crashed the command. It serves if nothing else does, and there is no result to move.
	crashing *manifest.Control
	// tried counts the changes to each file, and noticed says that some change was.
	tried        map[string]int
	noticed      bool
	unchangeable map[string]error
}

// findControls returns none only for outputs with no evidence at all, where the replay's derived controls stand alone.
func (s *searcher) findControls(ctx context.Context, files []string) ([]manifest.Control, error) {
	if len(files) == 0 && len(s.outputs) > 0 && len(s.targets) == 0 {
		s.caveatf("No committed data file was found that the outputs depend on, so the claim has only the replay's derived controls.")
		return nil, nil
	}
	files = files[:min(len(files), mostFiles)]
	c := &controlSearch{searcher: s, tried: map[string]int{}}
	candidates, err := c.changes(ctx, files)
	if err != nil {
		return nil, err
	}
	s.begin(mostChanges)
	for _, next := range candidates {
		if c.isComplete() || (len(c.tried) > 0 && !s.mayRun()) {
			break
		}
		if err := c.consider(ctx, next); err != nil {
			return nil, err
		}
		if c.willDo() || c.crashing != nil {
			s.hurry(mostAfterFind, c.willDo())
		}
	}
	switch {
	case c.willDo():
		return c.found, nil
	case c.crashing == nil:
		return nil, c.cannotFail(files)
	}
	s.caveatf("The control ends the command with an exception, which may be an accident and not the check's own.")
	return []manifest.Control{*c.crashing}, nil
}

func (c *controlSearch) willDo() bool { return len(c.found) > 0 && c.targets.shown() }

// isComplete says that no further change could teach anything.
func (c *controlSearch) isComplete() bool {
	allMoved := len(c.targets.unmoved()) == 0 || len(c.found) >= mostControls
	return c.willDo() && allMoved && !slices.ContainsFunc(c.transcript.doubts(), c.transcript.mayBeResult)
}

// consider tries a change, and takes it if it shows something new.
func (c *controlSearch) consider(ctx context.Context, next experiment.Change) error {
	if next.Rereads() {
		if err := c.prepared.Restore(); err != nil {
			return err
		}
	}
	declared, err := next.Mutation(next.File)
	if err != nil {
		c.unchangeable[next.File], c.runsLeft = err, c.runsLeft+1
		return nil //nolint:nilerr // the search goes on in other files, and reports this if it finds nothing
	}
	c.tried[next.File]++
	c.Status(fmt.Sprintf("looking for a control: %s, %s", next.File, next.Change))
	run, err := c.try(ctx, next.Trial())
	if err != nil || run.Broken != nil {
		return err
	}
	if err := c.settleDoubts(ctx, next, run); err != nil {
		return err
	}
	found := manifest.Control{
		Description: fmt.Sprintf("In %s, %s.", next.File, next.Change),
		Mutate:      manifest.MutateOf(declared),
		Expect:      manifest.Expect{ExitCode: *run.ExitCode},
	}
	if run.Drifts {
		found.Expect.Replay = "DRIFT"
	}
	missed := len(run.Misses) > 0 || c.missesLines(run)
	// The replay notices a change to a file that it compares, whether or not the command does.
	noticed := missed || (run.Drifts && (!c.isWith(next.File) || slices.ContainsFunc(run.Findings, inResult)))
	c.noticed = c.noticed || noticed
	crashed := *run.ExitCode != c.ExitCode && knownfailure.ShowsCrash(run.Stderr) && !assertion().MatchString(run.Stderr)
	switch {
	case len(c.targets) > 0 && !crashed:
		c.takeIfMoves(found, next, run)
	case len(c.targets) > 0 || !noticed || len(c.found) > 0:
	case !crashed:
		if c.isWith(next.File) && !missed {
			c.caveatf("The control changed the outputs when the claim was written, but %s is compared too, so a recheck cannot tell the two apart.", next.File)
		}
		c.found = append(c.found, c.toldApart(found, run))
	case c.crashing == nil:
		found = c.toldApart(found, run)
		c.crashing = &found
	}
	return nil
}

func (c *controlSearch) takeIfMoves(found manifest.Control, next experiment.Change, run *trial) {
	news, movedResult := c.targets.move(run.texts, next.DropsRecord())
	switch {
	case news && movedResult:
		found.Expect.Results = "DRIFT"
		c.found = append(c.found, found)
	case news && (run.Drifts || c.missesLines(run)):
		c.found = append(c.found, c.toldApart(found, run))
	}
}

// inResult reports whether a finding is in the outputs, and more than the digest of a changed file.
func inResult(f compare.Finding) bool {
	return !strings.HasPrefix(f.File, "@") && f.Follows == ""
}

// changes lists those to try, and notes the files that offer none.
func (c *controlSearch) changes(ctx context.Context, files []string) ([]experiment.Change, error) {
	if err := c.prepared.Restore(); err != nil {
		return nil, err
	}
	clues := strings.Join(c.Command, " ") + c.survey.scripts + c.runs[0].Stdout
	byFile, unchangeable, err := experiment.ChangesTo(ctx, files, c.prepared.Locate, clues, 2*mostChanges)
	c.unchangeable = unchangeable
	return experiment.InTurn(byFile), err
}

// hurry lets the search go on for only a few more runs and, if it has what it needs, not for long.
func (s *searcher) hurry(runs int, satisfied bool) {
	const leastTime, leastRuns = 15 * time.Second, 3
	s.runsLeft = min(s.runsLeft, runs)
	if soon := time.Now().Add(max(leastTime, leastRuns*s.slowest())); satisfied && soon.Before(s.deadline) {
		s.deadline = soon
	}
}

func (c *controlSearch) cannotFail(files []string) error {
	cannot, until := "the check cannot fail: ", ""
	if c.cutShort {
		cannot, until = "the check cannot fail, as far as recheck can show: ", " before the search ended"
	}
	r := &Refusal{
		Reason: cannot + "the command noticed no change to the evidence" + until,
		Next:   "have the command print its result, or exit with an error when the data is wrong; or name other files with --evidence",
	}
	fate := "every change went unnoticed"
	if len(c.targets) > 0 {
		r.Reason = cannot + "no change to the evidence moved " + c.targets.principal().unmoved().String() + until
		r.Next = "have the command compute what is claimed; or name the result with --result, or other files with --evidence"
		fate = "no change moved it"
	}
	for _, name := range files {
		switch {
		case c.tried[name] > 0:
			r.Details = append(r.Details, fmt.Sprintf("%s: %s (%d tried)", name, fate, c.tried[name]))
		case c.unchangeable[name] != nil:
			r.Details = append(r.Details, fmt.Sprintf("%s: %v", name, c.unchangeable[name]))
		}
	}
	if len(c.targets) > 0 && c.noticed {
		r.Details = append(r.Details, "some changes moved other output or ended the command, which shows nothing about the claimed value")
	}
	switch {
	case len(files) == 0:
		r.Reason = "the check cannot fail: no committed data file was found that the command depends on"
		r.Next = "name what it checks with --evidence, which may be a source file"
	case len(c.tried) == 0:
		r.Reason = "the check cannot fail, as far as recheck can show: no value in the evidence can be changed"
		r.Next = "name a data file that the command reads with --evidence, or write the control yourself"
	case c.cutShort:
		r.Next += "; --budget gives the search more time"
	}
	if c.runs[0].Stdout == "" && len(c.outputs) == 0 {
		r.Details = append(r.Details, "the command prints nothing on standard output")
	}
	r.Details = slices.Concat(r.Details, c.result.Notes, c.manifest.Caveats)
	return r
}
