package snapshot

import (
	"context"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// Copy copies the tree at src to dst, which must be absent or an empty folder.
// It keeps bytes, modes, times, symlinks and hard links within the tree, shares
// no file with src, and changes nothing there. Paths in except, which must be
// spelt as src is, are left out.
func Copy(dst, src string, except ...string) error {
	src, dst = filepath.Clean(src), filepath.Clean(dst)
	sc := &scan{
		skip: func(path string) bool { return path == dst || slices.Contains(except, path) },
		keep: func(path string, n, _ *node) error {
			n.source = original(path)
			return nil
		},
	}
	root, err := sc.run(src, nil)
	if err != nil {
		return err
	}
	if root == nil {
		return &fs.PathError{Op: "copy", Path: src, Err: fs.ErrNotExist}
	}
	if now, err := lstat(dst); err == nil && now.mode.IsDir() {
		if err := os.Remove(dst); err != nil {
			return err
		}
	}
	if err := os.MkdirAll(filepath.Dir(dst), 0o777); err != nil {
		return err
	}
	root.name = filepath.Base(dst)
	return new(builder).build(context.Background(), []placed{{node: root, dir: filepath.Dir(dst)}})
}

// original is the path of a file that is being copied.
type original string

func (o original) Open(gitobject.ID) (io.ReadCloser, int64, error) {
	file, err := os.Open(string(o))
	return file, 0, err
}
