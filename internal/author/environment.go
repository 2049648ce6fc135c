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
func (p *project) chooseEnvironment(ctx context.Context, prepared *runner.PreparedClaim) (err error) {
	chosen := &p.manifest.Environment
	switch {
	case p.Image != "":
		p.Status("finding the image's digest")
		chosen.Image, err = image.Resolve(ctx, p.Image)
		if err != nil {
			return fmt.Errorf("--image %s: %w", p.Image, err)
		}
	case p.Lock != "":
		chosen.Lock, err = p.givenLock()
	case !p.NoLock:
		chosen.Lock = p.ownLock(prepared)
	}
	return err
}

func (p *project) givenLock() (string, error) {
	name, err := p.name(p.Lock)
	switch {
	case err != nil:
		return "", fmt.Errorf("--lock: %w; a lock must be committed", err)
	case slices.Contains(p.survey.files, name):
		return name, nil
	case exists(p.inClone(name)):
		return "", p.notCommitted([]string{name})
	}
	return "", fmt.Errorf("--lock %s does not exist; 'recheck lock' makes one", p.Lock)
}

// ownLock returns the repository's lock, if it has exactly one.
func (p *project) ownLock(prepared *runner.PreparedClaim) string {
	locks := lockfile.Find(p.survey.files, func(name string) ([]byte, error) {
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
		p.notef("the repository has several locks (%s), so the command ran with this machine's tools; --lock chooses one", strings.Join(locks, ", "))
	}
	return ""
}
