package runner

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox/proxy"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file carries out the trials of package experiment.

// Outcome is a run of the claim's command, held against the claim. Pins have no part in it.
type Outcome struct {
	// Step has the misses against expect.
	Step
	Run *experiment.Run
	// Lacking lists the texts of stdout_contains that were not printed.
	Lacking []string
	// Drifts says that the replay does not match, and Findings say where.
	Drifts   bool
	Findings []compare.Finding
	// Broken is set if the run says nothing about the claim, as after a timeout.
	Broken *obstacle.Error

	seen *verdict.Step
}

// Noticed reports whether the run finished, and would make the claim DRIFT.
func (o *Outcome) Noticed() bool { return o.Broken == nil && (len(o.Misses) > 0 || o.Drifts) }

// Try carries out a trial cheaply: with no trace by process, and with no copy of its outputs.
// The files stay as the command left them. An error is recheck's own trouble.
func (p *PreparedClaim) Try(ctx context.Context, trial experiment.Trial) (*Outcome, error) {
	return p.run.try(ctx, trial, false)
}

// Observe is Try with the trace by process, and with the outputs kept.
func (p *PreparedClaim) Observe(ctx context.Context, trial experiment.Trial) (*Outcome, error) {
	return p.run.observe(ctx, trial)
}

// Run is Observe for package experiment.
func (p *PreparedClaim) Run(ctx context.Context, trial experiment.Trial) (*experiment.Run, error) {
	outcome, err := p.Observe(ctx, trial)
	if err != nil {
		return nil, err
	}
	return outcome.Run, nil
}

// observe runs a command that cannot bear a tracer once more without one, and from then on always so.
func (r *claimRun) observe(ctx context.Context, trial experiment.Trial) (*Outcome, error) {
	outcome, err := r.try(ctx, trial, r.untraceable == nil)
	if err == nil && outcome.Run.Processes != nil && outcome.Run.Processes.Disturbed {
		r.untraceable = outcome.Run.Processes
		outcome, err = r.try(ctx, trial, false)
	}
	if err != nil {
		return nil, err
	}
	outcome.Run.Processes = cmp.Or(r.untraceable, outcome.Run.Processes)
	return outcome, r.workspace.collect(ctx, outcome.Run)
}

func (r *claimRun) try(ctx context.Context, trial experiment.Trial, byProcess bool) (*Outcome, error) {
	if err := r.startTrial(ctx, trial); err != nil {
		return nil, err
	}
	if len(trial.Steps) == 0 {
		return r.tryCommand(ctx, trial, experiment.Step{Command: r.claim.Command}, byProcess)
	}
	var runs []*experiment.Run
	for i, step := range trial.Steps {
		if len(trial.Steps) > 1 {
			r.status(fmt.Sprintf("step %d of %d", i+1, len(trial.Steps)))
		}
		outcome, err := r.tryCommand(ctx, trial, step, byProcess)
		if err == nil {
			outcome.Run.Printed, err = r.workspace.keepPrinted(ctx)
		}
		if err != nil {
			return nil, err
		}
		runs = append(runs, outcome.Run)
	}
	joined := experiment.Join(runs)
	joined.Trial = trial
	return &Outcome{Run: joined}, nil
}

