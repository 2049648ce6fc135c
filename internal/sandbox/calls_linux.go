package sandbox

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"net/netip"
	"os"
	"strconv"
	"strings"
	"unsafe"

	"golang.org/x/sys/unix"
)

// notification is the kernel's seccomp_notif.
type notification struct {
	id     uint64
	thread uint32
	_      uint32
	number uint32
	_      uint32
	_      uint64
	args   [6]uint64
}

// response is the kernel's seccomp_notif_resp.
type response struct {
	id    uint64
	value int64
	errno int32
	flags uint32
}

// A call is a system call of the command's that waits for the supervisor's answer.
type call struct {
	notification
	listener int
}

// errProceed lets the kernel make the call. The command can change the arguments meanwhile, so it
// is never the answer where the arguments decide what is allowed.
var errProceed = errors.New("proceed")

// serveCalls answers each call with the errno that answer returns, for the rest of the step.
func serveCalls(listener int, answer func(call) error) {
	for {
		// Once no process is left under the filter, the listener hangs up.
		ready := []unix.PollFd{{Fd: int32(listener), Events: unix.POLLIN}}
		if _, err := unix.Poll(ready, -1); err == nil && ready[0].Revents&unix.POLLIN == 0 {
			return
		}
		c := call{listener: listener}
		if ready[0].Revents&unix.POLLIN != 0 && ioctl(listener, unix.SECCOMP_IOCTL_NOTIF_RECV, unsafe.Pointer(&c.notification)) == nil {
			go func() { c.reply(answer(c)) }()
		}
	}
}

func (c call) reply(err error) {
	r := response{id: c.id}
	errno, isErrno := errors.AsType[unix.Errno](err)
	given, isGiven := errors.AsType[descriptor](err)
	switch {
	case isGiven:
		r.value = int64(given)
	case errors.Is(err, errProceed):
		r.flags = unix.SECCOMP_USER_NOTIF_FLAG_CONTINUE
	case isErrno:
		r.errno = -int32(errno)
	case err != nil:
		r.errno = -int32(unix.EACCES)
	}
	_ = ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_SEND, unsafe.Pointer(&r)) // The caller may have died.
}

// waiting confirms that the caller is still there, so that its id meant no other process.
func (c call) waiting() error {
	return ioctl(c.listener, unix.SECCOMP_IOCTL_NOTIF_ID_VALID, unsafe.Pointer(&c.id))
}

func ioctl(fd int, request uintptr, arg unsafe.Pointer) error {
	for {
		_, _, errno := unix.Syscall(unix.SYS_IOCTL, uintptr(fd), request, uintptr(arg))
		if errno == 0 {
			return nil
		}
		if errno != unix.EINTR {
			return errno
		}
	}
}

// read copies the caller's memory.
func (c call) read(address uint64, size int) ([]byte, error) {
	if size <= 0 || size > os.Getpagesize() {
		return nil, unix.EINVAL
	}
	data := make([]byte, size)
	local := []unix.Iovec{{Base: &data[0]}}
	local[0].SetLen(size)
	n, err := unix.ProcessVMReadv(int(c.thread), local, []unix.RemoteIovec{{Base: uintptr(address), Len: size}}, 0)
	if err != nil {
		return nil, err
	}
	if n < size {
		return nil, unix.EFAULT
	}
	return data, c.waiting()
}

// readPath reads up to each page's end, since the next page may not be mapped.
func (c call) readPath(address uint64) (string, error) {
	page := uint64(os.Getpagesize())
	var path []byte
	for len(path) < unix.PathMax {
		part, err := c.read(address, int(page-address%page))
		if err != nil {
			return "", err
		}
		text, _, ended := bytes.Cut(part, []byte{0})
		path = append(path, text...)
		if ended {
			return string(path), nil
		}
		address += uint64(len(part))
	}
	return "", unix.ENAMETOOLONG
}

