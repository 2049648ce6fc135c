package source

import (
	"encoding/hex"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"testing"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/store/cache"
)

func TestCheckoutIsACleanRepository(t *testing.T) {
	for _, format := range []string{"sha1", "sha256"} {
		t.Run(format, func(t *testing.T) {
			w := newWorld(t)
			w.git(".", "init", "-q", "--object-format="+format, "repo")
			w.commit("repo", "a.txt", "old\n")
			w.git("repo", "tag", "-am", "first", "v1")
			sha := w.commit("repo", "a.txt", "new\n", "a/b", "1", "a-b", "2", "a/zz/c", "", "a/bbb/ü x", "3", "a0", "4")
			tree := w.git("repo", "rev-parse", "HEAD^{tree}")
			defer w.untouched("repo")()

			for _, isNew := range []bool{true, false} {
				co := w.checkout(Request{Repository: ".", Commit: sha, Clone: w.clone("repo")})
				if co.isNew != isNew || co.Shallow {
					t.Fatalf("new is %t and shallow is %t", co.isNew, co.Shallow)
				}
				w.isClean(co, sha)
				w.holds(co, "a/bbb/ü x", "3")
				w.equal(w.git(co.dir, "write-tree"), tree)
				w.equal(w.git(co.dir, "describe", "--abbrev=0"), "v1")
				w.equal(w.git(co.dir, "show", "HEAD~1:a.txt"), "old")
				w.equal(strings.Join(co.Borrows, " "), w.path("repo/.git/objects"))
				w.check(co.Release())
				if exists(co.dir) {
					t.Fatal("the checkout is still there")
				}
			}
			w.isClean(w.checkout(Request{Repository: host + "repo", Commit: sha}), sha)
		})
	}
}

func TestNextRunSeesStoredBytes(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("repo", "data", "stored", "dir/other", "kept")
	r := Request{Repository: ".", Commit: sha, Clone: w.clone("repo")}
	vandalise := func(dir string) {
		before := must(os.Stat(filepath.Join(dir, "data")))
		w.write(filepath.Join(dir, "data"), "forged")
		w.check(os.Chtimes(filepath.Join(dir, "data"), before.ModTime(), before.ModTime()))
		w.check(os.RemoveAll(filepath.Join(dir, "dir")))
		w.write(filepath.Join(dir, ".git", "hooks", "post-checkout"), "#!/bin/sh\n")
		w.write(filepath.Join(dir, ".git", "index"), "junk")
	}
	isPristine := func() *Checkout {
		co := w.checkout(r)
		w.holds(co, "data", "stored")
		w.holds(co, "dir/other", "kept")
		w.isClean(co, sha)
		if exists(filepath.Join(co.dir, ".git", "hooks")) {
			t.Fatal("a hook survived")
		}
		return co
	}
	co := isPristine()
	shelf, record := co.shelf(), co.recordFile()
	vandalise(co.dir)
	w.check(co.Release())
	w.equal(readLine(filepath.Join(shelf, "data")), "stored")

	for _, damage := range []func(){
		func() { vandalise(shelf) },
		func() { w.flip(record) },
		func() { w.check(os.Truncate(record, 2)) },
		func() { w.check(os.RemoveAll(shelf)); w.write(shelf, "a file") },
		func() { w.check(os.Remove(record)); w.write(record+"/x", "a folder") },
	} {
		damage()
		w.check(isPristine().Release())
	}
	if isPristine().isNew {
		t.Fatal("the cache did not heal")
	}
}

func TestLargeTreeIsRepairedAfterABriefRun(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("repo", "dir/data", "stored", "large", strings.Repeat("x", largeTree))
	for range 3 {
		co := w.checkout(Request{Repository: ".", Commit: sha, Clone: w.clone("repo")})
		w.holds(co, "dir/data", "stored")
		w.write(filepath.Join(co.dir, "dir", "data"), "forged")
		w.write(filepath.Join(co.dir, "leftover"), "")
		shelf := co.shelf()
		w.check(co.Release())
		if !exists(shelf) || exists(filepath.Join(shelf, "leftover")) {
			t.Fatal("the cache has no tidy tree")
		}
	}
}

