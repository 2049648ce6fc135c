package runner

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// claimRun is one recheck of one claim: the order of its stages, and what each has made.
// Each stage calls a function with only what that needs, and stores what it returns.
type claimRun struct {
	runner *Runner
	claim  *Claim
	status func(string)
	// seen is all that the verdict rests on, and result all that is reported.
	seen   verdict.Observations
	result *Result

	provider  env.Provider
	reserve   *sandbox.Reserve
	workspace *workspace
	pins      *pin.Checker
	reference *reference
	executor  *executor
	states    *states
	// untraceable is the trace of a trial that could not bear its tracer, once there has been one.
	untraceable *trace.Processes
}

// A stage does one part of a recheck. Its error is recheck's own trouble, and never a verdict.
type stage func(context.Context) error

func (r *Runner) newRun(c *Claim, status func(string)) *claimRun {
	return &claimRun{
		runner: r, claim: c, status: status, result: NewResult(c),
		seen:     verdict.Observations{Claim: c.Manifest},
		provider: r.providerFor(c),
	}
}

// preparation lists all that comes before the claim's command. The checkout's pins come
// before the inputs, so that a pinned archive is authenticated before it is unpacked.
func (r *claimRun) preparation() []stage {
	return []stage{
		r.begin, r.checkPins(inSource), r.placeInputs, r.checkPins(inInputs), r.seekQuotations, r.sealReference,
		r.provideEnvironment, r.makeLinks, r.runSetup, r.removeResults, r.saveStart,
	}
}

// checks lists the command, and the looks at what it left.
func (r *claimRun) checks() []stage { return []stage{r.runCommand, r.recheckPins, r.compareReplay} }

// advance runs stages until one settles that the claim does not pass, and reports whether none did.
func (r *claimRun) advance(ctx context.Context, stages ...stage) bool {
	for _, next := range stages {
		r.seen.Trouble = ctx.Err()
		if r.seen.Trouble == nil {
			r.seen.Trouble = next(ctx)
		}
		if r.hasFailed() {
			return false
		}
	}
	return true
}

func (r *claimRun) hasFailed() bool {
	decision := verdict.Decide(&r.seen)
	return !decision.Pending && decision.Verdict != verdict.Match
}

// begin checks the needs and checks the commit out. Meanwhile it finds which sandbox works here, which takes about as long.
func (r *claimRun) begin(ctx context.Context) error {
	tried := make(chan *Confinement, 1)
	go func() { tried <- r.runner.confinement(ctx) }()
	confinement := sync.OnceValue(func() *Confinement { return <-tried })
	defer func() { r.result.Confinement = confinement() }()
	if r.runner.Sandbox.Mode == sandbox.Require && confinement().Kind == sandbox.None {
		return obstacle.New("a sandbox is required, and there is none: "+confinement().Reason,
			"run it on Linux with user namespaces or Landlock; if you trust the claim, --sandbox=off runs it with all your rights")
	}
	r.status("checking needs")
	notes, err := checkNeeds(ctx, r.claim, r.provider, r.runner.IgnoreNeeds)
	r.result.Notes = append(r.result.Notes, notes...)
	if err != nil {
		return err
	}
	return r.checkOut(ctx)
}

func (r *claimRun) checkOut(ctx context.Context) (err error) {
	r.workspace, err = r.runner.checkOut(ctx, r.claim, r.status)
	r.result.Commit, r.result.Repo = r.workspace.sha, r.workspace.repoState
	r.result.Notes = append(r.result.Notes, r.workspace.notes...)
	if err != nil {
		return err
	}
	r.reserve = sandbox.NewReserve(r.runner.Sandbox.Mode, len(r.claim.Setup)+1+len(r.claim.Controls))
	r.pins = r.workspace.pinChecker()
	r.seen.Machine.Shallow = r.workspace.checkout.Shallow
	return nil
}

func (r *claimRun) checkPins(chosen func(claim.Pin) bool) stage {
	return func(ctx context.Context) error {
		r.status("checking pins")
		pins := slices.DeleteFunc(slices.Clone(r.claim.Pins), func(p claim.Pin) bool { return !chosen(p) })
		results, err := r.pins.Check(ctx, pins)
		r.seen.Pins = append(r.seen.Pins, results...)
		return err
	}
}

func (r *claimRun) placeInputs(ctx context.Context) (err error) {
	r.result.Inputs, err = r.runner.inputFetcher(r.claim, r.status).place(ctx, r.workspace)
	return err
}

func (r *claimRun) seekQuotations(ctx context.Context) (err error) {
	r.seen.Quotations, err = seekQuotations(ctx, r.claim.Results, r.workspace, r.runner.Limits)
	return err
}

func (r *claimRun) sealReference(ctx context.Context) (err error) {
	if r.claim.Replay != nil {
		r.status("taking the reference")
		r.reference, err = sealReference(ctx, r.claim, r.workspace, r.runner.Limits, r.status)
	}
	return err
}

