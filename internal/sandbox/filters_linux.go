package sandbox

import (
	"maps"
	"os"
	"slices"

	"golang.org/x/sys/unix"
)

// baseFilter closes what neither namespaces nor Landlock divide: the user's keyrings, the kernel's
// log, and io_uring, which makes calls that no filter sees.
func baseFilter() filter {
	f := newFilter()
	for _, number := range []uint32{unix.SYS_KEYCTL, unix.SYS_ADD_KEY, unix.SYS_REQUEST_KEY, unix.SYS_SYSLOG, unix.SYS_IO_URING_SETUP} {
		f.on(number, absent)
	}
	return f
}

func namespaceFilter(watch bool) filter {
	f := baseFilter()
	f.on(unix.SYS_SOCKET, deny, is(0, unix.AF_VSOCK)) // It reaches a virtual machine's host from any namespace.
	if watch && kernelAtLeast(5, 5) {                 // Before that, a watched call cannot go on.
		f.on(unix.SYS_CONNECT, ask)
	}
	return f
}

// landlockFilter closes Landlock's gaps. The thread is the supervisor's one inside the domain.
func landlockFilter(features features, thread int) filter {
	f := baseFilter()
	f.on(unix.SYS_UNSHARE, deny, test{0, unix.CLONE_NEWUSER, unix.CLONE_NEWUSER})
	f.limitSockets(features)
	f.shieldSupervisor(uint32(thread))
	f.limitAttributes()
	if features.ABI < abiTruncate {
		f.on(unix.SYS_TRUNCATE, deny)
	}
	if features.Broker {
		for _, number := range append(slices.Sorted(maps.Keys(metadataCalls())), unix.SYS_CONNECT, unix.SYS_LISTEN) {
			f.on(number, ask)
		}
	}
	return f
}

// limitSockets leaves only sockets that must connect before they send, since connect is what the
// broker or Landlock judges.
func (f *filter) limitSockets(features features) {
	kind := func(value uint32) test { return test{1, 0xf, value} }
	for _, family := range []uint32{unix.AF_INET, unix.AF_INET6} {
		f.on(unix.SYS_SOCKET, allow, is(0, family), kind(unix.SOCK_STREAM), is(2, 0))
		f.on(unix.SYS_SOCKET, allow, is(0, family), kind(unix.SOCK_STREAM), is(2, unix.IPPROTO_TCP))
	}
	for _, connected := range []uint32{unix.SOCK_STREAM, unix.SOCK_SEQPACKET} {
		f.on(unix.SYS_SOCKETPAIR, allow, is(0, unix.AF_UNIX), kind(connected))
		if features.Broker || features.ABI >= abiUnixSockets {
			f.on(unix.SYS_SOCKET, allow, is(0, unix.AF_UNIX), kind(connected))
		}
	}
	f.on(unix.SYS_SOCKET, allow, is(0, unix.AF_NETLINK), is(2, unix.NETLINK_ROUTE))
	f.on(unix.SYS_SOCKET, deny)
	f.on(unix.SYS_SOCKETPAIR, deny)
	// A source route sends packets elsewhere than to the address that was judged.
	f.on(unix.SYS_SETSOCKOPT, deny, is(1, unix.SOL_IP), is(2, unix.IP_OPTIONS))
	f.on(unix.SYS_SETSOCKOPT, deny, is(1, unix.SOL_IPV6), is(2, unix.IPV6_RTHDR))
	f.on(unix.SYS_SETSOCKOPT, deny, is(1, unix.SOL_IPV6), is(2, unix.IPV6_2292PKTOPTIONS))
	// TCP Fast Open connects without calling connect.
	f.on(unix.SYS_SENDTO, deny, test{3, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN})
	f.on(unix.SYS_SENDMSG, deny, test{2, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN})
	f.on(unix.SYS_SENDMMSG, deny, test{3, unix.MSG_FASTOPEN, unix.MSG_FASTOPEN})
}

// shieldSupervisor covers the moment before that thread ends, when Landlock would let the command
// signal it, and the limits of other processes, by which they can be killed without a signal.
func (f *filter) shieldSupervisor(thread uint32) {
	for _, number := range []uint32{unix.SYS_KILL, unix.SYS_TKILL, unix.SYS_RT_SIGQUEUEINFO, unix.SYS_PIDFD_OPEN} {
		f.on(number, deny, is(0, thread))
	}
	f.on(unix.SYS_TGKILL, deny, is(0, uint32(os.Getpid())))
	f.on(unix.SYS_RT_TGSIGQUEUEINFO, deny, is(0, uint32(os.Getpid())))
	f.on(unix.SYS_PRLIMIT64, allow, is(0, 0))
	f.on(unix.SYS_PRLIMIT64, deny)
}

// limitAttributes answers as a file system without extended attributes or flags does, which
// programs expect. Landlock would let them be set on any file of the user's.
func (f *filter) limitAttributes() {
	const (
		unsupported = unix.SECCOMP_RET_ERRNO | uint32(unix.EOPNOTSUPP)
		setXattrs   = 0x401c5820 // FS_IOC_FSSETXATTR
	)
	for _, number := range []uint32{
		unix.SYS_SETXATTR, unix.SYS_LSETXATTR, unix.SYS_FSETXATTR, unix.SYS_SETXATTRAT, unix.SYS_FILE_SETATTR,
		unix.SYS_REMOVEXATTR, unix.SYS_LREMOVEXATTR, unix.SYS_FREMOVEXATTR, unix.SYS_REMOVEXATTRAT,
	} {
		f.on(number, unsupported)
	}
	for _, request := range []uint32{unix.FS_IOC_SETFLAGS, unix.FS_IOC_ENABLE_VERITY, setXattrs} {
		f.on(unix.SYS_IOCTL, unsupported, is(1, request))
	}
}
