package knownfailure

import (
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"
)

type message struct {
	name string
	out  Output
	// want is the kind, and then the name if there is one.
	want string
}

func realMessages(t *testing.T) (messages []message) {
	t.Helper()
	archive, err := txtar.ParseFile("testdata/messages.txtar")
	if err != nil {
		t.Fatal(err)
	}
	for _, file := range archive.Files {
		heading := strings.SplitN(file.Name, " ", 4)
		m := message{name: heading[0], out: Output{Stderr: string(file.Data)}, want: heading[3]}
		if heading[1] == "stdout" {
			m.out = Output{Stdout: string(file.Data)}
		}
		m.out.ExitCode, err = strconv.Atoi(heading[2])
		if err != nil {
			t.Fatal(err)
		}
		messages = append(messages, m)
	}
	return messages
}

func classify(out Output) string {
	if f := Ending(out, nil); f != nil {
		return strings.TrimSpace(string(f.Kind) + " " + f.Name)
	}
	for _, kind := range []Kind{History, Leftovers} {
		if len(Mentioned(kind, out)) > 0 {
			return string(kind)
		}
	}
	return "none"
}

func TestWhatRealProgramsPrint(t *testing.T) {
	for _, m := range realMessages(t) {
		if got := classify(m.out); got != m.want {
			t.Errorf("%s: got %s, want %s", m.name, got, m.want)
		}
		onWindows := Output{m.out.ExitCode, strings.ReplaceAll(m.out.Stdout, "\n", "\r\n"), strings.ReplaceAll(m.out.Stderr, "\n", "\r\n")}
		if got := classify(onWindows); got != m.want {
			t.Errorf("%s with CRLF: got %s, want %s", m.name, got, m.want)
		}
	}
}

func TestEveryRowHasARealMessage(t *testing.T) {
	messages := realMessages(t)
	for i, r := range table {
		if !slices.ContainsFunc(messages, func(m message) bool {
			return strings.Fields(m.want)[0] == string(r.kind) && slices.ContainsFunc(LastLines(m.out.Stdout+m.out.Stderr), patterns()[i]().MatchString)
		}) {
			t.Errorf("no message in testdata has the row %s", r.line)
		}
	}
}

func TestAFailureThatTheProgramSurvivedExplainsNothing(t *testing.T) {
	const assertion = "Traceback (most recent call last):\n  File \"fit.py\", line 9, in <module>\nAssertionError: wrong sum\n"
	for _, m := range realMessages(t) {
		if m.out.Stderr == "" || m.want == string(History) || m.want == string(Leftovers) {
			continue
		}
		if got := classify(Output{ExitCode: 1, Stderr: m.out.Stderr + assertion}); got != "none" {
			t.Errorf("%s, and then an assertion: got %s", m.name, got)
		}
	}
}

func TestWordsThatAreNoFailureOfTheMachine(t *testing.T) {
	for _, out := range []Output{
		{1, "", "warning: font cache not saved: No space left on device"},
		{1, "", "WARNING: ModuleNotFoundError: No module named 'tqdm'"},
		{1, "", "no progress bar: No module named 'tqdm'\nthe mean is wrong"},
		{1, "cache: No space left on device", "AssertionError"},
		{1, "", "row not found"},
		{1, "Killed in action: 12", ""},
		{1, "3 wrong rows in the cached files", ""},
		{1, "", "cat: scores.csv: No such file or directory"},
		{1, "", "cat: scores.csv: Permission denied"},
		{1, "", "Terminated"},
		{127, "", ""},
		{1, "", "Out of memory!\n" + strings.Repeat("row\n", lastLines)},
	} {
		if got := classify(out); got != "none" {
			t.Errorf("%+v: got %s", out, got)
		}
	}
}

func TestHarmlessLinesArePassedOver(t *testing.T) {
	out := Output{1, "", "Out of memory!\nsh: 1: tput: not found"}
	if got := Ending(out, func(line string) bool { return strings.Contains(line, "tput") }); got == nil || got.Kind != Memory {
		t.Errorf("got %+v", got)
	}
}

func TestComplainsOfPath(t *testing.T) {
	for line, want := range map[string]PathComplaint{
		"cat: /data/a: No such file or directory":                         {},
		"java.nio.file.NoSuchFileException: /data/a":                      {},
		"PermissionError: [Errno 13] Permission denied: '/data/a'":        {Denied: true},
		"mkdir: cannot create directory ‘/data/a’: Read-only file system": {Denied: true, ReadOnly: true},
	} {
		if got, ok := ComplainsOfPath(line); !ok || got != want {
			t.Errorf("%s: got %+v, %v", line, got, ok)
		}
	}
	if _, ok := ComplainsOfPath("wrote /data/a"); ok {
		t.Error("a line that only names a path is no complaint")
	}
}
