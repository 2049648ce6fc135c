package solve

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"time"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// pixi solves in a workspace of our own writing, with the user's settings for mirrors and proxies.
type pixi struct {
	program, dir, channel string
	// deadline is when the last run must end.
	deadline time.Time
}

// environment has the system's authorities, which include that of a proxy. The user's own setting comes later, and wins.
func (pixi) environment() []string {
	return append([]string{"PIXI_TLS_ROOT_CERTS=system"}, os.Environ()...)
}

// catalogue lists the channel's builds of these packages. It is nil if pixi gives no such list, as
// an old one does not. A channel that cannot be reached is then reported by the first solve.
func (p pixi) catalogue(ctx context.Context, wants []*want) catalogue {
	var names []string
	for _, w := range wants {
		for _, name := range w.names {
			names = append(names, regexp.QuoteMeta(name))
		}
	}
	var listing bytes.Buffer
	outcome, err := process.Run(ctx, process.Command{
		Args: []string{p.program, "search", "--json", "--no-progress", "--channel", p.channel, "--platform", lockfile.Platform(), "^(" + strings.Join(names, "|") + ")$"},
		Dir:  p.dir, Env: p.environment(), Stdout: &listing, Stderr: io.Discard, Timeout: time.Until(p.deadline),
	})
	var byPlatform map[string][]release
	if err != nil || outcome.ExitCode != 0 || json.Unmarshal(listing.Bytes(), &byPlatform) != nil {
		return nil
	}
	found := catalogue{}
	for _, releases := range byPlatform {
		for _, r := range releases {
			found[r.Name] = append(found[r.Name], r)
		}
	}
	return found
}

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
	shell := &env.Shell{Dir: p.dir, Env: p.environment(), Timeout: time.Until(p.deadline)}
	if shell.Timeout <= 0 {
		return nil, errOutOfTime
	}
	_, err := shell.Output(ctx, p.program, "lock", "--no-progress", "--color=never", "--manifest-path", manifestFile)
	switch failure, failed := errors.AsType[*env.Failure](err); {
	case failed && !time.Now().Before(p.deadline):
		return nil, errOutOfTime
	case failed:
		return nil, refusalIn(failure)
	case err != nil:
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
	refusal := &noSolution{explanation: explanation}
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
		manifest.Dependencies[wanted.names[0]] = cmp.Or(wanted.version, wanted.widest())
	}
	text, err := toml.Marshal(manifest)
	return errors.Join(err, os.WriteFile(file, text, 0o600), os.WriteFile(filepath.Join(p.dir, emptyMap), []byte("{}"), 0o600))
}
