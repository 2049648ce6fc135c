package source

import (
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
)

// world is a user's machine: a home, a cache, and repositories that https URLs lead to.
type world struct {
	testing.TB
	dir   string
	cache *cache.Cache
}

const host = "https://git.example.org/"

func newWorld(t testing.TB) *world {
	t.Helper()
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	w := &world{TB: t, dir: dir}
	for _, name := range redirections {
		t.Setenv(name, "")
		os.Unsetenv(name)
	}
	t.Setenv("RECHECK_CACHE_LIMIT", "")
	t.Setenv("GIT_CONFIG_NOSYSTEM", "1")
	t.Setenv("GIT_CONFIG_COUNT", "0")
	t.Setenv("GIT_CEILING_DIRECTORIES", dir)
	t.Setenv("GIT_CONFIG_GLOBAL", filepath.Join(dir, "gitconfig"))
	w.write("gitconfig", "[user]\nname = Author\nemail = author@example.org\n[init]\ndefaultBranch = main\ntemplateDir =\n"+
		"[protocol \"file\"]\nallow = always\n[url \"file://"+filepath.ToSlash(dir)+"/\"]\ninsteadOf = "+host+"\n")
	w.cache = must(cache.Open(filepath.Join(dir, "cache")))
	return w
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func (w *world) check(err error) {
	w.Helper()
	if err != nil {
		w.Fatal(err)
	}
}

func (w *world) path(name string) string { return absolute(w.dir, filepath.FromSlash(name)) }

func (w *world) write(name, text string) {
	w.Helper()
	w.check(os.MkdirAll(filepath.Dir(w.path(name)), 0o755))
	w.check(os.WriteFile(w.path(name), []byte(text), 0o644))
}

func (w *world) gitWith(stdin, repo string, args ...string) string {
	w.Helper()
	cmd := exec.Command("git", args...)
	cmd.Dir, cmd.Stdin = w.path(repo), strings.NewReader(stdin)
	out, err := cmd.CombinedOutput()
	if err != nil {
		w.Fatalf("git %v: %v\n%s", args, err, out)
	}
	return strings.TrimSpace(string(out))
}

func (w *world) git(repo string, args ...string) string {
	w.Helper()
	return w.gitWith("", repo, args...)
}

// commit writes pairs of a name and a text, and returns the new commit.
func (w *world) commit(repo string, files ...string) string {
	w.Helper()
	if !exists(w.path(repo + "/.git")) {
		w.git(".", "init", "-q", repo)
	}
	for i := 0; i < len(files); i += 2 {
		w.write(repo+"/"+files[i], files[i+1])
	}
	w.git(repo, "add", "-A")
	w.git(repo, "commit", "-qm", "change")
	return w.git(repo, "rev-parse", "HEAD")
}

func (w *world) clone(repo string) *Clone { return must(FindClone(w.Context(), w.path(repo))) }

// try checks a commit out, until the test ends or it is released.
func (w *world) try(r Request) (*Checkout, error) {
	commit, err := Fetch(w.Context(), w.cache, r)
	if err != nil {
		return nil, err
	}
	w.Cleanup(commit.Close)
	scratch := must(w.cache.NewScratch())
	w.Cleanup(func() { w.check(scratch.Remove()) })
	co, err := commit.Checkout(w.Context(), filepath.Join(scratch.Dir, "checkout"))
	if err == nil {
		w.Cleanup(func() { w.check(co.Release()) })
	}
	return co, err
}

func (w *world) checkout(r Request) *Checkout {
	w.Helper()
	co, err := w.try(r)
	w.check(err)
	return co
}

func (w *world) refuses(r Request, reason string) {
	w.Helper()
	if _, err := w.try(r); err == nil || !strings.Contains(err.Error(), reason) {
		w.Fatalf("got %v, want an error with %q", err, reason)
	}
}

func (w *world) equal(got, want string) {
	w.Helper()
	if got != want {
		w.Fatalf("got %q, want %q", got, want)
	}
}

func (w *world) holds(co *Checkout, name, want string) {
	w.Helper()
	got, err := os.ReadFile(filepath.Join(co.dir, name))
	w.check(err)
	w.equal(string(got), want)
}

// isClean asks git itself whether the checkout is a sound repository at the commit.
func (w *world) isClean(co *Checkout, sha string) {
	w.Helper()
	w.git(co.dir, "diff-index", "--exit-code", "HEAD") // it trusts the index's times
	w.equal(w.git(co.dir, "rev-parse", "HEAD"), sha)
	w.equal(w.git(co.dir, "status", "--porcelain", "--ignored"), "")
	w.git(co.dir, "fsck", "--no-dangling", "--connectivity-only")
}

// untouched fails the test if the folder has changed by the time the result is called.
func (w *world) untouched(dir string) func() {
	before := must(snapshot.Fingerprint(w.path(dir)))
	return func() {
		w.Helper()
		if must(snapshot.Fingerprint(w.path(dir))) != before {
			w.Fatalf("%s was written to", dir)
		}
	}
}

// find lists the cache's files whose names match.
func (w *world) find(pattern string) (paths []string) {
	w.check(filepath.WalkDir(w.cache.Dir(), func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.Type().IsRegular() && must(filepath.Match(pattern, entry.Name())) {
			paths = append(paths, path)
		}
		return err
	}))
	return paths
}

// flip changes one bit in the middle of a file.
func (w *world) flip(path string) {
	data := must(os.ReadFile(path))
	data[len(data)/2] ^= 1
	w.check(os.Chmod(path, 0o644))
	w.check(os.WriteFile(path, data, 0o644))
}
