package author

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment/mutation"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Limits on the search for controls.
const (
	mostChanges  = 300
	mostFiles    = 50
	mostControls = 5
	// mostAfterFind is how many more changes are tried once one will do.
	mostAfterFind = 25
)

var (
	crash     = lazyregexp.New(`(?m)^(?:Traceback \(most recent|panic: |Exception in thread|Execution halted|thread '.*' panicked|Node\.js v\d)|SyntaxError|syntax error`)
	assertion = lazyregexp.New(`(?i)assert|stopifnot|is not TRUE`)
)

// candidate is a change that could be a control.
type candidate struct {
	file   string
	change mutation.Change
}

func (c candidate) edit() runner.Edit { return runner.Edit{File: c.file, Rewrite: c.change.Apply} }

// A controlSearch tries changes until the claim's results have moved or, if it has none, until one is noticed.
type controlSearch struct {
	*searcher
	found []control
	// crashing is the first change that crashed the command. It serves if nothing else does, and there is no result to move.
	crashing *control
	// tried counts the changes to each file, and noticed says that some change was.
	tried        map[string]int
	noticed      bool
	unchangeable map[string]error
}

// findControls returns none only for outputs with no evidence at all, where the replay's derived controls stand alone.
func (s *searcher) findControls(ctx context.Context, files []string) ([]control, error) {
	if len(files) == 0 && len(s.outputs) > 0 && len(s.targets) == 0 {
		s.caveatf("No committed data file was found that the outputs depend on, so the claim has only the replay's derived controls.")
		return nil, nil
	}
	files = files[:min(len(files), mostFiles)]
	c := &controlSearch{searcher: s, tried: map[string]int{}, unchangeable: map[string]error{}}
	candidates, err := c.changes(files)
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
	return []control{*c.crashing}, nil
}

func (c *controlSearch) willDo() bool { return len(c.found) > 0 && c.targets.shown() }

// isComplete says that no further change could teach anything.
func (c *controlSearch) isComplete() bool {
	allMoved := len(c.targets.unmoved()) == 0 || len(c.found) >= mostControls
	return c.willDo() && allMoved && !slices.ContainsFunc(c.transcript.doubts(), c.transcript.mayBeResult)
}

// consider tries a change, and takes it if it shows something new.
func (c *controlSearch) consider(ctx context.Context, next candidate) error {
	if next.change.Rereads() {
		if err := c.prepared.Restore(); err != nil {
			return err
		}
	}
	declared, err := next.change.Mutation(next.file)
	if err != nil {
		c.unchangeable[next.file], c.runsLeft = err, c.runsLeft+1
		return nil //nolint:nilerr // the search goes on in other files, and reports this if it finds nothing
	}
	c.tried[next.file]++
	c.Status(fmt.Sprintf("looking for a control: %s, %s", next.file, next.change))
	run, err := c.try(ctx, next.edit())
	if err != nil || run.Broken != nil {
		return err
	}
	if err := c.settleDoubts(ctx, next, run); err != nil {
		return err
	}
	found := control{
		Description: fmt.Sprintf("In %s, %s.", next.file, next.change),
		Mutate:      &mutate{File: declared.File, At: declared.At, Find: declared.Find, Replace: declared.Replace},
		Expect:      expectation{ExitCode: *run.ExitCode},
	}
	if run.Drifts {
		found.Expect.Replay = "DRIFT"
	}
	missed := len(run.Misses) > 0 || c.missesLines(run)
	// The replay notices a change to a file that it compares, whether or not the command does.
	noticed := missed || (run.Drifts && (!c.isWith(next.file) || slices.ContainsFunc(run.Findings, inResult)))
	c.noticed = c.noticed || noticed
	crashed := *run.ExitCode != c.ExitCode && crash().MatchString(run.Stderr) && !assertion().MatchString(run.Stderr)
	switch {
	case len(c.targets) > 0 && !crashed:
		c.takeIfMoves(found, next, run)
	case len(c.targets) > 0 || !noticed || len(c.found) > 0:
	case !crashed:
		if c.isWith(next.file) && !missed {
			c.caveatf("The control changed the outputs when the claim was written, but %s is compared too, so a recheck cannot tell the two apart.", next.file)
		}
		c.found = append(c.found, c.toldApart(found, run))
	case c.crashing == nil:
		found = c.toldApart(found, run)
		c.crashing = &found
	}
	return nil
}

func (c *controlSearch) takeIfMoves(found control, next candidate, run *trial) {
	news, movedResult := c.targets.move(run.texts, next.change.DropsRecord())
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

// changes takes from each file in turn, so that one that plays no part does not use up the search.
func (c *controlSearch) changes(files []string) (candidates []candidate, err error) {
	if err := c.prepared.Restore(); err != nil {
		return nil, err
	}
	clues := strings.Join(c.Command, " ") + c.survey.scripts + c.runs[0].Stdout
	byFile := make([][]mutation.Change, len(files))
	for i, name := range files {
		onDisk, err := c.prepared.Locate(name)
		if err != nil {
			return nil, err
		}
		if file, err := mutation.Open(onDisk); err != nil {
			c.unchangeable[name] = err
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
	return candidates, nil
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
	r := &Refusal{
		Reason: "the check cannot fail: the command noticed no change to the evidence",
		Next:   "have the command print its result, or exit with an error when the data is wrong; or name other files with --evidence",
	}
	fate := "every change went unnoticed"
	if len(c.targets) > 0 {
		r.Reason = "the check cannot fail: no change to the evidence moved " + c.targets.principal().unmoved().String()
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
		r.Reason = strings.Replace(r.Reason, "cannot fail", "cannot fail, as far as recheck can show", 1) + " before the search ended"
		r.Next += "; --budget gives the search more time"
	}
	if c.runs[0].Stdout == "" && len(c.outputs) == 0 {
		r.Details = append(r.Details, "the command prints nothing on standard output")
	}
	r.Details = slices.Concat(r.Details, c.result.Notes, c.manifest.Caveats)
	return r
}
