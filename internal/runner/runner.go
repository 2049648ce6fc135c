// Package runner takes a claim from its manifest to a result. Its stages (stages.go) only
// observe: the verdict is decided in package verdict.
package runner

import (
	"context"
	"sync"

	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/store/cache"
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

// Check rechecks one claim, and tells status what it is doing.
func (r *Runner) Check(ctx context.Context, c *Claim, status func(string)) *Result {
	status("waiting for its turn")
	defer r.turn(len(c.Setup) > 0 && r.writesOutside(ctx))()
	run := r.newRun(c, status)
	defer run.close()
	held := run.advance(ctx, run.preparation()...) && run.advance(ctx, run.checks()...)
	run.keep()
	if held {
		run.advance(ctx, run.runControls, run.seekStored)
	} else if verdict.NeedsSecondLook(&run.seen) {
		run.advance(ctx, run.takeSecondLook)
	}
	return run.conclude(ctx)
}

// turn waits until a claim may run, and returns what ends its turn.
func (r *Runner) turn(alone bool) (done func()) {
	if alone {
		r.machine.Lock()
		return r.machine.Unlock
	}
	r.machine.RLock()
	return r.machine.RUnlock
}
