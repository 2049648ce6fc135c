package sandbox

import (
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/seccomp"
)

// baseFilter closes what neither namespaces nor Landlock divide: the user's keyrings, the kernel's
// log, and io_uring, which makes calls that no filter sees.
func baseFilter() seccomp.Filter {
	f := seccomp.New(seccomp.Kill)
	for _, number := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SYSLOG, unix.SYS_IO_URING_SETUP} {
		f.On(number, seccomp.Absent)
	}
	return f
}

func namespaceFilter(watch bool) seccomp.Filter {
	f := baseFilter()
	f.On(unix.SYS_SOCKET, seccomp.Deny, seccomp.Is(0, unix.AF_VSOCK)) // It reaches a virtual machine's host from any namespace.
	if watch && kernelAtLeast(5, 5) {                                 // Before that, a watched call cannot go on.
		f.On(unix.SYS_CONNECT, seccomp.Ask)
	}
	return f
}

// landlockFilter closes Landlock's gaps. The thread is the supervisor's one inside the domain.
func landlockFilter(features features, thread int) seccomp.Filter {
	f := baseFilter()
	f.On(unix.SYS_UNSHARE, seccomp.Deny, seccomp.Has(0, unix.CLONE_NEWUSER))
	limitSockets(&f, features)
	shieldSupervisor(&f, uint32(thread))
	limitAttributes(&f)
	if features.ABI < abiTruncate {
		f.On(unix.SYS_TRUNCATE, seccomp.Deny)
	}
	if features.Broker {
		for _, number := range append(slices.Sorted(maps.Keys(metadataCalls())), unix.SYS_CONNECT, unix.SYS_LISTEN) {
			f.On(number, seccomp.Ask)
		}
		f.On(unix.SYS_IOCTL, seccomp.Ask, seccomp.Is(1, unix.TIOCGPTPEER))
	}
	return f
}

// limitSockets leaves only sockets that must connect before they send, since connect is what the
// broker or Landlock judges.
func limitSockets(f *seccomp.Filter, features features) {
	kind := func(value uint32) seccomp.Test { return seccomp.Masked(1, 0xf, value) }
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		f.On(unix.SYS_SOCKET, seccomp.Allow, seccomp.Is(0, family), kind(unix.SOCK_STREAM), seccomp.Is(2, 0))
		f.On(unix.SYS_SOCKET, seccomp.Allow, seccomp.Is(0, family), kind(unix.SOCK_STREAM), seccomp.Is(2, unix.IPPROTO_TCP))
	}
	for _, connected := range []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
		f.On(unix.SYS_SOCKETPAIR, seccomp.Allow, seccomp.Is(0, unix.AF_UNIX), kind(connected))
		if features.Broker || features.ABI >= abiUnixSockets {
			f.On(unix.SYS_SOCKET, seccomp.Allow, seccomp.Is(0, unix.AF_UNIX), kind(connected))
		}
	}
	f.On(unix.SYS_SOCKET, seccomp.Allow, seccomp.Is(0, unix.AF_NETLINK), seccomp.Is(2, unix.NETLINK_ROUTE))
	f.On(unix.SYS_SOCKET, seccomp.Deny)
	f.On(unix.SYS_SOCKETPAIR, seccomp.Deny)
	// A source route sends packets elsewhere than to the address that was judged.
	f.On(unix.SYS_SETSOCKOPT, seccomp.Deny, seccomp.Is(1, unix.SOL_IP), seccomp.Is(2, unix.IP_OPTIONS))
	f.On(unix.SYS_SETSOCKOPT, seccomp.Deny, seccomp.Is(1, unix.SOL_IPV6), seccomp.Is(2, unix.IPV6_RTHDR))
	f.On(unix.SYS_SETSOCKOPT, seccomp.Deny, seccomp.Is(1, unix.SOL_IPV6), seccomp.Is(2, unix.IPV6_2292PKTOPTIONS))
	// TCP Fast Open connects without calling connect.
	f.On(unix.SYS_SENDTO, seccomp.Deny, seccomp.Has(3, unix.MSG_FASTOPEN))
	f.On(unix.SYS_SENDMSG, seccomp.Deny, seccomp.Has(2, unix.MSG_FASTOPEN))
	f.On(unix.SYS_SENDMMSG, seccomp.Deny, seccomp.Has(3, unix.MSG_FASTOPEN))
}

// shieldSupervisor covers the moment before that thread ends, when Landlock would let the command
// signal it, and the limits of other processes, by which they can be killed without a signal.
func shieldSupervisor(f *seccomp.Filter, thread uint32) {
	for _, number := range []uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_PIDFD_OPEN} {
		f.On(number, seccomp.Deny, seccomp.Is(0, thread))
	}
	f.On(unix.SYS_TGKILL, seccomp.Deny, seccomp.Is(0, uint32(os.Getpid())))
	f.On(unix.SYS_RT_TGSIGQUEUEINFO, seccomp.Deny, seccomp.Is(0, uint32(os.Getpid())))
	f.On(unix.SYS_PRLIMIT64, seccomp.Allow, seccomp.Is(0, 0))
	f.On(unix.SYS_PRLIMIT64, seccomp.Deny)
}

// limitAttributes answers as a file system without extended attributes or flags does, which
// programs expect. Landlock would let them be set on any file of the user's.
func limitAttributes(f *seccomp.Filter) {
	const (
		unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
		setXattrs   = 0x401c5820 // FS_IOC_FSSETXATTR
	)
	for _, number := range []uint32{
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
	} {
		f.On(number, unsupported)
	}
	for _, request := range []uint32{unix.FS_IOC_SETFLAGS, unix.FS_IOC_ENABLE_VERITY, setXattrs} {
		f.On(unix.SYS_IOCTL, unsupported, seccomp.Is(1, request))
	}
}
