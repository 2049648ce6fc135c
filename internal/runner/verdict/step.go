package verdict

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/sandbox/process"
	"github.com/recheck/recheck/internal/sandbox/proxy"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// StepKind says which of a claim's commands a step is.
type StepKind int

// The kinds of step, in the order in which they run.
const (
	SetupStep StepKind = iota
	CommandStep
	ControlStep
)

// A JudgedStep is a step held against an expectation.
type JudgedStep struct {
	// Misses says how the step fell short, each as what was expected and what was seen.
	Misses []string
	// Obstacle is set if the step ended in a way that says nothing about the claim. Its
	// reason continues "the command", and is also the only miss.
	Obstacle *obstacle.Error
	// Failure is set if there is no Obstacle, and a known failure of the machine explains why the step missed
	// the claim. Its reason continues "the command". Known is that failure.
	Failure *obstacle.Error
	Known   *knownfailure.Failure
}

// JudgeStep holds a step of setup or of a control against an expectation, the replay aside.
func JudgeStep(o *Observations, kind StepKind, step *Step, expect claim.Expect) JudgedStep {
	return judged(o, kind, step, misses(step, expect))
}

// JudgeClaim holds a run of the command against the claim's expect and results.
func JudgeClaim(o *Observations, kind StepKind, step *Step) JudgedStep {
	return judged(o, kind, step, claimMisses(o.Claim, step))
}

func judged(o *Observations, kind StepKind, step *Step, misses []string) JudgedStep {
	succeeded := len(claimMisses(o.Claim, step)) == 0
	if kind == SetupStep {
		succeeded = step.ExitCode == 0
	}
	if found := obstacleTo(o, kind, step, succeeded); found != nil {
		return JudgedStep{Misses: []string{found.Reason}, Obstacle: found}
	}
	j := JudgedStep{Misses: misses}
	if !succeeded {
		j.Known = causeOf(o, kind, step)
	}
	if j.Known != nil {
		j.Failure = explain(o, j.Known)
	}
	return j
}

func meets(step *Step, expect claim.Expect) bool { return len(misses(step, expect)) == 0 }

func claimMisses(m *claim.Manifest, step *Step) []string {
	return append(misses(step, m.Expect), resultMisses(m, step)...)
}

func misses(step *Step, expect claim.Expect) []string {
	misses := []string{} // a list in JSON, even when empty
	if step.ExitCode != expect.ExitCode {
		misses = append(misses, fmt.Sprintf("expected exit code %d, saw %d", expect.ExitCode, step.ExitCode))
	}
	misses = append(misses, textMisses(step, expect)...)
	switch {
	case expect.Results == "" || slices.ContainsFunc(step.Results, Reading.Moved):
	case slices.ContainsFunc(step.Results, func(r Reading) bool { return r.Agrees }):
		misses = append(misses, "expected a result to move, but each that was produced still agrees")
	default:
		misses = append(misses, "expected a result to move, but none was produced")
	}
	return misses
}

// LinesKey names a stdout_lines in Step.LinesMiss.
func LinesKey(lines []string) string { return strings.Join(append([]string{"lines"}, lines...), "\n") }

func textMisses(step *Step, expect claim.Expect) (misses []string) {
	if miss, held := step.LinesMiss[LinesKey(expect.StdoutLines)]; expect.StdoutLines != nil && (miss != "" || !held) {
		misses = append(misses, cmp.Or(miss, "expected stdout to be stdout_lines, but it was not held against them"))
	}
	for _, text := range expect.StdoutContains {
		if !step.Saw[text] {
			misses = append(misses, fmt.Sprintf("expected stdout to contain %q, but it does not", text))
		}
	}
	for _, text := range expect.StdoutAnchored {
		// One miss is enough for a text that stdout_contains holds without its anchors.
		missed := func(part string) bool {
			return !step.Saw[part] && strings.Trim(part, "\n") == strings.Trim(text, "\n")
		}
		if !step.SawAnchored[text] && !slices.ContainsFunc(expect.StdoutContains, missed) {
			misses = append(misses, fmt.Sprintf("expected stdout to contain %q, with its start and end as line breaks, but it does not", text))
		}
	}
	for _, text := range expect.StdoutLacks {
		if step.Saw[text] {
			misses = append(misses, fmt.Sprintf("expected stdout to lack %q, but it is there", text))
		}
	}
	return misses
}

