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

// keep copies the run's files, as the command left them, to where the user asked.
func (s *session) keep() {
	if s.runner.Keep == "" || s.checkout == nil {
		return
	}
	s.status("keeping the run's files")
	kept, err := newFolder(s.runner.Keep, s.claim.ID)
	if err == nil {
		s.result.Kept = kept
		f := &s.folders
		for _, path := range []string{f.checkout, f.inputs, f.work, s.outputFile(claimpath.Stdout), s.outputFile(claimpath.Stderr)} {
			if exists(path) {
				err = errors.Join(err, snapshot.Copy(filepath.Join(kept, filepath.Base(path)), path))
			}
		}
	}
	if err != nil {
		s.result.notef("the run's files were not all kept: %v", err)
	}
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
