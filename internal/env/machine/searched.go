package machine

import (
	"cmp"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/store/source"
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
	// top is where the run has those names: the checkout, or {repo} if the claim asked for the working tree.
	top string
}

// names lists the searched folders as a manifest would name them.
func (s searched) names() []string {
	names := slices.Compact(slices.Sorted(slices.Values(slices.AppendSeq(slices.Clone(s.editable), maps.Values(s.listed)))))
	for i, name := range names {
		names[i] = filepath.ToSlash(filepath.Join("{checkout}", name))
	}
	return names
}

// editableFolders returns the run's own folders in place of the editable ones.
func (s searched) editableFolders() []string {
	paths := make([]string, len(s.editable))
	for i, name := range s.editable {
		paths[i] = filepath.Join(s.top, name)
	}
	return paths
}

// workingTree is the user's clone, beside the run that stands in for it.
type workingTree struct {
	claim *claim.Manifest
	clone *source.Clone
	site  env.Site
}

func (w workingTree) findSearched(ctx context.Context, python string) searched {
	found := searched{listed: map[string]string{}, top: cmp.Or(w.site.Repo, w.site.Checkout)}
	variables := os.Environ()
	if w.site.Mechanism.Confines() {
		variables = sandbox.Passed(variables, w.site.Grants)
	}
	for _, variable := range searchVariables {
		value, _ := process.Getenv(variables, variable)
		for _, entry := range filepath.SplitList(value) {
			if name, ok := w.committedName(ctx, entry); ok {
				found.listed[entry] = name
			}
		}
	}
	// A command such as pytest runs the active environment's Python without naming it.
	active := filepath.Join(cmp.Or(os.Getenv("VIRTUAL_ENV"), os.Getenv("CONDA_PREFIX")), "bin", "python")
	for _, installed := range editableSources(os.Environ(), cmp.Or(python, active)) {
		if name, ok := w.committedName(ctx, installed.Path); ok {
			if installed.IsModule {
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
func (w workingTree) committedName(ctx context.Context, path string) (string, bool) {
	if w.clone == nil || !filepath.IsAbs(path) {
		return "", false
	}
	resolved, err := filepath.EvalSymlinks(path)
	if err != nil || !within(resolved, w.clone.Top) {
		return "", false
	}
	name, err := filepath.Rel(w.clone.Top, resolved)
	if err != nil {
		return "", false
	}
	// An environment works only where it was made, even if it was committed.
	for dir := resolved; dir != w.clone.Top; dir = filepath.Dir(dir) {
		if exists(dir, "pyvenv.cfg") || exists(dir, "conda-meta") {
			return "", false
		}
	}
	if !exists(w.site.Checkout, name) && !w.clone.Tracks(ctx, name) {
		return "", false
	}
	return name, w.claim.Repository == "." || w.clone.IsOf(ctx, w.claim.Repository, w.claim.Commit)
}

// redirect puts the run's own folders in the search variables, in place of the working tree's.
func (s searched) redirect(variables []string) []string {
	for _, variable := range searchVariables {
		value, ok := process.Getenv(variables, variable)
		if !ok || len(s.listed) == 0 {
			continue
		}
		entries := filepath.SplitList(value)
		for i, entry := range entries {
			if name, ok := s.listed[entry]; ok {
				entries[i] = filepath.Join(s.top, name)
			}
		}
		variables = process.Setenv(variables, variable, strings.Join(entries, string(os.PathListSeparator)))
	}
	return variables
}
