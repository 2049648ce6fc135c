package snapshot

import (
	"crypto/sha256"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

func TestAFileWithAnOriginIsRestoredFromThereAndNotSaved(t *testing.T) {
	top := t.TempDir()
	at := func(name string) string { return filepath.Join(top, filepath.FromSlash(name)) }
	check := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	write := func(name, text string) { check(os.WriteFile(at(name), []byte(text), 0o644)) }
	check(os.MkdirAll(at("dir/sub"), 0o755))
	for _, name := range []string{"origin", "dir/known", "dir/sub/hashed"} {
		write(name, "placed")
	}
	digest := sha256.Sum256([]byte("placed"))
	locate := func() (string, error) { return at("origin"), nil }
	origins := map[string]*Origin{"known": {SHA256: digest[:], Locate: locate}, "sub/hashed": {Locate: locate}}
	placed, err := TakeFrom(at("dir"), at("store"), func(name string) *Origin { return origins[name] })
	check(err)
	write("dir/known", "placed") // Its stamp no longer vouches for it.
	later, err := Take(at("dir"), at("store"), placed)
	check(err)
	if _, err := os.Stat(at("store")); !os.IsNotExist(err) {
		t.Errorf("something was saved: %v", err)
	}

	write("dir/known", "spoilt")
	check(os.RemoveAll(at("dir/sub")))
	check(later.Restore())
	for _, name := range []string{"dir/known", "dir/sub/hashed"} {
		if got, err := os.ReadFile(at(name)); string(got) != "placed" {
			t.Errorf("%s holds %q: %v", name, got, err)
		}
	}

	write("origin", "damage")
	check(os.Remove(at("dir/known")))
	if err := later.Restore(); err == nil || !strings.Contains(err.Error(), "the copy that it came from has changed") {
		t.Errorf("with a damaged origin: got %v", err)
	}
}
