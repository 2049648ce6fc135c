package run

import (
	"maps"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/process"
	"github.com/recheck/recheck/internal/source"
)

// environment is what the claim's commands get: the user's variables or those that the sandbox
// lets through, then ours, then the manifest's.
func (s *session) environment() []string {
	env := source.CleanEnv(os.Environ())
	if s.sandbox != nil {
		env = s.sandbox.Env()
	}
	if s.venv != "" {
		search, _ := process.Getenv(env, "PATH")
		env = with(env, "PATH", filepath.Dir(s.venvPython)+string(os.PathListSeparator)+search)
		env = with(env, "VIRTUAL_ENV", s.venv)
	}
	env = with(env, "PWD", s.workingFolder())
	env = with(env, "PYTHONDONTWRITEBYTECODE", "1")
	env = with(env, "PYTHONIOENCODING", "utf-8")
	for _, name := range slices.Sorted(maps.Keys(s.claim.Env)) {
		if value := s.claim.Env[name]; value == nil {
			env = without(env, name)
		} else {
			env = with(env, name, s.fill(*value))
		}
	}
	return env
}

func with(env []string, name, value string) []string {
	return append(without(env, name), name+"="+value)
}

func without(env []string, name string) []string {
	return slices.DeleteFunc(env, func(variable string) bool {
		key, _, _ := strings.Cut(variable, "=")
		return key == name || (runtime.GOOS == "windows" && strings.EqualFold(key, name))
	})
}
