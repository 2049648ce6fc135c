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
	elsewhere(command, func() error { return forbid(what) })
}

// WithGPU is like Without, for a machine whose /dev holds a stand-in for a GPU, and one for a disk.
func WithGPU(command []string) { elsewhere(command, replaceDevices) }

// elsewhere runs the command in namespaces of its own, which arrange has changed.
func elsewhere(command []string, arrange func() error) {
	var err error
	if os.Getenv(insideMark) == "" {
		err = enterUserNamespace()
	} else {
		err = arrangeAndExec(arrange, command)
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
		Cloneflags:  unix.CLONE_NEWUSER | unix.CLONE_NEWNS,
		UidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getuid(), HostID: os.Getuid(), Size: 1}},
		GidMappings: []syscall.SysProcIDMap{{ContainerID: os.Getgid(), HostID: os.Getgid(), Size: 1}},
		AmbientCaps: []uintptr{unix.CAP_SYS_RESOURCE, unix.CAP_SYS_ADMIN},
	}
	return again.Run()
}

func arrangeAndExec(arrange func() error, command []string) error {
	runtime.LockOSThread()
	path, err := exec.LookPath(command[0])
	err = errors.Join(err, os.Unsetenv(insideMark), arrange(), unix.Prctl(unix.PR_CAP_AMBIENT, unix.PR_CAP_AMBIENT_CLEAR_ALL, 0, 0, 0))
	if err != nil {
		return err
	}
	return syscall.Exec(path, command, os.Environ())
}

func forbid(what string) error {
	// The limit belongs to the user namespace that was just made.
	err := os.WriteFile("/proc/sys/user/max_user_namespaces", []byte("0"), 0)
	if what == "sandbox" {
		err = errors.Join(err, hideLandlock())
	}
	return err
}

func replaceDevices() error {
	dev, err := os.Open("/dev")
	if err != nil {
		return err
	}
	defer dev.Close()
	if err := unix.Mount("tmpfs", "/dev", "tmpfs", 0, "mode=755"); err != nil {
		return err
	}
	for name, source := range map[string]string{"null": "null", "urandom": "urandom", "nvidia0": "zero", "disk": "full"} {
		err = errors.Join(err, os.WriteFile("/dev/"+name, nil, 0o666),
			unix.Mount(fmt.Sprintf("/proc/self/fd/%d/%s", dev.Fd(), source), "/dev/"+name, "", unix.MS_BIND, ""))
	}
	return err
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
