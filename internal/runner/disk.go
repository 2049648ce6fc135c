package runner

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"syscall"

	"github.com/recheck/recheck/internal/store/cache"
)

const freeSpaceAdvice = "free some space ('recheck cache clear' may help), or point RECHECK_CACHE at a larger disk"

// diskFullMessages are how programs on each system word a full disk, less the first letter, whose case varies.
var diskFullMessages = []string{"o space left on device", "isk quota exceeded", "not enough space on the disk"}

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
