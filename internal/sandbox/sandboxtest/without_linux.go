package sandboxtest

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"runtime"
	"syscall"
	"unsafe"

	"golang.org/x/sys/unix"
)

const insideMark = "SANDBOXTEST_INSIDE"

// Without runs a command as on a machine that forbids "namespaces", or that has no "sandbox" at
// all, and ends the process as the command does. The limits hold only for that command.
func Without(what string, command []string) {
	var err error
	if os.Getenv(insideMark) == "" {
		err = enterUserNamespace()
	} else {
		err = forbidAndExec(what, command)
	}
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		syscall.Exit(exit.ExitCode())
	} else if err != nil {
		fmt.Fprintln(os.Stderr, err)
		syscall.Exit(125)
	}
	syscall.Exit(0)
}

func enterUserNamespace() error {
	again := &exec.Cmd{Path: "/proc/self/exe", Args: os.Args, Env: append(os.Environ(), insideMark+"=1"), Stdout: os.Stdout, Stderr: os.Stderr}
	again.SysProcAttr = &syscall.SysProcAttr{
		Cloneflags:  unix.CLONE_NEWUSER,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_RESOURCE},
	}
	return again.Run()
}

func forbidAndExec(what string, command []string) error {
	runtime.LockOSThread()
	// The limit belongs to the user namespace that was just made.
	if err := os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0); err != nil {
		return err
	}
	err := unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0)
	if what == "sandbox" {
		err = errors.Join(err, hideLandlock())
	}
	path, notFound := exec.LookPath(command[0])
	if err = errors.Join(err, notFound); err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}

func hideLandlock() error {
	filter := []unix.SockFilter{
		{Code: unix.BPF_LD | unix.BPF_W | unix.BPF_ABS},
		{Code: unix.BPF_JMP | unix.BPF_JEQ, K: unix.SYS_LANDLOCK_CREATE_RULESET, Jf: 1},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ERRNO | uint32(unix.ENOSYS)},
		{Code: unix.BPF_RET, K: unix.SECCOMP_RET_ALLOW},
	}
	program := unix.SockFprog{Len: uint16(len(filter)), Filter: &filter[0]}
	if err := unix.Prctl(unix.PR_SET_NO_NEW_PRIVS, 1, 0, 0, 0); err != nil {
		return err
	}
	if _, _, errno := unix.Syscall(unix.SYS_SECCOMP, unix.SECCOMP_SET_MODE_FILTER, 0, uintptr(unsafe.Pointer(&program))); errno != 0 {
		return errno
	}
	return nil
}