// obstacleTo finds a fact of this machine that got in a step's way. The step then neither refutes the claim nor counts as a control's.
func obstacleTo(o *Observations, kind StepKind, step *Step, succeeded bool) *obstacle.Error {
	if found := unfinished(step, o.Claim.Timeout); found != nil {
		if len(step.Refused) > 0 {
			return obstacle.Of(found.Kind, found.Subject, found.Reason+", after "+step.Refused[0].Error(), widenAdvice)
		}
		return found
	}
	// What the same command met just as often on its way to passing is not why it fails now.
	passed := &Step{}
	if kind == ControlStep && slices.Equal(step.Command, o.Command.Command) {
		passed = o.Command
	}
	if succeeded && (kind != ControlStep || newRefusal(step, passed) == nil) {
		return nil
	}
	if found := factAgainst(o, kind, step, passed); found != nil {
		return obstacle.Of(found.kind, found.subject, found.ofStep, found.next)
	}
	return nil
}

// unfinished explains a command that did not exit by itself.
func unfinished(step *Step, timeout time.Duration) *obstacle.Error {
	switch {
	case step.StartError != nil:
		kind := obstacle.NotStarted
		if errors.Is(step.StartError, process.ErrNotExecutable) {
			kind = obstacle.NotExecutable
		}
		return obstacle.Of(kind, step.Command[0], fmt.Sprintf("could not start: %v", step.StartError), "install the program, or mend its path in the manifest")
	case step.TimedOut:
		return obstacle.Of(obstacle.TimedOut, "", fmt.Sprintf("timed out after %s", timeout),
			"use a faster machine, or raise needs.seconds or timeout_seconds in the manifest")
	case step.Signal != "":
		return obstacle.Of(obstacle.Killed, "", "was killed by "+step.Signal, killedAdvice)
	}
	return nil
}

// newRefusal returns a connection that was refused more often than in the run that passed.
func newRefusal(step, passed *Step) *proxy.Refusal {
	for _, refusal := range step.Refused {
		if refusal.Times > timesRefused(passed, refusal.Host) {
			return &refusal
		}
	}
	return nil
}

func timesRefused(step *Step, host string) int {
	for _, refusal := range step.Refused {
		if refusal.Host == host {
			return refusal.Times
		}
	}
	return 0
}

// unmetNeed names what the claim's command needed and did not get here.
func unmetNeed(o *Observations) *obstacle.Error {
	switch {
	case lacksHistory(o, o.Command):
		return obstacle.New("it asked git for history that is not at hand",
			"run it from a full clone of the claim's repository; 'git fetch --unshallow' completes a shallow one")
	case o.Machine.LacksGPU:
		return obstacle.New("it needs "+o.Claim.Needs.Hardware+" and this machine shows no GPU",
			"run it on a machine with one, or take this result as it is with --ignore-needs")
	}
	return nil
}

// Sought lists the texts of every expectation of a claim, so that one pass over the output serves them all.
func Sought(m *claim.Manifest) (texts, anchored []string) {
	texts, anchored = slices.Concat(m.Expect.StdoutContains, m.Expect.StdoutLacks), m.Expect.StdoutAnchored
	for _, control := range m.Controls {
		texts = slices.Concat(texts, control.Expect.StdoutContains, control.Expect.StdoutLacks)
		anchored = slices.Concat(anchored, control.Expect.StdoutAnchored)
	}
	return texts, anchored
}
