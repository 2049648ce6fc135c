package sandbox

import (
	"cmp"
	"context"
	"os"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/process"
)

// The results of tests are not addressed by content: go test does not look at files outside the module,
// such as {inputs}, and would answer a control from the command's run. This is how "go clean -testcache"
// expires them, with a time that never comes.
const (
	testExpiryFile = "testexpire.txt"
	testExpiry     = "9000000000000000000\n"
)

// shareGoCaches lets Go find the user's modules, and spares it from building the standard library
// at every step. Both caches are addressed by content, so they are not restored between steps, and
// what a claim adds to them is thrown away with its run.
func (s *Sandbox) shareGoCaches(ctx context.Context) error {
	if _, missing := process.LookPath("go", "", s.plan.Env); missing != nil {
		return nil //nolint:nilerr // without Go there is nothing to share
	}
	modules, builds := goCaches(s.plan.Env)
	if s.plan.Go && s.overlay(ctx, s.plan.Scratch, modules, builds) {
		s.env = append(s.env, "GOMODCACHE="+modules, "GOCACHE="+builds)
		return s.seed(testExpiryFile, []byte(testExpiry))
	}
	var err error
	if s.plan.Go && s.overlay(ctx, s.plan.Scratch, builds) {
		err = s.seed(testExpiryFile, []byte(testExpiry))
	} else {
		builds = s.ownFolder("go-build")
		err = os.WriteFile(filepath.Join(builds, testExpiryFile), []byte(testExpiry), 0o644)
	}
	// The user's modules are read-only here, so a claim that may download gets its own.
	if exists(modules, "cache") && len(s.plan.Hosts) == 0 {
		s.view.add(readable, modules)
		s.view.add(hidden, filepath.Join(modules, "cache", "vcs"))
	} else {
		modules = s.ownFolder("go-modules")
	}
	s.env = append(s.env, "GOMODCACHE="+modules, "GOCACHE="+builds)
	return err
}

func (s *Sandbox) ownFolder(name string) string {
	dir := filepath.Join(s.plan.Scratch, name)
	_ = os.Mkdir(dir, 0o700) // If the disk is full, Go says so.
	s.Writable(dir)
	return dir
}

// goCaches finds the folders as the go command does, without the time it takes to start.
func goCaches(env []string) (modules, builds string) {
	getenv := func(name string) string {
		value, _ := process.Getenv(env, name)
		return value
	}
	home := getenv("HOME")
	config := cmp.Or(getenv("XDG_CONFIG_HOME"), filepath.Join(home, ".config"))
	saved, _ := os.ReadFile(cmp.Or(getenv("GOENV"), filepath.Join(config, "go", "env")))
	setting := func(name string) string {
		value, _ := process.Getenv(strings.Split(string(saved), "\n"), name)
		return cmp.Or(getenv(name), value)
	}
	gopath, _, _ := strings.Cut(cmp.Or(setting("GOPATH"), filepath.Join(home, "go")), ":")
	cache := cmp.Or(getenv("XDG_CACHE_HOME"), filepath.Join(home, ".cache"))
	return cmp.Or(setting("GOMODCACHE"), filepath.Join(gopath, "pkg", "mod")), cmp.Or(setting("GOCACHE"), filepath.Join(cache, "go-build"))
}

func exists(dir, name string) bool {
	_, err := os.Lstat(filepath.Join(dir, name))
	return err == nil
}
