package sandbox

import (
	"unsafe"

	"golang.org/x/sys/unix"
)

// A descriptor is the answer to a call that returns one. It is already the caller's.
type descriptor int

func (descriptor) Error() string { return "a descriptor" }

// addition is the kernel's seccomp_notif_addfd.
type addition struct {
	id                       uint64
	flags, source, _, opened uint32
}

// openTerminal opens the other end of a pseudo-terminal that the command has made. Landlock could allow
// that only for all of /dev/pts, where the user's own terminals are.
func openTerminal(c call) error {
	master, err := c.take(c.args[0])
	if err != nil {
		return err
	}
	defer unix.Close(master)
	var stat unix.Stat_t
	if unix.Fstat(master, &stat) != nil || stat.Mode&unix.S_IFMT != unix.S_IFCHR || unix.Major(uint64(stat.Rdev)) != 5 || unix.Minor(uint64(stat.Rdev)) != 2 { //nolint:unconvert // Rdev is narrower on some processors
		return unix.ENOTTY
	}
	asked := uint32(c.args[2])
	flags := asked&(unix.O_ACCMODE|unix.O_NONBLOCK) | unix.O_NOCTTY | unix.O_CLOEXEC
	peer, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(master), unix.TIOCGPTPEER, uintptr(flags))
	if errno != 0 {
		return errno
	}
	defer unix.Close(int(peer))
	add := addition{id: c.id, source: uint32(peer), opened: asked & unix.O_CLOEXEC}
	given, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(c.listener), unix.SECCOMP_IOCTL_NOTIF_ADDFD, uintptr(unsafe.Pointer(&add)))
	if errno != 0 {
		return errno
	}
	return descriptor(given)
}
