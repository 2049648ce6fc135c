//go:build unix

package source

import (
	"os"
	"syscall"
)

func isOurs(path string) bool {
	info, err := os.Lstat(path)
	return err == nil && int(info.Sys().(*syscall.Stat_t).Uid) == os.Geteuid()
}

// isPlainName reports whether the system takes name for just that name.
func isPlainName(string) bool { return true }

const symlinkHint = "set RECHECK_CACHE to a folder on a disk that has symlinks"
