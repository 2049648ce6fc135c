package runner

import (
	"context"
	"slices"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// A controlRunner carries out a claim's controls, once its command has run.
type controlRunner struct {
	seen      *verdict.Observations
	executor  *executor
	states    *states
	reference *reference
}

// observe makes the runs and comparisons that judging a control asks for, and no others.
func (r controlRunner) observe(ctx context.Context, index int) (*verdict.Control, error) {
	c := &verdict.Control{
		Declared:       r.seen.Claim.Controls[index],
		AfterCommand:   r.states.afterCommand[index],
		OutsideChanged: r.states.outsideChanged,
	}
	for {
		var err error
		switch judged := verdict.JudgeControl(r.seen, c); judged.Needs {
		case verdict.ChangedRun:
			c.Changed, c.NotMutated, err = r.run(ctx, c, c.Declared.Mutate)
		case verdict.ChangedReplay:
			c.ChangedReplay, err = r.reference.compare(ctx, r.executor, plainly)
		case verdict.UnchangedRun:
			c.Unchanged, _, err = r.run(ctx, c, nil)
		case verdict.UnchangedReplay:
			c.UnchangedReplay, err = r.reference.compare(ctx, r.executor, plainly)
		default:
			if judged.Obstacle != nil {
				return nil, judged.Obstacle
			}
			return c, nil
		}
		if err != nil {
			return nil, err
		}
	}
}

// run restores the state that the control starts from, makes the mutation if there is one, and runs its command.
func (r controlRunner) run(ctx context.Context, c *verdict.Control, m *claim.Mutation) (step *verdict.Step, notMutated string, err error) {
	start := r.states.start
	if c.AfterCommand {
		start = r.states.end
	}
	f, command := &r.executor.workspace.folders, verdict.CommandOf(r.seen.Claim, c.Declared)
	// A control's own command may be one that checks the files of the results, so it keeps them unless it is to move one.
	forResults := c.Declared.Expect.Results != "" || slices.Equal(command, r.seen.Claim.Command)
	err = start.restore()
	if err == nil && forResults {
		err = removeResultFiles(f, r.seen.Claim.Results)
	}
	if err == nil && m != nil {
		notMutated, err = mutate(ctx, f, *m)
	}
	if err == nil {
		err = start.freshen(f)
	}
	switch {
	case err != nil || notMutated != "":
		return nil, notMutated, err
	case forResults:
		step, err = r.executor.runForResults(ctx, verdict.ControlStep, command)
	default:
		step, err = r.executor.run(ctx, verdict.ControlStep, command)
	}
	return step, "", err
}