// tryCommand runs one command of a trial, on the files as they are.
func (r *claimRun) tryCommand(ctx context.Context, trial experiment.Trial, command experiment.Step, byProcess bool) (*Outcome, error) {
	e, seen := r.forTrial(trial, command)
	if byProcess {
		if err := e.traceByProcess(trial.Slow); err != nil {
			return nil, err
		}
	}
	kind := verdict.CommandStep
	if seen.Command != nil {
		kind = verdict.ControlStep
	}
	began := time.Now()
	step, err := e.runForResults(ctx, kind, e.claim.Command)
	if err != nil {
		return nil, err
	}
	judged := verdict.JudgeClaim(seen, kind, step)
	outcome := &Outcome{
		Step: *describeStep(seen.Claim, step, judged.Misses), Run: describeRun(seen, step, judged), Broken: judged.Obstacle, seen: step,
		Lacking: slices.DeleteFunc(slices.Clone(seen.Claim.Expect.StdoutContains), func(text string) bool { return step.Saw[text] }),
	}
	outcome.Run.Trial, outcome.Run.Began = trial, began
	// A module or a program that the trial took away is not one that the machine lacks.
	if outcome.Broken == nil && len(trial.Remove) == 0 {
		outcome.Broken = judged.Failure
	}
	if outcome.Broken == nil && r.reference != nil {
		// A run that missed expect is noticed, even if what it left cannot be compared.
		if err := r.compareOutputs(ctx, step, outcome); err != nil && len(judged.Misses) == 0 {
			outcome.Broken = obstacle.New("left outputs that could not be judged: "+err.Error(), "")
		}
	}
	return outcome, ctx.Err()
}

// startTrial restores the state that the command starts from, and alters it.
func (r *claimRun) startTrial(ctx context.Context, trial experiment.Trial) error {
	if err := r.states.start.restore(); err != nil {
		return err
	}
	if err := r.clearTheWay(ctx); err != nil {
		return err
	}
	if len(trial.Newest) > 0 {
		if err := setTimes(&r.workspace.folders, trial.Newest, r.states.start.newer()); err != nil {
			return err
		}
	}
	return r.workspace.alter(trial)
}

// forTrial returns copies of the executor and of what has been seen, for the claim as a trial has it.
func (r *claimRun) forTrial(trial experiment.Trial, step experiment.Step) (*executor, *verdict.Observations) {
	e, c, m, seen := *r.executor, *r.claim, *r.claim.Manifest, r.seen
	e.claim, c.Manifest, seen.Claim = &c, &m, &m
	m.Timeout, m.Expect = cmp.Or(trial.Timeout, m.Timeout), *cmp.Or(trial.Expect, &m.Expect)
	m.Command, e.folder = step.Command, step.Folder
	m.Env = map[string]*string{}
	maps.Copy(m.Env, r.claim.Env)
	for _, added := range []map[string]string{step.Env, trial.Env} {
		for name, value := range added {
			m.Env[name] = &value
		}
	}
	if good := trial.Survived; good != nil {
		seen.Command = &verdict.Step{Command: good.Command, Stdout: good.Stdout, Stderr: good.Stderr}
		for host, times := range good.Refused {
			seen.Command.Refused = append(seen.Command.Refused, proxy.Refusal{Host: host, Times: times})
		}
	}
	return &e, &seen
}

func describeRun(seen *verdict.Observations, step *verdict.Step, judged verdict.JudgedStep) *experiment.Run {
	run := &experiment.Run{
		Command: step.Command, Seconds: step.Seconds, Stdout: step.Stdout, Stderr: step.Stderr,
		Known: judged.Known, Hindrance: verdict.Hindrance(seen, step), Refused: map[string]int{},
		Pointers: slices.Concat(step.Opened.Pointers, step.AbsentAnnexed), Files: step.Files, Processes: step.Processes,
	}
	for _, refusal := range step.Refused {
		run.Refused[refusal.Host] += refusal.Times
	}
	if !step.Exited() || step.ExitCode != seen.Claim.Expect.ExitCode {
		run.Failure = cmp.Or(judged.Obstacle, judged.Failure, obstacle.Of(obstacle.Failed, "", fmt.Sprintf("failed with exit code %d", step.ExitCode), ""))
	}
	return run
}

func (r *claimRun) compareOutputs(ctx context.Context, step *verdict.Step, outcome *Outcome) error {
	replay, err := r.reference.compare(ctx, r.executor, plainly)
	if err != nil {
		return err
	}
	drifts, found := verdict.ReplayDrifts(step, replay)
	if found != nil {
		return found
	}
	outcome.Drifts = drifts
	if drifts && replay.Report != nil {
		outcome.Findings = replay.Report.Findings
	}
	return nil
}
