package source

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"syscall"
	"unicode"

	"github.com/recheck/recheck/internal/files/gitobject"
)

const (
	// A few small trees that name each other can describe billions of files.
	maxFiles    = 1_000_000
	maxDepth    = 512
	maxSymlinks = 40
)

// file is an entry of a commit, at any depth.
type file struct {
	path string
	mode gitobject.Mode
	id   gitobject.ID
}

// list returns the part's entries, each folder before its contents. It refuses
// names that would not stay inside the checkout.
func (p *part) list(ctx context.Context) ([]file, error) {
	l := &lister{part: p, trees: map[gitobject.ID]listedTree{}}
	count, err := l.load(ctx, p.Tree, "", 0)
	if err != nil {
		return nil, err
	}
	return l.flatten(make([]file, 0, count), p.Tree, ""), nil
}

type lister struct {
	*part
	trees map[gitobject.ID]listedTree
}

type listedTree struct {
	entries []gitobject.TreeEntry
	count   int
}

// load reads each distinct tree once, and counts the entries below it.
func (l *lister) load(ctx context.Context, id gitobject.ID, dir string, depth int) (int, error) {
	if tree, ok := l.trees[id]; ok || ctx.Err() != nil {
		return tree.count, ctx.Err()
	}
	entries, err := l.store.Tree(id)
	if err != nil {
		return 0, err
	}
	count := len(entries)
	for _, e := range entries {
		if !isSafeName(e.Name) {
			return 0, fmt.Errorf("commit %s holds the name %q, which cannot be checked out safely", l.id, l.path+dir+e.Name)
		}
		if e.Mode == gitobject.ModeTree && depth < maxDepth {
			below, err := l.load(ctx, e.ID, dir+e.Name+"/", depth+1)
			if err != nil {
				return 0, err
			}
			count += below
		} else if e.Mode == gitobject.ModeTree {
			return 0, fmt.Errorf("commit %s nests folders over the limit of %d deep", l.id, maxDepth)
		}
		if count > maxFiles {
			return 0, fmt.Errorf("commit %s has over the limit of %d files and folders", l.id, maxFiles)
		}
	}
	l.trees[id] = listedTree{entries, count}
	return count, nil
}

func (l *lister) flatten(files []file, id gitobject.ID, dir string) []file {
	for _, e := range l.trees[id].entries {
		files = append(files, file{dir + e.Name, e.Mode, e.ID})
		if e.Mode == gitobject.ModeTree {
			files = l.flatten(files, e.ID, dir+e.Name+"/")
		}
	}
	return files
}

// isSafeName also refuses what some disk takes for .git: another case, letters
// that HFS+ ignores, and the short name and trailing dots of NTFS.
func isSafeName(name string) bool {
	if name == "" || name == "." || name == ".." || strings.Contains(name, "/") || !isPlainName(name) {
		return false
	}
	folded := strings.TrimRight(strings.Map(func(r rune) rune {
		if r > unicode.MaxASCII && unicode.Is(unicode.Cf, r) {
			return -1
		}
		return r
	}, name), ". ")
	return !strings.EqualFold(folded, ".git") && !strings.EqualFold(folded, "git~1")
}

// Open streams one stored file, by its slash-separated path, with no checkout.
// It enters submodules and follows symlinks that stay inside the commit. The
// error is fs.ErrNotExist if there is none, and syscall.EISDIR for a folder.
func (c *Commit) Open(ctx context.Context, name string) (io.ReadCloser, error) {
	var content io.ReadCloser
	err := c.withParts(ctx, func(parts []*part) error {
		p, entry, err := resolve(parts, name)
		if err == nil && entry.Mode == gitobject.ModeTree {
			err = syscall.EISDIR
		}
		if err == nil {
			content, err = p.store.Open(entry.ID, gitobject.KindBlob)
		}
		return p.blame(err)
	})
	if err != nil {
		return nil, &fs.PathError{Op: "open", Path: name, Err: err}
	}
	return content, nil
}

var errLeavesCommit = errors.New("it leads outside the checkout")

// resolve walks a path as the system would in a checkout.
func resolve(parts []*part, name string) (*part, gitobject.TreeEntry, error) {
	type step struct {
		part  *part
		entry gitobject.TreeEntry
		path  string
	}
	trail := []step{{part: parts[0], entry: gitobject.TreeEntry{Mode: gitobject.ModeTree, ID: parts[0].Tree}}}
	todo, links := strings.Split(name, "/"), 0
	for len(todo) > 0 {
		at, next := trail[len(trail)-1], todo[0]
		todo = todo[1:]
		switch {
		case at.entry.Mode != gitobject.ModeTree:
			return at.part, at.entry, fs.ErrNotExist
		case next == "" || next == ".":
			continue
		case next == ".." && len(trail) == 1:
			return at.part, at.entry, errLeavesCommit
		case next == "..":
			trail = trail[:len(trail)-1]
			continue
		}
		entry, err := at.part.store.Lookup(at.entry.ID, next)
		if err != nil {
			return at.part, entry, err
		}
		here := step{at.part, entry, at.path + next + "/"}
		if entry.Mode == gitobject.ModeSymlink {
			target, err := at.part.store.Read(entry.ID, gitobject.KindBlob)
			links++
			if err == nil && (path.IsAbs(string(target)) || links > maxSymlinks) {
				err = errLeavesCommit
			}
			if err != nil {
				return at.part, entry, err
			}
			todo = append(strings.Split(string(target), "/"), todo...)
			continue
		}
		if entry.Mode == gitobject.ModeSubmodule {
			here.part = partAt(parts, here.path)
			if here.part == nil {
				return at.part, entry, fs.ErrNotExist
			}
			here.entry = gitobject.TreeEntry{Mode: gitobject.ModeTree, ID: here.part.Tree}
		}
		trail = append(trail, here)
	}
	last := trail[len(trail)-1]
	return last.part, last.entry, nil
}

func partAt(parts []*part, path string) *part {
	if i := slices.IndexFunc(parts, func(p *part) bool { return p.path == path }); i >= 0 {
		return parts[i]
	}
	return nil
}
