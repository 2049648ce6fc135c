package cache

import (
	"errors"
	"os"

	"golang.org/x/sys/windows"
)

// lockedByte is far past the file's text, since Windows bars access to a locked range.
func lockedByte() *windows.Overlapped { return &windows.Overlapped{OffsetHigh: 1} }

func lockFile(file *os.File, exclusive bool) error {
	flags := uint32(windows.LOCKFILE_FAIL_IMMEDIATELY)
	if exclusive {
		flags |= windows.LOCKFILE_EXCLUSIVE_LOCK
	}
	switch err := windows.LockFileEx(windows.Handle(file.Fd()), flags, 0, 1, 0, lockedByte()); {
	case errors.Is(err, windows.ERROR_LOCK_VIOLATION):
		return errBusy
	case errors.Is(err, errors.ErrUnsupported), errors.Is(err, windows.ERROR_INVALID_FUNCTION):
		return errNoLocks
	default:
		return os.NewSyscallError("LockFileEx", err)
	}
}

// unlock is explicit because Windows takes its time to unlock a closed file.
func unlock(lock *os.File) {
	_ = windows.UnlockFileEx(windows.Handle(lock.Fd()), 0, 1, 0, lockedByte())
	lock.Close()
}

// removeLock closes first. The removal then fails if another run has opened the file.
func removeLock(lock *os.File) {
	unlock(lock)
	_ = os.Remove(lock.Name())
}

// IsDiskFull reports whether err comes of a full disk or an exhausted quota.
func IsDiskFull(err error) bool {
	return errors.Is(err, windows.ERROR_DISK_FULL) || errors.Is(err, windows.ERROR_HANDLE_DISK_FULL) ||
		errors.Is(err, windows.ERROR_DISK_QUOTA_EXCEEDED)
}

// ErrDiskFull is the system's error for a full disk.
var ErrDiskFull error = windows.ERROR_DISK_FULL

// FreeSpace is how many more bytes the cache's disk takes, if it tells.
func (c *Cache) FreeSpace() (bytes int64, known bool) {
	root, err := windows.UTF16PtrFromString(c.root)
	var free uint64
	if err != nil || windows.GetDiskFreeSpaceEx(root, &free, nil, nil) != nil {
		return 0, false
	}
	return int64(free), true
}
