package process

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

// traced runs a script in a folder that holds a, b, data/c and a link to that.
func traced(t *testing.T, script string, timeout time.Duration) Outcome {
	t.Helper()
	top, err := filepath.EvalSymlinks(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	var said bytes.Buffer
	command := Command{Args: []string{"sh", "-c", "mkdir data; echo 1 > a; echo 2 > b; echo 3 > data/c; ln -s data/c link"}, Dir: top, Stderr: &said}
	if _, err := Run(t.Context(), command); err != nil {
		t.Fatal(err)
	}
	command.Args[2], command.Timeout, command.Trace = script, timeout, &trace.Request{Roots: []trace.Root{{Dir: top, Name: "."}}}
	outcome, err := Run(t.Context(), command)
	if err != nil || !outcome.Processes.Whole() {
		t.Fatalf("%v, %+v\n%s", err, outcome.Processes, &said)
	}
	return outcome
}

// story words what each program did to the files of the root, and how it ended.
func story(processes *trace.Processes) string {
	ops := strings.Fields("read write append update close move remove list ask miss")
	var lines []string
	for _, p := range processes.All {
		words := []string{p.Args[0] + ":"}
		for _, e := range p.Events {
			switch {
			case trace.IsPipe(e.Path):
				words = append(words, ops[e.Op]+" pipe,")
			case !filepath.IsAbs(e.Path) && e.Path != "." && e.Path != trace.Stdout:
				words = append(words, strings.TrimSuffix(ops[e.Op]+" "+e.Path+" "+e.From, " ")+",")
			}
		}
		lines = append(lines, strings.Join(append(words, fmt.Sprint(p.Ending.ExitCode, p.Ending.Signal)), " "))
	}
	return strings.Join(lines, "; ")
}

func TestTraceSaysWhatEachProcessDid(t *testing.T) {
	for script, want := range map[string]string{
		"cat a a link absent; true":      "cat: read a, read data/c, miss absent, 1",
		"cd data; cat ../b c":            "cat: read b, read data/c, 0",
		"test -f a; test -f z; echo */*": "sh: ask a, miss z, ",
		"echo data/*":                    "list data, ",
		"echo > a; echo >> b; : <> link": "sh: write a, append b, update data/c, 0",
		"echo > n; read x < b":           "sh: write n, close n, read b, 0",
		"echo > absent/n":                "sh: miss absent/n, ",
		"cat a | sort > n; true":         "cat: write pipe, read a, 0",
		"sort < b | cat > n; true":       "sort: read b, write pipe, 0",
		"mv a n; true":                   "move n a, 0",
		"ln a n; true":                   "read a, write n, close n, 0",
		"rm link; true":                  "remove link, 0",
		"sh -c 'exit 3'; true":           "; sh: 3",
		"sh -c 'kill -SEGV $$'; true":    "; sh: 0SIGSEGV",
		"exec sh -c 'exit 4'":            "sh: 4; sh: 4",
		"sh -c 'kill -STOP $$' & sleep 0.1; while kill -CONT $!; do sleep 0.01; done; cat a": "cat: read a, 0",
	} {
		if got := story(traced(t, script, 0).Processes); !strings.Contains(got, want) {
			t.Errorf("%s:\ngot  %s\nwant %s", script, got, want)
		}
	}
}

func TestAFileThatAShellOpensForAProgramIsThatProgramsAlone(t *testing.T) {
	all := traced(t, "cd data; sort < c; true", 0).Processes.All
	shell, sort := story(&trace.Processes{All: all[:1]}), all[1]
	if strings.Contains(shell, "read data/c") || sort.Dir != "data" || sort.Parent != 0 || sort.Forked {
		t.Errorf("got %s, and %+v", shell, sort)
	}
}

func TestATracedCommandEndsAtItsTimeoutWithItsTrace(t *testing.T) {
	outcome := traced(t, "cat a; sleep 600 & sleep 600", 2*time.Second)
	all := outcome.Processes.All
	if !outcome.TimedOut || !strings.Contains(story(outcome.Processes), "cat: read a, 0") || !all[len(all)-1].Ending.Unfinished {
		t.Errorf("got %+v: %s", outcome, story(outcome.Processes))
	}
}

func TestACommandThatTracesIsSaidToBeDisturbed(t *testing.T) {
	const inside = "RECHECK_TEST_TRACES"
	if os.Getenv(inside) != "" {
		outcome, err := Run(t.Context(), Command{Args: []string{"true"}, Trace: &trace.Request{}})
		fmt.Println(outcome.ExitCode, outcome.Processes.Incomplete, err)
		return
	}
	var said bytes.Buffer
	outcome, err := Run(t.Context(), Command{
		Args: []string{os.Args[0], "-test.run=^" + t.Name() + "$"}, Env: append(os.Environ(), inside+"=1"), Stdout: &said, Trace: &trace.Request{},
	})
	if err != nil || !outcome.Processes.Disturbed || outcome.Processes.Whole() {
		t.Errorf("got %+v, %v", outcome.Processes, err)
	}
	// A traced process can have no second tracer, so the inner command shows what happens where tracing is forbidden.
	if want := "0 processes cannot be traced here: ptrace is not allowed <nil>"; !strings.Contains(said.String(), want) {
		t.Errorf("got %q, want %q", &said, want)
	}
}
