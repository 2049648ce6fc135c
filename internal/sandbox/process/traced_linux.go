package process

import (
	"errors"
	"os"
	"syscall"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

// startHeld starts a command that waits for its tracer. If this machine forbids that, it says why and leaves no command.
// It runs on the thread that was prepared for the command.
func startHeld(j job) (pid int, forbidden, err error) {
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return 0, os.NewSyscallError("prctl", err), nil
	}
	pid, err = start(j, syscall.SysProcAttr{Ptrace: true})
	if errors.Is(err, unix.EPERM) || errors.Is(err, unix.ENOSYS) {
		return 0, errors.New("ptrace is not allowed"), nil
	} else if err != nil {
		return 0, nil, err
	}
	if forbidden := trace.Hold(pid); forbidden != nil {
		discard(pid)
		return 0, forbidden, nil
	}
	return pid, nil, nil
}

// awaitTraced is await for a command that startHeld started.
func awaitTraced(pid int, request trace.Request, stops <-chan os.Signal) answer {
	result, err := trace.Follow(pid, request)
	if err != nil {
		discard(pid)
		// It has not run, so the caller may start it again without a tracer.
		return answer{Processes: &trace.Processes{Incomplete: untraceable + err.Error(), Disturbed: true}, Status: syscall.WaitStatus(unix.SIGKILL)}
	}
	for stopped := false; ; {
		select {
		case followed := <-result:
			return answer{Status: syscall.WaitStatus(followed.Status), Stopped: stopped, Processes: followed.Processes}
		case <-stops:
			stopped, _ = true, unix.Kill(pid, unix.SIGKILL) // It may have ended already.
		}
	}
}

// discard ends a command before its first instruction.
func discard(pid int) {
	_ = unix.Kill(pid, unix.SIGKILL) // It may be dead already.
	_, _ = unix.Wait4(pid, nil, unix.WALL, nil)
}
