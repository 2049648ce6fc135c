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
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// PreparedClaim is a claim that is kept ready, so that its files can be read and changed
// and its command run again and again, just as a recheck would run it.
type PreparedClaim struct{ run *claimRun }

// ResultError is a recheck that did not pass, where one had to.
type ResultError struct{ Result *Result }

func (e *ResultError) Error() string { return e.Result.Reason }

// Lay checks out a claim's commit, and with inputs places those too. It checks no pin and runs nothing.
func (r *Runner) Lay(ctx context.Context, c *Claim, inputs bool, status func(string)) (*PreparedClaim, error) {
	run := r.newRun(c, status)
	err := run.checkOut(ctx)
	if err == nil && inputs {
		err = run.placeInputs(ctx)
	}
	if err != nil {
		run.close()
		return nil, err
	}
	return &PreparedClaim{run}, nil
}

// Prepare does all that comes before a claim's command. If that fails, the error is a *ResultError.
func (r *Runner) Prepare(ctx context.Context, c *Claim, status func(string)) (*PreparedClaim, error) {
	own, manifest := *c, *c.Manifest
	own.Manifest = &manifest // for Expect to change
	run := r.newRun(&own, status)
	// A claim that has no control yet is run again all the same.
	alwaysSave := func(context.Context) error {
		if run.states.start.state != nil {
			return nil
		}
		return run.states.saveStart(&own)
	}
	p := &PreparedClaim{run}
	if err := p.advance(ctx, append(run.preparation(), alwaysSave)); err != nil {
		p.Close()
		return nil, err
	}
	run.executor.alwaysSaveOutput = true
	return p, nil
}

// Close removes the run's folders.
func (p *PreparedClaim) Close() { p.run.close() }

func (p *PreparedClaim) advance(ctx context.Context, stages []stage) error {
	if p.run.advance(ctx, stages...) || ctx.Err() != nil {
		return ctx.Err()
	}
	return &ResultError{p.run.conclude(ctx)}
}

// Hold checks the unchanged claim, short of its controls. If it fails, the error is a *ResultError.
func (p *PreparedClaim) Hold(ctx context.Context) error {
	if err := p.Restore(); err != nil {
		return err
	}
	return p.advance(ctx, p.run.checks())
}

// Restore puts the files back as they were before the command.
func (p *PreparedClaim) Restore() error { return p.run.states.start.restore() }

// Commit returns the SHA that is checked out.
func (p *PreparedClaim) Commit() string { return p.run.result.Commit }

// Folder returns where a placeholder such as {work} is on disk.
func (p *PreparedClaim) Folder(placeholder string) string { return p.run.workspace.of(placeholder) }

// Locate finds a manifest's path on disk, as the tree package takes it. It need not exist.
func (p *PreparedClaim) Locate(text string) (string, error) {
	found, err := p.run.workspace.locate(text)
	return found.String(), err
}

// Files lists the regular files at or below a manifest's path, as a manifest would name them.
// For a path into an archive it lists the archive.
func (p *PreparedClaim) Files(text string) ([]string, error) {
	found, err := p.run.workspace.locate(text)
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
func (p *PreparedClaim) Expect(expect claim.Expect, timeout time.Duration) {
	p.run.claim.Expect, p.run.claim.Timeout = expect, timeout
}

// Passed tells of a good run made elsewhere, in place of Hold. What the sandbox refused
// that run is then not taken for the reason why a changed one fails.
func (p *PreparedClaim) Passed(step Step) {
	p.run.seen.Command = &verdict.Step{Command: step.Command, Stdout: step.Stdout, Stderr: step.Stderr, Refused: step.Refused}
}

// Edit is a change to one file.
type Edit struct {
	File string
	// Rewrite makes the file's new bytes from its old ones. If it is nil, the file or folder is removed.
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
	Broken *obstacle.Error
	// Failure is the known failure of the machine that the run ended in, if any.
	Failure *knownfailure.Failure
}

// Noticed reports whether the run finished, and would make the claim DRIFT.
func (o *Outcome) Noticed() bool { return o.Broken == nil && (len(o.Misses) > 0 || o.Drifts) }

// Try restores the state that the command starts from, makes the edits and runs the command.
// The files stay as the command left them. An error is recheck's own trouble.
func (p *PreparedClaim) Try(ctx context.Context, edits ...Edit) (*Outcome, error) {
	run := p.run
	if err := p.Restore(); err != nil {
		return nil, err
	}
	if err := run.clearTheWay(ctx); err != nil {
		return nil, err
	}
	for _, edit := range edits {
		if err := p.apply(edit); err != nil {
			return nil, fmt.Errorf("cannot change %s: %w", edit.File, err)
		}
	}
	kind := verdict.ControlStep
	if run.seen.Command == nil {
		kind = verdict.CommandStep
	}
	step, err := run.executor.runForResults(ctx, kind, run.claim.Command)
	if err != nil {
		return nil, err
	}
	judged := verdict.JudgeClaim(&run.seen, kind, step)
	outcome := &Outcome{
		Step: *describeStep(run.claim.Manifest, step, judged.Misses), Broken: judged.Obstacle, Failure: judged.Known,
		Lacking: slices.DeleteFunc(slices.Clone(run.claim.Expect.StdoutContains), func(text string) bool { return step.Saw[text] }),
	}
	// A module or a program that an edit took away is not one that the machine lacks.
	if outcome.Broken == nil && !slices.ContainsFunc(edits, func(edit Edit) bool { return edit.Rewrite == nil }) {
		outcome.Broken = judged.Failure
	}
	if outcome.Broken == nil && run.reference != nil {
		// A run that missed expect is noticed, even if what it left cannot be compared.
		if err := p.compareOutputs(ctx, step, outcome); err != nil && len(judged.Misses) == 0 {
			outcome.Broken = obstacle.New("left outputs that could not be judged: "+err.Error(), "")
		}
	}
	return outcome, ctx.Err()
}

func (p *PreparedClaim) compareOutputs(ctx context.Context, step *verdict.Step, outcome *Outcome) error {
	replay, err := p.run.reference.compare(ctx, p.run.executor, plainly)
	if err != nil {
		return err
	}
	drifts, found := verdict.ReplayDrifts(step, replay)
	if found != nil {
		return found
	}
	if drifts && replay.Report != nil {
		outcome.Drifts, outcome.Findings = true, replay.Report.Findings
	}
	return nil
}

// apply unlinks the file before it writes, so that no hard link sees the change.
func (p *PreparedClaim) apply(edit Edit) (err error) {
	target, err := p.run.workspace.locate(edit.File)
	if err != nil {
		return err
	}
	restoreMode, err := makeWritable(filepath.Dir(target.file))
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, restoreMode()) }()
	aside := filepath.Join(p.run.workspace.private, "original")
	if err := os.Rename(target.file, aside); err != nil {
		return err
	}
	defer os.RemoveAll(aside)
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
