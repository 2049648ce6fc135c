package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"github.com/recheck/recheck/claim"
)

// runControls shows that the check could have failed.
func (s *session) runControls(ctx context.Context) error {
	if len(s.claim.Controls) == 0 {
		s.result.notef("no control changes an input, so dependence on the inputs was not shown")
		return nil
	}
	if err := s.saveEnd(); err != nil {
		return err
	}
	var failure error
	for i, declared := range s.claim.Controls {
		s.status(fmt.Sprintf("control %d of %d", i+1, len(s.claim.Controls)))
		control, err := s.runControl(ctx, i, declared)
		if err != nil {
			return fmt.Errorf("control %d: %w", i+1, err)
		}
		s.result.Controls = append(s.result.Controls, control)
		if i == 0 || (!control.OK && failure == nil) {
			s.result.Control = control
		}
		if !control.OK && failure == nil {
			failure = &Failure{Unproven, "the command met expect, but a control did not show that it could have failed",
				"mend the control or the check, until a change to the evidence makes the check fail as declared"}
		}
	}
	return failure
}

// shownNothing is why a control does not count. Any other error is recheck's own trouble.
type shownNothing struct{ error }

func nothingShownf(format string, args ...any) error {
	return shownNothing{fmt.Errorf(format, args...)}
}

// trial is one control being carried out.
type trial struct {
	*session
	declared claim.Control
	outcome  *Control
	// afterCommand says that it starts from the state that the command left.
	afterCommand bool
}

func (s *session) runControl(ctx context.Context, index int, declared claim.Control) (*Control, error) {
	t := trial{session: s, declared: declared, afterCommand: s.states.afterCommand[index]}
	t.outcome = &Control{Description: declared.Description, Step: Step{Command: t.command()}}
	if declared.Mutate != nil {
		t.outcome.Changed = declared.Mutate.File
	} else if !t.rerunsClaim() {
		s.result.notef("control %d changed no input: it only runs another command", index+1)
	}
	err := inOrder(ctx, t.runChanged, t.runUnchanged)
	if errors.As(err, new(shownNothing)) {
		t.outcome.Misses, err = append(t.outcome.Misses, err.Error()), nil
	}
	t.outcome.OK = len(t.outcome.Misses) == 0
	return t.outcome, err
}

func (t trial) command() []string {
	if t.declared.Command != nil {
		return t.declared.Command
	}
	return t.claim.Command
}

func (t trial) rerunsClaim() bool { return slices.Equal(t.command(), t.claim.Command) }

func (t trial) restore() error {
	if t.afterCommand {
		return t.states.end.restore()
	}
	return t.states.start.restore()
}

func (t trial) runChanged(ctx context.Context) error {
	if t.declared.Mutate == nil && t.rerunsClaim() {
		return nothingShownf("it changes neither a file nor the command")
	}
	if err := t.restore(); err != nil {
		return err
	}
	if t.declared.Mutate != nil {
		if err := t.mutate(*t.declared.Mutate); err != nil {
			return err
		}
	}
	changed, err := t.step(ctx, controlStep, t.command())
	if err != nil {
		return err
	}
	changed.hold(t.declared.Expect)
	t.outcome.Step = changed.Step
	if finished := changed.broken == nil; !finished {
		return nil
	}
	// What the claim's own run ended with too is not what stopped this one.
	if relayed := changed.relayedEnd(); relayed != nil && !changed.crashed() && t.main.relayedEnd() == nil {
		return shownNothing{relayed}
	}
	// With a mutate, its unchanged run shows whether the failure is owed to the change.
	if t.declared.Mutate == nil && t.lacksHistory(&changed.Step) {
		return nothingShownf("it asked git for history that is not at hand")
	}
	return t.judgeChanged(ctx, changed)
}

func (t trial) judgeChanged(ctx context.Context, changed *attempt) error {
	wantsDrift := t.declared.Expect.Replay != ""
	upholds := t.rerunsClaim() && changed.meets(t.claim.Expect)
	if t.replay != nil && (wantsDrift || upholds) {
		drifts, err := t.replayDrifts(ctx)
		if err != nil {
			return err
		}
		if wantsDrift && !drifts {
			t.outcome.Misses = append(t.outcome.Misses, "expected the replay to be DRIFT, saw MATCH")
		}
		upholds = upholds && !drifts
	}
	if upholds {
		return nothingShownf("with %s changed, the command still upholds the claim", t.declared.Mutate.File)
	}
	return nil
}

// leftoverMessages are how programs word running into what an earlier run left.
var leftoverMessages = []string{"ile exists", "already exists", "already in use", "irectory not empty"}

// metLeftovers reports whether the changed run may have failed only for being the second.
func (t trial) metLeftovers() bool {
	return slices.ContainsFunc(leftoverMessages, func(message string) bool {
		return t.outcome.printed(message) && !t.main.printed(message)
	})
}

// runUnchanged makes sure that the control's outcome is owed to its change.
func (t trial) runUnchanged(ctx context.Context) error {
	expect := t.declared.Expect
	// The main run's replay matched, so it cannot meet an expectation of DRIFT.
	mainMeets := expect.Replay == "" && t.main.meets(expect)
	needsOwnRun := t.declared.Mutate != nil && (t.afterCommand || t.states.outsideChanged || t.metLeftovers())
	switch {
	case mainMeets && t.declared.Mutate == nil:
		return nothingShownf("it expects nothing other than the claim does: the claim's own run meets its expect too")
	case mainMeets && !t.afterCommand:
		return errUnchangedMeets
	case !needsOwnRun || len(t.outcome.Misses) > 0:
		return nil
	}

	if err := t.restore(); err != nil {
		return err
	}
	unchanged, err := t.step(ctx, controlStep, t.command())
	if err != nil {
		return err
	}
	meets := unchanged.hold(expect)
	t.outcome.Unchanged = &unchanged.Step
	if unchanged.broken != nil {
		return nothingShownf("its unchanged run %s", unchanged.broken.Reason)
	}
	if meets && expect.Replay != "" {
		meets, err = t.replayDrifts(ctx)
		if err != nil {
			return err
		}
	}
	if meets {
		return errUnchangedMeets
	}
	return nil
}

var errUnchangedMeets = nothingShownf("the unchanged run meets the control's expect too, so the change showed nothing")
