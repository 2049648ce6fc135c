// Package runner takes a claim from its manifest to a verdict.
package runner

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/source"
)

// Runner rechecks claims on this machine. It is safe for concurrent use.
type Runner struct {
	Cache *cache.Cache
	Options
	// Announce, if set, is told once how steps are confined, before any of them runs.
	Announce func(sandbox.Mechanism)

	// heads holds a *head for each clone, by its top.
	heads sync.Map
	// machine is held alone by a claim whose setup may write outside its folders.
	machine  sync.RWMutex
	detected detection
}

// session is one recheck of one claim.
type session struct {
	runner *Runner
	claim  *Claim
	result *Result
	status func(string)

	// python is the chosen interpreter, and pythonLibraries where it finds code.
	python          string
	pythonLibraries []string
	// venv is the throwaway environment over it, if there is one.
	venv, venvPython string

	sandbox  *sandbox.Sandbox
	folders  folders
	scratch  *cache.Scratch
	commit   *source.Commit
	checkout *source.Checkout
	pins     *pin.Checker
	replay   *replay
	states   states
	main     *attempt
	// checkoutAt is when the clock of Result.WallSeconds started.
	checkoutAt time.Time
	// lateNotes, if set, is closed once what runs beside the claim has ended.
	lateNotes <-chan string
}

func (r *Runner) newSession(c *Claim, status func(string)) *session {
	return &session{runner: r, claim: c, result: NewResult(c), status: status}
}

// Check rechecks one claim, and tells status what it is doing.
func (r *Runner) Check(ctx context.Context, c *Claim, status func(string)) *Result {
	s := r.newSession(c, status)
	defer s.takeTurn(ctx)()
	defer s.cleanUp()

	err := s.prepare(ctx)
	if err == nil {
		err = s.checkClaim(ctx)
	}
	s.keep()
	if err == nil {
		err = s.runControls(ctx)
	}
	if ctx.Err() != nil {
		err = errors.New("interrupted")
	}
	s.result.Conclude(s.accountForSandbox(err))
	if !s.checkoutAt.IsZero() {
		s.result.WallSeconds = roundedSeconds(time.Since(s.checkoutAt))
	}
	return s.result
}

// prepare does all that comes before the claim's command.
func (s *session) prepare(ctx context.Context) error {
	return inOrder(ctx,
		s.begin,
		s.placePending,
		s.checkSourcePins,
		s.placeInputs,
		s.checkInputPins,
		s.sealReference,
		s.leaveWorkingTree,
		s.throwawayPython,
		s.confine,
		s.runSetup,
		s.saveStart,
	)
}

// begin tries the sandbox beside the needs and the checkout, which from the cache takes about as long.
func (s *session) begin(ctx context.Context) error {
	if s.runner.Sandbox.Mode == sandbox.Require { // nothing is fetched for a claim that may be refused
		return inOrder(ctx, s.chooseSandbox, s.checkNeeds, s.checkOut)
	}
	chosen := make(chan error)
	go func() { chosen <- s.chooseSandbox(ctx) }()
	err := inOrder(ctx, s.checkNeeds, s.checkOut)
	return cmp.Or(<-chosen, err)
}

// checkClaim runs the command, and holds what it did against the claim.
func (s *session) checkClaim(ctx context.Context) error {
	if err := inOrder(ctx, s.requireFreshCandidate, s.runCommand); err != nil {
		return err
	}
	return s.excuseOutputs(inOrder(ctx, s.recheckPins, s.compareReplay))
}

func inOrder(ctx context.Context, stages ...func(context.Context) error) error {
	for _, next := range stages {
		if err := ctx.Err(); err != nil {
			return err
		}
		if err := next(ctx); err != nil {
			return err
		}
	}
	return nil
}

// takeTurn waits until the claim may run, and returns what ends its turn.
func (s *session) takeTurn(ctx context.Context) (done func()) {
	s.status("waiting for its turn")
	return s.runner.turn(len(s.claim.Setup) > 0 && s.runner.writesOutside(ctx))
}

func (r *Runner) turn(alone bool) (done func()) {
	if alone {
		r.machine.Lock()
		return r.machine.Unlock
	}
	r.machine.RLock()
	return r.machine.RUnlock
}

func (s *session) cleanUp() {
	s.status("cleaning up")
	if s.sandbox != nil {
		s.sandbox.Close()
	}
	var err error
	if s.checkout != nil {
		err = s.checkout.Release()
	}
	if s.commit != nil {
		s.commit.Close()
	}
	if s.scratch != nil {
		err = errors.Join(err, s.scratch.Remove())
	}
	if err != nil {
		s.result.notef("the run's folders were not all removed, so a later run will try again: %v", err)
	}
	if s.lateNotes != nil {
		for note := range s.lateNotes {
			s.result.Notes = slices.Insert(s.result.Notes, 0, note)
		}
	}
}
