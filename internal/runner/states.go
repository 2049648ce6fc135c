package runner

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// states are the points in a run that a control can start from.
type states struct {
	start, end state
	// afterCommand says, for each control, that it starts from end.
	afterCommand []bool

	// An unconfined command may change what cannot be restored, such as the user's clone.
	// The main run then does not stand for a control's unchanged run.
	outsideBefore  string
	outsideChanged bool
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

func (s *session) saveState(name string, base state) (state, error) {
	s.status("saving the run's state")
	saved := state{}
	for i, folder := range slices.Concat(s.folders.own, s.folders.alsoRestored) {
		if s.main == nil && len(s.claim.Setup)+len(s.claim.Pending) == 0 && base[folder] != nil {
			saved[folder] = base[folder] // nothing has run in it yet
			continue
		}
		var err error
		saved[folder], err = snapshot.Take(folder, filepath.Join(s.folders.private, name+strconv.Itoa(i)), base[folder])
		if err != nil {
			return nil, fmt.Errorf("cannot save %s for the controls: %w", filepath.Base(folder), err)
		}
	}
	return saved, nil
}

// fingerprintOutside sums the places that are not restored, and where a command is
// likely to write: the user's clone, and whatever it puts beside its own folders.
func (s *session) fingerprintOutside() (sum string, err error) {
	var paths []string
	if s.folders.repoIsUsersClone() && s.writesInClone() {
		paths = append(paths, s.folders.repo)
	}
	if !s.confined() {
		beside, err := os.ReadDir(s.scratch.Dir)
		if err != nil {
			return "", err
		}
		ours := slices.Concat(s.folders.own, s.folders.alsoRestored, []string{s.folders.private})
		for _, entry := range beside {
			if path := filepath.Join(s.scratch.Dir, entry.Name()); !slices.Contains(ours, path) {
				paths = append(paths, path)
			}
		}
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

// saveStart records the state that the command starts from.
func (s *session) saveStart(context.Context) (err error) {
	if len(s.claim.Controls) == 0 {
		return nil
	}
	for _, control := range s.claim.Controls {
		afterCommand := control.Command != nil
		if control.Mutate != nil {
			file, err := s.folders.locate(control.Mutate.File)
			afterCommand = afterCommand || err != nil || !exists(file.file)
		}
		s.states.afterCommand = append(s.states.afterCommand, afterCommand)
	}
	// What cannot be read whole counts as changed.
	s.states.outsideBefore, err = s.fingerprintOutside()
	s.states.outsideChanged = err != nil
	s.states.start, err = s.saveState("start", state{s.folders.checkout: s.checkout.Snapshot})
	return err
}

// saveEnd records the state that the command left, if a control needs it.
func (s *session) saveEnd() (err error) {
	if !s.states.outsideChanged {
		after, err := s.fingerprintOutside()
		s.states.outsideChanged = err != nil || after != s.states.outsideBefore
	}
	if slices.Contains(s.states.afterCommand, true) {
		s.states.end, err = s.saveState("end", s.states.start)
	}
	return err
}
