package source

import (
	"crypto/sha256"
	"fmt"
	"os"
	"runtime"
	"slices"
	"testing"
	"time"
)

func TestTagsOfAFetchedCommitAreInTheCheckout(t *testing.T) {
	for _, hash := range []string{"sha1", "sha256"} {
		w := newWorld(t)
		w.git(".", "init", "-q", "--object-format="+hash, "repo")
		w.commit("repo", "file", "0")
		w.git("repo", "tag", "v0")
		sha := w.commit("repo", "file", "1")
		w.git("repo", "tag", "-a", "-m", "release", "v1.0")
		w.git("repo", "tag", "paper")
		w.commit("repo", "file", "2")
		r := must(Pin(w.Context(), w.cache, Request{Repository: host + "repo"}, "v1.0"))
		for _, r.Offline = range []bool{false, true} {
			co := w.checkout(r)
			w.isClean(co, sha)
			w.equal(w.git(co.dir, "describe"), "v1.0")
			w.equal(w.git(co.dir, "tag"), "paper\nv1.0")
		}
		// What the cache has learnt does not change the checkout of a bare SHA.
		w.equal(w.git(w.checkout(Request{Repository: host + "repo", Commit: sha}).dir, "tag"), "")
	}
}

func TestSubmoduleThatGitSkipsIsNotFetched(t *testing.T) {
	w := newWorld(t)
	first := w.commit("repo", ".gitmodules", "[submodule \"a.b\"]\npath = private\nurl = "+host+"absent\nupdate = none\n")
	w.git("repo", "update-index", "--add", "--cacheinfo", "160000,"+first+",private")
	w.git("repo", "commit", "-qm", "add")
	co := w.checkout(Request{Repository: host + "repo", Commit: w.git("repo", "rev-parse", "HEAD")})
	w.equal(fmt.Sprint(co.Notices), `[submodule "private" is an empty folder: it cannot be fetched, or .gitmodules gives it no URL or update = none]`)
}

func TestFilteredFilesAreJudgedAsGitDoes(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	w := newWorld(t)
	pointer := fmt.Sprintf("version https://git-lfs.github.com/spec/v1\noid sha256:%x\nsize 5\n", sha256.Sum256([]byte("large")))
	w.commit("repo", "sub/a book", "code\n", "data", pointer, "other", "kept\n", "strip.sh", "sed /^output/d",
		".gitattributes", "*book filter=strip\ndata filter=lfs\nother filter=broken\n")
	w.git("repo", "config", "filter.strip.clean", `: >"$(git rev-parse --git-dir)/stored"; sh strip.sh`)
	w.git("repo", "config", "filter.broken.clean", "false")
	modified := func(want ...string) {
		t.Helper()
		defer w.untouched("repo")()
		if got := must(w.clone("repo").Changes(t.Context())).Modified; !slices.Equal(got, want) {
			t.Fatalf("modified: %q, want %q", got, want)
		}
	}
	w.write("repo/sub/a book", "code\noutput 1\n")
	w.write("repo/data", "large")
	w.check(os.Chtimes(w.path("repo/other"), time.Time{}, time.Now().Add(-time.Hour)))
	modified()
	w.check(os.Chmod(w.path("repo/data"), 0o755))
	modified("data")
	w.check(os.Chmod(w.path("repo/data"), 0o644))
	w.write("repo/sub/a book", "edit\noutput 1\n")
	w.write("repo/data", "LARGE")
	w.write("repo/other", "lost\n")
	modified("data", "other", "sub/a book")
}
