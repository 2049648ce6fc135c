package runner

import (
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/store/source"
)

// environment is what the claim's commands get: the user's variables or those that the sandbox
// lets through, then ours, then the manifest's.
func (s *session) environment() []string {
	env := source.CleanEnv(os.Environ())
	if s.sandbox != nil {
		env = s.sandbox.Env()
	}
	env = s.redirectListed(env)
	if s.venv != "" {
		search, _ := process.Getenv(env, "PATH")
		env = process.Setenv(env, "PATH", filepath.Dir(s.venvPython)+string(os.PathListSeparator)+search)
		env = process.Setenv(env, "VIRTUAL_ENV", s.venv)
	}
	env = process.Setenv(env, "PWD", s.workingFolder())
	env = process.Setenv(env, "PYTHONDONTWRITEBYTECODE", "1")
	env = process.Setenv(env, "PYTHONIOENCODING", "utf-8")
	for _, name := range slices.Sorted(maps.Keys(s.claim.Env)) {
		if value := s.claim.Env[name]; value == nil {
			env = process.Unsetenv(env, name)
		} else {
			env = process.Setenv(env, name, s.fill(*value))
		}
	}
	return s.redirectEditable(env)
}
