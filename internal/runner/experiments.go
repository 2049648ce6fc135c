package runner

import (
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file has the stages in which a stored claim needs package experiment. The claim's own run and its controls are
// never traced by process, since a tracer changes how long they take and what they may do. These further runs are.

// trials is the experiment.Runner of a claim that is being rechecked. It remembers how each run stood to the claim.
type trials struct {
	run      *claimRun
	outcomes map[*experiment.Run]*Outcome
}

func (t trials) Run(ctx context.Context, trial experiment.Trial) (*experiment.Run, error) {
	t.run.status("running " + trial.Purpose)
	outcome, err := t.run.observe(ctx, trial)
	if err != nil {
		return nil, err
	}
	t.outcomes[outcome.Run] = outcome
	return outcome.Run, nil
}

// seekStored asks whether the claim holds only by a stored result of its own command. Where nothing suggests one, it runs nothing.
func (r *claimRun) seekStored(ctx context.Context) error {
	stored, main := &verdict.Stored{}, r.seen.Command
	used := slices.DeleteFunc(slices.Clone(main.Files.Opened), func(name string) bool { return experiment.KindOf(name) == experiment.Script })
	// With one script, what is pinned or mutated is evidence. With several, it may be the old output of one that failed.
	if !main.Files.Whole() || !slices.ContainsFunc(used, r.mayBeStored) && len(main.Files.Opened)-len(used) < 2 {
		r.seen.Stored = stored
		return nil
	}
	inputs := slices.DeleteFunc(used, func(name string) bool { return !strings.HasPrefix(name, claimpath.Inputs+"/") })
	commit, runner := r.workspace.committed(inputs...), trials{r, map[*experiment.Run]*Outcome{}}
	from := describeRun(&r.seen, main, verdict.JudgedStep{})
	if experiment.MayHaveSkipped(commit, from) {
		traced, err := runner.Run(ctx, experiment.Trial{Purpose: "again, to see whether each step ends well"})
		if err != nil {
			return err
		}
		stored.FailedStep = experiment.ObstaclesOf(commit, traced).StaleAfterFailure()
	}
	search := experiment.ProductSearch{Runner: runner, Commit: commit, Kept: func(name string) bool { return !r.mayBeStored(name) }, Hints: r.bypassedByControls()}
	products, err := search.Find(ctx, from)
	if err != nil {
		return err
	}
	for _, run := range products.Runs {
		if stale, whole := products.StaleIn(commit, run); whole && runner.outcomes[run].Broken == nil {
			leftovers := slices.DeleteFunc(slices.Clone(products.Leftovers), func(name string) bool { return !slices.Contains(run.Trial.Remove, name) })
			stored.Afresh = append(stored.Afresh, verdict.Afresh{Step: runner.outcomes[run].seen, Drifts: runner.outcomes[run].Drifts, Stale: stale, Leftovers: leftovers})
		}
	}
	if len(products.Untried) > 0 {
		r.result.notef("the command was not tried without %s, so one of those may be a stored result of its own", excerpt.List(products.Untried, 3))
	}
	r.seen.Stored = stored
	return nil
}

// mayBeStored leaves out what is evidence by the author's word: a file that is pinned, mutated by a control, or made by setup.
// It also leaves out an output that is overwritten unread, unless only a result could show that it kept old rows.
func (r *claimRun) mayBeStored(name string) bool {
	files, m := r.seen.Command.Files, r.claim.Manifest
	if files.HasWritten(name) && !files.HasRead(name) && (len(m.Results) == 0 || m.Replay != nil) {
		return false
	}
	file, err := claimpath.Parse(name, claimpath.Checkout)
	isFile := func(text string) bool { return claimpath.Accepted(text) == file }
	return err == nil && !slices.ContainsFunc(r.seen.Setup, func(step *verdict.Step) bool { return step.Files.HasWritten(name) }) &&
		!slices.ContainsFunc(m.Pins, func(p claim.Pin) bool { return isFile(p.Path) }) &&
		!slices.ContainsFunc(m.Controls, func(c claim.Control) bool { return c.Mutate != nil && isFile(c.Mutate.File) })
}

// bypassedByControls lists what the claim's own run read, and a control's run treated as a cache that goes by the content
// of the data: it wrote the file anew, or did without it and wrote something else.
func (r *claimRun) bypassedByControls() (names []string) {
	main := r.seen.Command.Files
	for _, c := range r.seen.Controls {
		if c.Declared.Mutate == nil || c.AfterCommand || !c.Changed.Files.Whole() {
			continue
		}
		changed := c.Changed.Files
		wroteMore := slices.ContainsFunc(changed.Written, func(name string) bool { return !main.HasWritten(name) })
		for _, name := range main.Read {
			if changed.HasWritten(name) || wroteMore && !changed.HasOpened(name) {
				names = append(names, name)
			}
		}
	}
	return names
}

// takeSecondLook runs a command that missed the claim once more, to see whether something was in its way, and whether it is steady.
func (r *claimRun) takeSecondLook(ctx context.Context) error {
	r.status("running the command again, to see why it missed")
	again, err := r.observe(ctx, experiment.Trial{})
	if err != nil {
		return err
	}
	look := &verdict.SecondLook{Holds: again.Broken == nil && !again.Noticed()}
	for i, result := range r.claim.Results {
		first, second := r.seen.Command.ReadingOf(i), again.seen.ReadingOf(i)
		if result.Rel+result.Abs+result.AtLeast+result.AtMost == "" && first.Moved() && second.Problem == "" && !verdict.IsSteady(result, first, second) {
			look.Unsteady = append(look.Unsteady, result.Name)
		}
	}
	obstacles := experiment.ObstaclesOf(r.workspace.committed(), again.Run)
	for _, name := range append(slices.Sorted(maps.Keys(again.Run.Outputs)), trace.Stdout) {
		// A file that a commit lacks is the author's doing, where the command is a test of that commit.
		if lack := obstacles.Lack(name); lack != nil && (lack.Kind != obstacle.File || len(r.claim.Results) > 0 || r.claim.Replay != nil) {
			look.Lack = lack
			break
		}
	}
	r.seen.SecondLook = look
	return nil
}
