package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/sandbox"
)

// Sandboxing is the user's choice of confinement. The zero value confines as well as it can.
type Sandboxing struct {
	Mode   sandbox.Mode
	Grants sandbox.Grants
}

// detection remembers what trying the mechanisms found.
type detection struct {
	once      sync.Once
	mechanism sandbox.Mechanism
}

// Mechanism finds out, once, how steps are confined on this machine.
func (r *Runner) Mechanism(ctx context.Context) sandbox.Mechanism {
	r.detected.once.Do(func() {
		r.detected.mechanism = sandbox.Detect(ctx, r.Sandbox.Mode)
		if r.Announce != nil && ctx.Err() == nil {
			r.Announce(r.detected.mechanism)
		}
	})
	return r.detected.mechanism
}

// Confinement records the sandbox that a claim's commands ran in.
type Confinement struct {
	Kind sandbox.Kind `json:"kind"`
	// Reason says why it was not stronger, and Gaps what that left open.
	Reason string   `json:"reason,omitempty"`
	Gaps   []string `json:"gaps,omitempty"`

	// How the user widened it.
	AllowRead  []string `json:"allow_read,omitempty"`
	AllowWrite []string `json:"allow_write,omitempty"`
	AllowHost  []string `json:"allow_host,omitempty"`
	PassEnv    []string `json:"pass_env,omitempty"`

	// SetupReached lists each HOST:PORT that setup connected to.
	SetupReached []string `json:"setup_reached,omitempty"`
}

func (r *Runner) confinement(ctx context.Context) *Confinement {
	m, grants := r.Mechanism(ctx), r.Sandbox.Grants
	c := &Confinement{Kind: m.Kind, Reason: m.Reason, Gaps: m.Gaps}
	if m.Confines() {
		c.AllowRead, c.AllowWrite, c.PassEnv = grants.Read, grants.Write, grants.Env
		for _, host := range grants.Hosts {
			c.AllowHost = append(c.AllowHost, host.String())
		}
	}
	return c
}

// writesOutside reports whether steps may write beyond the run's folders.
func (r *Runner) writesOutside(ctx context.Context) bool {
	return !r.Mechanism(ctx).Confines() || len(r.Sandbox.Grants.Write) > 0
}

// confine keeps the commands to the run's own folders. The sandbox is nil where there is none; it may come with an error.
func (r *Runner) confine(ctx context.Context, c *Claim, w *workspace, tools sandbox.Tools, reserve *sandbox.Reserve, status func(string)) (box *sandbox.Sandbox, err error) {
	if mechanism := r.Mechanism(ctx); mechanism.Confines() {
		status("preparing the sandbox")
		state := filepath.Join(w.scratch.Dir, "user")
		box, err = sandbox.New(ctx, sandbox.Plan{
			Mechanism: mechanism,
			Grants:    r.Sandbox.Grants,
			Env:       os.Environ(),
			Tools:     tools,
			Reserve:   reserve,
			Read:      gitFolders(c, w),
			Write:     slices.Concat(w.own, w.alsoRestored),
			Hidden:    []string{r.Cache.Root()},
			Hosts:     c.Needs.Network,
			State:     state,
			Scratch:   filepath.Join(w.scratch.Dir, "sandbox"),
			Anonymous: c.Anonymous,
			// The caches may hold the user's private code, which is not for a stranger's claim.
			Go: c.runsGo() && c.Origin == nil,
		})
		if err != nil {
			return nil, err
		}
		w.alsoRestored = append(w.alsoRestored, state)
		if !shieldClone(ctx, box, c, w) {
			if err := w.copyRepo(c.Clone, r.Cache, status); err != nil {
				return box, err
			}
			box.Writable(w.repo)
		}
	}
	if w.repo == "" || w.repoIsUsersClone() {
		return box, nil
	}
	if err := c.Clone.Rehome(w.repo); err != nil {
		return box, fmt.Errorf("cannot copy the clone's .git for {repo}: %w", err)
	}
	return box, nil
}

// shieldClone lets commands write in {repo} without reaching the user's clone. It reports false if that takes a copy.
func shieldClone(ctx context.Context, box *sandbox.Sandbox, c *Claim, w *workspace) bool {
	if c.usesRepo() {
		// A linked working tree keeps its index elsewhere. Without an overlay, git can only read it.
		if git := c.Clone.GitFolder(); !isInside(git, c.Clone.Top) && !box.CanWrite(git) {
			box.Overlay(ctx, git)
		}
	}
	return !w.repoIsUsersClone() || box.CanWrite(w.repo) || box.Overlay(ctx, w.repo)
}

// gitFolders lists what git must read to work in {checkout} and {repo}.
func gitFolders(c *Claim, w *workspace) []string {
	folders := slices.Clone(w.checkout.Borrows)
	switch {
	case !c.usesRepo():
		return folders
	case c.Origin != nil:
		return append(folders, c.Origin.checkout.Borrows...)
	}
	if git := c.Clone.GitFolder(); !isInside(git, c.Clone.Top) {
		folders = append(folders, git)
	}
	return folders
}

func (c *Claim) runsGo() bool {
	texts := slices.Concat(slices.Concat(c.Setup...), c.Command, c.Needs.Tools)
	return slices.ContainsFunc(texts, func(text string) bool { return slices.Contains(strings.Fields(text), "go") })
}
