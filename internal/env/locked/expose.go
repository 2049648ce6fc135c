package locked

import (
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/machine"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/process"
)

// expose says what the claim's commands see of an installed lock, and what they no longer see of the machine.
func (pl *plan) expose(e *env.Environment, dir string, installed *installation) error {
	search, packages := systemPath()
	e.Tools = pl.tools()
	e.Tools.Built, e.Tools.Secrets = []string{dir}, append(e.Tools.Secrets, packages...)
	if pl.target != nil {
		e.Tools.Secrets = append(e.Tools.Secrets, pl.target.Sites...)
	}
	// The environment is read-only, so install.packages() needs a library of the run's own.
	library := filepath.Join(pl.site.Scratch, "r-library")
	if err := errors.Join(os.Mkdir(library, 0o755), os.Mkdir(pl.throwaway(), 0o755)); err != nil {
		return err
	}
	e.Writable = []string{library}
	e.Activate = func(variables []string) []string {
		variables = process.Setenv(env.WithoutMachine(variables), "PATH", strings.Join(slices.Concat(installed.Path, search), string(os.PathListSeparator)))
		variables = process.Setenv(variables, "PYTHONNOUSERSITE", "1")
		variables = process.Setenv(variables, "R_LIBS_USER", library)
		// A project's .Rprofile would have renv fetch itself, and put an empty library in the place of the lock's.
		for _, name := range []string{"RENV_CONFIG_AUTOLOADER_ENABLED", "RENV_AUTOLOADER_ENABLED", "RENV_ACTIVATE_PROJECT"} {
			variables = process.Setenv(variables, name, "FALSE")
		}
		for _, name := range slices.Sorted(maps.Keys(installed.Variables)) {
			variables = process.Setenv(variables, name, installed.Variables[name])
		}
		return variables
	}
	for _, project := range pl.Projects {
		pl.addProject(e, project)
	}
	return nil
}

// tools lists what the sandbox must show of the machine: the user's Python if the lock is installed over it, and these programs.
func (pl *plan) tools(programs ...string) sandbox.Tools {
	if pl.target == nil {
		return machine.ToolsFor(programs...)
	}
	tools := machine.ToolsFor(append(programs, pl.target.Base)...)
	tools.Read = append(tools.Read, pl.target.Stdlib)
	return tools
}

// addProject makes a project of the commit importable. It is not installed, since the environment outlives the commit.
func (pl *plan) addProject(e *env.Environment, project string) {
	beside := pl.folder
	if !within(beside, pl.site.Checkout) {
		beside = pl.site.Checkout
	}
	folder := filepath.Join(beside, filepath.FromSlash(project))
	if filepath.IsAbs(project) || !within(folder, pl.site.Checkout) || !isFolder(folder) {
		e.Missing = append(e.Missing, fmt.Sprintf("project %s (the lock names it, and it is no folder of the commit)", project))
		return
	}
	if source := filepath.Join(folder, "src"); isFolder(source) {
		e.PythonPath = append(e.PythonPath, source)
	}
	e.PythonPath = append(e.PythonPath, folder)
	e.Notes = append(e.Notes, fmt.Sprintf("the lock's project %q is imported from the commit, and was not built or installed", project))
}

// packageFolders are where Python and R keep installed packages, below a prefix such as /usr.
var packageFolders = []string{"lib*/python*/site-packages", "lib*/python*/dist-packages", "lib*/R/site-library"}

// systemPath returns the user's PATH less their own folders and other installations of Python
// or R, and the folders of installed packages that the sandbox would otherwise show.
func systemPath() (search, packages []string) {
	basic := []string{"/usr/local/bin", "/usr/bin", "/bin"}
	for _, dir := range slices.Concat(filepath.SplitList(os.Getenv("PATH")), basic) {
		if !filepath.IsAbs(dir) || !sandbox.InSystem(filepath.Clean(dir)) || slices.Contains(search, dir) {
			continue
		}
		prefix := filepath.Dir(filepath.Clean(dir))
		before := len(packages)
		for _, pattern := range packageFolders {
			found, _ := filepath.Glob(filepath.Join(prefix, pattern))
			packages = append(packages, found...)
		}
		if len(packages) == before || slices.Contains([]string{"/", "/usr", "/usr/local"}, prefix) {
			search = append(search, dir)
		}
	}
	return search, packages
}

func within(path, folder string) bool {
	relative, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(relative)
}

func isFolder(path string) bool {
	info, err := os.Stat(path)
	return err == nil && info.IsDir()
}
