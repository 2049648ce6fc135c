package source

import (
	"errors"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"
	"time"
)

func TestFetchedCommitsWorkOffline(t *testing.T) {
	w := newWorld(t)
	shared := strings.Repeat("a line that all versions share\n", 200)
	var shas []string
	for _, version := range []string{"0", "1", "2", "3"} {
		shas = append(shas, w.commit("repo", "data", shared+version, "same", "same"))
	}
	w.refuses(Request{Repository: host + "repo", Commit: shas[0], Offline: true}, "is not in the cache, and --offline forbids")
	for _, i := range []int{1, 3, 0} {
		w.isClean(w.checkout(Request{Repository: host + "repo", Commit: shas[i]}), shas[i])
	}
	w.check(os.RemoveAll(w.path("repo")))
	for _, i := range []int{0, 1, 3} {
		co := w.checkout(Request{Repository: host + "repo", Commit: strings.ToUpper(shas[i]), Offline: true})
		w.isClean(co, shas[i])
		w.git(co.dir, "log", "--stat")
	}
	w.refuses(Request{Repository: host + "repo", Commit: shas[2]}, "does not appear to be a git repository")
}

func TestRefsAreSearchedIfTheServerRefusesASHA(t *testing.T) {
	w := newWorld(t)
	old := w.commit("repo", "data", "old")
	middle := w.commit("repo", "data", "middle")
	tip := w.commit("repo", "data", "new")
	w.git(".", "config", "--global", "protocol.version", "0")
	w.checkout(Request{Repository: host + "repo", Commit: tip})
	co := w.checkout(Request{Repository: host + "repo", Commit: middle})
	w.holds(co, "data", "middle")
	w.isClean(co, middle)
	w.holds(w.checkout(Request{Repository: host + "repo", Commit: old, Offline: true}), "data", "old")
	w.refuses(Request{Repository: host + "repo", Commit: strings.Repeat("1", 40)}, "was not found in "+host+"repo")
	w.refuses(Request{Repository: host + "repo", Commit: w.git("repo", "rev-parse", "HEAD^{tree}")}, "is a tree, not a commit")
}

func TestServerOfPlainFiles(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("repo", "data", "plain")
	w.git("repo", "update-server-info")
	server := httptest.NewServer(http.FileServer(http.Dir(w.path("repo/.git"))))
	defer server.Close()
	w.holds(w.checkout(Request{Repository: server.URL, Commit: sha}), "data", "plain")
}

func TestStalledRemoteIsGivenUp(t *testing.T) {
	w := newWorld(t)
	server := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { <-r.Context().Done() }))
	defer server.Close()
	defer func(old time.Duration) { stallTime = old }(stallTime)
	stallTime = 200 * time.Millisecond
	_, err := w.try(Request{Repository: strings.Replace(server.URL, "://", "://user:secret@", 1), Commit: strings.Repeat("1", 40)})
	if !errors.Is(err, errStalled) || strings.Contains(err.Error(), "secret") {
		t.Fatal(err)
	}
}

func TestDamagedMirrorHeals(t *testing.T) {
	w := newWorld(t)
	r := Request{Repository: host + "repo", Commit: w.commit("repo", "data", "stored")}
	offline := r
	offline.Offline = true
	w.check(w.checkout(r).Release())

	// Git does this to a borrowed pack; it is no damage.
	w.check(os.Chtimes(w.find("*.pack")[0], time.Now(), time.Now()))
	w.check(w.checkout(offline).Release())

	for _, pattern := range []string{"*.pack", "*.idx", "ledger"} {
		w.flip(w.find(pattern)[0])
		w.refuses(offline, "whose copy was damaged")
		w.isClean(w.checkout(r), r.Commit)
		w.flip(w.find(pattern)[0])
		w.isClean(w.checkout(r), r.Commit)
	}
}

func TestForgedObjectInTheCloneIsNeverUsed(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("repo", "data", "stored")
	w.git(".", "clone", "-q", "--no-hardlinks", "repo", "mine")
	loose := func(id string) string { return w.path("mine/.git/objects/" + id[:2] + "/" + id[2:]) }
	genuine, forged := w.git("mine", "rev-parse", "HEAD:data"), w.gitWith("forged", "mine", "hash-object", "-w", "--stdin")
	w.check(os.Remove(loose(genuine)))
	w.check(os.Rename(loose(forged), loose(genuine)))

	r := Request{Repository: host + "repo", Commit: sha, Clone: w.clone("mine"), Offline: true}
	w.refuses(r, genuine+" is damaged")
	r.Offline = false
	w.holds(w.checkout(r), "data", "stored")
}

func TestPartialCloneIsNotFetchedInto(t *testing.T) {
	w := newWorld(t)
	old := w.commit("repo", "data", "old")
	w.commit("repo", "data", "new")
	w.git("repo", "config", "uploadpack.allowFilter", "true")
	w.git(".", "clone", "-q", "--filter=blob:none", host+"repo", "mine")
	defer w.untouched("mine")()
	r := Request{Repository: ".", Commit: old, Clone: w.clone("mine")}
	must(Fetch(t.Context(), w.cache, r)).Close()
	r.Offline = true
	w.holds(w.checkout(r), "data", "old")
	if _, err := r.Clone.Resolve(t.Context(), strings.Repeat("1", 40)); err == nil {
		t.Fatal("resolved a commit that is not there")
	}
}

