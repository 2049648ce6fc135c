package verdict

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file says when this machine is to blame for a miss: by a fact that recheck saw, or by a known failure in the output.

const (
	freeSpaceAdvice = "free some space ('recheck cache clear' may help), or point RECHECK_CACHE at a larger disk"
	memoryAdvice    = "run it with more memory, or with fewer claims at a time"
	limitAdvice     = "raise this machine's limit, or run fewer claims at a time"
	killedAdvice    = "see whether it crashed, or the machine ran out of memory"
)

// A fact is something that recheck itself saw get in a step's way. It makes any miss say nothing about the claim.
type fact struct {
	kind    obstacle.Kind
	subject string
	// ofStep continues "the command", for a step that failed.
	ofStep string
	// afterDrift continues "the replay differs,", for a step that carried on and left other outputs.
	afterDrift string
	// during continues "it was made", for one of those outputs.
	during string
	next   string
}

// factAgainst returns what got in a step's way, or nil. What the run that passed met too does not count.
func factAgainst(o *Observations, kind StepKind, step, passed *Step) *fact {
	during := func(kind obstacle.Kind, subject, words, next string) *fact {
		return &fact{kind, subject, "failed " + words, words, words, next}
	}
	if refusal := newRefusal(step, passed); refusal != nil {
		return during(obstacle.Host, refusal.Host, "after "+refusal.Error(), widenAdvice)
	}
	if absent := readObstacle(o, kind, step); absent != nil {
		return &fact{absent.Kind, absent.Subject, absent.Reason, "but the command " + absent.Reason, "while the command " + absent.Reason, absent.Next}
	}
	for _, withheld := range step.Withheld {
		if !passed.printed(withheld.Path) {
			return &fact{obstacle.Withheld, withheld.Path, "failed, and " + withheld.String(), "but " + withheld.String(), "while " + withheld.String(), widenAdvice}
		}
	}
	for _, name := range step.WithheldVariables {
		if !passed.printed(name) {
			return during(obstacle.Withheld, name, "without the variable "+name+", which the sandbox withholds", "pass it on with --pass-env "+name+`, or set it in the claim's "env"`)
		}
	}
	for _, name := range step.AbsentAnnexed {
		if !slices.Contains(passed.AbsentAnnexed, name) {
			return during(obstacle.Pointer, name, "for want of "+name+", whose content git-annex keeps outside the commit", "name the real file as an input")
		}
	}
	switch {
	case step.DiskFull:
		return during(obstacle.Resources, "", "with no space left on the disk", freeSpaceAdvice)
	case step.OutOfMemory:
		return during(obstacle.Resources, "", "while the kernel killed a process for want of memory", memoryAdvice)
	case step.OutOfProcesses:
		return during(obstacle.Resources, "", "while the limit on processes was reached", limitAdvice)
	}
	return nil
}

// Hindrance returns a fact that got in the way of a whole step, whether or not it went on, or nil. Its reason can stand alone.
// A Git LFS pointer is none, since the trace shows which outputs that reaches.
func Hindrance(o *Observations, step *Step) *obstacle.Error {
	others := *step
	others.Opened, others.AbsentAnnexed = Opened{}, nil
	if found := factAgainst(o, SetupStep, &others, &Step{}); found != nil {
		return obstacle.Of(found.kind, found.subject, "it was made "+found.during, found.next)
	}
	return nil
}

func (s *Step) output() knownfailure.Output {
	return knownfailure.Output{ExitCode: s.ExitCode, Stdout: s.Stdout, Stderr: s.Stderr}
}

// endingOf returns the known failure that a step's output ends in, or nil.
// One that the claim looks for does not count, nor one that the claim's own run printed on its way to passing.
func endingOf(o *Observations, kind StepKind, step *Step) *knownfailure.Failure {
	const cannotStart = 126
	sought, _ := Sought(o.Claim)
	return knownfailure.Ending(step.output(), func(line string) bool {
		survived := kind == ControlStep && o.Command.printed(line) && (step.ExitCode < cannotStart || step.ExitCode == o.Command.ExitCode)
		return survived || slices.ContainsFunc(sought, func(text string) bool {
			return strings.Contains(line, text) && knownfailure.Ending(knownfailure.Output{Stdout: text}, nil) != nil
		})
	})
}

// causeOf returns the known failure that explains why a step missed the claim, or nil. With the right exit code only a
// program's fatal error does: a pipe or a script hid that program's own code, and went on without its work.
func causeOf(o *Observations, kind StepKind, step *Step) *knownfailure.Failure {
	wanted := o.Claim.Expect.ExitCode
	if kind == SetupStep {
		wanted = 0
	}
	failure := endingOf(o, kind, step)
	switch {
	case failure == nil:
		return nil
	case failure.Kind == knownfailure.Crashed && kind == ControlStep: // A change to the evidence can cause that.
		return nil
	case step.ExitCode != wanted || failure.Fatal:
		return failure
	}
	return nil
}

