package cache

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"time"

	"github.com/recheck/recheck/internal/files/snapshot"
)

const lockSuffix = ".lock"

var (
	errBusy = errors.New("locked by another run")
	// errNoLocks comes from file systems without locks, such as some mounts of
	// Lustre and NFS. Entries there rest on atomic renames and on their age.
	errNoLocks = errors.New("the file system has no locks")
)

// tryLock locks the file at path, which it makes if need be, until it is closed.
// The lock ends with the process. On errNoLocks the file is returned too.
func tryLock(path string, exclusive bool) (*os.File, error) {
	for {
		if info, err := os.Lstat(path); err == nil && (!info.Mode().IsRegular() || info.Mode()&0o600 != 0o600) {
			if err := snapshot.Remove(path); err != nil {
				return nil, err
			}
		}
		file, err := os.OpenFile(path, os.O_RDWR|os.O_CREATE, 0o600)
		if err != nil {
			return nil, err
		}
		err = lockFile(file, exclusive)
		if errors.Is(err, errNoLocks) || err == nil && isStillAt(file, path) {
			return file, err
		}
		file.Close()
		if err != nil {
			return nil, err
		}
	}
}

// Hold takes a lock of a caller's own, at a path outside the cache. It is busy if another process has it.
// Release removes the file. The lock also ends with the process.
func Hold(path string) (release func(), busy bool, err error) {
	lock, err := tryLock(path, true)
	if lock == nil {
		return nil, errors.Is(err, errBusy), err
	}
	return func() { removeLock(lock) }, false, nil
}

// isStillAt is false if the last holder removed the lock file along with its entry.
func isStillAt(file *os.File, path string) bool {
	opened, err := file.Stat()
	if err != nil {
		return false
	}
	named, err := os.Stat(path)
	return !errors.Is(err, fs.ErrNotExist) && (err != nil || os.SameFile(opened, named))
}

// awaitLock polls, because a blocked lock call cannot be interrupted. It calls
// waiting, which may be nil, once if the lock is not free.
func awaitLock(ctx context.Context, path string, exclusive bool, waiting func()) (*os.File, error) {
	for pause := time.Millisecond; ; pause = min(2*pause, 100*time.Millisecond) {
		file, err := tryLock(path, exclusive)
		if file != nil {
			return file, nil
		}
		if !errors.Is(err, errBusy) {
			return nil, err
		}
		if waiting != nil && pause == time.Millisecond {
			waiting()
		}
		select {
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-time.After(pause):
		}
	}
}

// removeLocked removes a folder and then its lock, which the caller holds alone.
func removeLocked(dir string, lock *os.File) error {
	if err := snapshot.Remove(dir); err != nil {
		lock.Close()
		return err
	}
	removeLock(lock)
	return nil
}

func age(lock *os.File) time.Duration {
	info, err := lock.Stat()
	if err != nil {
		return 0
	}
	return time.Since(info.ModTime())
}

func touch(path string) {
	now := time.Now()
	_ = os.Chtimes(path, now, now) // at worst the entry looks older than it is
}
