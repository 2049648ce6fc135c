package seccomp

import (
	"errors"
	"fmt"
	"runtime"
	"unsafe"

	"golang.org/x/sys/unix"
)

// A Filter is a seccomp program. The first of its rules that matches decides, and a call that
// matches none is allowed.
type Filter []unix.SockFilter

// What a rule may decide.
const (
	Allow  = unix.SECCOMP_RET_ALLOW
	Ask    = unix.SECCOMP_RET_USER_NOTIF
	Deny   = unix.SECCOMP_RET_ERRNO | uint32(unix.EACCES)
	Absent = unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)
	Trace  = unix.SECCOMP_RET_TRACE
	Kill   = unix.SECCOMP_RET_KILL_PROCESS
)

// Arch is the kernel's number for this program's instruction set, or zero where recheck has no filters.
var Arch = map[string]uint32{"amd64": unix.AUDIT_ARCH_X86_64, "arm64": unix.AUDIT_ARCH_AARCH64}[runtime.GOARCH]

// A Test holds if the low half of an argument, masked, has a value.
type Test struct{ arg, mask, value uint32 }

// Is tests that an argument has a value.
func Is(arg, value uint32) Test { return Test{arg, ^uint32(0), value} }

// Has tests that an argument has some flags set.
func Has(arg, flags uint32) Test { return Test{arg, flags, flags} }

// Masked tests that some bits of an argument have a value.
func Masked(arg, mask, value uint32) Test { return Test{arg, mask, value} }

// Offsets in the kernel's seccomp_data.
const (
	offsetNumber = 0
	offsetArch   = 4
	offsetArgs   = 16
)

// New starts a filter with its decision on calls of another instruction set, which have other numbers.
func New(foreign uint32) Filter {
	const x32Calls = 0x40000000
	return Filter{
		load(offsetArch),
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: Arch, Jf: 3},
		load(offsetNumber),
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: ^uint32(0), Jt: 2}, // A debugger's way to skip a call.
		{Code: unix.BPF_JMP | unix.BPF_JGE, K: x32Calls, Jf: 1},
		{Code: unix.BPF_RET, K: foreign},
	}
}

func load(offset uint32) unix.SockFilter {
	return unix.SockFilter{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS, K: offset}
}

// On adds a rule for the calls of one number that pass all the tests.
func (f *Filter) On(number, decision uint32, tests ...Test) {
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

// Install binds this thread and what it starts.
func (f Filter) Install() error {
	_, err := f.load(0)
	return err
}

// InstallWithListener also returns the file on which the calls arrive that the filter asks about.
func (f Filter) InstallWithListener() (int, error) {
	// Since Linux 5.19, a signal need not interrupt a call that the supervisor is already making.
	fd, err := f.load(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER | unix.SECCOMP_FILTER_FLAG_WAIT_KILLABLE_RECV)
	if errors.Is(err, unix.EINVAL) {
		return f.load(unix.SECCOMP_FILTER_FLAG_NEW_LISTENER)
	}
	return fd, err
}

// Program returns the filter's instructions, as the kernel takes them.
func (f Filter) Program() []unix.SockFilter {
	return append(f, unix.SockFilter{Code: unix.BPF_RET, K: Allow})
}

// Flags go with every filter. Without them, older kernels slow a filtered process down with a mitigation that it did not have.
const Flags = unix.SECCOMP_FILTER_FLAG_SPEC_ALLOW

func (f Filter) load(flags uintptr) (int, error) {
	f = f.Program()
	program := unix.SockFprog{Len: uint16(len(f)), Filter: &f[0]}
	fd, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, flags|Flags, uintptr(unsafe.Pointer(&program)))
	runtime.KeepAlive(f)
	if errno != 0 {
		return -1, fmt.Errorf("seccomp: %w", errno)
	}
	return int(fd), nil
}
