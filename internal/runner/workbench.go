package runner

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
)

// Workbench is a claim that is kept ready, so that its files can be read and changed
// and its command run again and again, just as a recheck would run it.
type Workbench struct{ s *session }

// ResultError is a recheck that did not pass, where one had to.
type ResultError struct{ Result *Result }

func (e *ResultError) Error() string { return e.Result.Reason }

// Lay checks out a claim's commit, and with inputs places those too. It checks no pin and runs nothing.
func (r *Runner) Lay(ctx context.Context, c *Claim, inputs bool, status func(string)) (*Workbench, error) {
	s := r.newSession(c, status)
	err := s.checkOut(ctx)
	if err == nil && inputs {
		err = s.placeInputs(ctx)
	}
	if err != nil {
		s.cleanUp()
		return nil, err
	}
	return &Workbench{s}, nil
}

// Prepare does all that comes before a claim's command. If that fails, the error is a *ResultError.
func (r *Runner) Prepare(ctx context.Context, c *Claim, status func(string)) (*Workbench, error) {
	own, manifest := *c, *c.Manifest
	own.Manifest = &manifest // for Expect to change
	s := r.newSession(&own, status)
	err := s.prepare(ctx)
	if err == nil && s.states.start == nil {
		s.states.start, err = s.saveState("start", state{s.folders.checkout: s.checkout.Snapshot})
	}
	w := &Workbench{s}
	if err != nil {
		defer w.Close()
		return nil, w.notHeld(ctx, err)
	}
	return w, nil
}

// Close removes the run's folders.
func (w *Workbench) Close() { w.s.cleanUp() }

func (w *Workbench) notHeld(ctx context.Context, err error) error {
	if err == nil || ctx.Err() != nil {
		return ctx.Err()
	}
	w.s.result.Conclude(w.s.accountForSandbox(err))
	if !w.s.checkoutAt.IsZero() {
		w.s.result.WallSeconds = roundedSeconds(time.Since(w.s.checkoutAt))
	}
	return &ResultError{w.s.result}
}

// Hold checks the unchanged claim, short of its controls. If it fails, the error is a *ResultError.
func (w *Workbench) Hold(ctx context.Context) error {
	if err := w.Restore(); err != nil {
		return err
	}
	return w.notHeld(ctx, w.s.checkClaim(ctx))
}

// Restore puts the files back as they were before the command.
func (w *Workbench) Restore() error { return w.s.states.start.restore() }

// Commit returns the SHA that is checked out.
func (w *Workbench) Commit() string { return w.s.result.Commit }

// Folder returns where a placeholder such as {work} is on disk.
func (w *Workbench) Folder(placeholder string) string { return w.s.folders.of(placeholder) }

// Locate finds a manifest's path on disk, as the tree package takes it. It need not exist.
func (w *Workbench) Locate(text string) (string, error) {
	found, err := w.s.folders.locate(text)
	return found.String(), err
}

// Files lists the regular files at or below a manifest's path, as a manifest would name them.
// For a path into an archive it lists the archive.
func (w *Workbench) Files(text string) ([]string, error) {
	found, err := w.s.folders.locate(text)
	if err != nil {
		return nil, err
	}
	var names []string
	err = filepath.WalkDir(found.file, func(file string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		if entry.IsDir() && entry.Name() == ".git" {
			return filepath.SkipDir
		}
		below, err := filepath.Rel(found.file, file)
		if name := path.Join(found.Name, filepath.ToSlash(below)); entry.Type().IsRegular() && entry.Name() != ".git" {
			if found.Folder != claimpath.Checkout {
				name = found.Folder + "/" + name
			}
			names = append(names, name)
		}
		return err
	})
	return names, err
}

// Expect replaces what Try holds the command against, and how long it waits for it.
func (w *Workbench) Expect(expect claim.Expect, timeout time.Duration) {
	w.s.claim.Expect, w.s.claim.Timeout = expect, timeout
}

