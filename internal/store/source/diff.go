package source

import (
	"context"
	"fmt"
	"path"
	"strings"
)

// Diff is how one commit's files differ from another's.
type Diff struct {
	// Paths were added, removed or changed. A rename gives both, and a submodule its folder.
	Paths []string
	// Symlinks are all those of the later commit, changed or not.
	Symlinks []string
}

// Diff compares two commits, given by their SHAs. Only trees are read, so a partial clone will do.
func (c *Clone) Diff(ctx context.Context, from, to string) (Diff, error) {
	var changes Diff
	diff, err := ask(ctx, c.Top, nil, "diff-tree", "-r", "-z", "--name-only", "--no-renames", "--ignore-submodules=none", from, to, "--")
	if err != nil {
		return changes, fmt.Errorf("cannot compare %.12s with %.12s: %w", from, to, err)
	}
	listing, err := ask(ctx, c.Top, nil, "ls-tree", "-r", "-z", to)
	if err != nil {
		return changes, fmt.Errorf("cannot list the files of %.12s: %w", to, err)
	}
	changes.Paths = strings.FieldsFunc(diff, func(r rune) bool { return r == 0 })
	for entry := range strings.SplitSeq(listing, "\x00") {
		if about, name, _ := strings.Cut(entry, "\t"); strings.HasPrefix(about, "120000 ") {
			changes.Symlinks = append(changes.Symlinks, name)
		}
	}
	return changes, nil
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
