package verdict

import (
	"errors"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/proxy"
)

func exited(code int, stdout, stderr string) *Step {
	return &Step{Command: []string{"check"}, ExitCode: code, Stdout: stdout, Stderr: stderr, Saw: map[string]bool{"ok": strings.Contains(stdout, "ok")}}
}

// passing is what is seen of a claim that holds, and whose control fails as it declares.
func passing() *Observations {
	control := claim.Control{Mutate: &claim.Mutation{File: "data.csv"}, Expect: claim.Expect{ExitCode: 1}}
	return &Observations{
		Claim: &claim.Manifest{
			ID: "mean", Command: []string{"check"}, Timeout: time.Minute, Expect: claim.Expect{StdoutContains: []string{"ok"}},
			Setup: [][]string{{"build"}}, Pins: []claim.Pin{{Path: "data.csv"}}, Controls: []claim.Control{control},
		},
		Pins:  []pin.Result{{Path: "data.csv", OK: true}},
		Setup: []*Step{{Command: []string{"build"}}}, Command: exited(0, "ok", ""), PinsRechecked: true, Stored: &Stored{},
		Controls: []*Control{{Declared: control, Changed: exited(1, "", "")}},
	}
}

func replayed(o *Observations, report compare.Report) {
	o.Claim.Replay, o.Replay = &claim.Replay{}, &Replay{Report: &report}
}

func TestDecide(t *testing.T) {
	refusal := []proxy.Refusal{{Host: "example.org:443", Times: 1}}
	for _, c := range []struct {
		when   string
		change func(o *Observations)
		want   Verdict
		reason string
	}{
		{"all is as declared", func(*Observations) {}, Match, ""},
		{"the replay matches", func(o *Observations) { replayed(o, compare.Report{Verdict: compare.Match}) }, Match, ""},
		{"the command passes after a refused connection", func(o *Observations) { o.Command.Refused = refusal }, Match, ""},

		{"a pin fails", func(o *Observations) { o.Pins[0].OK, o.Pins[0].Problem = false, "another digest" }, Drift, "pin data.csv: another digest"},
		{"the command changes a pinned file", func(o *Observations) { o.ChangedPins = []string{"data.csv"} }, Drift, PinChanged},
		{"the exit code is wrong", func(o *Observations) { o.Command.ExitCode = 1 }, Drift, "missed expect"},
		{"a text is missing", func(o *Observations) { o.Command = exited(0, "no", "") }, Drift, "missed expect"},
		{"the replay differs", func(o *Observations) { replayed(o, compare.Report{Verdict: compare.Drift}) }, Drift, "differs from its reference"},
		{"the outputs were not made", func(o *Observations) { o.Replay = &Replay{NotMade: "out"} }, Drift, "did not make out"},

		{"the control passes", func(o *Observations) { o.Controls[0].Changed = exited(0, "ok", "") }, Unproven, "did not show"},
		{"the control cannot be made", func(o *Observations) { o.Controls[0].NotMutated = "absent" }, Unproven, "did not show"},
		{"the control times out", func(o *Observations) { o.Controls[0].Changed.TimedOut = true }, Unproven, "did not show"},
		{"the control fails for a full disk", func(o *Observations) { o.Controls[0].Changed.DiskFull = true }, Unproven, "did not show"},
		{"the control's unchanged run is missing", func(o *Observations) { o.Controls[0].AfterCommand = true }, Unproven, "did not show"},
		{"the control fails unchanged too", func(o *Observations) {
			o.Controls[0].AfterCommand, o.Controls[0].Unchanged = true, exited(1, "", "")
		}, Unproven, "did not show"},
		{"a derived control misbehaves", func(o *Observations) { replayed(o, compare.Report{Verdict: compare.Unproven}) }, Unproven, "derived control"},

		{"the user interrupts", func(o *Observations) { o.Interrupted, o.Command.ExitCode = true, 1 }, Unverifiable, "interrupted"},
		{"recheck has trouble of its own", func(o *Observations) { o.Trouble = errors.New("cannot restore") }, Unverifiable, "cannot restore"},
		{"setup fails", func(o *Observations) { o.Setup[0].ExitCode = 2 }, Unverifiable, "setup step 1 (build) failed"},
		{"the command cannot start", func(o *Observations) { o.Command.StartError = errors.New("no such program") }, Unverifiable, "could not start"},
		{"the command times out", func(o *Observations) { o.Command.TimedOut = true }, Unverifiable, "timed out after 1m0s"},
		{"the command is killed", func(o *Observations) { o.Command.Signal = "SIGKILL" }, Unverifiable, "killed by SIGKILL"},
		{"it fails on a full disk", func(o *Observations) { o.Command.ExitCode, o.Command.DiskFull = 1, true }, Unverifiable, "no space left"},
		{"it fails after a refused connection", func(o *Observations) { o.Command.ExitCode, o.Command.Refused = 1, refusal }, Unverifiable, "example.org"},
		{"it fails on a withheld path", func(o *Observations) {
			o.Command.ExitCode, o.Command.Withheld = 1, []sandbox.Withheld{{Path: "/data"}}
		}, Unverifiable, "--allow-read /data"},
		{"it fails without its GPU", func(o *Observations) { o.Command.ExitCode, o.Machine.LacksGPU = 1, true }, Unverifiable, "no GPU"},
		{"it asks a shallow checkout for history", func(o *Observations) {
			o.Command, o.Machine.Shallow = exited(128, "", "fatal: bad object 1234"), true
		}, Unverifiable, "history"},
		{"its shell finds no program", func(o *Observations) { o.Command = exited(127, "", "sh: 1: Rscript: not found") }, Unverifiable, "could not start"},
		{"the reference is invalid", func(o *Observations) {
			replayed(o, compare.Report{Verdict: compare.Invalid, InvalidSides: []string{compare.Reference}})
		}, Unverifiable, "reference is invalid"},
		{"the replay differs on a full disk", func(o *Observations) {
			replayed(o, compare.Report{Verdict: compare.Drift})
			o.Command.DiskFull = true
		}, Unverifiable, "no space left"},

		// Nothing passes on what was not seen.
		{"no pin was checked", func(o *Observations) { o.Pins = nil }, Unverifiable, "not checked to the end"},
		{"setup did not run", func(o *Observations) { o.Setup = nil }, Unverifiable, "not checked to the end"},
		{"the command did not run", func(o *Observations) { o.Command = nil }, Unverifiable, "not checked to the end"},
		{"the pins were not checked again", func(o *Observations) { o.PinsRechecked = false }, Unverifiable, "not checked to the end"},
		{"the replay was not compared", func(o *Observations) { o.Claim.Replay = &claim.Replay{} }, Unverifiable, "not checked to the end"},
		{"no control ran", func(o *Observations) { o.Controls = nil }, Unverifiable, "not checked to the end"},
	} {
		o := passing()
		c.change(o)
		if got := Decide(o); got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("when %s: got %s (%s), want %s (%s)", c.when, got.Verdict, got.Reason, c.want, c.reason)
		}
	}
}
