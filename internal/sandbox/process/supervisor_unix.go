//go:build unix

package process

import (
	"encoding/gob"
	"errors"
	"fmt"
	"io"
	"os"
	"os/signal"
	"runtime"
	"strconv"
	"syscall"
	"time"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

const (
	plainSupervisor = "recheck-supervisor"

	// sweepLimit bounds the wait for descendants that cannot be killed, such as one run by sudo.
	sweepLimit = 5 * time.Second

	untraceable = "processes cannot be traced here: "
)

// The hook is here so that every binary that can call Run, a test included, can also supervise.
func init() {
	Serve(plainSupervisor, func([]byte) error { return nil })
}

// Prepare readies a supervisor for its command. It runs on the thread that then starts the command
// and ends, so what it takes from that thread binds the command and not the supervisor.
type Prepare func(config []byte) error

// Serve returns at once, unless this process was started as the named supervisor. Then it does
// that job and never returns.
func Serve(name string, prepare Prepare) {
	if len(os.Args) != 1 || os.Args[0] != name {
		return
	}
	control := os.NewFile(controlFile, "control")
	var j job
	if receiveFiles() != nil || gob.NewDecoder(control).Decode(&j) != nil {
		syscall.Exit(1)
	}
	answers := gob.NewEncoder(control)
	last := supervise(j, prepare, control, answers)
	last.Final = true
	_ = answers.Encode(last) // The caller may be dead.
	// Unlike os.Exit, this skips the exit hooks of race and coverage builds.
	syscall.Exit(0)
}

func supervise(j job, prepare Prepare, control io.Reader, answers *gob.Encoder) answer {
	children, stops := make(chan os.Signal, 1), make(chan os.Signal, 1)
	signal.Notify(children, syscall.SIGCHLD)
	signal.Notify(stops, syscall.SIGTERM, syscall.SIGINT, syscall.SIGHUP, syscall.SIGQUIT)
	keepFilesFromChildren(j.Stderr)
	family, err := newFamily()
	if err != nil {
		return answer{Failure: fmt.Sprintf("cannot keep track of the command's descendants: %v", err)}
	}
	j.Env = family.mark(j.Env)

	pid, forbidden, err := startOnOwnThread(j, prepare)
	if err != nil {
		return answer{Failure: err.Error(), Missing: errors.Is(err, ErrNotFound), NotExecutable: errors.Is(err, ErrNotExecutable)}
	}
	if pid == 0 {
		return answer{}
	}
	if os.Getpid() != 1 {
		_ = answers.Encode(answer{Group: pid}) // If the caller is dead, the read below ends.
	}
	family.follow(pid)
	go func() {
		_, _ = io.Copy(io.Discard, control)
		stops <- syscall.SIGHUP
	}()

	var result answer
	if j.Trace != nil && forbidden == nil {
		result = awaitTraced(pid, *j.Trace, stops)
	} else {
		result = await(pid, children, stops)
	}
	if forbidden != nil {
		result.Processes = &trace.Processes{Incomplete: untraceable + forbidden.Error()}
	}
	sweep(family, children)
	return result
}

func await(pid int, children, stops <-chan os.Signal) answer {
	for {
		if status, ended, _ := reap(pid); ended {
			return answer{Status: status}
		}
		select {
		case <-children:
		case <-stops:
			return answer{Stopped: true}
		}
	}
}

// sweep kills until no descendant is left. Each death may hand the supervisor new orphans.
func sweep(f *family, children <-chan os.Signal) {
	for deadline := time.Now().Add(sweepLimit); time.Now().Before(deadline); {
		_, _, childrenLeft := reap(0)
		if !f.kill(childrenLeft) {
			return
		}
		select {
		case <-children:
		case <-time.After(5 * time.Millisecond):
		}
	}
}

// reap collects every child that has ended. It reports on pid, and whether any child is left.
func reap(pid int) (status syscall.WaitStatus, ended, childrenLeft bool) {
	for {
		var s syscall.WaitStatus
		reaped, err := syscall.Wait4(-1, &s, syscall.WNOHANG|waitForAll, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil || reaped == 0:
			return status, ended, err == nil
		case reaped == pid && (s.Exited() || s.Signaled()):
			status, ended = s, true
		}
	}
}

// startOnOwnThread starts the command untraced if tracing it is forbidden, and then says why.
func startOnOwnThread(j job, prepare Prepare) (pid int, forbidden, err error) {
	done := make(chan struct{})
	go func() {
		defer close(done)
		runtime.LockOSThread() // It stays locked, so the thread ends with this goroutine.
		err = prepare(j.Config)
		if err == nil && j.Trace != nil {
			pid, forbidden, err = startHeld(j)
		}
		if err == nil && pid == 0 && len(j.Args) > 0 {
			pid, err = start(j, syscall.SysProcAttr{})
		}
	}()
	<-done
	return pid, forbidden, err
}

func start(j job, system syscall.SysProcAttr) (int, error) {
	if err := checkDir(j.Dir); err != nil {
		return 0, err
	}
	path, err := LookPath(j.Args[0], j.Dir, j.Env)
	if err != nil {
		return 0, err
	}
	system.Setsid = true
	attr := &syscall.ProcAttr{Dir: j.Dir, Env: j.Env, Files: []uintptr{0, 1, uintptr(j.Stderr)}, Sys: &system}
	pid, err := syscall.ForkExec(path, j.Args, attr)
	// A program that was just written stays busy while another fork of the caller holds it open.
	for tries := 0; errors.Is(err, syscall.ETXTBSY) && tries < 50; tries++ {
		time.Sleep(10 * time.Millisecond)
		pid, err = syscall.ForkExec(path, j.Args, attr)
	}
	switch {
	case errors.Is(err, syscall.ENOENT):
		return 0, fmt.Errorf("cannot start %q: the interpreter that it names is missing", j.Args[0])
	case errors.Is(err, syscall.ENOEXEC):
		return 0, fmt.Errorf("cannot start %q: it is no program for this machine, and has no #! line", j.Args[0])
	case err != nil:
		return 0, fmt.Errorf("cannot start %q: %w", j.Args[0], err)
	}
	return pid, nil
}

// keepFilesFromChildren covers the supervisor's own files and any that the caller's shell left open.
func keepFilesFromChildren(stderr int) {
	syscall.CloseOnExec(controlFile)
	syscall.CloseOnExec(stderr)
	entries, _ := os.ReadDir(openFiles)
	for _, entry := range entries {
		if fd, err := strconv.Atoi(entry.Name()); err == nil && fd > 2 {
			syscall.CloseOnExec(fd)
		}
	}
}
