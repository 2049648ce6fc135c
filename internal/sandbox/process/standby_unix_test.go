//go:build unix

package process

import (
	"context"
	"errors"
	"strings"
	"syscall"
	"testing"
	"time"
)

func startedAhead(t *testing.T) Supervisor {
	t.Helper()
	s := Supervisor{Name: plainSupervisor}
	var err error
	s.Standby, err = s.Start()
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func TestStandbyGetsItsFilesWithTheJob(t *testing.T) {
	var stdout, stderr strings.Builder
	const script = `echo out; echo err >&2; for fd in 3 4 5 6 7 8 9; do (true >&$fd) 2>/dev/null && echo "$fd is open"; done; exit 3`
	outcome, err := startedAhead(t).Run(t.Context(), Command{Args: []string{"sh", "-c", script}, Stdout: &stdout, Stderr: &stderr})
	if err != nil || outcome.ExitCode != 3 || stdout.String() != "out\n" || stderr.String() != "err\n" {
		t.Errorf("got %+v, %v, with %q and %q", outcome, err, stdout.String(), stderr.String())
	}
}

func TestStandbyEndsIfItsCommandNeverStarts(t *testing.T) {
	s := startedAhead(t)
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := s.Run(ctx, Command{Args: []string{"true"}}); !errors.Is(err, context.Canceled) {
		t.Fatalf("got %v", err)
	}
	for deadline := time.Now().Add(time.Minute); s.Standby.process.Signal(syscall.Signal(0)) == nil; time.Sleep(time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("it still waits")
		}
	}
}
