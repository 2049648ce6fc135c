package run

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"runtime"
	"syscall"
)

const freeSpaceAdvice = "free some space ('recheck cache clear' may help), or point RECHECK_CACHE at a larger disk"

// diskFullMessages are how programs on each system word a full disk, less the first letter, whose case varies.
var diskFullMessages = []string{"o space left on device", "isk quota exceeded", "not enough space on the disk"}

func isDiskFull(err error) bool {
	const windowsHandleDiskFull, windowsDiskFull = 39, 112
	errno, ok := errors.AsType[syscall.Errno](err)
	if runtime.GOOS == "windows" {
		return ok && (errno == windowsHandleDiskFull || errno == windowsDiskFull)
	}
	return ok && (errno == syscall.ENOSPC || errno == syscall.EDQUOT)
}

// hasNoRoom tries to write a little in dir.
func hasNoRoom(dir string) bool {
	const little = 64 << 10
	probe := filepath.Join(dir, "room")
	defer os.Remove(probe)
	return isDiskFull(os.WriteFile(probe, make([]byte, little), 0o600))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return !isAbsent(err)
}

func isAbsent(err error) bool {
	return errors.Is(err, fs.ErrNotExist) || errors.Is(err, syscall.ENOTDIR)
}
