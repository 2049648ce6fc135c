package sandbox

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"
	"syscall"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"golang.org/x/sys/unix"

	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/seccomp"
)

// The versions of Landlock that brought what we use.
const (
	abiRename      = 2
	abiTruncate    = 3
	abiTCP         = 4
	abiDeviceIoctl = 5
	abiScopes      = 6
	abiUnixSockets = 9
)

func detect(ctx context.Context) Mechanism {
	go privateSettings() // The walk is needed soon, and takes about as long as the trial.
	namespaces := Mechanism{Kind: Namespaces, features: features{Seccomp: hasSeccomp()}}
	noNamespaces := try(ctx, namespaces)
	if noNamespaces == nil {
		return namespaces
	}
	reason := fmt.Sprintf("namespaces are not available (%v)", noNamespaces)
	if sysctl("kernel/apparmor_restrict_unprivileged_userns") == "1" {
		reason = "AppArmor forbids user namespaces here"
	}
	landlock, noLandlock := detectLandlock(ctx)
	if noLandlock != nil {
		return Mechanism{Kind: None, Reason: fmt.Sprintf("%s, and neither is Landlock (%v)", reason, noLandlock)}
	}
	landlock.Reason = reason
	return landlock
}

func detectLandlock(ctx context.Context) (Mechanism, error) {
	abi, err := ll.LandlockGetABIVersion()
	switch {
	case err != nil:
		return Mechanism{}, err
	case abi < abiRename:
		return Mechanism{}, errors.New("its first version forbids moving files between folders")
	case !hasSeccomp():
		return Mechanism{}, errors.New("it needs seccomp beside it")
	}
	m := landlockWith(features{Seccomp: true, Broker: canBroker(), ABI: abi})
	err = try(ctx, m)
	if err != nil && m.features.Broker {
		m = landlockWith(features{Seccomp: true, ABI: abi})
		err = try(ctx, m)
	}
	return m, err
}

func landlockWith(f features) Mechanism {
	m := Mechanism{Kind: Landlock, features: f}
	gap := func(open bool, text string) {
		if open {
			m.Gaps = append(m.Gaps, text)
		}
	}
	gap(true, "a claim can see that a hidden file exists, and its size and times")
	gap(true, "it can list your processes and their arguments, and change their priority")
	gap(true, "it shares /dev/shm and System V IPC with your other programs")
	gap(f.ABI < abiScopes, "it can signal your other processes, and outlive its step by killing its supervisor")
	gap(f.ABI < abiTruncate && !f.Broker, "it can empty files that it may not write")
	gap(f.ABI < abiTruncate && f.Broker, "it can empty files that it may only read")
	gap(!f.Broker, "it can change the modes and times of your files")
	gap(!f.Broker && f.ABI >= abiTCP, "it can accept connections, and reach any host on the proxy's port or an allowed one")
	gap(!f.Broker && f.ABI < abiTCP, "it can reach any host over TCP")
	return m
}

// try builds the confinement around no command.
func try(ctx context.Context, m Mechanism) error {
	c := stepPlan{Kind: m.Kind, Features: m.features, Rules: []rule{{Access: readable, Path: "/etc"}, {Access: readable, Path: "/sys"}}}
	_, err := c.run(ctx, process.Command{}, nil, nil)
	if err != nil {
		text := err.Error()
		for _, prefix := range []string{"cannot start the supervisor: ", buildFailure} {
			text = strings.TrimPrefix(text, prefix)
		}
		if errors.Is(err, syscall.ENOSPC) {
			text = "their number is limited"
		}
		return errors.New(text)
	}
	return nil
}

func hasSeccomp() bool {
	// With no program, a kernel that has filters complains about the address.
	return seccomp.Arch != 0 && errors.Is(unix.Prctl(unix.PR_SET_SECCOMP, unix.SECCOMP_MODE_FILTER, 0, 0, 0), unix.EFAULT)
}

// canBroker reports whether a process may take its child's files, which containers and Yama can forbid.
func canBroker() bool {
	if scope := sysctl("kernel/yama/ptrace_scope"); scope == "3" || scope == "2" && os.Geteuid() != 0 {
		return false
	}
	self, err := unix.PidfdOpen(os.Getpid(), 0)
	if err != nil {
		return false
	}
	defer unix.Close(self)
	taken, err := unix.PidfdGetfd(self, self, 0)
	return err == nil && unix.Close(taken) == nil
}

func sysctl(name string) string {
	value, _ := os.ReadFile("/proc/sys/" + name)
	return strings.TrimSpace(string(value))
}

func ownedByUser(path string) bool {
	var stat unix.Stat_t
	return unix.Stat(path, &stat) == nil && (os.Geteuid() == 0 || int(stat.Uid) == os.Geteuid() && int(stat.Gid) == os.Getegid())
}
