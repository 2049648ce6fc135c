package review

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/env/image"
	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/env/solve"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// chooseEnvironment returns the one that the reviewer named, else the repository's own lock, else nil for this machine.
func (r *reviewer) chooseEnvironment(ctx context.Context, m *manifest) (*environment, error) {
	switch {
	case r.Image != "":
		name, err := image.Resolve(ctx, r.Image)
		return &environment{Image: name}, err
	case r.Lock != "":
		lock, err := os.ReadFile(r.Lock)
		if name := path.Clean(filepath.ToSlash(r.Lock)); errors.Is(err, fs.ErrNotExist) && r.paper.has(name) {
			return &environment{Lock: name}, nil
		} else if err != nil {
			return nil, fmt.Errorf("--lock names neither a file here nor one of the repository: %w", err)
		}
		saved, err := r.addInput(m, filepath.Base(r.Lock), lock)
		return &environment{Lock: saved}, err
	case r.Solve:
		return r.solve(ctx, m)
	}
	locks := lockfile.Find(r.paper.names(), func(name string) ([]byte, error) { return os.ReadFile(r.paper.path(name)) })
	switch len(locks) {
	case 0:
		return nil, nil
	case 1:
		return &environment{Lock: locks[0]}, nil
	}
	return nil, fmt.Errorf("the repository has more than one lock (%s); choose one with --lock", strings.Join(locks, ", "))
}

// solve makes a lock as 'recheck lock' does, as of the commit's date.
func (r *reviewer) solve(ctx context.Context, m *manifest) (_ *environment, err error) {
	asOf := r.AsOf
	if asOf.IsZero() && r.paper.isGit {
		asOf, err = r.paper.CommitTime(ctx)
		if err != nil {
			return nil, err
		}
	} else if asOf.IsZero() {
		asOf = time.Now()
		r.notef("The source has no commit to date it, so its packages are today's. --as-of DATE takes those of another day.")
	}
	dir, err := r.patchedFiles(ctx)
	if err != nil {
		return nil, err
	}
	r.Stage("choosing packages as of " + asOf.Format(time.DateOnly))
	solution, err := solve.Lock(ctx, solve.Request{Dir: dir, AsOf: asOf, Add: r.Add, Cache: r.runner.Cache, Status: r.Status})
	if err != nil {
		return nil, fmt.Errorf("cannot solve an environment: %w", obstacle.WithAdvice(err))
	}
	day := solution.AsOf.Format(time.DateOnly)
	if solution.Later {
		r.notef("No set of packages fits as of %s, so they are those of %s. They may not be the authors'.", asOf.Format(time.DateOnly), day)
	} else {
		r.notef("The packages were chosen as of %s. They may not be the authors'.", day)
	}
	if len(solution.Guessed) > 0 {
		r.notef("These packages were guessed from the code: %s.", strings.Join(solution.Guessed, ", "))
	}
	if len(solution.Unmapped) > 0 {
		r.notef("No package was found for: %s.", strings.Join(solution.Unmapped, ", "))
	}
	r.absentPackages = solution.Absent
	saved, err := r.addInput(m, "pixi.lock", solution.Lock)
	return &environment{Lock: saved}, err
}

// patchedFiles returns a folder with the files that will run, since a repair may change what they declare or import.
func (r *reviewer) patchedFiles(ctx context.Context) (string, error) {
	if r.Patch == "" {
		return r.paper.Top(), nil
	}
	patch, err := filepath.Abs(r.staged.Path(ClaimFolder, besideFolder, patchName))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(r.scratch, "patched")
	if err := source.CopyPatched(ctx, dir, r.paper.Top(), patch); err != nil {
		return "", fmt.Errorf("the patch does not apply: %w; %s", err, patchAdvice)
	}
	return dir, nil
}
