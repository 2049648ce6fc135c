package runner

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// states are the points in a run that a control can start from.
type states struct {
	workspace  *workspace
	start, end startingPoint
	// afterCommand says, for each control, that it starts from end.
	afterCommand []bool
	// outside lists the places that a command may change and recheck cannot restore, such as the user's clone.
	// If they change, the main run does not stand for a control's unchanged run.
	outside        func() ([]string, error)
	outsideBefore  string
	outsideChanged bool
}

// A startingPoint is a saved state, and the files in it that every run from it finds newer than the rest.
type startingPoint struct {
	state
	// mutated lists the files that the controls which start here change.
	mutated []string
	// newer gives their time.
	newer func() time.Time
}

func (p startingPoint) freshen(f *folders) error {
	if len(p.mutated) == 0 {
		return nil
	}
	return setTimes(f, p.mutated, p.newer())
}

func (s *states) startingAt(saved state, mutated []string) startingPoint {
	return startingPoint{saved, mutated, sync.OnceValue(func() time.Time { return newerThan(saved, s.workspace.own) })}
}

// mutatedFiles lists the files that controls mutate: all of them, or only those of controls that start after the command.
func (s *states) mutatedFiles(c *Claim, onlyAfterCommand bool) (files []string) {
	for i, control := range c.Controls {
		if control.Mutate != nil && (s.afterCommand[i] || !onlyAfterCommand) {
			files = append(files, control.Mutate.File)
		}
	}
	return files
}

// state holds a snapshot of each of the run's own folders.
type state map[string]*snapshot.Snapshot

func (st state) restore() error {
	for folder, saved := range st {
		if err := saved.Restore(); err != nil {
			return fmt.Errorf("cannot restore %s: %w", filepath.Base(folder), err)
		}
	}
	return nil
}

// saveStart records the state that the command starts from.
func (s *states) saveStart(c *Claim) (err error) {
	w := s.workspace
	for _, control := range c.Controls {
		afterCommand := control.Command != nil
		if control.Mutate != nil {
			file, err := w.locate(control.Mutate.File)
			afterCommand = afterCommand || err != nil || !exists(file.file)
		}
		s.afterCommand = append(s.afterCommand, afterCommand)
	}
	s.outsideBefore, err = s.fingerprintOutside()
	s.outsideChanged = err != nil // What cannot be read whole counts as changed.
	untouched := len(c.Setup)+len(c.Links)+len(c.Pending) == 0 && !c.LFS && (c.Replay == nil || len(c.Replay.Regenerate) == 0)
	saved, err := s.save("start", state{w.checkoutDir: w.checkout.Snapshot, w.inputs: w.origins.snapshot}, untouched)
	s.start = s.startingAt(saved, s.mutatedFiles(c, false))
	return err
}

// saveEnd records the state that the command left, if a control needs it.
func (s *states) saveEnd(c *Claim) error {
	if !s.outsideChanged {
		after, err := s.fingerprintOutside()
		s.outsideChanged = err != nil || after != s.outsideBefore
	}
	if !slices.Contains(s.afterCommand, true) {
		return nil
	}
	saved, err := s.save("end", s.start.state, false)
	s.end = s.startingAt(saved, s.mutatedFiles(c, true))
	return err
}

// save takes a snapshot of each folder, storing only what differs from base. If the
// folders are untouched since base, its snapshots serve as they are.
func (s *states) save(name string, base state, untouched bool) (state, error) {
	saved := state{}
	for i, folder := range slices.Concat(s.workspace.own, s.workspace.alsoRestored) {
		if untouched && base[folder] != nil {
			saved[folder] = base[folder]
			continue
		}
		var err error
		saved[folder], err = snapshot.Take(folder, filepath.Join(s.workspace.private, name+strconv.Itoa(i)), base[folder])
		if err != nil {
			return nil, fmt.Errorf("cannot save %s for the controls: %w", filepath.Base(folder), err)
		}
	}
	return saved, nil
}

func (s *states) fingerprintOutside() (sum string, err error) {
	paths, err := s.outside()
	if err != nil {
		return "", err
	}
	for _, path := range paths {
		fingerprint, err := snapshot.Fingerprint(path)
		if err != nil {
			return "", err
		}
		sum += fingerprint
	}
	return sum, nil
}

// unrestoredPlaces returns what lists the places that are not restored, and where a command is
// likely to write: the user's clone, and whatever it puts beside its own folders.
func (r *Runner) unrestoredPlaces(c *Claim, w *workspace, confined bool) func() ([]string, error) {
	reachesClone := func(granted string) bool {
		resolved, err := filepath.EvalSymlinks(granted)
		return err != nil || isInside(c.Clone.Top, resolved) || isInside(resolved, c.Clone.Top)
	}
	return func() (paths []string, err error) {
		if w.repoIsUsersClone() && (!confined || slices.ContainsFunc(r.Sandbox.Grants.Write, reachesClone)) {
			paths = append(paths, w.repo)
		}
		if confined {
			return paths, nil
		}
		beside, err := os.ReadDir(w.scratch.Dir)
		ours := slices.Concat(w.own, w.alsoRestored, []string{w.private})
		for _, entry := range beside {
			if path := filepath.Join(w.scratch.Dir, entry.Name()); !slices.Contains(ours, path) {
				paths = append(paths, path)
			}
		}
		return paths, err
	}
}
