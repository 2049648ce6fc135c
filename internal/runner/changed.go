package runner

import (
	"context"
	"crypto/sha256"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/store/source"
)

// Baseline tells which claims the changes since a revision can affect. When in doubt, one is affected.
type Baseline struct {
	Rev string

	commits map[*source.Clone]string
	changes map[changeScope]source.Diff
}

// changeScope is a clone, and a claim's commit in it: HEAD or that of --at.
type changeScope struct {
	clone  *source.Clone
	commit string
}

// Unaffected says why no change can affect the claim, or returns "" if one may.
// An error means that the revision, or the changes since, cannot be found.
func (b *Baseline) Unaffected(ctx context.Context, c *Claim) (string, error) {
	if c.Clone == nil || c.Origin != nil {
		return "", nil
	}
	base, err := b.commit(ctx, c.Clone)
	if err != nil || c.usesRepo() || !c.manifestIsAsAt(ctx, base) {
		return "", err
	}
	if c.Commit != "HEAD" && c.At == "" {
		return fmt.Sprintf("its manifest is unchanged since %s, and pins commit %.12s", b.Rev, c.Commit), nil
	}
	// Without pins, nothing says which of the checkout's files the claim depends on.
	if len(inCheckout(c.pinned())) == 0 {
		return "", nil
	}
	changes, err := b.changesTo(ctx, c, base)
	switch {
	case err != nil && c.At != "": // that commit may be yet to fetch
		return "", ctx.Err()
	case err != nil || c.isReachedBy(changes):
		return "", err
	case c.Replay != nil:
		return "its manifest, pins, policy and reference are unchanged since " + b.Rev, nil
	}
	return "its manifest and pins are unchanged since " + b.Rev, nil
}

func (b *Baseline) commit(ctx context.Context, clone *source.Clone) (string, error) {
	if b.commits == nil {
		b.commits, b.changes = map[*source.Clone]string{}, map[changeScope]source.Diff{}
	}
	if b.commits[clone] == "" {
		commit, err := clone.Resolve(ctx, b.Rev)
		if err != nil {
			return "", fmt.Errorf("%w; a shallow clone must fetch it first", err)
		}
		b.commits[clone] = commit
	}
	return b.commits[clone], nil
}

func (b *Baseline) changesTo(ctx context.Context, c *Claim, base string) (source.Diff, error) {
	scope := changeScope{c.Clone, c.Commit}
	if changes, ok := b.changes[scope]; ok {
		return changes, nil
	}
	target, err := c.Clone.Resolve(ctx, c.Commit)
	if err != nil {
		return source.Diff{}, err
	}
	changes, err := c.Clone.Diff(ctx, base, target)
	if err == nil && c.Commit == "HEAD" {
		// The run will not see uncommitted files, but it says so, where a skip would call them unchanged.
		var pending source.Changes
		pending, err = c.Clone.Changes(ctx)
		changes.Paths = slices.Concat(changes.Paths, pending.Modified, pending.New)
	}
	if err == nil {
		b.changes[scope] = changes
	}
	return changes, err
}

// manifestIsAsAt holds the bytes that were read against a commit's, so uncommitted
// changes count. Line endings do not, since core.autocrlf changes them all.
func (c *Claim) manifestIsAsAt(ctx context.Context, commit string) bool {
	folder, err := resolvedAbs(filepath.Dir(c.Path))
	if err != nil {
		return false
	}
	name, err := filepath.Rel(c.Clone.Top, filepath.Join(folder, filepath.Base(c.Path)))
	if err != nil {
		return false
	}
	stored, err := c.Clone.Stored(ctx, commit, filepath.ToSlash(name))
	return err == nil && slices.ContainsFunc([]string{stored, strings.ReplaceAll(stored, "\n", "\r\n")}, func(text string) bool {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) == c.SHA256
	})
}