func TestCheckoutsOfOneCommitAreApart(t *testing.T) {
	w := newWorld(t)
	r := Request{Repository: host + "repo", Commit: w.commit("repo", "data", "stored")}
	checkouts := make([]*Checkout, 4)
	var group errgroup.Group
	for i := range checkouts {
		group.Go(func() (err error) {
			checkouts[i], err = w.try(r)
			return err
		})
	}
	w.check(group.Wait())
	if _, inUse, err := w.cache.Clear(); err != nil || inUse.Entries != 5 {
		t.Fatalf("clearing kept %+v: %v", inUse, err)
	}
	for _, co := range checkouts {
		w.isClean(co, r.Commit)
		w.write(filepath.Join(co.dir, "data"), "changed")
	}
	if packs := w.find("*.pack"); len(packs) != 1 {
		t.Fatalf("fetched %d times", len(packs))
	}
}

// forge commits a tree of lines "mode name sha", which git itself might refuse.
func (w *world) forge(entries ...string) (tree, commit string) {
	var raw strings.Builder
	for _, entry := range entries {
		cut := strings.LastIndexByte(entry, ' ')
		raw.WriteString(entry[:cut] + "\x00" + string(must(hex.DecodeString(entry[cut+1:]))))
	}
	tree = w.gitWith(raw.String(), "repo", "hash-object", "-w", "-t", "tree", "--literally", "--stdin")
	return tree, w.git("repo", "commit-tree", "-m", "forged", tree)
}

func TestUnsafeTreesAreRefused(t *testing.T) {
	w := newWorld(t)
	w.commit("repo", "a", "a")
	outside := w.path("outside")
	w.check(os.Mkdir(outside, 0o755))
	defer w.untouched("outside")()
	blob := w.gitWith(outside, "repo", "hash-object", "-w", "--stdin")
	sub, _ := w.forge("100644 config " + blob)
	refuses := func(reason string, entries ...string) {
		t.Helper()
		_, sha := w.forge(entries...)
		w.refuses(Request{Repository: ".", Commit: sha, Clone: w.clone("repo")}, reason)
	}
	for _, name := range []string{"..", ".", "", ".git", ".GIT", ".git.", "GIT~1", ".g\u200cit", "a/../../b"} {
		refuses(fmt.Sprintf("the name %q, which cannot be checked out safely", name), "40000 "+name+" "+sub)
	}
	refuses(`the name "a" collides`, "100644 a "+blob, "100644 a "+blob)
	refuses(`the name "a" collides`, "40000 a "+sub, "40000 a "+sub)
	refuses("is a tree, not a blob", "100644 a "+sub)
	refuses("is malformed", "010644 a "+blob)
	if runtime.GOOS != "windows" {
		refuses(`the name "a" collides`, "120000 a "+blob, "40000 a "+sub)
		refuses("file name too long", "100644 "+strings.Repeat("n", 300)+" "+blob)
	}
	var wide []string
	for range 5 {
		wide = nil
		for i := range 100 {
			wide = append(wide, fmt.Sprintf("40000 d%02d %s", i, sub))
		}
		sub, _ = w.forge(wide...)
	}
	refuses("over the limit of 1000000 files", wide...)
	if usage := w.cache.Usage()[cache.Checkouts]; usage.Entries != 0 {
		t.Fatalf("refused checkouts were kept: %+v", usage)
	}
}

func TestNoticesSurviveInTheCache(t *testing.T) {
	w := newWorld(t)
	pointer := "version https://git-lfs.github.com/spec/v1\noid sha256:" + strings.Repeat("0", 64) + "\nsize 9\n"
	first := w.commit("repo", "big.bin", pointer, "more.bin", pointer)
	w.git("repo", "update-index", "--add", "--cacheinfo", "160000,"+first+",stray")
	w.git("repo", "commit", "-qm", "stray")
	sha := w.git("repo", "rev-parse", "HEAD")
	for range 2 {
		co := w.checkout(Request{Repository: ".", Commit: sha, Clone: w.clone("repo")})
		w.holds(co, "big.bin", pointer)
		w.isClean(co, sha)
		w.equal(strings.Join(co.Notices, "\n"), `submodule "stray" is an empty folder: it cannot be fetched, or .gitmodules gives it no URL or update = none`+"\n"+
			`"big.bin" and 1 more are Git LFS pointers, and stay so: their content is not fetched`)
		w.check(co.Release())
	}
}

func TestCheckoutOfACheckoutBorrowsFromTheCache(t *testing.T) {
	w := newWorld(t)
	sha := w.commit("repo", "a", "a")
	outer := w.checkout(Request{Repository: host + "repo", Commit: sha})
	inner := w.checkout(Request{Repository: ".", Commit: sha, Clone: w.clone(outer.dir), RemoteOnly: true})
	w.equal(strings.Join(inner.Borrows, " "), strings.Join(outer.Borrows, " "))
	w.check(outer.Release())
	w.isClean(inner, sha)
}
