package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
)

// folders are a run's places on disk, absolute and with symlinks resolved.
type folders struct {
	checkoutDir, inputs, work string
	// repo is empty unless the claim uses {repo}. It is the user's own clone unless it is among own.
	repo string
	// own are the folders that the run may change. Each is restored for a control.
	own []string
	// alsoRestored are restored likewise, but no path of a manifest may lead into them.
	alsoRestored []string
	// private holds what recheck keeps from the claim: saved states, the reference and output.
	private string
}

func (f *folders) of(placeholder string) string {
	switch placeholder {
	case claimpath.Inputs:
		return f.inputs
	case claimpath.Work:
		return f.work
	case claimpath.Repo:
		return f.repo
	}
	return f.checkoutDir
}

func (f *folders) repoIsUsersClone() bool { return f.repo != "" && !slices.Contains(f.own, f.repo) }

// location is a manifest's path, found on disk.
type location struct {
	claimpath.Path
	// file has its symlinks resolved, and need not exist. For a path into an archive it is the archive.
	file string
}

// String gives the path as the tree package takes it.
func (l location) String() string {
	if l.InArchive {
		return l.file + "//" + l.Inner
	}
	return l.file
}

// locate finds a manifest's path, and refuses one that a symlink leads out of the run's own folders.
func (f *folders) locate(text string) (location, error) {
	p := claimpath.Accepted(text)
	file, err := resolveExisting(filepath.Join(f.of(p.Folder), filepath.FromSlash(p.Name)))
	if err != nil {
		return location{}, fmt.Errorf("cannot follow %s: %w", text, err)
	}
	if !slices.ContainsFunc(f.own, func(folder string) bool { return isInside(file, folder) }) {
		return location{}, fmt.Errorf("%s leads outside the run's folders, through a symlink", text)
	}
	return location{Path: p, file: file}, nil
}

// resolveExisting resolves the symlinks in as much of path as exists.
func resolveExisting(path string) (string, error) {
	resolved, err := filepath.EvalSymlinks(path)
	if !isAbsent(err) {
		return resolved, err
	}
	if exists(path) {
		return "", errors.New("a symlink on the way points at nothing")
	}
	if filepath.Dir(path) == path {
		return "", fs.ErrNotExist
	}
	parent, err := resolveExisting(filepath.Dir(path))
	return filepath.Join(parent, filepath.Base(path)), err
}

func isInside(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

// uses reports whether the manifest has the placeholder anywhere that it is filled in.
func (c *Claim) uses(placeholder string) bool {
	texts := slices.Concat(c.arguments(), c.paths())
	if c.Replay != nil {
		texts = slices.AppendSeq(texts, maps.Values(c.Replay.Candidate.Roots))
	}
	return anyContains(texts, placeholder)
}

// paths returns the paths that recheck itself reads or writes once commands have run.
func (c *Claim) paths() []string {
	var paths []string
	for _, control := range c.Controls {
		if control.Mutate != nil {
			paths = append(paths, control.Mutate.File)
		}
	}
	for _, result := range c.Results {
		paths = append(paths, result.From)
	}
	for _, p := range c.Pins {
		paths = append(paths, pinPaths(p)...)
	}
	if c.Replay != nil {
		paths = slices.AppendSeq(append(paths, c.Replay.Candidate.Tree), maps.Values(c.Replay.Candidate.With))
		paths = append(paths, c.Replay.Candidate.Trees...)
	}
	return paths
}

func anyContains(texts []string, part string) bool {
	return slices.ContainsFunc(texts, func(text string) bool { return strings.Contains(text, part) })
}

// outputFile is where the last step's {stdout} or {stderr} is saved, if anything will read it.
func (f *folders) outputFile(placeholder string) string {
	return filepath.Join(f.private, strings.Trim(placeholder, "{}"))
}
