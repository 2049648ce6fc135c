package verdict

import (
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file is the only one in the runner that reads meaning into the words of an error message.

// A knownFailure is a fault of this machine that a step ran into.
type knownFailure struct {
	// ofStep continues "the command", for a step that failed.
	ofStep string
	// afterDrift continues "the replay differs,", for a step that carried on and left other outputs.
	afterDrift string
	next       string
}

const freeSpaceAdvice = "free some space ('recheck cache clear' may help), or point RECHECK_CACHE at a larger disk"

// machineFailure looks for a known failure in a step. What the run that passed printed too does not count.
func machineFailure(o *Observations, kind StepKind, step, passed *Step) *knownFailure {
	if refused := refusedBySandbox(o, step, passed); refused != "" {
		return &knownFailure{"failed, and " + refused, "but " + refused, widenAdvice}
	}
	switch {
	case kind == CommandStep && o.Machine.ReplacesEditable && complains(o, step, &Step{}, "ModuleNotFoundError", "ImportError"):
		const words = "failed to import a module, with the commit's files in place of those that 'pip install -e' installed"
		return &knownFailure{words, "but the command " + words, "commit what it imports, or have setup build it, as with 'pip install .'"}
	case complains(o, step, passed, offlineMisses...):
		return &knownFailure{"failed offline, for want of a package or model that its cache lacks",
			"but the command was offline, and lacked a package or model", "have setup download it, or name it as an input"}
	case step.DiskFull || complains(o, step, passed, diskFullMessages...):
		const words = "with no space left on the disk"
		return &knownFailure{"failed " + words, words, freeSpaceAdvice}
	}
	return nil
}

// complains reports whether a step ends with one of the error messages, and the claim does not look for it.
func complains(o *Observations, step, passed *Step, messages ...string) bool {
	end := strings.Join(step.LastLines(), "\n")
	sought, _ := Sought(o.Claim)
	return slices.ContainsFunc(messages, func(message string) bool {
		return strings.Contains(end, message) && !passed.printed(message) &&
			!slices.ContainsFunc(sought, func(text string) bool { return strings.Contains(text, message) })
	})
}

// refusedBySandbox says what the sandbox kept a step from doing with files, or returns "".
func refusedBySandbox(o *Observations, step, passed *Step) string {
	for _, withheld := range step.Withheld {
		if !passed.printed(withheld.Path) {
			return withheld.String()
		}
	}
	switch {
	case o.Machine.Sandbox != sandbox.Namespaces:
	case complains(o, step, passed, "ross-device link"):
		return "the sandbox does not let it rename or hard-link from one of its folders to another; --sandbox=off allows it"
	case complains(o, step, passed, "ead-only file system"):
		return "the sandbox does not let it write beside its own folders, nor remove or rename them; --sandbox=off allows it"
	}
	return ""
}

// diskFullMessages are how programs on each system word a full disk, less the first letter, whose case varies.
var diskFullMessages = []string{"o space left on device", "isk quota exceeded", "not enough space on the disk"}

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
func innerEnd(step *Step, lines []string) (code int, killed string) {
	for _, line := range lines {
		if found := reportedEnd().FindStringSubmatch(line); found != nil && step.ExitCode != 0 {
			if code, err := strconv.Atoi(found[1] + found[2]); err == nil {
				return code, ""
			}
			return 0, line
		}
	}
	return step.ExitCode, ""
}

// crashed reports whether a shell passed on its program's own abort or bad access, which a change to the evidence can cause.
func crashed(step *Step) bool { return slices.Contains([]int{134, 135, 139}, step.ExitCode) }

// relayedEnd gives a program inside a script the account that it would get as the command itself.
func relayedEnd(step *Step) *obstacle.Error {
	const firstSignal = 129
	lines := step.LastLines()
	code, killed := step.ExitCode, ""
	if relayedEnds[code] == nil {
		code, killed = innerEnd(step, lines)
	}
	if killed != "" {
		return obstacle.New("a program that the command ran was killed: "+killed, killedAdvice)
	}
	for _, line := range slices.Backward(lines) {
		if !slices.ContainsFunc(relayedEnds[code], func(message string) bool { return strings.Contains(line, message) }) {
			continue
		}
		if code >= firstSignal {
			return obstacle.New(fmt.Sprintf("a program that the command ran was killed (exit code %d): %s", code, line), killedAdvice)
		}
		return obstacle.New(fmt.Sprintf("a program that the command needs could not start (exit code %d): %s", code, line),
			"install it; needs.tools lets recheck look for it first")
	}
	return nil
}

// missingHistoryMessages are how git says, in lower case, that it lacks a commit or a tag.
var missingHistoryMessages = []string{
	"unknown revision or path not in the working tree", "fatal: bad object", "fatal: bad revision",
	"fatal: invalid object name", "fatal: not a valid object name", "fatal: not a valid commit name",
	"fatal: invalid revision range", "exists on disk, but not in", "fatal: no names found", "fatal: no tags can describe",
}

// lacksHistory reports whether a step's git asked for history that the
// checkout does not have. Its failure then says nothing about the claim.
func lacksHistory(o *Observations, step *Step) bool {
	said := strings.ToLower(step.Stderr + step.Stdout)
	return o.Machine.Shallow && slices.ContainsFunc(missingHistoryMessages, func(message string) bool {
		return strings.Contains(said, message)
	})
}

// leftoverMessages are how programs word running into what an earlier run left.
var leftoverMessages = []string{"ile exists", "already exists", "already in use", "irectory not empty"}

// metLeftovers reports whether a control's run may have failed only for being the second.
func metLeftovers(changed, first *Step) bool {
	return slices.ContainsFunc(leftoverMessages, func(message string) bool {
		return changed.printed(message) && !first.printed(message)
	})
}