// Passed tells of a good run made elsewhere, in place of Hold. What the sandbox refused
// that run is then not taken for the reason why a changed one fails.
func (w *Workbench) Passed(step Step) { w.s.main = &attempt{Step: step} }

// Edit is a change to one file.
type Edit struct {
	File string
	// Rewrite makes the file's new bytes from its old ones. If it is nil, the file is removed.
	Rewrite func(changed io.Writer, original io.Reader) error
}

// Outcome is a run of the claim's command. Pins have no part in it.
type Outcome struct {
	// Step has the misses against expect.
	Step
	// Lacking lists the texts of stdout_contains that were not printed.
	Lacking []string
	// Drifts says that the replay does not match.
	Drifts bool
	// Findings say where.
	Findings []compare.Finding
	// Broken is set if the run says nothing about the claim, as after a timeout.
	Broken *Failure
}

// Noticed reports whether the run finished, and would make the claim DRIFT.
func (o *Outcome) Noticed() bool { return o.Broken == nil && (len(o.Misses) > 0 || o.Drifts) }

// Try restores the state that the command starts from, makes the edits and runs the command.
// The files stay as the command left them. An error is recheck's own trouble.
func (w *Workbench) Try(ctx context.Context, edits ...Edit) (*Outcome, error) {
	s := w.s
	if err := errors.Join(w.Restore(), s.requireFreshCandidate(ctx)); err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if err := w.apply(edit); err != nil {
			return nil, fmt.Errorf("cannot change %s: %w", edit.File, err)
		}
	}
	kind := controlStep
	if s.main == nil {
		kind = commandStep
	}
	a, err := s.step(ctx, kind, s.claim.Command)
	if err != nil {
		return nil, err
	}
	upholds := a.hold(s.claim.Expect)
	outcome := &Outcome{Step: a.Step, Broken: a.broken, Lacking: slices.DeleteFunc(slices.Clone(s.claim.Expect.StdoutContains), a.search.saw)}
	if finished := a.broken == nil; !finished || s.replay == nil {
		return outcome, nil
	}
	// A run that missed expect is noticed, even if what it left cannot be compared.
	if drift, err := s.replayDrift(ctx); drift != nil {
		outcome.Drifts, outcome.Findings = true, drift.Findings
	} else if err != nil && upholds {
		outcome.Broken = &Failure{Verdict: Unverifiable, Reason: "left outputs that could not be judged: " + err.Error()}
	}
	return outcome, ctx.Err()
}

// apply unlinks the file before it writes, so that no hard link sees the change.
func (w *Workbench) apply(edit Edit) (err error) {
	target, err := w.s.folders.locate(edit.File)
	if err != nil {
		return err
	}
	restoreMode, err := makeWritable(filepath.Dir(target.file))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restoreMode()) }()
	aside := filepath.Join(w.s.folders.private, "original")
	if err := os.Rename(target.file, aside); err != nil {
		return err
	}
	defer os.Remove(aside)
	if edit.Rewrite == nil {
		return nil
	}
	original, err := os.Open(aside)
	if err != nil {
		return err
	}
	defer original.Close()
	info, err := original.Stat()
	if err != nil {
		return err
	}
	changed, err := os.Create(target.file)
	if err != nil {
		return err
	}
	return errors.Join(edit.Rewrite(changed, original), changed.Chmod(info.Mode()), changed.Close())
}

// placePending adds to the checkout what the claim's author is about to commit.
func (s *session) placePending(context.Context) error {
	for name, from := range s.claim.Pending {
		to, err := s.folders.locate(name)
		if err != nil {
			return err
		}
		if err := errors.Join(snapshot.Remove(to.file), os.MkdirAll(filepath.Dir(to.file), 0o755)); err != nil {
			return err
		}
		if err := snapshot.Copy(to.file, from); err != nil {
			return err
		}
	}
	return nil
}
