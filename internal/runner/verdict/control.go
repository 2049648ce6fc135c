package verdict

import (
	"fmt"
	"slices"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// Need is the next thing to observe, before a control can be judged.
type Need int

// What a control may need, in the order in which it is asked for.
const (
	Nothing Need = iota
	ChangedRun
	ChangedReplay
	UnchangedRun
	UnchangedReplay
)

// A JudgedControl says whether a control showed that the check could have failed.
type JudgedControl struct {
	// Misses says why the control does not count.
	Misses []string
	// Needs is not Nothing while the judgement is incomplete.
	Needs Need
	// Obstacle is set if a replay could not be judged, which leaves the whole claim unchecked.
	Obstacle *obstacle.Error
}

// OK reports whether the control did what it declares.
func (j JudgedControl) OK() bool {
	return len(j.Misses) == 0 && j.Needs == Nothing && j.Obstacle == nil
}

func (j JudgedControl) missing(format string, args ...any) JudgedControl {
	j.Misses = append(j.Misses, fmt.Sprintf(format, args...))
	return j
}

// CommandOf returns the command that a control runs.
func CommandOf(m *claim.Manifest, control claim.Control) []string {
	if control.Command != nil {
		return control.Command
	}
	return m.Command
}

// JudgeControl holds a control's changed run against what it declares, and then makes sure that the outcome is owed to the change.
func JudgeControl(o *Observations, c *Control) JudgedControl {
	judged, done := judgeChanged(o, c)
	if done {
		return judged
	}
	if unfair := unfairReads(o, c); unfair != "" {
		return judged.missing("%s", unfair)
	}
	return judgeUnchanged(o, c, judged)
}

// judgeChanged is done if the unchanged run can add nothing to its judgement.
func judgeChanged(o *Observations, c *Control) (j JudgedControl, done bool) {
	declared := c.Declared
	rerunsClaim := slices.Equal(CommandOf(o.Claim, declared), o.Claim.Command)
	switch {
	case declared.Mutate == nil && rerunsClaim:
		return j.missing("it changes neither a file nor the command"), true
	case c.NotMutated != "":
		return j.missing("%s", c.NotMutated), true
	case c.Changed == nil:
		return JudgedControl{Needs: ChangedRun}, true
	}
	step := JudgeStep(o, ControlStep, c.Changed, declared.Expect)
	j.Misses = step.Misses
	if step.Obstacle != nil {
		return j, false
	}
	if failure := endingOf(o, ControlStep, c.Changed); failure != nil && spoils(o, c, failure) {
		return j.missing("it %s", explain(o, failure).Reason), true
	}
	// With a mutate, its unchanged run shows whether the failure is owed to the change.
	if declared.Mutate == nil && lacksHistory(o, c.Changed) {
		return j.missing("it asked git for history that is not at hand"), true
	}
	wantsDrift := declared.Expect.Replay != ""
	upholds := rerunsClaim && len(claimMisses(o.Claim, c.Changed)) == 0
	if o.Claim.Replay != nil && (wantsDrift || upholds) {
		if c.ChangedReplay == nil {
			return JudgedControl{Needs: ChangedReplay}, true
		}
		drifts, found := ReplayDrifts(c.Changed, c.ChangedReplay)
		if found != nil {
			return JudgedControl{Obstacle: found}, true
		}
		if wantsDrift && !drifts {
			j = j.missing("expected the replay to be DRIFT, saw MATCH")
		}
		upholds = upholds && !drifts
	}
	if upholds {
		return j.missing("with %s changed, the command still upholds the claim", declared.Mutate.File), true
	}
	return j, false
}

// spoils reports whether the known failure that a control ended in could be all that made it come out as declared.
// It could not if the control declares, and showed, something that the claim's own run did not.
func spoils(o *Observations, c *Control, failure *knownfailure.Failure) bool {
	// A change to the evidence can make a program crash. And a step that exits 0 has survived a mere complaint.
	if failure.Kind == knownfailure.Crashed || c.Changed.ExitCode == 0 && !failure.Fatal {
		return false
	}
	shown := c.Declared.Expect
	shown.StdoutLacks, shown.ExitCode = nil, o.Command.ExitCode
	if c.Changed.ExitCode == o.Command.ExitCode { // It went on without a program's work, which moves a result too.
		shown.Results = ""
	}
	return !meets(c.Changed, c.Declared.Expect) || meets(o.Command, shown)
}

// OwesMove reports whether a control's change moved the claim's result at an index.
func OwesMove(c *Control, index int) bool {
	return c.Changed.ReadingOf(index).Moved() && !c.Unchanged.ReadingOf(index).Moved()
}

// judgeUnchanged lets the claim's own run stand for the unchanged one, where both started from the same state.
func judgeUnchanged(o *Observations, c *Control, j JudgedControl) JudgedControl {
	const showedNothing = "the unchanged run meets the control's expect too, so the change showed nothing"
	expect, mutates := c.Declared.Expect, c.Declared.Mutate != nil
	// The main run's replay matched, so it cannot meet an expectation of DRIFT.
	mainMeets := expect.Replay == "" && meets(o.Command, expect)
	needsOwnRun := mutates && (c.AfterCommand || c.OutsideChanged || metLeftovers(c.Changed, o.Command))
	switch {
	case mainMeets && !mutates:
		return j.missing("it expects nothing other than the claim does: the claim's own run meets its expect too")
	case mainMeets && !c.AfterCommand:
		return j.missing(showedNothing)
	case !needsOwnRun || len(j.Misses) > 0:
		return j
	case c.Unchanged == nil:
		return JudgedControl{Needs: UnchangedRun}
	}
	step := JudgeStep(o, ControlStep, c.Unchanged, expect)
	switch {
	case step.Obstacle != nil:
		return j.missing("its unchanged run %s", step.Obstacle.Reason)
	case len(step.Misses) > 0:
		return j
	case expect.Replay == "":
		return j.missing(showedNothing)
	case c.UnchangedReplay == nil:
		return JudgedControl{Needs: UnchangedReplay}
	}
	drifts, found := ReplayDrifts(c.Unchanged, c.UnchangedReplay)
	if drifts {
		return j.missing(showedNothing)
	}
	j.Obstacle = found
	return j
}

// ReplayDrifts reports whether the outputs of a changed run would make the claim DRIFT, or why that cannot be told.
func ReplayDrifts(step *Step, replay *Replay) (bool, *obstacle.Error) {
	switch failed := judgeReplay(replay); {
	case failed == nil:
		return false, nil
	case failed.Verdict != Drift:
		return false, obstacle.New(failed.Reason, failed.Next)
	case step.OutOfMemory || step.OutOfProcesses:
		return false, obstacle.New("the replay differs, and the machine ran out of memory or processes", memoryAdvice)
	case step.DiskFull:
		return false, obstacle.New("the replay differs, with no space left on the disk", freeSpaceAdvice)
	}
	return true, nil
}