// provideEnvironment gets the commands their tools, and keeps them to the run's own folders.
func (r *claimRun) provideEnvironment(ctx context.Context) error {
	mechanism, w := r.runner.Mechanism(ctx), r.workspace
	environment, err := r.runner.provide(ctx, r.provider, r.runner.site(r.claim, w, r.status), w, r.result)
	if err != nil {
		return err
	}
	w.alsoRestored = append(w.alsoRestored, environment.Writable...)
	r.executor = &executor{claim: r.claim, workspace: w, environment: environment, limits: r.runner.Limits, keepOutput: r.runner.Keep != ""}
	r.executor.sandbox, err = r.runner.confine(ctx, r.claim, w, environment.Tools, r.reserve, r.status)
	r.executor.checkout = w.checkoutDir
	if r.executor.sandbox != nil {
		r.executor.checkout = r.executor.sandbox.Alias(w.checkoutDir)
	}
	r.seen.Machine.Sandbox = mechanism.Kind
	r.seen.Machine.ReplacesEditable = environment.ReplacesEditable
	r.seen.Machine.LacksGPU = !r.runner.IgnoreNeeds && lacksGPU(r.claim)
	return err
}

func (r *claimRun) runSetup(ctx context.Context) error {
	for i, command := range r.claim.Setup {
		r.status(fmt.Sprintf("setup %d of %d", i+1, len(r.claim.Setup)))
		step, err := r.executor.run(ctx, verdict.SetupStep, command)
		r.result.Confinement.SetupReached = r.executor.setupReached
		if err != nil {
			return err
		}
		r.seen.Setup = append(r.seen.Setup, step)
		if r.hasFailed() {
			break
		}
	}
	return nil
}

func (r *claimRun) saveStart(context.Context) (err error) {
	r.states = &states{workspace: r.workspace, outside: r.runner.unrestoredPlaces(r.claim, r.workspace, r.executor.sandbox != nil)}
	r.status("saving the run's state")
	return r.states.saveStart(r.claim)
}

func (r *claimRun) runCommand(ctx context.Context) (err error) {
	if err := r.clearTheWay(ctx); err != nil {
		return err
	}
	r.status("running the command")
	r.seen.Command, err = r.executor.runForResults(ctx, verdict.CommandStep, r.claim.Command)
	return err
}

// clearTheWay makes sure that what the command leaves is its own work, and that file times are as a control will find them.
func (r *claimRun) clearTheWay(ctx context.Context) error {
	f := &r.workspace.folders
	if err := errors.Join(removeResultFiles(f, r.claim.Results), r.states.start.freshen(f)); err != nil {
		return err
	}
	return r.reference.requireFreshCandidate(ctx)
}

func (r *claimRun) recheckPins(ctx context.Context) (err error) {
	r.seen.ChangedPins, err = r.pins.Changed(ctx)
	r.seen.PinsRechecked = err == nil
	return err
}

// compareReplay holds the command's outputs against the reference, and runs the derived controls.
func (r *claimRun) compareReplay(ctx context.Context) (err error) {
	if r.reference != nil {
		r.seen.Replay, err = r.reference.compare(ctx, r.executor, withDerivedControls)
	}
	return err
}

// runControls tries to show that the check could have failed.
func (r *claimRun) runControls(ctx context.Context) error {
	if len(r.claim.Controls) == 0 {
		r.result.notef("no control changes an input, so dependence on the inputs was not shown")
		return nil
	}
	r.status("saving the run's state")
	if err := r.states.saveEnd(r.claim); err != nil {
		return err
	}
	controls := controlRunner{seen: &r.seen, executor: r.executor, states: r.states, reference: r.reference}
	for i, declared := range r.claim.Controls {
		r.status(fmt.Sprintf("control %d of %d", i+1, len(r.claim.Controls)))
		if declared.Mutate == nil && !slices.Equal(verdict.CommandOf(r.claim.Manifest, declared), r.claim.Command) {
			r.result.notef("control %d changed no input: it only runs another command", i+1)
		}
		control, err := controls.observe(ctx, i)
		if err != nil {
			return fmt.Errorf("control %d: %w", i+1, err)
		}
		r.seen.Controls = append(r.seen.Controls, control)
	}
	return nil
}

// keep copies the run's files, as the command left them, to where the user asked.
func (r *claimRun) keep() {
	if r.runner.Keep == "" || r.workspace == nil || r.workspace.checkout == nil {
		return
	}
	r.status("keeping the run's files")
	var err error
	r.result.Kept, err = keepFiles(r.workspace, r.runner.Keep, r.claim.ID)
	if err != nil {
		r.result.notef("the run's files were not all kept: %v", err)
	}
}

// conclude gives the result its verdict, from what has been seen.
func (r *claimRun) conclude(ctx context.Context) *Result {
	r.seen.Interrupted = ctx.Err() != nil
	r.result.describe(&r.seen)
	r.result.conclude(verdict.Decide(&r.seen))
	if r.workspace != nil {
		r.result.WallSeconds = roundedSeconds(time.Since(r.workspace.startedAt))
	}
	return r.result
}

func (r *claimRun) close() {
	r.status("cleaning up")
	r.reserve.Close()
	if r.executor != nil && r.executor.sandbox != nil {
		r.executor.sandbox.Close()
	}
	if r.workspace == nil {
		return
	}
	if err := r.workspace.remove(); err != nil {
		r.result.notef("the run's folders were not all removed, so a later run will try again: %v", err)
	}
	r.result.Notes = slices.Concat(r.workspace.lateNotes(), r.result.Notes)
}