// take duplicates one of the caller's descriptors.
func (c call) take(fd uint64) (int, error) {
	status, err := os.ReadFile(fmt.Sprintf("/proc/%d/status", c.thread))
	if err != nil {
		return -1, err
	}
	_, rest, _ := strings.Cut(string(status), "\nTgid:\t")
	number, _, _ := strings.Cut(rest, "\n")
	pid, err := strconv.Atoi(number)
	if err != nil {
		return -1, err
	}
	caller, err := unix.PidfdOpen(pid, 0)
	if err != nil {
		return -1, err
	}
	defer unix.Close(caller)
	if err := c.waiting(); err != nil {
		return -1, err
	}
	return unix.PidfdGetfd(caller, int(int32(fd)), 0)
}

// open finds a path as the caller would, and returns a handle that cannot change its meaning.
// An empty path means dir itself.
func (c call) open(dir int32, path string, follow bool) (int, error) {
	proc := fmt.Sprintf("/proc/%d/", c.thread)
	start := proc + "cwd"
	if dir != unix.AT_FDCWD {
		start = proc + "fd/" + strconv.Itoa(int(dir))
	}
	switch rest, own := strings.CutPrefix(path, "/proc/self/"); {
	case own:
		path = proc + rest
	case path == "":
		path, follow = start, true
	case path[0] != '/':
		path = start + "/" + path
	}
	flags := unix.O_PATH | unix.O_CLOEXEC
	if !follow {
		flags |= unix.O_NOFOLLOW
	}
	return unix.Open(path, flags, 0)
}

// destination reads the address of a connect call. Exactly one result is set if err is nil.
func (c call) destination() (ip netip.AddrPort, unixName string, err error) {
	raw, err := c.read(c.args[1], int(int32(c.args[2])))
	if err != nil {
		return ip, "", err
	}
	if len(raw) < 3 {
		return ip, "", unix.EINVAL
	}
	switch family := binary.NativeEndian.Uint16(raw); {
	case family == unix.AF_INET && len(raw) >= 8:
		return netip.AddrPortFrom(netip.AddrFrom4([4]byte(raw[4:8])), binary.BigEndian.Uint16(raw[2:])), "", nil
	case family == unix.AF_INET6 && len(raw) >= 24:
		return netip.AddrPortFrom(netip.AddrFrom16([16]byte(raw[8:24])), binary.BigEndian.Uint16(raw[2:])), "", nil
	case family == unix.AF_UNIX && raw[2] == 0:
		return ip, string(raw[2:]), nil
	case family == unix.AF_UNIX:
		path, _, _ := bytes.Cut(raw[2:], []byte{0})
		return ip, string(path), nil
	}
	return ip, "", unix.EAFNOSUPPORT
}

// canonicalAddress spells an address as the kernel treats it: unmapped, and with "any" meaning this machine.
func canonicalAddress(address netip.AddrPort) netip.AddrPort {
	ip := address.Addr().Unmap()
	if ip.IsUnspecified() {
		ip = localhost
	}
	return netip.AddrPortFrom(ip, address.Port())
}

// observeConnect reports the connections that the network namespace is about to refuse.
func observeConnect(c call) error {
	address, _, err := c.destination()
	if err != nil || !address.IsValid() {
		return errProceed
	}
	socket, err := c.take(c.args[0])
	if err != nil {
		return errProceed
	}
	defer unix.Close(socket)
	// Programs connect a datagram socket just to learn their own address.
	if kind, _ := unix.GetsockoptInt(socket, unix.SOL_SOCKET, unix.SO_TYPE); kind != unix.SOCK_STREAM {
		return errProceed
	}
	address = canonicalAddress(address)
	if address.Addr().IsLoopback() && len(listenersOn(address.Port())) > 0 {
		ownServer.send(address.String())
	} else {
		refused.send(address.String())
	}
	return errProceed
}

func kernelAtLeast(major, minor int) bool {
	var name unix.Utsname
	var got [2]int
	if unix.Uname(&name) == nil {
		_, _ = fmt.Sscanf(unix.ByteSliceToString(name.Release[:]), "%d.%d", &got[0], &got[1]) // Zero is old.
	}
	return got[0] > major || got[0] == major && got[1] >= minor
}
