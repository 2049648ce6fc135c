package lockfile

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"net/url"
	"path"
	"slices"
	"strings"

	"go.yaml.in/yaml/v3"

	"github.com/recheck/recheck/internal/env/python"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// condaName takes the name out of NAME-VERSION-BUILD.conda.
func condaName(file string) string {
	parts := strings.Split(file, "-")
	return strings.Join(parts[:max(1, len(parts)-2)], "-")
}

// Subdir is the folder of a channel that holds a conda package: a platform, or noarch.
func (f File) Subdir() string {
	address, _, _ := strings.Cut(f.URL, "?")
	return path.Base(path.Dir(address))
}

var platformName = lazyregexp.New(`^(linux|osx|win)-(32|64|aarch64|arm64|armv\dl|ppc64le|s390x|riscv64)$`)

func (l *Lock) addConda(address, digest, rehash string, choice Choice) error {
	f, err := NewFile("", address, digest, rehash)
	switch {
	case err != nil:
		return err
	case !strings.HasSuffix(f.Name, ".conda") && !strings.HasSuffix(f.Name, ".tar.bz2"):
		return fmt.Errorf("%s is not a conda package: it ends in neither .conda nor .tar.bz2", f.Name)
	case platformName().MatchString(f.Subdir()) && f.Subdir() != choice.Platform:
		return lacksPlatform(choice, []string{f.Subdir()}, "make the lock on this platform")
	case slices.ContainsFunc(l.Conda, func(other File) bool { return other.Package == f.Package && other != f }):
		return fmt.Errorf("it has package %s twice", f.Package)
	case !slices.Contains(l.Conda, f):
		l.Conda = append(l.Conda, f)
	}
	return nil
}

func (l *Lock) addPython(name, address, digest, rehash string) error {
	local := ""
	if !strings.Contains(address, ":") && address != "" {
		// It is vetted as any other file is.
		local, address = address, "https://beside.invalid/"+url.PathEscape(path.Base(address))
	}
	f, err := NewFile(name, address, digest, rehash)
	if local != "" {
		f.URL, f.Path = "", local
	}
	l.Python = append(l.Python, f)
	return err
}

func lacksPlatform(choice Choice, has []string, advice string) error {
	slices.Sort(has)
	reason := "it has no packages for " + choice.Platform
	if len(has) > 0 {
		reason += ", only for " + strings.Join(slices.Compact(has), ", ")
	}
	return obstacle.New(reason, "run the claim on a platform that the lock has, or "+advice)
}

// order puts each conda package after its dependencies, since its install script may run them.
func (l *Lock) order(depends map[string][]string) {
	waiting := map[string]File{}
	for _, f := range l.Conda {
		waiting[f.Package] = f
	}
	var ordered []File
	var visit func(name string)
	visit = func(name string) {
		f, ok := waiting[name]
		if !ok {
			return
		}
		delete(waiting, name)
		for _, spec := range depends[name] {
			visit(spec[:strings.IndexAny(spec+" ", " <>=!~[")])
		}
		ordered = append(ordered, f)
	}
	for _, f := range l.Conda {
		visit(f.Package)
	}
	l.Conda = ordered
}

func readExplicit(text string, choice Choice) (*Lock, error) {
	const rehash = "write the list with 'conda list --explicit --sha256', which adds them"
	if choice.Name != "" && choice.Name != "default" {
		return nil, noSuchName(choice.Name, "environment", nil)
	}
	if platform := platformLine().FindStringSubmatch(text); platform != nil && platform[1] != choice.Platform {
		return nil, lacksPlatform(choice, platform[1:], "make the lock on this platform")
	}
	lock := &Lock{}
	for line := range strings.Lines(text) {
		words := strings.Fields(line)
		var err error
		switch {
		case len(words) >= 5 && words[0] == "#" && words[1] == "pip" && words[3] == "@": // as conda-lock writes them
			address, digest, _ := strings.Cut(words[4], "#sha256=")
			err = lock.addPython(words[2], address, digest, rehash)
		case len(words) > 0 && words[0][0] != '#' && words[0] != "@EXPLICIT":
			address, digest, _ := strings.Cut(words[0], "#")
			err = lock.addConda(address, digest, rehash, choice)
		}
		if err != nil {
			return nil, err
		}
	}
	if len(lock.Conda) == 0 {
		return nil, errors.New("it lists no package")
	}
	return lock, nil
}

type condaLockPackage struct {
	Name, Manager, Platform, URL, Category string
	Hash                                   struct{ SHA256 string }
	Dependencies                           map[string]string
}

