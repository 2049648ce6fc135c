package trace

import "golang.org/x/sys/unix"

const sysFstatat = unix.SYS_NEWFSTATAT

// callInstruction is the machine's instruction for a system call.
var callInstruction = []byte{0x0f, 0x05}

// ownCalls are those that not every processor has.
func ownCalls() map[uint32]call {
	return map[uint32]call{
		unix.SYS_OPEN: {opens, false}, unix.SYS_CREAT: {creates, false},
		unix.SYS_NEWFSTATAT: {asks, true}, unix.SYS_STAT: {asks, false}, unix.SYS_LSTAT: {asks, false}, unix.SYS_ACCESS: {asks, false},
		unix.SYS_UNLINK: {removes, false}, unix.SYS_RENAME: {renames, false}, unix.SYS_RENAMEAT: {renames, true},
		unix.SYS_LINK: {links, false}, unix.SYS_MKDIR: {makesFolder, false},
	}
}

// registers are those of a stopped thread.
type registers struct{ unix.PtraceRegs }

func (r *registers) get(tid int) error { return unix.PtraceGetRegs(tid, &r.PtraceRegs) }
func (r *registers) set(tid int) error { return unix.PtraceSetRegs(tid, &r.PtraceRegs) }
func (r *registers) stack() uint64     { return r.Rsp }
func (r *registers) result() int64     { return int64(r.Rax) }

func (r *registers) prepareCall(number, first, second, third uint64) {
	r.Rax, r.Rdi, r.Rsi, r.Rdx = number, first, second, third
}
