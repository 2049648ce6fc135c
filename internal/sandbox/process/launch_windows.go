package process

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"
	"unsafe"

	"golang.org/x/sys/windows"
)

func launch(ctx context.Context, c Command, stdout, stderr *os.File) (Outcome, error) {
	job, err := newJob()
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot make a job object: %w", err)
	}
	defer windows.CloseHandle(job) //nolint:errcheck // the job is empty by then
	child, err := startSuspended(c, stdout, stderr)
	if err != nil {
		return Outcome{}, err
	}
	if err := enrol(job, uint32(child.Pid)); err != nil {
		_ = child.Kill()
		_, _ = child.Wait()
		return Outcome{}, fmt.Errorf("cannot put %q in a job object: %w", c.Args[0], err)
	}

	ended := make(chan struct{})
	cancel := context.AfterFunc(ctx, func() {
		defer close(ended)
		endJob(job)
	})
	state, err := child.Wait()
	if !cancel() {
		<-ended
		return Outcome{ExitCode: -1, TimedOut: true}, nil
	}
	endJob(job)
	if err != nil {
		return Outcome{}, fmt.Errorf("cannot wait for %q: %w", c.Args[0], err)
	}
	// A crash leaves an NTSTATUS of the system's own as the exit code.
	if code := uint32(state.ExitCode()); code>>16 == 0xC000 {
		return Outcome{ExitCode: -1, Signal: fmt.Sprintf("exception 0x%08X", code)}, nil
	}
	return Outcome{ExitCode: state.ExitCode()}, nil
}

// newJob returns a job whose processes end when its handle closes, as it does if the caller dies.
func newJob() (windows.Handle, error) {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return 0, err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE |
		windows.JOB_OBJECT_LIMIT_DIE_ON_UNHANDLED_EXCEPTION
	_, err = windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation,
		uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits)))
	if err != nil {
		return 0, errors.Join(err, windows.CloseHandle(job))
	}
	return job, nil
}

// startSuspended keeps the command from starting a child before it is in the job.
func startSuspended(c Command, stdout, stderr *os.File) (*os.Process, error) {
	if err := checkDir(c.Dir); err != nil {
		return nil, err
	}
	path, err := LookPath(c.Args[0], c.Dir, c.Env)
	if err != nil {
		return nil, err
	}
	if slices.Contains([]string{".bat", ".cmd"}, strings.ToLower(filepath.Ext(path))) {
		for _, arg := range c.Args[1:] {
			if strings.ContainsAny(arg, "\"%&|<>^!\r\n") {
				return nil, fmt.Errorf("cannot pass %q to the batch file %q: cmd.exe would interpret it", arg, c.Args[0])
			}
		}
	}
	stdin, err := os.Open(os.DevNull)
	if err != nil {
		return nil, err
	}
	defer stdin.Close()
	child, err := os.StartProcess(path, append([]string{path}, c.Args[1:]...), &os.ProcAttr{
		Dir: c.Dir, Env: c.Env, Files: []*os.File{stdin, stdout, stderr},
		Sys: &syscall.SysProcAttr{
			CreationFlags: windows.CREATE_SUSPENDED | windows.CREATE_NEW_PROCESS_GROUP | windows.CREATE_NO_WINDOW,
		},
	})
	if err != nil {
		return nil, fmt.Errorf("cannot start %q: %w", c.Args[0], err)
	}
	return child, nil
}

var resumeProcess = windows.NewLazySystemDLL("ntdll.dll").NewProc("NtResumeProcess")

// enrol puts a suspended process in the job and lets it run.
func enrol(job windows.Handle, pid uint32) error {
	handle, err := windows.OpenProcess(windows.PROCESS_SET_QUOTA|windows.PROCESS_TERMINATE|windows.PROCESS_SUSPEND_RESUME, false, pid)
	if err != nil {
		return err
	}
	defer windows.CloseHandle(handle) //nolint:errcheck // nothing depends on it
	if err := windows.AssignProcessToJobObject(job, handle); err != nil {
		return err
	}
	if status, _, _ := resumeProcess.Call(uintptr(handle)); status != 0 {
		return windows.NTStatus(status)
	}
	return nil
}

// accounting is JOBOBJECT_BASIC_ACCOUNTING_INFORMATION.
type accounting struct {
	_      [4]int64
	_      [2]uint32
	active uint32
	_      uint32
}

// endJob kills the job's processes and waits for them, since their open files cannot be deleted.
func endJob(job windows.Handle) {
	_ = windows.TerminateJobObject(job, 1) // Closing the handle kills them too.
	for deadline := time.Now().Add(5 * time.Second); time.Now().Before(deadline); time.Sleep(5 * time.Millisecond) {
		var counts accounting
		err := windows.QueryInformationJobObject(job, windows.JobObjectBasicAccountingInformation,
			uintptr(unsafe.Pointer(&counts)), uint32(unsafe.Sizeof(counts)), nil)
		if err != nil || counts.active == 0 {
			return
		}
	}
}
