// Package reads gives meaning to a manifest's "reads": which files the list lets a claim
// open, which changes reach the claim, and how to write the list for what a run opened.
package reads

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/glob"
)

// History is the entry for a claim that asks Git about the commit, so that every new commit reaches it.
const History = ".git"

// A List is a manifest's reads. An entry is a file, a folder with all that is below it, or a glob.
type List struct {
	paths map[string]bool
	globs []string
}

// Parse takes entries that the manifest's reader has accepted.
func Parse(entries []string) *List {
	l := &List{paths: make(map[string]bool, len(entries))}
	for _, entry := range entries {
		l.add(claimpath.Accepted(entry).Name)
	}
	return l
}

func (l *List) add(entry string) {
	if glob.IsPattern(entry) {
		l.globs = append(l.globs, entry)
	} else {
		l.paths[entry] = true
	}
}

// Follow adds, for each entry that leads through a symlink, the place that it leads to.
// Resolve gives a name with its symlinks followed.
func (l *List) Follow(resolve func(name string) string) {
	var followed []string
	for name := range l.paths {
		followed = append(followed, resolve(name))
	}
	for _, pattern := range l.globs {
		base, rest := split(pattern)
		if target := resolve(base); target != base {
			followed = append(followed, path.Join(target, rest))
		}
	}
	for _, entry := range followed {
		l.add(entry)
	}
}

// split cuts a glob after the last folder that has no wildcard.
func split(pattern string) (base, rest string) {
	end := strings.LastIndexByte(pattern[:strings.IndexByte(pattern, '*')], '/') + 1
	return path.Clean(pattern[:end]), pattern[end:]
}

// Has reports whether the list takes in a file.
func (l *List) Has(name string) bool {
	for above := name; ; above = path.Dir(above) {
		if l.paths[above] {
			return true
		}
		if above == path.Dir(above) {
			// The prefix keeps a name that starts with "@" from being taken for a member outside a tree.
			return slices.ContainsFunc(l.globs, func(pattern string) bool { return glob.Match("./"+pattern, "./"+name) })
		}
	}
}

// LooksIn reports whether a folder holds an entry at some depth, or could hold a match of a glob.
// A file that comes or goes there can change what the claim finds, though it opens only the same names.
func (l *List) LooksIn(folder string) bool {
	for name := range l.paths {
		if claimpath.Within(name, folder) {
			return true
		}
	}
	return slices.ContainsFunc(l.globs, func(pattern string) bool {
		base, rest := split(pattern)
		goesDeeper := strings.Contains(rest, "/") || strings.Contains(rest, "**")
		return claimpath.Within(base, folder) || goesDeeper && claimpath.Within(folder, base)
	})
}

// LeadsThrough reports whether a symlink is an entry, lies in one, or is on the way to one.
func (l *List) LeadsThrough(symlink string) bool { return l.Has(symlink) || l.LooksIn(symlink) }

// HasHistory reports whether the claim asks Git about the commit.
func (l *List) HasHistory() bool { return l.paths[History] }
