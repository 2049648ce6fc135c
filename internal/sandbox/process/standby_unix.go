//go:build unix

package process

import (
	"errors"
	"fmt"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

// A Standby is a supervisor that has been started, and waits for its job. Starting one takes
// longer than many a command, and needs to know nothing of it, so it can be done beforehand.
type Standby struct {
	process *os.Process
	control *os.File
	// crash is its own standard error. If the Go runtime gives up, as at a limit
	// on processes, its stack trace must not pass for the command's output.
	crash *os.File
}

// Start starts the supervisor. Of s it uses only Name, Attr and the number of Files.
func (s Supervisor) Start() (*Standby, error) {
	self, err := ownExecutable()
	if err != nil {
		return nil, err
	}
	null, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer null.Close()
	control, theirs, err := SocketPair(syscall.SOCK_STREAM)
	if err != nil {
		return nil, err
	}
	defer theirs.Close()
	crash, theirCrash, err := os.Pipe()
	if err != nil {
		control.Close()
		return nil, err
	}
	defer theirCrash.Close()

	// In a session of its own it has no terminal, and survives a signal to the caller's group.
	s.Attr.Setsid = true
	process, err := os.StartProcess(self, []string{s.Name}, &os.ProcAttr{
		Env: []string{"GOMAXPROCS=2"},
		// The null device keeps the places of the files that come with the job.
		Files: append([]*os.File{null, null, theirCrash, theirs}, slices.Repeat([]*os.File{null}, len(s.Files)+1)...),
		Sys:   &s.Attr,
	})
	if err != nil {
		control.Close()
		crash.Close()
		if pathErr, ok := errors.AsType[*os.PathError](err); ok {
			err = pathErr.Err
		}
		return nil, fmt.Errorf("cannot start the supervisor: %w", err)
	}
	return &Standby{process, control, crash}, nil
}

// Dismiss ends a supervisor that got no job.
func (s *Standby) Dismiss() {
	s.close()
	go s.process.Wait() //nolint:errcheck // it has nothing to report
}

func (s *Standby) close() {
	s.control.Close()
	s.crash.Close()
}

// sendFiles hands over the command's standard output, and then the files that go from FirstFile on.
func (s *Standby) sendFiles(files []*os.File) error {
	descriptors := make([]int, len(files))
	for i, file := range files {
		descriptors[i] = int(file.Fd())
	}
	raw, err := s.control.SyscallConn()
	if err != nil {
		return err
	}
	controlErr := raw.Control(func(fd uintptr) { err = unix.Sendmsg(int(fd), []byte{0}, unix.UnixRights(descriptors...), nil, 0) })
	return errors.Join(controlErr, err)
}

// receiveFiles is the supervisor's side of sendFiles.
func receiveFiles() error {
	const mostFiles = 16
	rights := make([]byte, unix.CmsgSpace(4*mostFiles))
	var size int
	err := error(unix.EINTR)
	for errors.Is(err, unix.EINTR) {
		_, size, _, _, err = unix.Recvmsg(controlFile, []byte{0}, rights, 0)
	}
	if err != nil {
		return err
	}
	messages, err := unix.ParseSocketControlMessage(rights[:size])
	if err != nil || len(messages) != 1 {
		return errors.New("no files came")
	}
	descriptors, err := unix.ParseUnixRights(&messages[0])
	for i, fd := range descriptors {
		place := FirstFile + i - 1
		if i == 0 {
			place = unix.Stdout
		}
		err = errors.Join(err, unix.Dup2(fd, place), unix.Close(fd))
	}
	return err
}
