package run

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/source"
)

// environment is what the claim's commands get: the user's variables, then ours, then the manifest's.
func (s *session) environment() []string {
	env := source.CleanEnv(os.Environ())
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
