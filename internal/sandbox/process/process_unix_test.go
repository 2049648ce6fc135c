//go:build unix

package process

import (
	"bufio"
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"
)

// TestMain lets the test binary play the parts that a shell cannot play everywhere.
func TestMain(m *testing.M) {
	self, _ := os.Executable()
	switch os.Getenv("PART") {
	case "detach": // Leaves behind a process in a new session that holds the output open.
		child := exec.Command("sleep", "600")
		child.Stdout, child.SysProcAttr = os.Stdout, &syscall.SysProcAttr{Setsid: true}
		if child.Start() == nil {
			fmt.Println(child.Process.Pid)
		}
		syscall.Exit(0)
	case "caller":
		_, _ = Run(context.Background(), Command{Args: []string{"sh", "-c", `PART=detach "$0"; sleep 600`, self}, Stdout: os.Stdout})
	default:
		m.Run()
	}
}

func shell(t *testing.T, script string) Command {
	t.Helper()
	self, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	return Command{Args: []string{"sh", "-c", script, self}, Dir: t.TempDir()}
}

func alive(t *testing.T, pid string) bool {
	t.Helper()
	id, err := strconv.Atoi(strings.TrimSpace(pid))
	if err != nil {
		t.Fatalf("no process id in %q", pid)
	}
	return syscall.Kill(id, 0) == nil
}

func TestOutcomes(t *testing.T) {
	for script, want := range map[string]Outcome{
		"exit 0":                      {},
		"exit 137":                    {ExitCode: 137},
		"kill -KILL $$":               {ExitCode: -1, Signal: "SIGKILL"},
		"kill -TERM 0":                {ExitCode: -1, Signal: "SIGTERM"},
		"read line":                   {ExitCode: 1},
		"(: </dev/tty) || exit 7":     {ExitCode: 7},
		"(: >&3) || exit 8":           {ExitCode: 8},
		"(exit 3 &) ; sleep 0.05; :;": {},
	} {
		got, err := Run(t.Context(), shell(t, script))
		got.Duration = 0
		if err != nil || got != want {
			t.Errorf("%s: got %+v, %v; want %+v", script, got, err, want)
		}
	}
}

func TestArgumentsAndEnvironmentArriveExactly(t *testing.T) {
	var out bytes.Buffer
	_, err := Run(t.Context(), Command{
		Args:   []string{"sh", "-c", `printf '%s|' "$1" "$2" "$A" "${GOMAXPROCS-unset}"; echo err >&2`, "sh", "$A *", "\xff"},
		Env:    []string{"A=first", "A=last"},
		Stdout: &out, Stderr: &out,
	})
	if want := "$A *|\xff|last|unset|err\n"; err != nil || out.String() != want {
		t.Errorf("got %q, %v; want %q", out.String(), err, want)
	}
}

func TestStartFailuresNameTheCause(t *testing.T) {
	dir := t.TempDir()
	for name, text := range map[string]string{"orphan": "#!/no/such/shell\n", "bare": "echo\n"} {
		if err := os.WriteFile(filepath.Join(dir, name), []byte(text), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	if err := os.WriteFile(filepath.Join(dir, "data"), nil, 0o644); err != nil {
		t.Fatal(err)
	}
	for want, c := range map[string]Command{
		"names no program":          {},
		"NUL":                       {Args: []string{"sh", "a\x00"}},
		"not found on PATH":         {Args: []string{"sh"}, Env: []string{"PATH=" + dir}},
		`"./gone" was not found`:    {Args: []string{"./gone"}, Dir: dir},
		"not executable":            {Args: []string{"./data"}, Dir: dir},
		"interpreter that it names": {Args: []string{"orphan"}, Dir: dir, Env: []string{"PATH=."}},
		"no #! line":                {Args: []string{"./bare"}, Dir: dir},
		"cannot enter":              {Args: []string{"sh"}, Dir: filepath.Join(dir, "gone")},
	} {
		_, err := Run(t.Context(), c)
		if err == nil || !strings.Contains(err.Error(), want) || errors.Is(err, ErrNotFound) != strings.Contains(want, "not found") {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}

func TestDetachedDescendantsEndWithTheirOwnStep(t *testing.T) {
	ctx, cancel := context.WithCancel(t.Context())
	read, write := io.Pipe()
	neighbour := shell(t, `PART=detach "$0"; sleep 600`)
	neighbour.Stdout = write
	ended := make(chan error)
	go func() {
		_, err := Run(ctx, neighbour)
		ended <- err
	}()
	theirs, _ := bufio.NewReader(read).ReadString('\n')

	var ours bytes.Buffer
	c := shell(t, `PART=detach "$0"`)
	c.Stdout = &ours
	if _, err := Run(t.Context(), c); err != nil || alive(t, ours.String()) {
		t.Errorf("a detached child outlived its step (%v)", err)
	}
	if !alive(t, theirs) {
		t.Error("the end of one step killed a child of another")
	}
	cancel()
	if err := <-ended; !errors.Is(err, context.Canceled) || alive(t, theirs) {
		t.Errorf("after a cancellation: %v, alive: %v", err, alive(t, theirs))
	}
}

func TestTimeout(t *testing.T) {
	c := shell(t, `trap '' TERM; sleep 600 & wait`)
	c.Timeout = 50 * time.Millisecond
	if got, err := Run(t.Context(), c); err != nil || !got.TimedOut || got.ExitCode != -1 {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDescendantsEndWhenTheCallerIsKilled(t *testing.T) {
	self, _ := os.Executable()
	caller := exec.Command(self)
	caller.Env = append(os.Environ(), "PART=caller")
	out, _ := caller.StdoutPipe()
	if err := caller.Start(); err != nil {
		t.Fatal(err)
	}
	pid, _ := bufio.NewReader(out).ReadString('\n')
	_ = caller.Process.Kill()
	_ = caller.Wait()
	for tries := 0; alive(t, pid); tries++ {
		if tries == 3000 {
			t.Fatal("a detached child outlived the caller")
		}
		time.Sleep(10 * time.Millisecond)
	}
}

func TestLosingTheSupervisorIsAnError(t *testing.T) {
	_, err := Run(t.Context(), shell(t, `kill -KILL $PPID`))
	if err == nil || !strings.Contains(err.Error(), "supervisor ended early") {
		t.Errorf("got %v", err)
	}
}

type slowWriter struct {
	total int
	err   error
}

func (w *slowWriter) Write(p []byte) (int, error) {
	time.Sleep(2 * time.Millisecond)
	w.total += len(p)
	return len(p), w.err
}

func TestNoOutputIsLostSilently(t *testing.T) {
	c := shell(t, `head -c 1000000 /dev/zero; sleep 600 &`)
	slow := &slowWriter{}
	c.Stdout = slow
	if _, err := Run(t.Context(), c); err != nil || slow.total != 1000000 {
		t.Errorf("got %d bytes, %v", slow.total, err)
	}
	c.Stdout = &slowWriter{err: syscall.ENOSPC}
	if _, err := Run(t.Context(), c); !errors.Is(err, syscall.ENOSPC) {
		t.Errorf("got %v, want a full disk", err)
	}
}

func BenchmarkRun(b *testing.B) {
	for b.Loop() {
		if _, err := Run(b.Context(), Command{Args: []string{"true"}}); err != nil {
			b.Fatal(err)
		}
	}
}
