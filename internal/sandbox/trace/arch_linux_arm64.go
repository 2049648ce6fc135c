package trace

import "golang.org/x/sys/unix"

const sysFstatat = unix.SYS_FSTATAT

// callInstruction is the machine's instruction for a system call.
var callInstruction = []byte{0x01, 0x00, 0x00, 0xd4}

// ownCalls are those that not every processor has.
func ownCalls() map[uint32]call {
	return map[uint32]call{unix.SYS_FSTATAT: {asks, true}, unix.SYS_RENAMEAT: {renames, true}}
}

// registers are those of a stopped thread.
type registers struct{ unix.PtraceRegs }

func (r *registers) get(tid int) error { return unix.PtraceGetRegs(tid, &r.PtraceRegs) }
func (r *registers) set(tid int) error { return unix.PtraceSetRegs(tid, &r.PtraceRegs) }
func (r *registers) stack() uint64     { return r.Sp }
func (r *registers) result() int64     { return int64(r.Regs[0]) }

func (r *registers) prepareCall(number, first, second, third uint64) {
	r.Regs[8], r.Regs[0], r.Regs[1], r.Regs[2] = number, first, second, third
}
