package reflink

import (
	"os"
	"path/filepath"
	"testing"
)

func TestACloneIsACopyOrNothing(t *testing.T) {
	dir := t.TempDir()
	src, dst := filepath.Join(dir, "src"), filepath.Join(dir, "dst")
	if err := os.WriteFile(src, []byte("data"), 0o600); err != nil {
		t.Fatal(err)
	}
	cloned := Clone(dst, src)
	if got, err := os.ReadFile(dst); cloned && string(got) != "data" || !cloned && !os.IsNotExist(err) {
		t.Fatalf("Clone is %v, and left %q, %v", cloned, got, err)
	}
	if err := os.WriteFile(dst, []byte("other"), 0o600); err != nil {
		t.Fatal(err)
	}
	if Clone(dst, src) {
		t.Error("it replaced a file")
	}
	for path, want := range map[string]string{src: "data", dst: "other"} {
		if got, _ := os.ReadFile(path); string(got) != want {
			t.Errorf("%s holds %q, want %q", filepath.Base(path), got, want)
		}
	}
}
