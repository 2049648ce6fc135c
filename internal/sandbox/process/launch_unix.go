//go:build unix

package process

import (
	"cmp"
	"context"
	"encoding/gob"
	"fmt"
	"io"
	"os"
	"slices"
	"strings"
	"syscall"
	"time"

	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

// A Supervisor is a way to start the process that watches over a command. The package that names
// one calls Serve with that name from an init function.
type Supervisor struct {
	Name string
	// Attr may give the supervisor namespaces of its own.
	Attr syscall.SysProcAttr
	// Config is handed to the supervisor's Prepare function.
	Config []byte
	// Files are open in the supervisor from FirstFile on. The command does not inherit them.
	Files []*os.File
	// Standby, if not nil, came from Start of a Supervisor like this one. Run uses it up.
	Standby *Standby
}

const (
	controlFile = 3
	// FirstFile is the descriptor of the first of a Supervisor's Files.
	FirstFile = 4

	// stopGrace is how long a supervisor gets to end everything before it is killed itself.
	stopGrace = 2 * sweepLimit
)

// job is what a supervisor is asked to do. The end of the stream after it means "stop", so that
// the caller's death says so too.
type job struct {
	Args, Env []string
	Dir       string
	Config    []byte
	// Stderr is the descriptor of the command's standard error. The supervisor's own is apart.
	Stderr int
	Trace  *trace.Request
}

// An answer is what a supervisor sends: once when the command has started, and once at the end.
type answer struct {
	Group   int // the command's process group, where the caller can see it
	Final   bool
	Failure string
	// Missing and NotExecutable say which error the Failure is, if it is one that callers know.
	Missing, NotExecutable bool
	Stopped                bool
	Status                 syscall.WaitStatus
	// Processes is the trace by process, if the job asked for it.
	Processes *trace.Processes
}

// Run is like the package's Run, under this supervisor. With no Args it only tries the preparation.
func (s Supervisor) Run(ctx context.Context, c Command) (Outcome, error) {
	launched := false
	defer func() {
		if s.Standby != nil && !launched {
			s.Standby.Dismiss()
		}
	}()
	if len(c.Args) > 0 {
		if err := c.validate(); err != nil {
			return Outcome{}, err
		}
	}
	return run(ctx, c, func(ctx context.Context, c Command, stdout, stderr *os.File) (Outcome, error) {
		launched = true
		return s.launch(ctx, c, stdout, stderr)
	})
}

func launch(ctx context.Context, c Command, stdout, stderr *os.File) (Outcome, error) {
	return Supervisor{Name: plainSupervisor}.launch(ctx, c, stdout, stderr)
}

func (s Supervisor) launch(ctx context.Context, c Command, stdout, stderr *os.File) (Outcome, error) {
	standby := s.Standby
	if standby == nil {
		var err error
		standby, err = s.Start()
		if err != nil {
			return Outcome{}, err
		}
	}
	defer standby.close()
	supervisor, control := standby.process, standby.control

	finished := make(chan struct{})
	defer close(finished)
	defer context.AfterFunc(ctx, func() { stop(supervisor, control, finished) })()

	err := standby.sendFiles(slices.Concat([]*os.File{stdout}, s.Files, []*os.File{stderr}))
	if err == nil {
		err = gob.NewEncoder(control).Encode(job{Args: c.Args, Env: c.Env, Dir: c.Dir, Config: s.Config, Stderr: FirstFile + len(s.Files), Trace: c.Trace})
	}
	if err != nil {
		standby.control.Close() // If the supervisor is not gone yet, this ends it.
	}
	var last answer
	for answers := gob.NewDecoder(control); !last.Final && err == nil; {
		err = answers.Decode(&last)
	}
	if last.Final {
		// Every descendant is gone by now. Tearing down namespaces takes a while longer.
		go supervisor.Wait() //nolint:errcheck // it has reported already
		outcome, err := last.outcome(ctx)
		outcome.Processes = last.Processes
		return outcome, err
	}
	if last.Group > 0 {
		_ = syscall.Kill(-last.Group, syscall.SIGKILL) // The group may be empty.
	}
	state, _ := supervisor.Wait()
	if ctx.Err() != nil {
		return Outcome{ExitCode: -1, Signal: "SIGKILL", TimedOut: true}, nil // run tells a timeout from a cancellation
	}
	return Outcome{}, fmt.Errorf("the command's supervisor ended early (%s)", cmp.Or(crashCause(standby.crash), state.String()))
}

// crashCause puts in a few words what the Go runtime wrote as a supervisor died, if anything.
func crashCause(crash *os.File) string {
	_ = crash.SetReadDeadline(time.Now().Add(time.Second)) // a pipe takes one
	said, _ := io.ReadAll(io.LimitReader(crash, 512))
	first, _, _ := strings.Cut(string(said), "\n")
	if strings.Contains(first, "new OS thread") || strings.Contains(first, "pthread_create") {
		return "it reached the limit on processes; see ulimit -u, or run fewer jobs at once"
	}
	return first
}

func stop(supervisor *os.Process, control *os.File, finished <-chan struct{}) {
	// Each of these fails only if the supervisor has ended already.
	if raw, err := control.SyscallConn(); err == nil {
		_ = raw.Control(func(fd uintptr) { _ = syscall.Shutdown(int(fd), syscall.SHUT_WR) })
	}
	_ = supervisor.Signal(syscall.SIGCONT)
	select {
	case <-finished:
	case <-time.After(stopGrace):
		_ = supervisor.Kill()
	}
}

func (n answer) outcome(ctx context.Context) (Outcome, error) {
	switch {
	case n.Failure != "":
		return Outcome{}, startError{n.Failure, n.Missing, n.NotExecutable}
	case n.Stopped:
		return Outcome{ExitCode: -1, Signal: "SIGKILL", TimedOut: ctx.Err() != nil}, nil
	case n.Status.Signaled():
		name := unix.SignalName(n.Status.Signal())
		if name == "" {
			name = fmt.Sprintf("signal %d", int(n.Status.Signal()))
		}
		return Outcome{ExitCode: -1, Signal: name}, nil
	}
	return Outcome{ExitCode: n.Status.ExitStatus()}, nil
}

// startError is an error that has crossed from the supervisor.
type startError struct {
	text                   string
	missing, notExecutable bool
}

func (e startError) Error() string { return e.text }
func (e startError) Is(target error) bool {
	return e.missing && target == ErrNotFound || e.notExecutable && target == ErrNotExecutable
}

// SocketPair returns two connected Unix sockets of the given kind, which no child inherits by
// accident. The first is for this process and supports deadlines; the second is for a supervisor.
func SocketPair(kind int) (ours, theirs *os.File, err error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	pair, err := syscall.Socketpair(syscall.AF_UNIX, kind, 0)
	if err != nil {
		return nil, nil, fmt.Errorf("cannot make a socket pair: %w", err)
	}
	syscall.CloseOnExec(pair[0])
	syscall.CloseOnExec(pair[1])
	_ = syscall.SetNonblock(pair[0], true) // It cannot fail on a socket that was just made.
	return os.NewFile(uintptr(pair[0]), "socket"), os.NewFile(uintptr(pair[1]), "socket"), nil
}
