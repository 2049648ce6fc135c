package run

import (
	"maps"
	"os"
	"runtime"
	"slices"
	"strings"
)

// repositoryVariables would point git, inside the checkout, at another repository. Hooks set them.
var repositoryVariables = []string{
	"GIT_DIR", "GIT_WORK_TREE", "GIT_INDEX_FILE", "GIT_COMMON_DIR", "GIT_OBJECT_DIRECTORY", "GIT_PREFIX",
	"GIT_ALTERNATE_OBJECT_DIRECTORIES", "GIT_NAMESPACE", "GIT_GRAFT_FILE", "GIT_SHALLOW_FILE", "GIT_REPLACE_REF_BASE",
}

// environment is what the claim's commands get: the user's variables, then ours, then the manifest's.
func (s *session) environment() []string {
	env := os.Environ()
	for _, name := range repositoryVariables {
		env = without(env, name)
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
