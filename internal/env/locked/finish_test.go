//go:build unix

package locked

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"testing"
)

func TestFinishingReachesEveryFileAndFollowsNoLink(t *testing.T) {
	top, outside := filepath.Join(t.TempDir(), "env"), t.TempDir()
	kept := filepath.Join(outside, "kept")
	err := os.WriteFile(kept, nil, 0o600)
	for i := range 4 * foldersAtOnce {
		dir := filepath.Join(top, fmt.Sprint(i%7), fmt.Sprint(i))
		err = errors.Join(err, os.MkdirAll(dir, 0o755), os.WriteFile(filepath.Join(dir, "file"), nil, 0o644), os.Symlink(outside, filepath.Join(dir, "link")))
	}
	if err := errors.Join(err, makeReadOnly(top)); err != nil {
		t.Fatal(err)
	}
	err = filepath.WalkDir(top, func(path string, entry fs.DirEntry, err error) error {
		if info, _ := os.Stat(path); err == nil && entry.Name() != "link" && info.Mode()&0o222 != 0 {
			t.Errorf("%s is writable", path)
		}
		return err
	})
	if err := errors.Join(err, removeLarge(top), os.Symlink(outside, top), removeLarge(top)); err != nil {
		t.Fatal(err)
	}
	if _, err := os.Lstat(top); err == nil {
		t.Error("the folder stays")
	}
	if info, err := os.Stat(kept); err != nil || info.Mode().Perm() != 0o600 {
		t.Errorf("a link was followed: %v, %v", info, err)
	}
}