func TestSettingsOfTheCloneReachTheFetch(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("repo", "data", "stored")
	w.commit("mine", "other", "")
	w.git("mine", "config", "url."+w.path("repo")+".insteadOf", host+"known-only-here")
	w.holds(w.checkout(Request{Repository: host + "known-only-here", Commit: sha, Clone: w.clone("mine")}), "data", "stored")
	w.refuses(Request{Repository: ".", Commit: sha, Clone: w.clone("mine")}, "has no remote to fetch it from")
}

func TestSubmodules(t *testing.T) {
	w := newWorld(t)
	inner := w.commit("group/inner", "deep", "recorded")
	w.commit("group/lib", "lib.txt", "recorded")
	w.git("group/lib", "submodule", "-q", "add", "../inner", "inner")
	w.commit("group/lib")
	w.commit("repo", "top", "top")
	w.git("repo", "submodule", "-q", "add", "--name", "a.b", host+"group/lib", "vendor/lib")
	w.git("repo", "submodule", "-q", "update", "--init", "--recursive")
	sha := w.commit("repo")
	w.commit("group/inner", "deep", "moved on")
	defer w.untouched("repo")()

	for _, r := range []Request{
		{Repository: ".", Commit: sha, Clone: w.clone("repo"), Offline: true},
		{Repository: host + "repo", Commit: sha, RemoteOnly: true},
		{Repository: host + "repo", Commit: sha, Offline: true},
	} {
		co := w.checkout(r)
		w.holds(co, "vendor/lib/inner/deep", "recorded")
		w.isClean(co, sha)
		w.equal(w.git(filepath.Join(co.dir, "vendor/lib/inner"), "rev-parse", "HEAD"), inner)
		if status := w.git(co.dir, "submodule", "status", "--recursive"); strings.Contains(status, "\n-") || status[0] == '-' {
			t.Fatalf("git takes a submodule for uninitialised: %s", status)
		}
		w.write(filepath.Join(co.dir, "vendor/lib/inner/deep"), "changed")
		w.check(co.Snapshot.Restore())
		w.holds(co, "vendor/lib/inner/deep", "recorded")
		w.check(co.Release())

		commit := must(Fetch(t.Context(), w.cache, r))
		w.equal(string(must(io.ReadAll(must(commit.Open(t.Context(), "vendor/lib/inner/deep"))))), "recorded")
		commit.Close()
	}
}

func TestStrangerCannotNameLocalSubmodule(t *testing.T) {
	w := newWorld(t)
	w.commit("private", "key", "secret")
	w.commit("repo", "top", "top")
	w.git("repo", "submodule", "-q", "add", w.path("private"), "loot")
	r := Request{Repository: host + "repo", Commit: w.commit("repo")}
	w.holds(w.checkout(r), "loot/key", "secret")
	r.RemoteOnly = true
	w.refuses(r, "is a path on this machine")
	r.Clone = w.clone("repo")
	w.refuses(r, `submodule "loot"`)
}

func TestOpen(t *testing.T) {
	if runtime.GOOS == "windows" {
		t.Skip("symlinks need a privilege")
	}
	w := newWorld(t)
	w.commit("repo", "dir/file", "text")
	for name, target := range map[string]string{"link": "dir", "dir/up": "../link/file", "out": "../x", "abs": "/dir", "loop": "loop"} {
		w.check(os.Symlink(target, w.path("repo/"+name)))
	}
	commit := must(Fetch(t.Context(), w.cache, Request{Repository: ".", Commit: w.commit("repo"), Clone: w.clone("repo")}))
	defer commit.Close()
	for name, want := range map[string]error{
		"dir/file": nil, "./link/up": nil, "absent": fs.ErrNotExist, "dir/file/x": fs.ErrNotExist, "link": syscall.EISDIR,
		"out": errLeavesCommit, "abs/file": errLeavesCommit, "loop": errLeavesCommit, "../x": errLeavesCommit,
	} {
		content, err := commit.Open(t.Context(), name)
		if !errors.Is(err, want) {
			t.Errorf("%s: got %v, want %v", name, err, want)
		} else if err == nil {
			w.equal(string(must(io.ReadAll(content))), "text")
			w.check(content.Close())
		}
	}
}

func TestResolveRemote(t *testing.T) {
	w := newWorld(t)
	tagged := w.commit("repo", "a", "1")
	w.git("repo", "tag", "-am", "first", "v1")
	tip := w.commit("repo", "a", "2")
	r := Request{Repository: host + "repo"}
	for rev, want := range map[string]string{"HEAD": tip, "main": tip, "v1": tagged, tagged: tagged} {
		w.equal(must(ResolveRemote(t.Context(), w.cache, r, rev)), want)
	}
	if _, err := ResolveRemote(t.Context(), w.cache, r, "v2"); err == nil || !strings.Contains(err.Error(), `no branch or tag "v2"`) {
		t.Fatal(err)
	}
}

func TestKeepCopiesFromTheClone(t *testing.T) {
	w := newWorld(t)
	w.commit("mine", "data", "old")
	sha := w.commit("mine", "data", "new")
	w.git("mine", "repack", "-qad")
	untouched := w.untouched("mine")
	r := Request{Repository: host + "unreachable", Commit: sha, Clone: w.clone("mine"), Offline: true, Keep: true}
	must(Fetch(t.Context(), w.cache, r)).Close()
	untouched()
	w.check(os.RemoveAll(w.path("mine")))
	co := w.checkout(Request{Repository: r.Repository, Commit: sha, Offline: true})
	w.isClean(co, sha)
	w.equal(w.git(co.dir, "show", "HEAD~1:data"), "old")
}
