package trace

import (
	"os"
	"slices"
	"strings"
	"time"
	"unsafe"

	"golang.org/x/sys/unix"
)

// This file answers each stop of a traced command's threads, and keeps track of which process each belongs to.

// A follower is the tracer of one step. All its methods run on the one thread that traces.
type follower struct {
	journal
	finder
	command int
	threads map[int]*thread
	// early holds the new threads that stopped before their parent told of them.
	early map[int]unix.WaitStatus
	// stdout and stderr are what /proc calls the step's own streams.
	stdout, stderr string
	// delays is how many more uses of a file are held up, to slow the command.
	delays int
}

// A thread belongs to a process, whose id is that of its first thread.
type thread struct {
	pid int
	*running
	// opening is the file that it is about to open for writing, if any.
	opening *openFile
}

// running holds what the threads of a process share.
type running struct {
	*program
	parent *running
}

func newFollower(request Request) *follower {
	const mostDelays = 100
	f := &follower{threads: map[int]*thread{}, early: map[int]unix.WaitStatus{}}
	f.roots, f.versions, f.sought = request.Roots, map[string]int{}, map[string]bool{}
	if request.Slow {
		f.delays = mostDelays
	}
	return f
}

// follow returns when the command has ended.
func (f *follower) follow(command int) Followed {
	defer ignoreChildSignals()()
	f.stdout, f.stderr = descriptorLink(command, 1), descriptorLink(command, 2)
	first := &thread{pid: command, running: &running{program: f.begin(Process{Parent: NoParent, Forked: true})}}
	f.command, f.threads[command] = command, first
	f.executed(first)
	if f.delays > 0 {
		defer holdUp(command)()
	}
	for {
		tid, status, err := nextStop()
		switch {
		case err != nil:
			f.lose("the tracer lost the command: " + err.Error())
			return Followed{Status: unix.WaitStatus(unix.SIGKILL), Processes: &f.Processes}
		case status.Stopped():
			f.stopped(tid, status)
		default:
			f.exited(tid, status)
			if tid == command {
				return Followed{Status: status, Processes: &f.Processes}
			}
		}
	}
}

// nextStop asks for a short while before it sleeps. Calls come in bursts, and to wake a processor takes longer than a call does.
func nextStop() (tid int, status unix.WaitStatus, err error) {
	const eager = 100 * time.Microsecond
	for began := time.Now(); time.Since(began) < eager; {
		stopped, _, errno := unix.RawSyscall6(unix.SYS_WAIT4, ^uintptr(0), uintptr(unsafe.Pointer(&status)), unix.WALL|unix.WNOHANG, 0, 0, 0)
		if errno == 0 && stopped > 0 {
			return int(stopped), status, nil
		}
		_, _, _ = unix.RawSyscall(unix.SYS_SCHED_YIELD, 0, 0, 0) // The command may be waiting for this processor.
	}
	tid, err = wait(-1, &status, 0)
	return tid, status, err
}

// ignoreChildSignals spares the tracer a signal at every stop. Package signal can only ignore it in a way that discards each ending too.
func ignoreChildSignals() (restore func()) {
	var byDefault, before [4]uint64 // the kernel's sigaction
	set := func(action, old *[4]uint64) {
		_, _, _ = unix.RawSyscall6(unix.SYS_RT_SIGACTION, uintptr(unix.SIGCHLD), uintptr(unsafe.Pointer(action)), uintptr(unsafe.Pointer(old)), 8, 0, 0)
	}
	set(&byDefault, &before)
	return func() { set(&before, nil) }
}

// holdUp stops the command's processes for most of each moment: nine tenths at first, and half once it has run for a while.
func holdUp(group int) (stop func()) {
	const turn, atFirst = time.Millisecond, 4 * time.Second
	done := make(chan struct{})
	go func() {
		for began := time.Now(); ; time.Sleep(turn) {
			select {
			case <-done:
				return
			default:
			}
			pause := turn
			if time.Since(began) < atFirst {
				pause = 9 * turn
			}
			_ = unix.Kill(-group, unix.SIGSTOP) // The group may be empty.
			time.Sleep(pause)
			_ = unix.Kill(-group, unix.SIGCONT)
		}
	}()
	return func() { close(done) }
}

// stopped notes why a thread stopped, and lets it go on.
func (f *follower) stopped(tid int, status unix.WaitStatus) {
	const atCallExit = unix.SIGTRAP | 0x80
	t, event, signal := f.threads[tid], int(status>>16), status.StopSignal()
	resume, deliver := unix.PTRACE_CONT, unix.Signal(0)
	if event == unix.PTRACE_EVENT_EXEC {
		t = f.survivor(tid)
	}
	switch {
	case t == nil:
		f.early[tid] = status
		return
	case event == unix.PTRACE_EVENT_SECCOMP:
		if f.called(tid, t) {
			return
		}
		if t.opening != nil {
			resume = unix.PTRACE_SYSCALL
		}
	case event == unix.PTRACE_EVENT_FORK, event == unix.PTRACE_EVENT_VFORK, event == unix.PTRACE_EVENT_CLONE:
		f.cloned(tid, t, event)
	case event == unix.PTRACE_EVENT_EXEC:
		f.executed(t)
	case event == unix.PTRACE_EVENT_EXIT:
		// A process that is traced to its end can be waited for only some time after its pidfd says so, which programs do not expect.
		if ending, err := unix.PtraceGetEventMsg(tid); err == nil && tid == t.pid && tid != f.command {
			f.exited(tid, unix.WaitStatus(ending))
			resume = unix.PTRACE_DETACH
		}
	case event == unix.PTRACE_EVENT_STOP && signal != unix.SIGTRAP:
		resume = unix.PTRACE_LISTEN // It stays stopped, as it would without a tracer.
	case event == unix.PTRACE_EVENT_STOP:
	case signal == atCallExit:
		f.opened(tid, t)
	default:
		deliver = signal
	}
	_ = ptrace(resume, tid, uintptr(deliver)) // It may have been killed meanwhile.
}

