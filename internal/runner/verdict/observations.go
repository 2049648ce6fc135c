package verdict

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/sandbox/proxy"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/knownfailure"
)

// Observations are all that recheck saw of one claim. The runner's stages add to them, and decide nothing.
type Observations struct {
	// Claim says what was expected.
	Claim   *claim.Manifest
	Machine Machine
	// Interrupted says that the user ended the run.
	Interrupted bool
	// Trouble is what kept recheck from going on, if anything.
	Trouble error

	// Pins are the pins as they were before anything ran.
	Pins []pin.Result
	// Quotations are the searches for the results' "stated", in the order of the results.
	Quotations []Quotation
	Setup      []*Step
	Command    *Step
	// ChangedPins lists the pinned paths that were different after the command. It counts once PinsRechecked is set.
	ChangedPins   []string
	PinsRechecked bool
	Replay        *Replay
	Controls      []*Control
	// Stored is sought once all else holds. SecondLook is taken if the command's output misses the claim.
	Stored     *Stored
	SecondLook *SecondLook
}

// Machine holds the facts about this machine and this checkout that can explain a failure.
type Machine struct {
	// Sandbox is what the commands ran in. It is empty until the sandbox is ready.
	Sandbox sandbox.Kind
	// Shallow says that the checkout lacks the commit's history.
	Shallow bool
	// LacksGPU says that the claim needs a GPU, and the machine shows none.
	LacksGPU bool
	// ReplacesEditable says that the commit's files stand in for what "pip install -e" installed.
	ReplacesEditable bool
}

// Step is one run of a command, as it was seen.
type Step struct {
	// Command is as the manifest has it, with its placeholders.
	Command []string
	// StartError, TimedOut and Signal each say that the command did not exit by itself. Otherwise ExitCode counts.
	StartError error
	TimedOut   bool
	Signal     string
	ExitCode   int
	Seconds    float64

	// Stdout and Stderr keep the head and tail of very long output.
	Stdout, Stderr string
	// Saw holds those texts of the claim's expectations that are in the whole of standard output.
	// SawAnchored does the same with the output's start and end counted as line breaks.
	Saw, SawAnchored map[string]bool
	// LinesMiss says, for each stdout_lines of the claim by its LinesKey, where the output departs from it, or "".
	LinesMiss map[string]string
	// Results holds a reading for each of the claim's results. It is nil if they were not read.
	Results []Reading

	// Refused lists the connections that the sandbox did not allow.
	Refused []proxy.Refusal
	// Withheld lists the paths that the step's last lines complain of and the sandbox hides, the latest first.
	Withheld []sandbox.Withheld
	// WithheldVariables lists the user's variables that its last lines name, and that the sandbox did not pass on.
	WithheldVariables []string
	// AbsentAnnexed lists the files that its last lines complain of, and whose content only git-annex could fetch.
	AbsentAnnexed []string
	// DiskFull says that the run's disk had no room when the step ended.
	DiskFull bool
	// OutOfMemory and OutOfProcesses say that the kernel killed a process, or refused a new one, while the step ran.
	OutOfMemory, OutOfProcesses bool

	// Files is what it opened and wrote in {checkout}, {inputs} and {work}, named as a manifest names them.
	Files  *trace.Files
	Opened Opened
	// Processes is nil unless the step was traced by process.
	Processes *trace.Processes
}

// Exited reports whether the command ended by itself.
func (s *Step) Exited() bool { return s.StartError == nil && !s.TimedOut && s.Signal == "" }

// LastLines returns the end of both streams, since test runners report errors on standard output.
func (s *Step) LastLines() []string {
	return slices.Concat(knownfailure.LastLines(s.Stdout), knownfailure.LastLines(s.Stderr))
}

func (s *Step) printed(text string) bool {
	return strings.Contains(s.Stdout, text) || strings.Contains(s.Stderr, text)
}

// Replay is the comparison of a step's outputs with the reference.
type Replay struct {
	// Report is nil if there was nothing to compare. NotMade or Symlinked then names the path at fault.
	Report             *compare.Report
	NotMade, Symlinked string
}

// Control is what was seen of one control.
type Control struct {
	Declared claim.Control
	// AfterCommand says that it starts from the state that the command left, and not from the one before.
	AfterCommand bool
	// OutsideChanged says that the command changed something that cannot be restored.
	OutsideChanged bool
	// NotMutated says why the declared change could not be made.
	NotMutated string

	Changed         *Step
	ChangedReplay   *Replay
	Unchanged       *Step
	UnchangedReplay *Replay
}
