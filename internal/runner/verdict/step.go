package verdict

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/claim"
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
}

// JudgeStep holds a step against an expectation, the replay aside.
func JudgeStep(o *Observations, kind StepKind, step *Step, expect claim.Expect) JudgedStep {
	if found := obstacleTo(o, kind, step); found != nil {
		return JudgedStep{Misses: []string{found.Reason}, Obstacle: found}
	}
	return JudgedStep{Misses: misses(step, expect)}
}

func meets(step *Step, expect claim.Expect) bool { return len(misses(step, expect)) == 0 }

func misses(step *Step, expect claim.Expect) []string {
	misses := []string{} // a list in JSON, even when empty
	if step.ExitCode != expect.ExitCode {
		misses = append(misses, fmt.Sprintf("expected exit code %d, saw %d", expect.ExitCode, step.ExitCode))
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

// obstacleTo finds a failure that this machine caused. Such a failure neither refutes the claim nor counts as a control's.
func obstacleTo(o *Observations, kind StepKind, step *Step) *obstacle.Error {
	if found := unfinished(step, o.Claim.Timeout); found != nil {
		if len(step.Refused) > 0 {
			return obstacle.New(found.Reason+", after "+step.Refused[0].Error(), widenAdvice)
		}
		return found
	}
	succeeded := meets(step, o.Claim.Expect)
	if kind == SetupStep {
		succeeded = step.ExitCode == 0
	}
	if succeeded && kind != ControlStep {
		return nil
	}
	// What the same command met just as often on its way to passing is not why it fails now.
	passed := &Step{}
	if kind == ControlStep && slices.Equal(step.Command, o.Command.Command) {
		passed = o.Command
	}
	if refusal := newRefusal(step, passed); refusal != nil {
		return obstacle.New("failed after "+refusal.Error(), widenAdvice)
	}
	if succeeded {
		return nil
	}
	if absent := readObstacle(o, kind, step); absent != nil {
		return absent
	}
	if cause := machineFailure(o, kind, step, passed); cause != nil {
		return obstacle.New(cause.ofStep, cause.next)
	}
	return nil
}

const killedAdvice = "see whether it crashed, or the machine ran out of memory"

// unfinished explains a command that did not exit by itself.
func unfinished(step *Step, timeout time.Duration) *obstacle.Error {
	switch {
	case step.StartError != nil:
		return obstacle.New(fmt.Sprintf("could not start: %v", step.StartError), "install the program, or mend its path in the manifest")
	case step.TimedOut:
		return obstacle.New(fmt.Sprintf("timed out after %s", timeout),
			"use a faster machine, or raise needs.seconds or timeout_seconds in the manifest")
	case step.Signal != "":
		return obstacle.New("was killed by "+step.Signal, killedAdvice)
	}
	return nil
}

// newRefusal returns a connection that was refused more often than in the run that passed.
func newRefusal(step, passed *Step) error {
	for _, refusal := range step.Refused {
		if refusal.Times > timesRefused(passed, refusal.Host) {
			return refusal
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
