package sandbox

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A filter is a seccomp program. The first of its rules that matches decides, and a call that
// matches none is allowed.
type filter []unix.SockFilter

// What a rule may decide.
const (
	allow  = unix.SECCOMP_RET_ALLOW
	ask    = unix.SECCOMP_RET_USER_NOTIF
	deny   = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
	absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
)

// A test holds if the low half of an argument, masked, has a value.
type test struct{ arg, mask, value uint32 }

func is(arg, value uint32) test { return test{arg, ^uint32(0), value} }

// Offsets in the kernel's seccomp_data.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

// newFilter kills a program that uses another instruction set, whose calls have other numbers.
func newFilter() filter {
	const x32Calls = 0x40000000
	return filter{
		load(offsetArch),
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: auditArch, Jf: 3},
		load(offsetNumber),
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: ^uint32(0), Jt: 2}, // A debugger's way to skip a call.
		{Code: unix.BPF_JMP | unix.BPF_JGE, K: x32Calls, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_KILL_PROCESS},
	}
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// on adds a rule for the calls of one number that pass all the tests.
func (f *filter) on(number, decision uint32, tests ...test) {
	left := uint8(3*len(tests) + 1)
	*f = append(*f, load(offsetNumber), unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: number, Jf: left})
	for _, t := range tests {
		left -= 3
		*f = append(*f, load(offsetArgs+8*t.arg),
			unix.SockFilter{Code: unix.BPF_ALU | unix.BPF_AND, K: t.mask},
			unix.SockFilter{Code: unix.BPF_JMP | unix.BPF_JEQ, K: t.value, Jf: left})
	}
	*f = append(*f, unix.SockFilter{Code: unix.BPF_RET, K: decision})
}

// install binds this thread and what it starts.
func (f filter) install() error {
	_, err := f.load(0)
	return err
}

// installWithListener also returns the file on which the calls arrive that the filter asks about.
func (f filter) installWithListener() (int, error) {
	// Since Linux 5.19, a signal need not interrupt a call that the supervisor is already making.
	fd, err := f.load(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		return f.load(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	return fd, err
}

func (f filter) load(flags uintptr) (int, error) {
	f = append(f, unix.SockFilter{Code: unix.BPF_RET, K: allow})
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	// Without SPEC_ALLOW, older kernels slow a filtered process down with a mitigation it did not have.
	flags |= unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags, uintptr(unsafe.Pointer(&program)))
	runtime.KeepAlive(f)
	if errno != 0 {
		return -1, fmt.Errorf("seccomp: %w", errno)
	}
	return int(fd), nil
}