// longestLine is how many characters of a line of output a reason quotes.
const longestLine = 300

// explain words a known failure. Its reason continues "the command".
func explain(o *Observations, f *knownfailure.Failure) *obstacle.Error {
	words, next := "failed: "+excerpt.Start(f.Line, longestLine), ""
	switch confined := o.Machine.Sandbox == sandbox.Namespaces; {
	case f.Kind == knownfailure.Module && f.Tool == "python" && o.Machine.ReplacesEditable:
		words = "failed to import a module, with the commit's files in place of those that 'pip install -e' installed"
		next = "commit what it imports, or have setup build it, as with 'pip install .'"
	case f.Kind == knownfailure.CrossDevice && confined:
		words, next = "failed, and the sandbox does not let it rename or hard-link from one of its folders to another; --sandbox=off allows it", widenAdvice
	case f.Kind == knownfailure.ReadOnly && confined:
		words, next = "failed, and the sandbox does not let it write beside its own folders, nor remove or rename them; --sandbox=off allows it", widenAdvice
	default:
		if known, ok := wordings[f.Kind]; ok {
			words, next = known.Reason+": "+excerpt.Start(f.Line, longestLine), known.Next
		}
	}
	return obstacle.Of(cmp.Or(wordings[f.Kind].Kind, obstacle.Failed), f.Name, words, next)
}

var wordings = map[knownfailure.Kind]obstacle.Error{
	knownfailure.Module:      {Kind: obstacle.Package, Reason: "lacks a package", Next: `install it, or name a lock or an image that has it in the claim's "environment"`},
	knownfailure.Library:     {Kind: obstacle.Package, Reason: "lacks a library", Next: `install it, or name a lock or an image that has it in the claim's "environment"`},
	knownfailure.Program:     {Kind: obstacle.Program, Reason: "needs a program that could not start", Next: "install it; needs.tools lets recheck look for it first"},
	knownfailure.Killed:      {Kind: obstacle.Killed, Reason: "ran a program that was killed", Next: killedAdvice},
	knownfailure.Crashed:     {Kind: obstacle.Killed, Reason: "ran a program that was killed", Next: killedAdvice},
	knownfailure.Memory:      {Kind: obstacle.Resources, Reason: "ran out of memory", Next: memoryAdvice},
	knownfailure.Disk:        {Kind: obstacle.Resources, Reason: "failed with no space left on the disk", Next: freeSpaceAdvice},
	knownfailure.Limit:       {Kind: obstacle.Resources, Reason: "reached a limit on processes or open files", Next: limitAdvice},
	knownfailure.Offline:     {Kind: obstacle.Package, Reason: "failed offline, for want of a package or model that its cache lacks", Next: "have setup download it, or name it as an input"},
	knownfailure.CrossDevice: {Reason: "could not move a file between two file systems", Next: "put TMPDIR and RECHECK_CACHE on one disk"},
	knownfailure.ReadOnly:    {Reason: "could not write on a read-only file system", Next: "have it write under {work}"},
}

// withHint adds to a DRIFT a known failure that the command printed and survived. It does not excuse the miss, but a reader should see it.
func withHint(o *Observations, d *Decision) *Decision {
	// A script that catches a failed import words it in its own way, often as a warning.
	survived := slices.DeleteFunc(o.Command.LastLines(), func(line string) bool {
		return len(knownfailure.Mentioned(knownfailure.Module, knownfailure.Output{Stdout: line})) == 0
	})
	if failure := endingOf(o, CommandStep, o.Command); failure != nil {
		survived = []string{failure.Line}
	}
	if len(survived) > 0 {
		d.Next = fmt.Sprintf("the command carried on after this, so see whether it is the cause: %s\n%s", excerpt.Start(survived[0], longestLine), d.Next)
	}
	return d
}

// lacksHistory reports whether a step's git asked for history that the
// checkout does not have. Its failure then says nothing about the claim.
func lacksHistory(o *Observations, step *Step) bool {
	return o.Machine.Shallow && len(knownfailure.Mentioned(knownfailure.History, step.output())) > 0
}

// metLeftovers reports whether a control's run may have failed only for being the second.
func metLeftovers(changed, first *Step) bool {
	return slices.ContainsFunc(knownfailure.Mentioned(knownfailure.Leftovers, changed.output()), func(text string) bool { return !first.printed(text) })
}
