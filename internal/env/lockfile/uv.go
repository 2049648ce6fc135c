package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/BurntSushi/toml"

	"github.com/recheck/recheck/internal/env/python"
	"github.com/recheck/recheck/internal/text/obstacle"
)

type uvSource struct{ Registry, Git, URL, Path, Directory, Editable, Virtual string }

// folder is the place of a project that lies beside the lock, or is empty.
func (s uvSource) folder() string { return cmp.Or(s.Editable, s.Virtual, s.Directory) }

// A uvDependency gives Version and Source only if the lock has several packages of that name.
type uvDependency struct {
	Name, Version, Marker string
	Source                uvSource
	Extra, Extras         []string
}

type uvFile struct{ URL, Hash string }

type uvPackage struct {
	Name, Version string
	Source        uvSource
	Markers       []string `toml:"resolution-markers"`
	Dependencies  []uvDependency
	Extras        map[string][]uvDependency `toml:"optional-dependencies"`
	Groups        map[string][]uvDependency `toml:"dev-dependencies"`
	Sdist         *uvFile
	Wheels        []uvFile
}

type uvLock struct {
	Version        int
	RequiresPython string `toml:"requires-python"`
	// Manifest has the requirements of a script, and the groups of a workspace that is no project itself.
	Manifest struct {
		Members      []string
		Requirements []uvDependency
		Groups       map[string][]uvDependency `toml:"dependency-groups"`
	}
	Package []*uvPackage
}

// uvWalk follows the dependencies whose markers hold, as 'uv sync' does.
type uvWalk struct {
	packages map[string][]*uvPackage
	target   *python.Target
	// extras are the names by which markers know the chosen extra or group.
	extras []string
	// taken holds each package with the empty extra, and with each of its extras that is wanted.
	taken map[uvPart]bool
	lock  Lock
}

type uvPart struct {
	*uvPackage
	extra string
}

func readUV(text string, choice Choice) (*Lock, error) {
	var file uvLock
	if _, err := toml.Decode(text, &file); err != nil {
		return nil, err
	}
	if file.Version != 1 {
		return nil, obstacle.New("it is not a uv.lock of version 1", "'uv lock' writes one")
	}
	target, err := choice.Target()
	if err != nil {
		return nil, err
	}
	if !target.Admits(file.RequiresPython) {
		return nil, obstacle.New(fmt.Sprintf("it is for Python %s, and this is %s", file.RequiresPython, target), "choose another with --python")
	}
	w := &uvWalk{packages: map[string][]*uvPackage{}, target: target, taken: map[uvPart]bool{}}
	for _, p := range file.Package {
		w.packages[p.Name] = append(w.packages[p.Name], p)
	}
	wanted, err := w.start(&file, choice.Name, choice.Settings)
	if err != nil {
		return nil, err
	}
	return &w.lock, w.follow(wanted)
}

// defaultGroups returns the groups that 'uv sync' installs unasked, out of all that there are.
func defaultGroups(settings string, all []string) (groups []string, isSet bool) {
	var project struct {
		Tool struct {
			UV struct {
				// Groups is a list of names, or "all".
				Groups toml.Primitive `toml:"default-groups"`
			}
		}
	}
	meta, err := toml.Decode(settings, &project)
	if err != nil || !meta.IsDefined("tool", "uv", "default-groups") {
		return []string{"dev"}, false
	}
	if meta.PrimitiveDecode(project.Tool.UV.Groups, &groups) != nil {
		return all, true
	}
	for i, group := range groups {
		groups[i] = NormalName(group)
	}
	return groups, true
}

