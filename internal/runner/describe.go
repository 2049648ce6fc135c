package runner

import (
	"slices"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// describe puts what was seen into the result, in the form that reports and receipts show.
func (r *Result) describe(seen *verdict.Observations) {
	r.Pins = slices.Clone(seen.Pins)
	for i := range r.Pins {
		if p := &r.Pins[i]; slices.Contains(seen.ChangedPins, p.Path) {
			p.OK, p.Problem = false, verdict.PinChanged
		}
	}
	r.describeTrace(seen)
	r.Setup, r.Controls = nil, nil
	for _, step := range seen.Setup {
		r.Setup = append(r.Setup, describeStep(seen.Claim, step, verdict.JudgeStep(seen, verdict.SetupStep, step, claim.Expect{}).Misses))
	}
	if seen.Command != nil {
		r.Main = describeStep(seen.Claim, seen.Command, verdict.JudgeClaim(seen, verdict.CommandStep, seen.Command).Misses)
	}
	if seen.Replay != nil {
		r.Replay = seen.Replay.Report
	}
	for _, observed := range seen.Controls {
		control := describeControl(seen, observed)
		r.Controls = append(r.Controls, control)
		if r.Control == nil || (r.Control.OK && !control.OK) {
			r.Control = control
		}
	}
	r.describeResults(seen)
}

func describeStep(m *claim.Manifest, step *verdict.Step, misses []string) *Step {
	described := &Step{
		Command: step.Command, Stdout: step.Stdout, Stderr: step.Stderr, Seconds: step.Seconds,
		Misses: misses, Results: describeValues(m.Results, step.Results), Refused: step.Refused, Files: step.Files,
	}
	if step.Exited() {
		described.ExitCode = &step.ExitCode
	}
	return described
}

func describeControl(seen *verdict.Observations, c *verdict.Control) *Control {
	judged := verdict.JudgeControl(seen, c)
	control := &Control{
		Description: c.Declared.Description, OK: judged.OK(),
		Step: Step{Command: verdict.CommandOf(seen.Claim, c.Declared), Misses: judged.Misses},
	}
	if c.Declared.Mutate != nil {
		control.Changed = c.Declared.Mutate.File
	}
	if c.Changed != nil {
		control.Step = *describeStep(seen.Claim, c.Changed, judged.Misses)
	}
	if c.Unchanged != nil {
		control.Unchanged = describeStep(seen.Claim, c.Unchanged, verdict.JudgeStep(seen, verdict.ControlStep, c.Unchanged, c.Declared.Expect).Misses)
	}
	return control
}
