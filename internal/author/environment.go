package author

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env/image"
	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/document"
)

// chooseEnvironment names the lock or the image that the command's tools come from, if there is one.
func (s surveyor) chooseEnvironment(ctx context.Context, prepared *runner.PreparedClaim) (err error) {
	chosen := &s.manifest.Environment
	switch {
	case s.Image != "":
		s.Status("finding the image's digest")
		chosen.Image, err = image.Resolve(ctx, s.Image)
		if err != nil {
			return fmt.Errorf("--image %s: %w", s.Image, err)
		}
	case s.Lock != "":
		chosen.Lock, err = s.givenLock()
	case !s.NoLock:
		chosen.Lock = s.ownLock(prepared)
	}
	return err
}

func (s surveyor) givenLock() (string, error) {
	name, err := s.name(s.Lock)
	switch {
	case err != nil:
		return "", fmt.Errorf("--lock: %w; a lock must be committed", err)
	case slices.Contains(s.survey.files, name):
		return name, nil
	case exists(s.inClone(name)):
		return "", s.notCommitted([]string{name})
	}
	return "", fmt.Errorf("--lock %s does not exist; 'recheck lock' makes one", s.Lock)
}

// ownLock returns the repository's lock, if it has exactly one.
func (s surveyor) ownLock(prepared *runner.PreparedClaim) string {
	locks := lockfile.Find(s.survey.files, func(name string) ([]byte, error) {
		onDisk, err := prepared.Locate(name)
		if err != nil {
			return nil, err
		}
		return document.ReadFile(onDisk)
	})
	if len(locks) == 1 {
		return locks[0]
	}
	if len(locks) > 1 {
		s.notef("the repository has several locks (%s), so the command ran with this machine's tools; --lock chooses one", strings.Join(locks, ", "))
	}
	return ""
}
