package solve

import (
	"maps"
	"slices"

	"github.com/BurntSushi/toml"
	"github.com/go-json-experiment/json"
)

// A pipenvPackage has a version as pip spells it, or else comes from a folder or an address.
type pipenvPackage struct {
	Version string `json:"version"`
	Markers string `json:"markers"`
	Git     string `json:"git"`
	File    string `json:"file"`
	Path    string `json:"path"`
}

type pipenvRequires struct {
	Python string `json:"python_version" toml:"python_version"`
}

func (s *survey) readPipfileLock(file, text string) error {
	var lock struct {
		Meta struct {
			Requires pipenvRequires `json:"requires"`
		} `json:"_meta"`
		Packages map[string]pipenvPackage `json:"default"`
	}
	if err := json.Unmarshal([]byte(text), &lock); err != nil {
		return err
	}
	s.addPipenv(file, lock.Meta.Requires, lock.Packages)
	return nil
}

func (s *survey) readPipfile(file, text string) error {
	var pipfile struct {
		Requires pipenvRequires
		// A package is given as its version, or as a table.
		Packages map[string]toml.Primitive
	}
	meta, err := toml.Decode(text, &pipfile)
	if err != nil {
		return err
	}
	packages := map[string]pipenvPackage{}
	for name, value := range pipfile.Packages {
		var p pipenvPackage
		if meta.PrimitiveDecode(value, &p.Version) != nil {
			if err := meta.PrimitiveDecode(value, &p); err != nil {
				return err
			}
		}
		packages[name] = p
	}
	s.addPipenv(file, pipfile.Requires, packages)
	return nil
}

func (s *survey) addPipenv(file string, requires pipenvRequires, packages map[string]pipenvPackage) {
	if requires.Python != "" {
		// pipenv writes down whichever Python was at hand, so this counts as a notebook's does.
		s.add(want{names: []string{"python"}, version: series(requires.Python), origin: file + ": python_version " + requires.Python, hinted: true})
	}
	for _, name := range slices.Sorted(maps.Keys(packages)) {
		p, spec := packages[name], name
		if address := p.Git + p.File + p.Path; ownProject().MatchString(address) {
			continue
		} else if address != "" {
			spec += " @ " + address
		} else if p.Version != "*" {
			spec += p.Version
		}
		if p.Markers != "" {
			spec += "; " + p.Markers
		}
		s.addPython(spec, file)
	}
}
