package verdict

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/claim"
)

func TestDriftNeedsEvidence(t *testing.T) {
	const noModule, fullDisk = "ModuleNotFoundError: No module named 'scipy'", "cache not saved: No space left on device"
	agrees, moved, absent := Reading{Observed: "0.87", Agrees: true}, Reading{Observed: "0.67"}, Reading{Problem: "nothing"}
	for _, c := range []struct {
		when    string
		command *Step
		// results is nil for a claim that has none. The control declares exit code 1.
		results []Reading
		want    Verdict
		reason  string
	}{
		{"a module is missing", exited(1, "", noModule), nil, Unverifiable, "lacks a package"},
		{"a pipe hides that", exited(0, "", noModule), nil, Unverifiable, "lacks a package"},
		{"a pipe passes that on", exited(0, "loading\n"+noModule, ""), nil, Unverifiable, "lacks a package"},
		{"the output is wrong beside that", exited(0, "no", noModule), nil, Unverifiable, "lacks a package"},
		{"the output is wrong beside a warning", exited(0, "no", "warning: "+noModule), nil, Drift, "missed expect"},
		{"the output is wrong beside a full disk's words", exited(0, "", fullDisk), nil, Drift, "missed expect"},
		{"it goes on to a failed assertion", exited(1, "", noModule+"\nAssertionError"), nil, Drift, "missed expect"},
		{"it aborts", exited(134, "", "Aborted"), nil, Drift, "missed expect"},
		{"the kernel killed a process", &Step{OutOfMemory: true}, nil, Unverifiable, "for want of memory"},

		{"the results agree", exited(0, "ok", ""), []Reading{agrees}, Match, ""},
		{"a result differs", exited(0, "ok", fullDisk), []Reading{agrees, moved}, Drift, "differs from the published one"},
		{"it differs with a control's exit code", exited(1, "ok", ""), []Reading{moved}, Drift, "differs from the published one"},
		{"it differs after a pipe hid a missing program", exited(0, "ok", "sh: 1: csvcut: not found"), []Reading{moved}, Unverifiable, "could not start"},
		{"it differs, and then a module is missing", exited(1, "ok", noModule), []Reading{moved}, Drift, "differs from the published one"},
		{"it differs with another exit code", exited(2, "ok", ""), []Reading{moved}, Unverifiable, "exit code 2"},
		{"it differs on a full disk", &Step{DiskFull: true}, []Reading{moved}, Unverifiable, "no space left"},
		{"a result is not produced", exited(0, "ok", ""), []Reading{agrees, absent}, Unverifiable, "did not produce"},
		{"it dies in unknown words", exited(1, "", "Paket nicht gefunden"), []Reading{absent}, Unverifiable, "did not produce"},
		{"it fails after its result", exited(1, "ok", ""), []Reading{agrees}, Unverifiable, "exit code 1"},
		{"it lacks a module after its result", exited(1, "", noModule), []Reading{agrees}, Unverifiable, "lacks a package"},
		{"expected text is missed", exited(0, "no", ""), []Reading{agrees}, Drift, "missed expect"},
	} {
		o := passing()
		o.Command, o.Claim.Results = c.command, make([]claim.Result, len(c.results))
		o.Command.Results = c.results
		if got := Decide(o); got.Verdict != c.want || !strings.Contains(got.Reason, c.reason) {
			t.Errorf("when %s: got %s (%s), want %s (%s)", c.when, got.Verdict, got.Reason, c.want, c.reason)
		}
	}
}

func TestAControlThatEndsInAKnownFailureNeedsEvidenceOfItsOwn(t *testing.T) {
	for _, c := range []struct {
		expect claim.Expect
		counts bool
	}{
		{claim.Expect{ExitCode: 1}, false},
		{claim.Expect{ExitCode: 1, StdoutLacks: []string{"ok"}}, false},
		{claim.Expect{ExitCode: 1, StdoutContains: []string{"loading"}}, false},
		{claim.Expect{ExitCode: 1, StdoutContains: []string{"wrong"}}, true},
	} {
		o := passing()
		control := o.Controls[0]
		control.Declared.Expect, control.Changed = c.expect, exited(1, "loading wrong", "MemoryError")
		o.Command.Saw["loading"], control.Changed.Saw["loading"], control.Changed.Saw["wrong"] = true, true, true
		if got := JudgeControl(o, control); got.OK() != c.counts || !c.counts && !strings.Contains(got.Misses[0], "ran out of memory") {
			t.Errorf("%+v: got %+v", c.expect, got)
		}
	}
}
