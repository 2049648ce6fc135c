package runner

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
)

// searchVariables list the folders in which programs look for code.
var searchVariables = []string{"PATH", "LD_LIBRARY_PATH", "PYTHONPATH", "NODE_PATH", "CLASSPATH", "PERL5LIB", "RUBYLIB"}

// searched is where the user's environment looks for code in their working tree. Left as
// it is, it would run today's files under the name of the claim's commit.
type searched struct {
	// listed maps entries of searchVariables to their names in the clone.
	listed map[string]string
	// editable holds the names of the folders from which "pip install -e" imports.
	editable []string
}

func (w searched) names() []string {
	return slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(w.editable), maps.Values(w.listed)))))
}

func (s *session) findSearched(ctx context.Context) searched {
	found := searched{listed: map[string]string{}}
	env := os.Environ()
	if s.confined() {
		env = sandbox.Passed(env, s.runner.Sandbox.Grants)
	}
	for _, variable := range searchVariables {
		value, _ := process.Getenv(env, variable)
		for _, entry := range filepath.SplitList(value) {
			if name, ok := s.committedName(ctx, entry); ok {
				found.listed[entry] = name
			}
		}
	}
	// A command such as pytest runs the active environment's Python without naming it.
	active := filepath.Join(cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")), "bin", "python")
	for _, source := range sandbox.EditableSources(os.Environ(), cmp.Or(s.python, active)) {
		if name, ok := s.committedName(ctx, source.Path); ok {
			if source.IsModule {
				name = filepath.Dir(name)
			}
			if !slices.Contains(found.editable, name) {
				found.editable = append(found.editable, name)
			}
		}
	}
	return found
}

// committedName names a path of the user's working tree, if the claim's commit or a later one has it.
func (s *session) committedName(ctx context.Context, path string) (string, bool) {
	c := s.claim
	if c.Clone == nil || !filepath.IsAbs(path) {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !isInside(resolved, c.Clone.Top) {
		return "", false
	}
	name, err := filepath.Rel(c.Clone.Top, resolved)
	if err != nil {
		return "", false
	}
	// An environment works only where it was made, even if it was committed.
	for dir := resolved; dir != c.Clone.Top; dir = filepath.Dir(dir) {
		if exists(filepath.Join(dir, "pyvenv.cfg")) || exists(filepath.Join(dir, "conda-meta")) {
			return "", false
		}
	}
	if !exists(filepath.Join(s.folders.checkout, name)) && !c.Clone.Tracks(ctx, name) {
		return "", false
	}
	return name, c.Repository == "." || c.Clone.IsOf(ctx, c.Repository, c.Commit)
}

// inPlaceOf returns where the run has what the working tree has under a name. A claim that
// uses {repo} has asked for the working tree, which may be a copy.
func (s *session) inPlaceOf(name string) string {
	if s.claim.usesRepo() {
		return filepath.Join(s.folders.repo, name)
	}
	return filepath.Join(s.folders.checkout, name)
}

func (s *session) inPlaceOfEach(names []string) []string {
	paths := make([]string, len(names))
	for i, name := range names {
		paths[i] = s.inPlaceOf(name)
	}
	return paths
}

// leaveWorkingTree has the commands find the commit's code where they would have found the working tree's.
func (s *session) leaveWorkingTree(ctx context.Context) error {
	s.folders.searched = s.findSearched(ctx)
	if names := s.folders.searched.names(); len(names) > 0 && !s.claim.usesRepo() {
		for i, name := range names {
			names[i] = filepath.ToSlash(filepath.Join("{checkout}", name))
		}
		s.result.notef("your environment looks for code in the clone, so the run looked in %s instead", strings.Join(names, ", "))
	}
	return nil
}

func (s *session) redirectListed(env []string) []string {
	for _, variable := range searchVariables {
		value, ok := process.Getenv(env, variable)
		if !ok || len(s.folders.searched.listed) == 0 {
			continue
		}
		entries := filepath.SplitList(value)
		for i, entry := range entries {
			if name, ok := s.folders.searched.listed[entry]; ok {
				entries[i] = s.inPlaceOf(name)
			}
		}
		env = process.Setenv(env, variable, strings.Join(entries, string(os.PathListSeparator)))
	}
	return env
}

// redirectEditable leaves a throwaway environment alone, which lists the folders after what setup installs.
func (s *session) redirectEditable(env []string) []string {
	if len(s.folders.searched.editable) == 0 || s.venv != "" {
		return env
	}
	value, _ := process.Getenv(env, "PYTHONPATH")
	entries := append(filepath.SplitList(value), s.inPlaceOfEach(s.folders.searched.editable)...)
	return process.Setenv(env, "PYTHONPATH", strings.Join(entries, string(os.PathListSeparator)))
}

// lacksBuiltCode reports whether a step missed a module that may have been built in the working tree.
func (s *session) lacksBuiltCode(step *Step) bool {
	return len(s.folders.searched.editable) > 0 && !s.claim.usesRepo() && s.complains(step, &Step{}, "ModuleNotFoundError", "ImportError")
}
