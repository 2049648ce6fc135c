package source

import (
	"context"
	"errors"
	"fmt"
	"path"
	"slices"
	"strings"
)

// Diff is how one commit's files differ from another's.
type Diff struct {
	// Changes has the files that were added, removed or changed. A rename gives both names, and a submodule its folder.
	Changes []Change
	// Symlinks are all those of the later commit, changed or not.
	Symlinks []string
}

// A Change is one path that differs between two commits.
type Change struct {
	Path string
	// Added and Removed say which commit lacks it, if one does.
	Added, Removed bool
	// SeenIn is then the folder of both commits in whose listing that shows: the path's own, unless that came or went too.
	SeenIn string
	// Link says that it is a symlink or a submodule in either commit, and so stands for other paths too.
	Link bool
}

// Git's modes for what is no plain file.
const (
	folderMode    = "040000"
	symlinkMode   = "120000"
	submoduleMode = "160000"
)

// Diff compares two commits, given by their SHAs. Only trees are read, so a partial clone will do.
func (c *Clone) Diff(ctx context.Context, from, to string) (Diff, error) {
	raw, err := ask(ctx, c.Top, nil, "diff-tree", "-r", "-t", "-z", "--raw", "--no-renames", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return Diff{}, fmt.Errorf("cannot compare %.12s with %.12s: %w", from, to, err)
	}
	listing, err := ask(ctx, c.Top, nil, "ls-tree", "-r", "-z", to)
	if err != nil {
		return Diff{}, fmt.Errorf("cannot list the files of %.12s: %w", to, err)
	}
	diff := Diff{Changes: parseChanges(raw)}
	for entry := range strings.SplitSeq(listing, "\x00") {
		if about, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, symlinkMode) {
			diff.Symlinks = append(diff.Symlinks, name)
		}
	}
	return diff, nil
}

// parseChanges reads records of ":OLDMODE NEWMODE OLDID NEWID STATUS" and a path. A folder comes before what it holds.
func parseChanges(raw string) (changes []Change) {
	inOneCommit := map[string]bool{}
	for fields := strings.Split(raw, "\x00"); len(fields) >= 2; fields = fields[2:] {
		about := strings.Fields(strings.TrimPrefix(fields[0], ":"))
		modes, status := about[:2], about[len(about)-1]
		change := Change{
			Path: fields[1], Added: status == "A", Removed: status == "D",
			Link: slices.Contains(modes, symlinkMode) || slices.Contains(modes, submoduleMode),
		}
		if slices.Contains(modes, folderMode) {
			inOneCommit[change.Path] = change.Added || change.Removed
			continue
		}
		if change.Added || change.Removed {
			change.SeenIn = path.Dir(change.Path)
			for inOneCommit[change.SeenIn] {
				change.SeenIn = path.Dir(change.SeenIn)
			}
		}
		changes = append(changes, change)
	}
	return changes
}

// WordsIn returns those of some words that stand in a commit's files of text at these paths or globs.
func (c *Clone) WordsIn(ctx context.Context, commit string, words, paths []string) (map[string]bool, error) {
	const foundNone = 1
	args := []string{"grep", "-I", "-F", "-h", "--no-color", "--no-line-number", "--no-column", "-f", "-", commit, "--"}
	for _, name := range paths {
		args = append(args, ":(glob)"+name)
	}
	lines, err := ask(ctx, c.Top, []byte(strings.Join(words, "\n")), args...)
	if failed, ok := errors.AsType[*gitError](err); ok && failed.code == foundNone && failed.stderr == "" {
		err = nil
	}
	found := map[string]bool{}
	for _, word := range words {
		found[word] = strings.Contains(lines, word)
	}
	return found, err
}

// HasFolder reports whether a commit holds a folder of this name.
func (c *Clone) HasFolder(ctx context.Context, commit, name string) bool {
	kind, err := ask(ctx, c.Top, nil, "cat-file", "-t", commit+":"+name)
	return err == nil && strings.TrimSpace(kind) == "tree"
}

// Stored returns the bytes that a commit, given by its SHA, holds for a small file.
func (c *Clone) Stored(ctx context.Context, commit, name string) (string, error) {
	return ask(ctx, c.Top, nil, "cat-file", "blob", commit+":"+name)
}

// IsOf reports whether the clone is evidently one of a repository: it holds a
// commit of it, or has a remote of the same name, as a fork does.
func (c *Clone) IsOf(ctx context.Context, repository, commit string) bool {
	if _, err := c.Resolve(ctx, commit); err == nil {
		return true
	}
	name := func(address string) string {
		return strings.TrimSuffix(path.Base(strings.ReplaceAll(address, ":", "/")), ".git")
	}
	return c.hasRemoteLike(ctx, repository, name)
}
