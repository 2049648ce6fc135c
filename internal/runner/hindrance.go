package runner

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// lastLines is how much of a stream's end explains a failure. It leaves room for a stack trace.
const lastLines = 40

// lastWords returns the end of both streams, since test runners report errors on standard output.
func (s *Step) lastWords() string {
	end := func(stream string) string {
		lines := strings.Split(strings.TrimSpace(stream), "\n")
		return strings.Join(lines[max(0, len(lines)-lastLines):], "\n")
	}
	return end(s.Stdout) + "\n" + end(s.Stderr)
}

func (s *Step) printed(text string) bool {
	return strings.Contains(s.Stdout, text) || strings.Contains(s.Stderr, text)
}

// hindered explains a failure that this machine caused. It then neither refutes the claim nor counts as a control's.
func (s *session) hindered(kind stepKind, a *attempt) *Failure {
	succeeded := a.meets(s.claim.Expect)
	if kind == setupStep {
		succeeded = *a.ExitCode == 0
	}
	if succeeded && kind != controlStep {
		return nil
	}
	// What the same command met just as often on its way to passing is not why it fails now.
	passed := &Step{}
	if kind == controlStep && slices.Equal(a.Command, s.main.Command) {
		passed = &s.main.Step
	}
	if refusal := newRefusal(&a.Step, passed); refusal != nil {
		return refusedFailure("failed after ", refusal)
	}
	if succeeded {
		return nil
	}
	if h := s.hindranceTo(kind, &a.Step, passed); h != nil {
		return &Failure{Unverifiable, h.ofStep, h.next}
	}
	return nil
}

// A hindrance is worded as how a step ended, and as what follows a DRIFT of its outputs.
type hindrance struct{ ofStep, ofOutputs, next string }

func (s *session) hindranceTo(kind stepKind, step, passed *Step) *hindrance {
	if obstacle := s.obstacle(step, passed); obstacle != "" {
		return &hindrance{"failed, and " + obstacle, "but " + obstacle, widenAdvice}
	}
	switch {
	case kind == commandStep && s.lacksBuiltCode(step):
		const words = "failed to import a module, with the commit's files in place of those that 'pip install -e' installed"
		return &hindrance{words, "but the command " + words, "commit what it imports, or have setup build it, as with 'pip install .'"}
	case s.complains(step, passed, offlineMisses...):
		return &hindrance{"failed offline, for want of a package or model that its cache lacks",
			"but the command was offline, and lacked a package or model", "have setup download it, or name it as an input"}
	case s.complains(step, passed, diskFullMessages...) || hasNoRoom(s.folders.private):
		const words = "with no space left on the disk"
		return &hindrance{"failed " + words, words, freeSpaceAdvice}
	}
	return nil
}

// excuseDrift turns a DRIFT into UNVERIFIABLE if the machine lacks what the claim's command needs.
func (s *session) excuseDrift(drift *Failure) *Failure {
	switch {
	case s.lacksHistory(&s.main.Step):
		return &Failure{Unverifiable, drift.Reason + ", but it asked git for history that is not at hand",
			"run it from a full clone of the claim's repository; 'git fetch --unshallow' completes a shallow one"}
	case s.lacksGPU():
		return &Failure{Unverifiable, drift.Reason + ", but it needs " + s.claim.Needs.Hardware + " and this machine shows no GPU",
			"run it on a machine with one, or take this result as it is with --ignore-needs"}
	}
	return nil
}

// excuseOutputs turns a DRIFT of pins or of the replay into UNVERIFIABLE if this machine
// got in the command's way, since a command may carry on after an error.
func (s *session) excuseOutputs(err error) error {
	failure, ok := errors.AsType[*Failure](err)
	if !ok || failure.Verdict != Drift {
		return err
	}
	main, none := &s.main.Step, &Step{}
	if refusal := newRefusal(main, none); refusal != nil {
		return refusedFailure(failure.Reason+", after ", refusal)
	}
	if h := s.hindranceTo(commandStep, main, none); h != nil {
		return &Failure{Unverifiable, failure.Reason + ", " + h.ofOutputs, h.next}
	}
	if excused := s.excuseDrift(failure); excused != nil {
		return excused
	}
	return err
}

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

func refusedFailure(lead string, refusal error) *Failure {
	return &Failure{Unverifiable, lead + refusal.Error(), widenAdvice}
}