// start lists the project itself, its default groups, and the extra or group of this name.
func (w *uvWalk) start(file *uvLock, name, settings string) ([]uvDependency, error) {
	if name == "default" {
		name = ""
	}
	roots := slices.DeleteFunc(slices.Clone(file.Package), func(p *uvPackage) bool { return p.Source.folder() != "." })
	if len(roots) == 0 {
		roots = slices.DeleteFunc(slices.Clone(file.Package), func(p *uvPackage) bool { return !slices.Contains(file.Manifest.Members, p.Name) })
	}
	names := slices.Collect(maps.Keys(file.Manifest.Groups))
	for _, root := range roots {
		names = slices.AppendSeq(names, maps.Keys(root.Groups))
	}
	groups, isSet := defaultGroups(settings, slices.Sorted(slices.Values(names)))
	if isSet {
		w.lock.Groups = append([]string{"default-groups"}, groups...)
	}
	groups, wanted := append(groups, name), slices.Clone(file.Manifest.Requirements)
	for _, group := range groups {
		wanted = append(wanted, file.Manifest.Groups[group]...)
	}
	for _, root := range roots {
		wanted = append(wanted, uvDependency{Name: root.Name, Version: root.Version, Source: root.Source})
		project := fmt.Sprintf("-%d-%s-", len(root.Name), root.Name)
		for _, group := range groups {
			wanted, w.extras = append(wanted, root.Groups[group]...), append(w.extras, "group"+project+group)
		}
		wanted, w.extras = append(wanted, root.Extras[name]...), append(w.extras, "extra"+project+name)
		names = slices.AppendSeq(names, maps.Keys(root.Extras))
	}
	switch {
	case name != "" && !slices.Contains(names, name):
		return nil, noSuchName(name, "extra or group", names)
	case len(wanted) == 0:
		return nil, errors.New("it names no project, so there is nothing to install")
	}
	return wanted, nil
}

func (w *uvWalk) follow(wanted []uvDependency) error {
	for ; len(wanted) > 0; wanted = wanted[1:] {
		d := wanted[0]
		p, err := w.find(d)
		if err != nil {
			return err
		}
		for _, extra := range slices.Concat([]string{""}, d.Extra, d.Extras) {
			if p == nil || w.taken[uvPart{p, extra}] {
				continue
			}
			w.taken[uvPart{p, extra}] = true
			wanted = append(wanted, p.Extras[extra]...)
			if extra == "" {
				wanted = append(wanted, p.Dependencies...)
				if err := w.take(p); err != nil {
					return err
				}
			}
		}
	}
	return nil
}

// find returns nil for a dependency that is for another platform or Python.
func (w *uvWalk) find(d uvDependency) (*uvPackage, error) {
	if holds, err := w.target.Holds(d.Marker, w.extras...); !holds {
		return nil, err
	}
	candidates := slices.DeleteFunc(slices.Clone(w.packages[d.Name]), func(p *uvPackage) bool {
		return d.Version != "" && d.Version != p.Version || d.Source != uvSource{} && d.Source != p.Source
	})
	if len(candidates) > 1 {
		candidates = slices.DeleteFunc(candidates, func(p *uvPackage) bool {
			holds, _ := w.target.Holds(strings.Join(p.Markers, " or "), w.extras...)
			return !holds
		})
	}
	if len(candidates) != 1 {
		return nil, obstacle.New(fmt.Sprintf("it depends on %s, and has %d packages that could be meant", d.Name, len(candidates)), "write it again with 'uv lock'")
	}
	return candidates[0], nil
}

func (w *uvWalk) take(p *uvPackage) error {
	const rehash = "take the package from an index that publishes digests, and run 'uv lock --refresh', which adds them"
	switch {
	case p.Source.Virtual != "":
		return nil
	case p.Source.folder() != "":
		w.lock.Projects = append(w.lock.Projects, p.Source.folder())
		return nil
	case p.Source.Git != "":
		return unhashed(p.Name, rehash)
	}
	files := p.Wheels
	if p.Sdist != nil {
		files = append(slices.Clone(files), *p.Sdist)
	}
	var best uvFile
	bestRank := 0
	for _, f := range files {
		f.URL = cmp.Or(f.URL, p.Source.URL, p.Source.Path)
		if rank := w.target.Rank(path.Base(f.URL)); rank > bestRank {
			best, bestRank = f, rank
		}
	}
	if bestRank == 0 {
		return NoFileFor(p.Name+" "+p.Version, w.target)
	}
	return w.lock.addPython(p.Name, best.URL, best.Hash, rehash)
}

// NoFileFor is the error for a Python package whose locked files are all for other interpreters or platforms.
func NoFileFor(name string, target *python.Target) error {
	return obstacle.New(fmt.Sprintf("package %s has no locked file for %s", name, target), "choose the Python that the lock was made for with --python")
}
