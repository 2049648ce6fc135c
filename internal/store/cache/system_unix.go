//go:build unix

package cache

import (
	"errors"
	"os"

	"golang.org/x/sys/unix"
)

func lockFile(file *os.File, exclusive bool) error {
	how := unix.LOCK_SH
	if exclusive {
		how = unix.LOCK_EX
	}
	switch err := unix.Flock(int(file.Fd()), how|unix.LOCK_NB); {
	case errors.Is(err, unix.EWOULDBLOCK), errors.Is(err, unix.EINTR):
		return errBusy
	case errors.Is(err, unix.ENOLCK), errors.Is(err, errors.ErrUnsupported):
		return errNoLocks
	default:
		return os.NewSyscallError("flock", err)
	}
}

// unlock is explicit because a child that is between fork and exec shares the lock.
func unlock(lock *os.File) {
	_ = unix.Flock(int(lock.Fd()), unix.LOCK_UN)
	lock.Close()
}

// removeLock unlinks first, so that whoever gets the lock next sees that it is stale.
func removeLock(lock *os.File) {
	_ = os.Remove(lock.Name())
	unlock(lock)
}

// IsDiskFull reports whether err comes of a full disk or an exhausted quota.
func IsDiskFull(err error) bool { return errors.Is(err, unix.ENOSPC) || errors.Is(err, unix.EDQUOT) }

// ErrDiskFull is the system's error for a full disk.
var ErrDiskFull error = unix.ENOSPC

// FreeSpace is how many more bytes the cache's disk takes, if it tells.
func (c *Cache) FreeSpace() (bytes int64, known bool) {
	var disk unix.Statfs_t
	if unix.Statfs(c.root, &disk) != nil || disk.Blocks == 0 {
		return 0, false
	}
	return int64(disk.Bavail * uint64(disk.Bsize)), true
}