func readCondaLock(text string, choice Choice) (*Lock, error) {
	const rehash = "make the lock again with 'conda-lock lock --micromamba', which adds them"
	var file struct {
		Version int
		Package []condaLockPackage
	}
	if err := yaml.Unmarshal([]byte(text), &file); err != nil {
		return nil, err
	}
	if file.Version != 1 {
		return nil, fmt.Errorf("it is a conda-lock file of version %d, and recheck reads version 1", file.Version)
	}
	lock, depends := &Lock{}, map[string][]string{}
	var platforms, categories []string
	for _, p := range file.Package {
		category := cmp.Or(p.Category, "main")
		platforms, categories = append(platforms, p.Platform), append(categories, category)
		if p.Platform != choice.Platform || !slices.Contains([]string{"main", "dev", choice.Name}, category) {
			continue
		}
		var err error
		if p.Manager == "pip" {
			err = lock.addPython(p.Name, p.URL, p.Hash.SHA256, rehash)
		} else {
			depends[p.Name] = slices.Sorted(maps.Keys(p.Dependencies))
			err = lock.addConda(p.URL, p.Hash.SHA256, rehash, choice)
		}
		if err != nil {
			return nil, err
		}
	}
	switch {
	case choice.Name != "" && choice.Name != "default" && !slices.Contains(categories, choice.Name):
		return nil, noSuchName(choice.Name, "category", categories)
	case len(lock.Conda) == 0:
		return nil, lacksPlatform(choice, platforms, "add this one with 'conda-lock lock --platform "+choice.Platform+"'")
	}
	lock.order(depends)
	lock.Python = slices.Compact(lock.Python) // a package is listed once for each of its categories
	return lock, nil
}

// A pixiPackage is a package, or an environment's reference to one. Before version 6 a package has URL or Path.
type pixiPackage struct {
	Conda, Pypi, URL, Path string
	Name, SHA256           string
	Depends                []string
	// Source is a conda package that pixi builds from a folder or a Git repository.
	Source string `yaml:"conda_source"`
}

func (p pixiPackage) location() string { return cmp.Or(p.Conda, p.Pypi, p.URL, p.Path, p.Source) }

type pixiFile struct {
	Version      int
	Platforms    []struct{ Name, Subdir string }
	Environments map[string]struct{ Packages map[string][]pixiPackage }
	Packages     []pixiPackage
}

// chosen returns the references of one environment on one platform.
func (f *pixiFile) chosen(choice Choice) ([]pixiPackage, error) {
	name := cmp.Or(choice.Name, "default")
	environment, ok := f.Environments[name]
	if !ok {
		return nil, noSuchName(name, "environment", slices.Collect(maps.Keys(f.Environments)))
	}
	references := environment.Packages[choice.Platform]
	for _, platform := range f.Platforms {
		if len(references) == 0 && platform.Subdir == choice.Platform {
			references = environment.Packages[platform.Name]
		}
	}
	if len(references) == 0 {
		return nil, lacksPlatform(choice, slices.Collect(maps.Keys(environment.Packages)), "add this one with 'pixi workspace platform add "+choice.Platform+"'")
	}
	return references, nil
}

func readPixi(text string, choice Choice) (*Lock, error) {
	const rehash = "take the package from a channel or an index that publishes digests, and run 'pixi update', which adds them"
	const oldest, newest = 4, 7
	var file pixiFile
	err := yaml.Unmarshal([]byte(text), &file)
	if file.Version > newest || err == nil && file.Version < oldest {
		return nil, fmt.Errorf("it is a pixi.lock of version %d, and recheck reads versions %d to %d", file.Version, oldest, newest)
	}
	if err != nil {
		return nil, err
	}
	references, err := file.chosen(choice)
	if err != nil {
		return nil, err
	}
	packages := map[string]pixiPackage{}
	for _, p := range file.Packages {
		packages[p.location()] = p
	}
	lock, depends := &Lock{}, map[string][]string{}
	for _, reference := range references {
		location := reference.location()
		p := packages[location]
		switch {
		case reference.Pypi == "":
			depends[condaName(path.Base(location))] = p.Depends
			err = lock.addConda(location, p.SHA256, rehash, choice)
		case !strings.Contains(location, "://") && !python.IsWheel(location):
			lock.Projects = append(lock.Projects, location)
		default:
			err = lock.addPython(p.Name, strings.TrimPrefix(location, "direct+"), p.SHA256, rehash)
		}
		if err != nil {
			return nil, err
		}
	}
	lock.order(depends)
	return lock, lock.addRSources(text)
}
