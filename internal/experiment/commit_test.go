package experiment

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestAFileThatALinkShowsIsNotPutAside(t *testing.T) {
	top := t.TempDir()
	for _, name := range []string{"archive/a/t.csv", "archive/b/t.csv", "archive/c/t.csv"} {
		file := filepath.Join(top, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o600)); err != nil {
			t.Fatal(err)
		}
	}
	for link, target := range map[string]string{"table1.csv": "archive/a/t.csv", "latest": "archive/b", "archive/last": "c"} {
		if err := os.Symlink(target, filepath.Join(top, link)); err != nil {
			t.Fatal(err)
		}
	}
	commit, err := OpenCommit(top)
	if err != nil {
		t.Fatal(err)
	}
	for name, want := range map[string]bool{"archive/a/t.csv": false, "archive/b/t.csv": false, "archive/c/t.csv": true} {
		if commit.IsPutAside(name) != want {
			t.Errorf("%s is put aside: %v", name, !want)
		}
	}
}
