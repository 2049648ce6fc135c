package solve

import (
	"io/fs"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file decides which of a repository's files are read as code.

// listFiles lists the repository's files, less those of installed packages.
func (s *survey) listFiles() error {
	return fs.WalkDir(os.DirFS(s.dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || name == ".":
			return err
		case !entry.IsDir():
			s.files = append(s.files, name)
		case entry.Name()[0] == '.' || slices.Contains([]string{"node_modules", "site-packages", "conda-meta", "renv", "packrat"}, entry.Name()):
			return fs.SkipDir
		}
		return nil
	})
}

func suffixOf(file string) string { return strings.ToLower(path.Ext(file)) }

func (s *survey) filesEndingIn(suffixes ...string) []string {
	return slices.DeleteFunc(slices.Clone(s.files), func(file string) bool { return !slices.Contains(suffixes, suffixOf(file)) })
}

// allCode is what to read if nothing says which files will run. A stray file of MATLAB beside other code brings no Octave.
func (s *survey) allCode() []string {
	if code := s.filesEndingIn(".py", ".ipynb", ".r", ".rmd", ".qmd", ".rnw"); len(code) > 0 {
		return code
	}
	return s.filesEndingIn(".m")
}

// reach puts files in line to be read, once each.
func (s *survey) reach(files ...string) {
	for _, file := range files {
		if !s.reached[file] {
			s.reached[file] = true
			s.queue = append(s.queue, file)
		}
	}
}

var codeFileName = lazyregexp.New(`(?i)[\w.+-]+\.(?:py|ipynb|r|rmd|qmd|rnw|sh)\b`)

// reachNamed follows source("a.R"), %run a.py, a child document and the like. A path may be put together at run time, so only its last part counts.
func (s *survey) reachNamed(code string) {
	names := codeFileName().FindAllString(rComment().ReplaceAllString(code, ""), -1)
	for _, file := range s.files {
		if slices.Contains(names, path.Base(file)) {
			s.reach(file)
		}
	}
}

// localModule lists the repository's files that an import in a file can mean. A module beside the file comes first.
// One inside another package has a longer name, and counts only if the code changes the search path.
func (s *survey) localModule(file, module string, changesPath bool) []string {
	var beside, elsewhere []string
	for _, other := range s.modules {
		parts := strings.Split(strings.TrimSuffix(other, path.Ext(other)), "/")
		i := slices.Index(parts, module)
		if i < 0 || other == file && i == len(parts)-1 {
			continue
		}
		switch parent := path.Join(append([]string{"."}, parts[:i]...)...); {
		case parent == path.Dir(file):
			beside = append(beside, other)
		case changesPath || parent == "." || !slices.Contains(s.modules, parent+"/__init__.py"):
			elsewhere = append(elsewhere, other)
		}
	}
	if len(beside) > 0 {
		return beside
	}
	return elsewhere
}

var testFile = lazyregexp.New(`(?:^|/)(?:tests?/|test_[^/]*$|conftest\.py$|setup\.py$)`)

// reachModules reads a module, or a whole package but for its tests.
func (s *survey) reachModules(files []string) {
	for _, file := range files {
		if suffixOf(file) == ".py" && !testFile().MatchString(file) {
			s.reach(file)
		}
	}
}
