package trace

import (
	"encoding/binary"
	"errors"
	"fmt"
	"runtime"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/seccomp"
)

// This file takes hold of a command before its first instruction.
//
// A call that the filter stops at fails unless a tracer is attached, and Go runs no code of ours between fork and
// exec. So the command starts without the filter, and is made to install it once it has been loaded.

// Hold gives the filter to a command that this thread started with SysProcAttr.Ptrace, and leaves it stopped for
// Follow. The thread must have set no_new_privs. After an error the command must be killed.
func Hold(pid int) error {
	if err := awaitTrap(pid); err != nil {
		return err
	}
	if err := installFilter(pid); err != nil {
		return fmt.Errorf("the filter of calls: %w", err)
	}
	// Another thread traces it, since this one is confined as the command is, and so is within its reach.
	return ptrace(unix.PTRACE_DETACH, pid, uintptr(unix.SIGSTOP))
}

func awaitTrap(pid int) error {
	var status unix.WaitStatus
	_, err := wait(pid, &status, 0)
	if err == nil && status.StopSignal() != unix.SIGTRAP {
		return errors.New("the command did not stop for its tracer")
	}
	return err
}

// installFilter has the stopped command make one call, and then puts its code and its registers back.
func installFilter(pid int) error {
	var saved registers
	if err := saved.get(pid); err != nil {
		return err
	}
	// The kernel's sock_fprog is a count and an address. It goes below the stack, with the instructions after it.
	const header, gap = 16, 256
	program := callFilter().Program()
	address := (saved.stack() - gap - uint64(header+binary.Size(program))) &^ 15
	memory, err := binary.Append(nil, binary.NativeEndian, [2]uint64{uint64(len(program)), address + header})
	if err == nil {
		memory, err = binary.Append(memory, binary.NativeEndian, program)
	}
	if err != nil {
		return err
	}
	code, calling := make([]byte, len(callInstruction)), saved
	calling.prepareCall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, seccomp.Flags, address)
	poke := func(at uint64, data []byte) func() error {
		return func() error { _, err := unix.PtracePokeData(pid, uintptr(at), data); return err }
	}
	for _, step := range []func() error{
		func() error { _, err := unix.PtracePeekData(pid, uintptr(saved.PC()), code); return err },
		poke(address, memory), poke(saved.PC(), callInstruction),
		func() error { return calling.set(pid) },
		func() error { return unix.PtraceSingleStep(pid) },
		func() error { return awaitTrap(pid) },
		func() error { return calling.get(pid) },
		poke(address, make([]byte, len(memory))), poke(saved.PC(), code),
		func() error { return saved.set(pid) },
	} {
		if err := step(); err != nil {
			return err
		}
	}
	if result := calling.result(); result != 0 {
		return unix.Errno(-result)
	}
	return nil
}

const traceOptions = unix.PTRACE_O_TRACESECCOMP | unix.PTRACE_O_TRACESYSGOOD | unix.PTRACE_O_EXITKILL |
	unix.PTRACE_O_TRACEFORK | unix.PTRACE_O_TRACEVFORK | unix.PTRACE_O_TRACECLONE | unix.PTRACE_O_TRACEEXEC | unix.PTRACE_O_TRACEEXIT

// Follow traces a command that Hold left stopped. It returns once the command runs, and its result comes when that
// has ended. Until then nothing else in this process may wait for a child. After an error the command must be killed.
func Follow(pid int, request Request) (<-chan Followed, error) {
	seized, result := make(chan error), make(chan Followed, 1)
	go func() {
		runtime.LockOSThread() // It stays locked, so the thread ends with this goroutine, and the kernel kills what it still traces.
		var status unix.WaitStatus
		_, err := wait(pid, &status, unix.WUNTRACED)
		if err == nil {
			err = ptrace(unix.PTRACE_SEIZE, pid, traceOptions)
		}
		if err == nil {
			err = unix.Kill(pid, unix.SIGCONT)
		}
		seized <- err
		if err == nil {
			result <- newFollower(request).follow(pid)
		}
	}()
	return result, <-seized
}

// Followed is how a traced command ended, and what it did.
type Followed struct {
	Status    unix.WaitStatus
	Processes *Processes
}

func ptrace(request, tid int, data uintptr) error {
	if _, _, errno := unix.RawSyscall6(unix.SYS_PTRACE, uintptr(request), uintptr(tid), 0, data, 0, 0); errno != 0 {
		return errno
	}
	return nil
}

func wait(pid int, status *unix.WaitStatus, options int) (int, error) {
	for {
		waited, err := unix.Wait4(pid, status, options|unix.WALL, nil)
		if !errors.Is(err, unix.EINTR) {
			return waited, err
		}
	}
}
