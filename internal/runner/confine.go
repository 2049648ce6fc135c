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

// confined reports whether steps run in a sandbox.
func (s *session) confined() bool {
	return s.result.Confinement != nil && s.result.Confinement.Kind != sandbox.None
}

// writesOutside reports whether steps may write beyond the run's folders.
func (r *Runner) writesOutside(ctx context.Context) bool {
	return !r.Mechanism(ctx).Confines() || len(r.Sandbox.Grants.Write) > 0
}

// writesInClone reports whether steps may write in the user's clone.
func (s *session) writesInClone() bool {
	top := s.claim.Clone.Top
	return !s.confined() || slices.ContainsFunc(s.runner.Sandbox.Grants.Write, func(path string) bool {
		resolved, err := filepath.EvalSymlinks(path)
		return err != nil || isInside(top, resolved) || isInside(resolved, top)
	})
}

func (s *session) chooseSandbox(ctx context.Context) error {
	s.result.Confinement = s.runner.confinement(ctx)
	if s.confined() || s.runner.Sandbox.Mode != sandbox.Require {
		return nil
	}
	return &Failure{Unverifiable, "a sandbox is required, and there is none: " + s.result.Confinement.Reason,
		"run it on Linux with user namespaces or Landlock; if you trust the claim, --sandbox=off runs it with all your rights"}
}

// confine keeps the commands to the run's own folders, once those exist. Not all of that needs a sandbox.
func (s *session) confine(ctx context.Context) error {
	if s.confined() {
		if err := s.prepareSandbox(ctx); err != nil {
			return err
		}
	}
	if s.folders.repo == "" || s.folders.repoIsUsersClone() {
		return nil
	}
	if err := s.claim.Clone.Rehome(s.folders.repo); err != nil {
		return fmt.Errorf("cannot copy the clone's .git for {repo}: %w", err)
	}
	return nil
}

func (s *session) prepareSandbox(ctx context.Context) (err error) {
	s.status("preparing the sandbox")
	plan := sandbox.Plan{
		Mechanism: s.runner.Mechanism(ctx),
		Grants:    s.runner.Sandbox.Grants,
		Env:       os.Environ(),
		Programs:  []string{s.python},
		Libraries: s.pythonLibraries,
		Read:      s.gitFolders(),
		Write:     slices.Concat(s.folders.own, s.folders.alsoRestored),
		Hidden:    []string{s.runner.Cache.Root()},
		Hosts:     s.claim.Needs.Network,
		State:     filepath.Join(s.scratch.Dir, "user"),
		Scratch:   filepath.Join(s.scratch.Dir, "sandbox"),
		// The caches may hold the user's private code, which is not for a stranger's claim.
		Go: s.claim.runsGo() && s.claim.Origin == nil,
	}
	if !s.claim.usesRepo() {
		plan.NoToolchain = func(path string) bool {
			_, committed := s.committedName(ctx, path)
			return committed && path != s.python
		}
	}
	s.sandbox, err = sandbox.New(ctx, plan)
	if err != nil {
		return err
	}
	s.folders.alsoRestored = append(s.folders.alsoRestored, plan.State)
	return s.shieldClone(ctx)
}

// shieldClone lets commands write in {repo} without reaching the user's clone.
func (s *session) shieldClone(ctx context.Context) error {
	if s.claim.usesRepo() {
		// A linked working tree keeps its index elsewhere. Without an overlay, git can only read it.
		if git := s.claim.Clone.GitFolder(); !isInside(git, s.claim.Clone.Top) && !s.sandbox.CanWrite(git) {
			s.sandbox.Overlay(ctx, git)
		}
	}
	if !s.folders.repoIsUsersClone() || s.sandbox.CanWrite(s.folders.repo) || s.sandbox.Overlay(ctx, s.folders.repo) {
		return nil
	}
	if err := s.copyRepo(); err != nil {
		return err
	}
	s.sandbox.Writable(s.folders.repo)
	return nil
}

// gitFolders lists what git must read to work in {checkout} and {repo}.
func (s *session) gitFolders() []string {
	folders := slices.Clone(s.checkout.Borrows)
	switch {
	case !s.claim.usesRepo():
		return folders
	case s.claim.Origin != nil:
		return append(folders, s.claim.Origin.checkout.Borrows...)
	}
	if git := s.claim.Clone.GitFolder(); !isInside(git, s.claim.Clone.Top) {
		folders = append(folders, git)
	}
	return folders
}

func (c *Claim) runsGo() bool {
	texts := slices.Concat(slices.Concat(c.Setup...), c.Command, c.Needs.Tools)
	return slices.ContainsFunc(texts, func(text string) bool { return slices.Contains(strings.Fields(text), "go") })
}

const widenAdvice = "it ran in a sandbox; if it needs more, widen that with --allow-read PATH, --allow-write PATH, " +
	"--pass-env NAME or --allow-host HOST:PORT, or turn it off with --sandbox=off"

// accountForSandbox has the last word on a failure of commands that ran confined.
func (s *session) accountForSandbox(err error) error {
	failure, ok := err.(*Failure) //nolint:errorlint // a wrapped one has its own account
	if !ok || s.sandbox == nil || s.main == nil && len(s.result.Setup) == 0 {
		return err
	}
	if failure.Next != widenAdvice {
		failure = &Failure{failure.Verdict, failure.Reason, strings.TrimPrefix(failure.Next+"\n"+widenAdvice, "\n")}
	}
	return failure
}
