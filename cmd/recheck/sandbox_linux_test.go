package main

import (
	"context"
	"errors"
	"net"
	"os"
	"os/exec"
	"strings"
	"sync"
	"testing"

	ll "github.com/landlock-lsm/go-landlock/landlock/syscall"
	"github.com/rogpeppe/go-internal/testscript"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/sandboxtest"
	"github.com/recheck/recheck/internal/testutil/testneed"
)

// In the scenarios, "recheck test-act ACTION ARGUMENT" tries something. "recheck test-without
// namespaces|sandbox COMMAND..." and "recheck test-with-gpu COMMAND..." run it as on another machine.
func init() {
	switch {
	case len(os.Args) > 2 && os.Args[1] == "test-act":
		sandboxtest.Act(os.Args[2:])
	case len(os.Args) > 3 && os.Args[1] == "test-without":
		sandboxtest.Without(os.Args[2], os.Args[3:])
	case len(os.Args) > 2 && os.Args[1] == "test-with-gpu":
		sandboxtest.WithGPU(os.Args[2:])
	}
	scriptConditions["sandbox"] = sync.OnceValues(hasNamespaces)
	scriptConditions["landlock"] = hasLandlock
	scriptCommands["listen"] = listenCommand
	scriptCommands["gocache"] = gocacheCommand
}

func TestSandboxAsOrdinaryUser(t *testing.T) {
	t.Parallel()
	sandboxtest.AsOrdinaryUser(t, "^TestScenarios$/^sandbox$", "testdata/sandbox")
}

// hasOrLacks makes what would skip a scenario fail it where every test must run.
func hasOrLacks(lacking string) (bool, error) {
	if lacking != "" && testneed.Required() {
		return false, errors.New(lacking)
	}
	return lacking == "", nil
}

func hasNamespaces() (bool, error) {
	return hasOrLacks(sandbox.Detect(context.Background(), sandbox.Auto).Reason)
}

func hasLandlock() (bool, error) {
	if abi, _ := ll.LandlockGetABIVersion(); abi < 3 {
		return hasOrLacks("this kernel has no Landlock, or an early one")
	}
	return true, nil
}

// listenCommand serves an empty page on a loopback port or a Unix socket, and sets a variable to its address.
func listenCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "listen tcp|unix VARIABLE")
	address := "127.0.0.1:0"
	if args[0] == "unix" {
		dir, err := os.MkdirTemp("", "") // The scenario's own folder has too long a name.
		ts.Check(err)
		ts.Defer(func() { _ = os.RemoveAll(dir) })
		address = dir + "/socket"
	}
	listener, err := net.Listen(args[0], address)
	ts.Check(err)
	ts.Defer(func() { listener.Close() })
	go sandboxtest.Answer(listener)
	ts.Setenv(args[1], listener.Addr().String())
}

// gocacheCommand gives a scenario the build cache that the tests were built with.
func gocacheCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 0, "gocache")
	folder, err := exec.Command("go", "env", "GOCACHE").Output()
	ts.Check(err)
	ts.Setenv("GOCACHE", strings.TrimSpace(string(folder)))
}
