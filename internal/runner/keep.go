package runner

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
)

// keepFiles copies a run's files into a new folder below parent, and returns that folder.
func keepFiles(w *workspace, parent, id string) (kept string, err error) {
	kept, err = newFolder(parent, id)
	if err != nil {
		return "", err
	}
	for _, path := range []string{w.checkoutDir, w.inputs, w.work, w.outputFile(claimpath.Stdout), w.outputFile(claimpath.Stderr)} {
		if exists(path) {
			err = errors.Join(err, snapshot.Copy(filepath.Join(kept, filepath.Base(path)), path))
		}
	}
	return kept, err
}

// newFolder makes parent/name, or parent/name-2 and so on, so that nothing is overwritten.
func newFolder(parent, name string) (string, error) {
	folder := filepath.Join(parent, name)
	for n := 2; ; n++ {
		if err := os.Mkdir(folder, 0o755); !errors.Is(err, fs.ErrExist) {
			return folder, err
		}
		folder = filepath.Join(parent, fmt.Sprintf("%s-%d", name, n))
	}
}
