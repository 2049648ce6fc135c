package source

import (
	"errors"
	"os"
	"strings"
	"testing"
	"time"
)

func TestFindCloneAndResolve(t *testing.T) {
	w := newWorld(t)
	w.git(".", "init", "-q", "repo")
	if _, err := w.clone("repo").Resolve(t.Context(), "HEAD"); err == nil || !strings.Contains(err.Error(), "has no commit yet") {
		t.Fatal(err)
	}
	first := w.commit("repo", "deep/er/file", "1")
	second := w.commit("repo", "deep/er/file", "2")
	w.git("repo", "worktree", "add", "-q", "--detach", "../linked", first)
	resolves := func(dir, top, rev, want string) {
		t.Helper()
		w.equal(w.clone(dir).Top, w.path(top))
		w.equal(must(w.clone(dir).Resolve(t.Context(), rev)), want)
	}
	resolves("repo/deep/er", "repo", "HEAD", second)
	w.git("repo", "pack-refs", "--all")
	t.Setenv("GIT_DIR", w.path("elsewhere"))
	resolves("repo", "repo", "HEAD", second)
	resolves("repo", "repo", "main~1", first)
	resolves("linked/deep", "linked", "HEAD", first)
	w.holds(w.checkout(Request{Repository: ".", Commit: first, Clone: w.clone("linked")}), "deep/er/file", "1")

	if _, err := FindClone(t.Context(), w.path("cache")); !errors.Is(err, ErrNoClone) {
		t.Fatal(err)
	}
	t.Setenv("PATH", w.dir)
	if _, err := FindClone(t.Context(), w.path("repo")); !errors.Is(err, ErrNoGit) {
		t.Fatal(err)
	}
}

func TestDirtyWritesNothing(t *testing.T) {
	w := newWorld(t)
	w.commit("repo", "file", "same", ".gitattributes", "file filter=noisy\n", ".gitignore", "ignored\n")
	w.git("repo", "config", "filter.noisy.clean", "tee .git/filtered")
	w.git("repo", "config", "filter.noisy.required", "true")
	w.git("repo", "config", "status.showUntrackedFiles", "no")
	isDirty := func(want bool) {
		t.Helper()
		defer w.untouched("repo")()
		if got := must(w.clone("repo").Dirty(t.Context())); got != want {
			t.Fatalf("dirty is %t", got)
		}
	}
	w.check(os.Chtimes(w.path("repo/file"), time.Time{}, time.Now().Add(-time.Hour)))
	w.write("repo/ignored", "")
	isDirty(false)
	w.write("repo/untracked", "")
	isDirty(true)
	w.check(os.Remove(w.path("repo/untracked")))
	w.write("repo/file", "edit")
	isDirty(true)
}

func TestVetAddress(t *testing.T) {
	for address, reason := range map[string]string{
		"https://example.org/r.git": "", "git@example.org:r.git": "", "ssh://git@[2001:db8::1]:22/r": "",
		"/srv/r": "on this machine", "../r": "on this machine", "file:///srv/r": "on this machine", "./a:b": "on this machine",
		"ext::helper": "not allowed", "fd::3": "not allowed", "custom://example.org/r": "not allowed", "x::https://example.org": "not allowed",
		"--option": "not the URL", "ssh://-option/r": "not the URL", "git@-option:r": "not the URL", "https://example.org/\n": "not the URL",
	} {
		if err := vetAddress(address, true); (err == nil) != (reason == "") || err != nil && !strings.Contains(err.Error(), reason) {
			t.Errorf("%q: got %v, want %q", address, err, reason)
		}
	}
}

func TestJoinAddress(t *testing.T) {
	for _, c := range [][3]string{
		{"https://example.org/a/b.git/", "../c.git", "https://example.org/a/c.git"},
		{"https://example.org/a/b", "./c", "https://example.org/a/b/c"},
		{"git@example.org:a/b", "../../c/d", "git@example.org:c/d"},
		{"git@example.org:/srv/b", "../c", "git@example.org:/srv/c"},
		{"https://example.org/a", "../../elsewhere.example.org/b", ""},
	} {
		if got, err := joinAddress(c[0], c[1]); got != c[2] || (err != nil) != (c[2] == "") {
			t.Errorf("%v: got %q, %v", c, got, err)
		}
	}
}
