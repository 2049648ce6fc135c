package sandbox

import (
	"cmp"
	"os"
	"path/filepath"
	"slices"
	"strings"
)

// An access is what a step may do at and below a path. Of two rules for one path the later
// constant wins; otherwise the rule for the longer path does.
type access int

const (
	linked   access = iota // a symlink on the way to something visible
	readable               // the host's files
	hidden                 // an empty folder, or a file that cannot be opened
	granted                // readable by the user's word, even if hidden otherwise
	private                // another folder, writable, in this place
	layered                // the host's files, with writes going elsewhere
	writable               // the host's files
	grafted                // a part of an image, read-only, in this place
)

// A rule has exported fields because it travels to the supervisor.
type rule struct {
	Access access
	// Path has no symlink in it, except as the last part of a linked rule.
	Path string
	// Source is the target of a link, the files of a private or grafted rule, or an overlay's mount options.
	Source string
}

// A view is the file system as a step sees it. What no rule covers does not exist.
type view struct{ rules []rule }

// add skips paths that do not exist.
func (v *view) add(a access, paths ...string) {
	for _, path := range paths {
		resolved, links, ok := resolve(path)
		if !ok {
			continue
		}
		if a != hidden {
			v.rules = append(v.rules, links...)
		}
		v.rules = append(v.rules, rule{Access: a, Path: resolved})
	}
}

func (v *view) addPrivate(path, source string) {
	if resolved, _, ok := resolve(source); ok {
		v.rules = append(v.rules, rule{private, path, resolved})
	}
}

// addTools leaves out what lies in a hidden folder, which a longer path would uncover.
func (v *view) addTools(tools Tools, hiddenDirs []string) {
	var found, hide view
	found.add(readable, tools.Read...)
	hide.add(hidden, hiddenDirs...)
	for _, r := range found.rules {
		if !slices.ContainsFunc(hide.rules, func(h rule) bool { return within(r.Path, h.Path) }) {
			v.rules = append(v.rules, r)
		}
	}
	v.add(hidden, tools.Secrets...)
}

func (v *view) grant(g Grants) {
	v.add(granted, belowRoot(g.Read)...)
	v.add(writable, belowRoot(g.Write)...)
}

// belowRoot spells "/" as its entries, leaving out those that the sandbox makes itself.
func belowRoot(paths []string) []string {
	var spelled []string
	for _, path := range paths {
		if resolved, _, _ := resolve(path); resolved != "/" {
			spelled = append(spelled, path)
			continue
		}
		entries, _ := os.ReadDir("/")
		for _, entry := range entries {
			if !slices.Contains([]string{"dev", "proc", "sys"}, entry.Name()) {
				spelled = append(spelled, "/"+entry.Name())
			}
		}
	}
	return spelled
}

func (v *view) has(path string) bool {
	return slices.ContainsFunc(v.rules, func(r rule) bool { return r.Path == path })
}

// settle orders rules from the root down and drops those that change nothing.
func settle(rules []rule) []rule {
	rules = slices.Clone(rules)
	slices.SortStableFunc(rules, func(a, b rule) int {
		return cmp.Or(strings.Compare(a.Path+"/", b.Path+"/"), cmp.Compare(b.Access, a.Access))
	})
	rules = slices.CompactFunc(rules, func(a, b rule) bool { return a.Path == b.Path })

	var settled, above []rule
	for _, r := range rules {
		for len(above) > 0 && !within(r.Path, above[len(above)-1].Path) {
			above = above[:len(above)-1]
		}
		cover := rule{Access: hidden}
		if len(above) > 0 {
			cover = above[len(above)-1]
		}
		if !r.changes(cover) {
			continue
		}
		// The folders on the way to r must not be the claim's own, which it could swap for links.
		if cover.Access == private && filepath.Dir(r.Path) != cover.Path {
			first, _, _ := strings.Cut(r.Path[len(cover.Path)+1:], "/")
			scaffold := rule{Access: hidden, Path: filepath.Join(cover.Path, first)}
			settled, above = append(settled, scaffold), append(above, scaffold)
		}
		settled, above = append(settled, r), append(above, r)
	}
	return settled
}

func (r rule) changes(cover rule) bool {
	hostVisible := cover.Access != hidden && cover.Access != private
	switch r.Access {
	case hidden:
		return hostVisible
	case linked, readable, granted:
		return !hostVisible
	}
	return true
}

func within(path, dir string) bool {
	return path == dir || dir == "/" || strings.HasPrefix(path, dir+"/")
}

const maxLinks = 40

// resolve is filepath.EvalSymlinks that also returns the links it followed, so that the path works
// inside as it is spelled.
func resolve(path string) (resolved string, links []rule, ok bool) {
	if !filepath.IsAbs(path) {
		return "", nil, false
	}
	resolved = "/"
	for rest := strings.Split(path, "/"); len(rest) > 0; {
		next := filepath.Join(resolved, rest[0])
		rest = rest[1:]
		if next == resolved {
			continue
		}
		info, err := os.Lstat(next)
		if err != nil {
			return "", nil, false
		}
		if info.Mode()&os.ModeSymlink == 0 {
			resolved = next
			continue
		}
		target, err := os.Readlink(next)
		if err != nil || len(links) == maxLinks {
			return "", nil, false
		}
		links = append(links, rule{linked, next, target})
		if filepath.IsAbs(target) {
			resolved = "/"
		}
		rest = append(strings.Split(target, "/"), rest...)
	}
	return resolved, links, true
}

// Resolve follows the symlinks in an absolute path, as the sandbox does, and lists those that it followed.
func Resolve(path string) (resolved string, links []string, ok bool) {
	resolved, rules, ok := resolve(path)
	for _, link := range rules {
		links = append(links, link.Path)
	}
	return resolved, links, ok
}
