package source

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// BenchmarkCheckout times what a claim with one control asks of this package.
func BenchmarkCheckout(b *testing.B) {
	w := newWorld(b)
	w.git(".", "init", "-q", "repo")
	random := rand.New(rand.NewPCG(1, 2))
	var stream strings.Builder
	stream.WriteString("commit refs/heads/main\ncommitter Author <author@example.org> 1700000000 +0000\ndata 0\n")
	for i := range 5000 {
		var text strings.Builder
		for range 20 + random.IntN(200) {
			fmt.Fprintf(&text, "value_%d = compute(%d)\n", random.IntN(1000), random.IntN(1e6))
		}
		fmt.Fprintf(&stream, "M 100644 inline d%d/d%d/f%d\ndata %d\n%s\n", i/500, i/25, i, text.Len(), &text)
	}
	w.gitWith(stream.String(), "repo", "fast-import", "--quiet")
	run := func() {
		r := Request{Repository: ".", Clone: w.clone("repo")}
		r.Commit = must(r.Clone.Resolve(b.Context(), "HEAD"))
		commit, scratch := must(Fetch(b.Context(), w.cache, r)), must(w.cache.NewScratch())
		defer commit.Close()
		co := must(commit.Checkout(b.Context(), filepath.Join(scratch.Dir, "checkout")))
		w.check(co.Snapshot.Restore())
		w.check(os.WriteFile(filepath.Join(co.dir, "d0", "d0", "f0"), nil, 0o644))
		w.check(co.Release())
		w.check(scratch.Remove())
	}
	b.Run("cold", func(b *testing.B) {
		for b.Loop() {
			b.StopTimer()
			_, _, err := w.cache.Clear()
			w.check(err)
			b.StartTimer()
			run()
		}
	})
	b.Run("warm", func(b *testing.B) {
		run()
		for b.Loop() {
			run()
		}
	})
}
