package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/recheck/recheck/internal/store/cache"
)

// hasNoRoom tries to write a little in dir.
func hasNoRoom(dir string) bool {
	const little = 64 << 10
	probe := filepath.Join(dir, "room")
	defer os.Remove(probe)
	return cache.IsDiskFull(os.WriteFile(probe, make([]byte, little), 0o600))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !isAbsent(err)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
