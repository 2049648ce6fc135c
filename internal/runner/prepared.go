package runner

import (
	"context"
	"io/fs"
	"path"
	"path/filepath"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
)

// PreparedClaim is a claim that is kept ready, so that its files can be read and changed
// and its command run again and again, just as a recheck would run it. It is the real experiment.Runner.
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
	run := r.newRun(c, status)
	p := &PreparedClaim{run}
	if err := p.advance(ctx, run.preparation()); err != nil {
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

// Described returns what is known of the run so far, such as its sandbox and its environment. It has no verdict.
func (p *PreparedClaim) Described() *Result { return p.run.result }

// SeenCheckout returns the checkout's path as the commands see it.
func (p *PreparedClaim) SeenCheckout() string { return p.run.executor.checkout }

// Committed returns the commit's files. Their text is read from the checkout, when it is asked for.
func (p *PreparedClaim) Committed() *experiment.Commit { return p.run.workspace.committed() }
