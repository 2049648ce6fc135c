package solve

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/BurntSushi/toml"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// pixi solves in a workspace of our own writing, with the user's settings for mirrors and proxies.
type pixi struct{ program, dir, channel string }

type pixiManifest struct {
	Workspace struct {
		Name         string            `toml:"name"`
		Channels     []string          `toml:"channels"`
		Platforms    []string          `toml:"platforms"`
		ExcludeNewer string            `toml:"exclude-newer"`
		NameMap      map[string]string `toml:"conda-pypi-map"`
	} `toml:"workspace"`
	Dependencies map[string]string `toml:"dependencies"`
}

var absentPackage = lazyregexp.New(`No candidates were found for ([\w.+-]*\w)`)

func (p pixi) solve(ctx context.Context, wants []*want, day time.Time) ([]byte, error) {
	lockFile, manifestFile := filepath.Join(p.dir, "pixi.lock"), filepath.Join(p.dir, "pixi.toml")
	if err := errors.Join(p.writeManifest(manifestFile, wants, day), os.RemoveAll(lockFile)); err != nil {
		return nil, err
	}
	// The system's authorities include that of a proxy. The user's own setting comes later, and wins.
	shell := &env.Shell{Dir: p.dir, Env: append([]string{"PIXI_TLS_ROOT_CERTS=system"}, os.Environ()...), Timeout: 20 * time.Minute}
	_, err := shell.Output(ctx, p.program, "lock", "--no-progress", "--color=never", "--manifest-path", manifestFile)
	if failure, ok := errors.AsType[*env.Failure](err); ok {
		return nil, refusalIn(failure)
	} else if err != nil {
		return nil, err
	}
	return os.ReadFile(lockFile)
}

// refusalIn tells a request that has no solution from trouble, such as a channel that cannot be reached.
func refusalIn(failure *env.Failure) error {
	// pixi wraps its lines, also after a hyphen in a name.
	said := regexp.MustCompile(`(\w-)\n[ │]*`).ReplaceAllString(failure.Output, "$1")
	_, explanation, refused := strings.Cut(strings.Join(strings.Fields(said), " "), "Cannot solve the request because of: ")
	if !refused {
		return failure
	}
	refusal := &noSolution{explanation: fmt.Sprintf("%.1500s", explanation)}
	if absent := absentPackage().FindStringSubmatch(explanation); absent != nil {
		refusal.absent = absent[1]
	}
	return refusal
}

func (p pixi) writeManifest(file string, wants []*want, day time.Time) error {
	// Without a map of its own, pixi would download one between conda's names and Python's.
	const emptyMap = "names.json"
	manifest := pixiManifest{Dependencies: map[string]string{}}
	w := &manifest.Workspace
	w.Name, w.Channels, w.Platforms = "recheck", []string{p.channel}, []string{lockfile.Platform()}
	w.ExcludeNewer, w.NameMap = day.Format(time.DateOnly)+"T23:59:59Z", map[string]string{p.channel: emptyMap}
	for _, wanted := range wants {
		manifest.Dependencies[wanted.names[0]] = cmp.Or(wanted.version, "*")
	}
	text, err := toml.Marshal(manifest)
	return errors.Join(err, os.WriteFile(file, text, 0o600), os.WriteFile(filepath.Join(p.dir, emptyMap), []byte("{}"), 0o600))
}