// complains reports whether a step ends with one of the error messages, which nobody looked for.
func (s *session) complains(step, passed *Step, messages ...string) bool {
	words := step.lastWords()
	return slices.ContainsFunc(messages, func(message string) bool {
		return strings.Contains(words, message) && !passed.printed(message) && !anyContains(s.claim.sought(), message)
	})
}

// obstacle says what the sandbox kept a step from doing with files, or returns "".
func (s *session) obstacle(step, passed *Step) string {
	if s.sandbox == nil {
		return ""
	}
	for _, line := range slices.Backward(strings.Split(step.lastWords(), "\n")) {
		if obstacle, found := s.sandbox.Obstacle(line); found && !passed.printed(obstacle.Path) {
			return obstacle.String()
		}
	}
	if s.result.Confinement.Kind != sandbox.Namespaces {
		return ""
	}
	switch {
	case s.complains(step, passed, "ross-device link"):
		return "the sandbox does not let it rename or hard-link from one of its folders to another; --sandbox=off allows it"
	case s.complains(step, passed, "ead-only file system"):
		return "the sandbox does not let it write beside its own folders, nor remove or rename them; --sandbox=off allows it"
	}
	return ""
}

// offlineMisses are how cargo, Maven, npm and Hugging Face's client, when told to stay offline, say
// that they needed a download. In the sandbox their caches start empty.
var offlineMisses = []string{
	"you're using offline mode", "but --offline was specified", "in offline mode and the artifact", "code ENOTCACHED",
	"LocalEntryNotFoundError", "find them in the cached files", "find it in the cached files",
}

// relayedEnds are how a shell or env passes on that its program could not start, or was killed.
// Only the exit code together with its message counts.
var relayedEnds = map[int][]string{
	126: {"Permission denied", "cannot execute", "bad interpreter", "Exec format error"},
	127: {"not found", "No such file", "error while loading shared libraries"},
	132: {"Illegal instruction"},
	134: {"Aborted"},
	135: {"Bus error"},
	137: {"Killed"},
	139: {"Segmentation fault"},
	143: {"Terminated"},
}

// reportedEnd is how make and Python's subprocess module, which have one exit code for every failure, name their program's.
// A crash is left out, since a failed assertion is how many checks in C say no.
var reportedEnd = lazyregexp.New(`^g?make(?:\[\d+\])?: \*\*\* \[.*\] (?:Error (12[67]|13[27]|143)\b|Illegal instruction|Killed|Terminated)` +
	`|^subprocess\.CalledProcessError: .* (?:returned non-zero exit status (12[67]|13[27]|143)\b|died with <Signals\.SIG(?:ILL|KILL|TERM))`)

// innerEnd returns the exit code of the program whose failure ended the command, or else the line that says it was killed.
func (a *attempt) innerEnd(lines []string) (code int, killed string) {
	for _, line := range lines {
		if found := reportedEnd().FindStringSubmatch(line); found != nil && *a.ExitCode != 0 {
			if code, err := strconv.Atoi(found[1] + found[2]); err == nil {
				return code, ""
			}
			return 0, line
		}
	}
	return *a.ExitCode, ""
}

// crashed reports whether a shell passed on its program's own abort or bad access, which a change to the evidence can cause.
func (a *attempt) crashed() bool { return slices.Contains([]int{134, 135, 139}, *a.ExitCode) }

// relayedEnd gives a program inside a script the account that it would get as the command itself.
func (a *attempt) relayedEnd() *Failure {
	const firstSignal = 129
	lines := strings.Split(a.lastWords(), "\n")
	code, killed := *a.ExitCode, ""
	if relayedEnds[code] == nil {
		code, killed = a.innerEnd(lines)
	}
	if killed != "" {
		return &Failure{Unverifiable, "a program that the command ran was killed: " + killed, killedAdvice}
	}
	for _, line := range slices.Backward(lines) {
		if !slices.ContainsFunc(relayedEnds[code], func(message string) bool { return strings.Contains(line, message) }) {
			continue
		}
		if code >= firstSignal {
			return &Failure{Unverifiable, fmt.Sprintf("a program that the command ran was killed (exit code %d): %s", code, line), killedAdvice}
		}
		return &Failure{Unverifiable, fmt.Sprintf("a program that the command needs could not start (exit code %d): %s", code, line),
			"install it; needs.tools lets recheck look for it first"}
	}
	return nil
}