// survivor returns the thread that called exec, which takes the id of its process's first thread.
func (f *follower) survivor(tid int) *thread {
	if former, err := unix.PtraceGetEventMsg(tid); err == nil && int(former) != tid && f.threads[int(former)] != nil {
		f.threads[tid] = f.threads[int(former)]
		delete(f.threads, int(former))
	}
	return f.threads[tid]
}

func (f *follower) cloned(tid int, t *thread, event int) {
	message, err := unix.PtraceGetEventMsg(tid)
	if err != nil {
		return
	}
	id := int(message)
	// To signal a thread of the process succeeds, or is refused. Only another process is not found there.
	if event == unix.PTRACE_EVENT_CLONE && unix.Tgkill(t.pid, id, 0) != unix.ESRCH {
		f.threads[id] = &thread{pid: t.pid, running: t.running}
	} else {
		f.noteClosed(t)
		t.hasChildren = true
		parent := f.All[t.index]
		child := f.begin(Process{Args: parent.Args, Dir: parent.Dir, Parent: t.index, Forked: true})
		f.threads[id] = &thread{pid: id, running: &running{program: child, parent: t.running}}
	}
	if status, waiting := f.early[id]; waiting {
		delete(f.early, id)
		f.stopped(id, status)
	}
}

// executed notes that a process now runs another program. A fork that did nothing else becomes that program.
func (f *follower) executed(t *thread) {
	if !f.All[t.index].Forked || t.hasChildren {
		former := t.program
		f.All[former.index].Lasted = time.Since(former.started)
		t.program = f.begin(Process{Parent: former.index})
		t.replaced = append(former.replaced, former.index) //nolint:gocritic // the former program is done with its list
		t.parent = &running{program: former}
	}
	t.writing, t.opening = nil, nil
	p := &f.All[t.index]
	p.Forked, p.Args = false, arguments(t.pid)
	p.Dir, _ = f.nameOf(t.folder(t.pid, unix.AT_FDCWD))
	f.note(t.program, Read, readLink(procPath(t.pid, "exe")))
	f.noteInherited(t)
}

// arguments keeps the start of a long command line.
func arguments(pid int) []string {
	const longest = 8 << 10
	line, _ := os.ReadFile(procPath(pid, "cmdline")) // Without them the process is still on record.
	return strings.Split(strings.TrimSuffix(string(line[:min(len(line), longest)]), "\x00"), "\x00")
}

// noteInherited adds the files and pipes that a program starts with, as a shell's < > and | give them.
func (f *follower) noteInherited(t *thread) {
	for fd := range 3 {
		link := descriptorLink(t.pid, fd)
		switch {
		case fd == 1 && link == f.stdout:
			f.note(t.program, Write, Stdout)
		case link == f.stdout, link == f.stderr, link == "", isSpecial(link):
		case IsPipe(link) && fd < 2:
			f.note(t.program, []Op{Read, Write}[fd], link)
		case link[0] != '/':
		case fd > 0:
			f.note(t.program, Append, link) // Whoever opened it has the event that says what became of its content.
		default:
			name, _ := f.note(t.program, Read, link)
			if t.parent != nil && isAtStart(t.pid, fd) {
				f.retract(t.parent.program, name)
			}
		}
	}
}

// noteClosed looks whether a process is done with the files that it wrote, before it does what they must not be said to depend on.
func (f *follower) noteClosed(t *thread) {
	const mostLooks = 4 // A process with more files open has each looked at in turn.
	for range min(len(t.writing), mostLooks) {
		file := t.writing[0]
		t.writing = t.writing[1:]
		switch {
		case descriptorLink(t.pid, file.fd) == file.link:
		case descriptorLink(t.pid, 1) == file.link: // as after a shell's >
			file.fd = 1
		default:
			f.add(t.program, Event{Op: Close, Path: file.name})
			continue
		}
		t.writing = append(t.writing, file)
	}
}

func (f *follower) exited(tid int, status unix.WaitStatus) {
	t := f.threads[tid]
	delete(f.threads, tid)
	delete(f.early, tid)
	switch {
	case t == nil, tid != t.pid && (status == 0 || f.threads[t.pid] != nil):
		// Another thread's ending is the process's only if the first thread left before it.
	case status.Signaled():
		f.end(t.program, Ending{Signal: unix.SignalName(status.Signal())})
	default:
		f.end(t.program, Ending{ExitCode: status.ExitStatus()})
	}
}

// isSpecial reports whether a path is the kernel's, and so holds no data and may mean another thing to the tracer.
func isSpecial(path string) bool {
	return slices.ContainsFunc([]string{"/proc/", "/sys/", "/dev/"}, func(top string) bool { return strings.HasPrefix(path, top) })
}
