package source

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// Changes is how a working tree differs from HEAD. Names start at the top, with slashes.
type Changes struct {
	// Modified lists the files of HEAD that were changed or removed.
	Modified []string
	// New lists what HEAD lacks and Git does not ignore. A folder ends in a slash.
	New []string
}

// Changes lists what is not committed.
func (c *Clone) Changes(ctx context.Context) (Changes, error) {
	var changes Changes
	entries, err := c.status(ctx)
	for _, entry := range entries {
		if entry.isNew {
			changes.New = append(changes.New, entry.name)
		} else {
			changes.Modified = append(changes.Modified, entry.name)
		}
	}
	return changes, err
}

// Tracks reports whether the index has a file at or below a name. If git cannot tell, it may have.
func (c *Clone) Tracks(ctx context.Context, name string) bool {
	out, err := ask(ctx, c.Top, nil, "--literal-pathspecs", "-c", "core.fsmonitor=false", "ls-files", "-z", "--", filepath.ToSlash(name))
	return err != nil || out != ""
}

// Name returns what the clone calls a path that was typed in the working folder.
// The path need not exist.
func (c *Clone) Name(typed string) (string, error) {
	file, err := filepath.Abs(typed)
	if here, hereErr := filepath.Abs("."); err == nil && hereErr == nil && !filepath.IsAbs(typed) {
		// The working folder is resolved first, so that ".." means what it does on disk.
		here, err = filepath.EvalSymlinks(here)
		file = filepath.Join(here, typed)
	}
	if err != nil {
		return "", err
	}
	for top := file; ; top = filepath.Dir(top) {
		if resolved, err := filepath.EvalSymlinks(top); err == nil && resolved == c.Top {
			name, err := filepath.Rel(top, file)
			return filepath.ToSlash(name), err
		}
		if filepath.Dir(top) == top {
			return "", fmt.Errorf("%s is outside the clone %s", typed, c.Top)
		}
	}
}

// urlTrimmings are the parts in which two URLs of one repository may differ.
var urlTrimmings = lazyregexp.New(`^(?:\w+://)?(?:[^@/]*@)?|(?:\.git)?/*$`)

// HasRemote reports whether one of the clone's remotes is the repository at url, by any protocol.
func (c *Clone) HasRemote(ctx context.Context, url string) bool {
	bare := func(url string) string { return strings.Replace(urlTrimmings().ReplaceAllString(url, ""), ":", "/", 1) }
	return c.hasRemoteLike(ctx, url, bare)
}

// hasRemoteLike reports whether url and a remote's URL reduce to the same text, in any case.
func (c *Clone) hasRemoteLike(ctx context.Context, url string, reduce func(string) string) bool {
	settings, _ := c.config(ctx) // a clone that git cannot read has no remotes
	return slices.ContainsFunc(settings, func(s setting) bool {
		return strings.HasPrefix(s.key, "remote.") && strings.HasSuffix(s.key, ".url") && strings.EqualFold(reduce(s.value), reduce(url))
	})
}