func (c *Claim) pinned() []string {
	var paths []string
	for _, p := range c.Pins {
		paths = append(paths, pinPaths(p)...)
	}
	return paths
}

func (c *Claim) isReachedBy(changes source.Diff) bool {
	if len(changes.Paths) == 0 {
		return false
	}
	// A symlink may lead to any of the changes.
	touched := slices.Concat(changes.Paths, changes.Symlinks)
	watched, arguments := inCheckout(c.namedPaths()), c.arguments()
	for _, argument := range arguments {
		watched = append(watched, pathsIn(argument)...)
	}
	return slices.ContainsFunc(touched, func(name string) bool {
		return anyContains(arguments, name) || slices.ContainsFunc(watched, func(other string) bool { return nested(name, other) })
	})
}

// namedPaths are all the manifest's fields that hold a path.
func (c *Claim) namedPaths() []string {
	paths := c.paths()
	for _, input := range c.Inputs {
		paths = append(paths, input.Path)
	}
	if r := c.Replay; r != nil {
		paths = slices.AppendSeq(slices.Concat(paths, r.Regenerate, r.Reference.Trees, []string{r.Policy, r.Reference.Tree}), maps.Values(r.Reference.With))
	}
	return slices.DeleteFunc(paths, func(text string) bool { return text == "" || isStream(text) })
}

// inCheckout keeps the paths that lie in the checkout, as Git names them. Of a path into an archive it keeps the archive.
func inCheckout(paths []string) []string {
	var names []string
	for _, text := range paths {
		if p := claimpath.Accepted(text); p.Folder == claimpath.Checkout {
			names = append(names, p.Name)
		}
	}
	return names
}

// arguments are the texts that commands are given.
func (c *Claim) arguments() []string {
	texts := slices.Concat(slices.Concat(c.Setup...), c.Command)
	for _, control := range c.Controls {
		texts = append(texts, control.Command...)
	}
	for _, value := range c.Env {
		if value != nil {
			texts = append(texts, *value)
		}
	}
	return texts
}

// defaultFiles are what a tool reads at the top of the checkout without being told.
var defaultFiles = map[string][]string{
	"make":      {"Makefile", "GNUmakefile"},
	"cmake":     {"CMakeLists.txt"},
	"just":      {"justfile"},
	"snakemake": {"Snakefile", "workflow"},
	"go":        {"go.mod", "go.sum", "go.work"},
	"cargo":     {"Cargo.toml", "Cargo.lock", "build.rs", "src", "tests"},
	"npm":       {"package.json", "package-lock.json"},
	"mvn":       {"pom.xml", "src"},
	"pytest":    {"."}, // it collects tests from every folder
}

// pathsIn returns all that an argument may name in the checkout, so that a script counts even if it is not pinned.
func pathsIn(argument string) []string {
	words := strings.FieldsFunc(argument, func(r rune) bool { return strings.ContainsRune(" \t\n\"'=:;,()<>|&", r) })
	var names []string
	for _, word := range append(words, argument) {
		word = strings.ReplaceAll(strings.ReplaceAll(word, claimpath.Checkout, "."), `\`, "/")
		if wild := strings.IndexAny(word, "*?"); wild >= 0 && strings.ContainsAny(word, "./") {
			word = path.Dir(word[:wild])
		}
		names = append(names, defaultFiles[path.Base(word)]...)
		word = strings.TrimSuffix(word, "/...")
		if word != "" {
			// As a module's name, stats.fit is stats/fit.py or the folder stats/fit.
			module := strings.ReplaceAll(word, ".", "/")
			names = append(names, path.Clean(word), module, module+".py")
		}
	}
	return names
}

// nested reports whether one path is the other or lies in it, on any disk.
func nested(a, b string) bool {
	a, b = strings.ToLower(path.Clean(a))+"/", strings.ToLower(path.Clean(b))+"/"
	return a == "./" || b == "./" || strings.HasPrefix(a, b) || strings.HasPrefix(b, a)
}
