package runner

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// makeLinks is the stage that makes each path of the claim's links lead into the checkout.
func (r *claimRun) makeLinks(context.Context) error {
	for _, name := range slices.Sorted(maps.Keys(r.claim.Links)) {
		if err := r.executor.link(name, r.claim.Links[name]); err != nil {
			return obstacle.New(fmt.Sprintf("cannot make %s lead into the checkout: %v", name, err), "")
		}
	}
	return nil
}

var errNoSandbox = errors.New("only a sandbox can make a path outside the checkout")

func (e *executor) link(name, target string) error {
	if fs.ValidPath(name) && !strings.HasPrefix(name, "~/") {
		checkout, err := os.OpenRoot(e.workspace.checkoutDir)
		if err != nil {
			return err
		}
		defer checkout.Close()
		relative, err := filepath.Rel(path.Dir(name), target)
		return errors.Join(err, checkout.MkdirAll(path.Dir(name), 0o755), checkout.Symlink(relative, name))
	}
	if e.sandbox == nil {
		return errNoSandbox
	}
	if strings.HasPrefix(name, "../") {
		name = path.Join(e.checkout, name)
	}
	return e.sandbox.Link(name, path.Join(e.checkout, target))
}

// CanLink says why a claim's links could not have an absolute path, or returns nil.
func (p *PreparedClaim) CanLink(name string) error {
	if p.run.executor.sandbox == nil {
		return errNoSandbox
	}
	return p.run.executor.sandbox.CanLink(name)
}

// SeenHome returns the home folder's path as the commands see it, or "" if it is the user's own.
func (p *PreparedClaim) SeenHome() string {
	if p.run.executor.sandbox == nil {
		return ""
	}
	home, _ := process.Getenv(p.run.executor.variables(), "HOME")
	return home
}
