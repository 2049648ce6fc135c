package review

import (
	"cmp"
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
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/store/source"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// chooseEnvironment returns the one that the reviewer named, else the repository's own lock, else none for this machine.
func (r *reviewer) chooseEnvironment(ctx context.Context, m *manifest.Manifest) (manifest.Environment, error) {
	switch {
	case r.Image != "":
		name, err := image.Resolve(ctx, r.Image)
		return manifest.Environment{Image: name}, err
	case r.Lock != "":
		lock, err := os.ReadFile(r.Lock)
		if name := path.Clean(filepath.ToSlash(r.Lock)); errors.Is(err, fs.ErrNotExist) && r.paper.Has(name) {
			return manifest.Environment{Lock: name}, nil
		} else if err != nil {
			return manifest.Environment{}, fmt.Errorf("--lock names neither a file here nor one of the repository: %w", err)
		}
		saved, err := r.addInput(m, filepath.Base(r.Lock), lock)
		return manifest.Environment{Lock: saved}, err
	case r.Solve:
		return r.solve(ctx, m)
	}
	locks := lockfile.Find(r.paper.Names, func(name string) ([]byte, error) { return os.ReadFile(r.paper.Path(name)) })
	switch len(locks) {
	case 0:
		return manifest.Environment{}, nil
	case 1:
		return manifest.Environment{Lock: locks[0]}, nil
	}
	return manifest.Environment{}, fmt.Errorf("the repository has more than one lock (%s); choose one with --lock", strings.Join(locks, ", "))
}

// solve makes a lock as 'recheck lock' does, as of the commit's date.
func (r *reviewer) solve(ctx context.Context, m *manifest.Manifest) (manifest.Environment, error) {
	asOf := cmp.Or(r.AsOf, r.paper.committed)
	if asOf.IsZero() {
		asOf = time.Now()
		r.notef("The source has no commit to date it, so its packages are today's. --as-of DATE takes those of another day.")
	}
	dir, err := r.patchedFiles(ctx)
	if err != nil {
		return manifest.Environment{}, err
	}
	r.Stage("choosing packages as of " + asOf.Format(time.DateOnly))
	solution, err := solve.Lock(ctx, solve.Request{Dir: dir, AsOf: asOf, Add: r.Add, Cache: r.runner.Cache, Status: r.Status})
	if err != nil {
		return manifest.Environment{}, fmt.Errorf("cannot solve an environment: %w", obstacle.WithAdvice(err))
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
	r.adviser.Absent = solution.Absent
	saved, err := r.addInput(m, "pixi.lock", solution.Lock)
	return manifest.Environment{Lock: saved}, err
}

// patchedFiles returns a folder with the files that will run, since a repair may change what they declare or import.
func (r *reviewer) patchedFiles(ctx context.Context) (string, error) {
	if r.Patch == "" {
		return r.paper.Commit.Top, nil
	}
	patch, err := filepath.Abs(r.staged.Path(dossier.ClaimFolder, dossier.InputsFolder, dossier.PatchInput))
	if err != nil {
		return "", err
	}
	dir := filepath.Join(r.scratch, "patched")
	if err := source.CopyPatched(ctx, dir, r.paper.Commit.Top, patch); err != nil {
		return "", fmt.Errorf("the patch does not apply: %w; %s", err, patchAdvice)
	}
	return dir, nil
}
