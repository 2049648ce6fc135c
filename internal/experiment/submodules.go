package experiment

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file finds the submodules whose files are not there, as in a downloaded archive. The authors had them.

// Gitmodules is the file that declares submodules.
const Gitmodules = ".gitmodules"

var submodulePath = lazyregexp.New(`(?im)^\s*path\s*=\s*"?([^"\r\n]*[^"\s])`)

// EmptySubmodules lists the folders of those that hold no file.
func (c *Commit) EmptySubmodules() []string { return c.emptySubmodules() }

func (c *Commit) findEmptySubmodules() (empty []string) {
	for _, declaring := range where(c.Names, func(name string) bool { return path.Base(name) == Gitmodules }) {
		for _, found := range submodulePath().FindAllStringSubmatch(c.Text(declaring), -1) {
			folder := path.Join(path.Dir(declaring), found[1])
			if !slices.ContainsFunc(c.Names, func(name string) bool { return strings.HasPrefix(name, folder+"/") }) {
				empty = append(empty, folder)
			}
		}
	}
	return empty
}

// lacksSubmodule tells of one in which a process sought a file, or that it would have found by listing a folder.
func (o *Obstacles) lacksSubmodule(e trace.Event) *obstacle.Error {
	for _, folder := range o.commit.EmptySubmodules() {
		if (e.Op == trace.Miss || e.Op == trace.List) && claimpath.Within(e.Path, folder) || e.Op == trace.List && e.Path == path.Dir(folder) {
			return obstacle.Of(obstacle.Withheld, folder, "the submodule "+folder+" is empty", "fetch it with 'git submodule update --init', and review a copy of the folder that has no .git")
		}
	}
	return nil
}
