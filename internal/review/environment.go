package review

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/env/image"
	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/env/solve"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/manifest"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/repair"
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

// A solvedLock is a lock, what was asked for, and what the reviewer should know of it.
type solvedLock struct {
	asked string
	lock  []byte
	notes []string
	// untried lists the other versions of Python or R that the repository records.
	untried  []string
	versions versionTrial
	// announced says that the reviewer was told of installing the present environment.
	announced  bool
	hasPython2 bool
	// scripts lists all that a plan has had. A step that is dropped is no reason to install another environment.
	scripts []string
}

// solve makes a lock as 'recheck lock' does, for the plan and its repairs, as of the results' day.
func (r *reviewer) solve(ctx context.Context, m *manifest.Manifest) (manifest.Environment, error) {
	r.solved.scripts = slices.Compact(slices.Sorted(slices.Values(append(r.plan.Scripts(r.paper.Commit), r.solved.scripts...))))
	request := solve.Request{
		AsOf: cmp.Or(r.packagesDay(), time.Now().Truncate(time.Hour)).AddDate(-r.repairs.YearsBack, 0, 0), Recorded: r.AsOf.IsZero() || r.paper.commit == "",
		Add: slices.Concat(r.Add, strings.Fields(r.solved.versions.other), r.repairs.Add), Scripts: r.solved.scripts, Origin: cmp.Or(r.paper.remote, r.paper.publicAddress()),
		Cache: r.runner.Cache, Status: r.Status,
	}
	if asked := fmt.Sprint(request.AsOf.Unix(), request.Add, request.Scripts); asked != r.solved.asked {
		var err error
		if request.Dir, err = r.patchedFiles(ctx); err != nil {
			return manifest.Environment{}, err
		}
		r.Stage("choosing packages as of " + request.AsOf.Format(time.DateOnly))
		solution, err := solve.Lock(ctx, request)
		if err != nil {
			return manifest.Environment{}, fmt.Errorf("cannot solve an environment: %w", obstacle.WithAdvice(err))
		}
		r.solved.announced = r.solved.announced && bytes.Equal(r.solved.lock, solution.Lock)
		r.solved.asked, r.solved.lock, r.solved.notes, r.solved.untried = asked, solution.Lock, r.notesOn(request, solution), solution.Alternatives
		r.adviser.Absent, r.repairs.AtEarliest = solution.Absent, solution.Later
		r.repairs.Solved(solution.AuthorsR, solution.TakenR, solution.AsOf.Sub(request.AsOf))
		r.solved.hasPython2 = slices.ContainsFunc(solution.Versions, func(version string) bool { return strings.HasPrefix(version, "python 2.") })
	}
	if r.solved.hasPython2 {
		r.plan.UsePython2()
		m.Command = r.plan.Command(func(int) bool { return false })
	}
	saved, err := r.addInput(m, "pixi.lock", r.solved.lock)
	return manifest.Environment{Lock: saved}, err
}

// packagesDay is the one that was asked for, or the results' day, but for code that was written for MATLAB. The newest Octave is the nearest to that.
func (r *reviewer) packagesDay() time.Time {
	if !r.AsOf.IsZero() {
		return r.AsOf
	}
	isOther := func(step plan.Step) bool { return !repair.StandsForMATLAB(r.paper.Commit, step.Command) }
	if now := time.Now().UTC(); !slices.ContainsFunc(r.plan.Steps, isOther) {
		return time.Date(now.Year(), now.Month(), 1, 0, 0, 0, 0, time.UTC)
	}
	return r.resultsDay()
}

// doubt says why a result that differs may do so only because of the plan or the packages that recheck chose, or returns nil.
func (r *reviewer) doubt(run *experiment.Run, madeAs string) *obstacle.Error {
	return cmp.Or(r.doubtOfVersion(run, madeAs), r.plan.Doubt(r.paper.Commit, run, madeAs), r.repairs.Doubt(run, madeAs))
}

func (r *reviewer) notesOn(request solve.Request, solution *solve.Solution) (notes []string) {
	note := func(applies bool, format string, args ...any) {
		if applies {
			notes = append(notes, fmt.Sprintf(format, args...))
		}
	}
	day := solution.AsOf.Format(time.DateOnly)
	note(r.packagesDay().IsZero(), "The source has no commit to date it, so its packages are today's. --as-of DATE takes those of another day.")
	note(solution.Later, "No set of packages fits as of %s. So the channel was taken as of %s, with the code's packages held at the earlier day where they could be.",
		request.AsOf.Format(time.DateOnly), day)
	note(len(solution.Newer) > 0, "These are newer than the authors can have had: %s.", strings.Join(solution.Newer, ", "))
	note(len(solution.Elsewhere) > 0, "These do not come from the channel: %s.", strings.Join(solution.Elsewhere, "; "))
	note(!solution.Later, "The packages were chosen as of %s. They may not be the authors'.", day)
	note(len(solution.Guessed) > 0, "These packages were guessed from the code: %s.", strings.Join(solution.Guessed, ", "))
	note(len(solution.Unmapped) > 0, "No package was found for: %s.", strings.Join(solution.Unmapped, ", "))
	return notes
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
	if _, err := os.Stat(dir); err == nil {
		return dir, nil
	}
	if err := source.CopyPatched(ctx, dir, r.paper.Commit.Top, patch); err != nil {
		return "", fmt.Errorf("the patch does not apply: %w; %s", err, patchAdvice)
	}
	return dir, nil
}
