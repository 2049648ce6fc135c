package snapshot

import (
	"os"
	"sync"

	"golang.org/x/sys/unix"
)

// fileClock is the earliest change time that a write from now on can get.
func fileClock() int64 {
	var now unix.Timespec
	if unix.ClockGettime(unix.CLOCK_REALTIME_COARSE, &now) != nil {
		return 0
	}
	return now.Nano()
}

var bootID = sync.OnceValue(func() string {
	id, _ := os.ReadFile("/proc/sys/kernel/random/boot_id")
	return string(id)
})

// changeTimesAreReliable knows the local file systems that move the change
// time on every write. On tmpfs a write through a memory map does not, and a
// network file system has a clock and caches of its own.
func changeTimesAreReliable(dir string) bool {
	var disk unix.Statfs_t
	if unix.Statfs(dir, &disk) != nil {
		return false
	}
	switch uint32(disk.Type) {
	case unix.EXT4_SUPER_MAGIC, unix.XFS_SUPER_MAGIC, unix.BTRFS_SUPER_MAGIC, unix.F2FS_SUPER_MAGIC:
		return true
	case unix.OVERLAYFS_SUPER_MAGIC: // as in a container; it depends on what lies beneath
		return noticesMappedWrites(dir)
	}
	return false
}

// noticesMappedWrites tries the write that is hardest to notice, to a page
// that was first read, on a nameless file.
func noticesMappedWrites(dir string) bool {
	fd, err := unix.Open(dir, unix.O_TMPFILE|unix.O_RDWR|unix.O_CLOEXEC, 0o600)
	if err != nil {
		return false
	}
	defer unix.Close(fd)
	if _, err := unix.Write(fd, []byte{1}); err != nil {
		return false
	}
	page, err := unix.Mmap(fd, 0, 1, unix.PROT_READ|unix.PROT_WRITE, unix.MAP_SHARED)
	if err != nil {
		return false
	}
	read := page[0]
	err = unix.Futimes(fd, make([]unix.Timeval, 2))
	page[0] = read + 1
	var after unix.Stat_t
	return unix.Munmap(page) == nil && err == nil && unix.Fstat(fd, &after) == nil && after.Mtim.Sec != 0
}
