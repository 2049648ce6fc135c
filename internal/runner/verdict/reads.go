package verdict

import (
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file has the rules that rest on which files a step opened.

// Opened is what follows from a step's trace, once it is held against the commit and the manifest.
type Opened struct {
	// Undeclared lists the committed files that the step opened, and the manifest's reads leaves out.
	Undeclared []string
	// Pointers lists the Git LFS pointers that it read in place of their content.
	Pointers []string
	// ReferencePointer is a Git LFS pointer in the reference that its outputs are held against, or "".
	ReferencePointer string
	// CutHistory says that it had Git walk commits, in a checkout that lacks the earlier ones.
	CutHistory bool
	// Mutated says, for each traced file that a control mutates, whether the step opened or wrote it.
	Mutated map[string]bool
}

// mainRun returns the steps of setup and the command, as far as they have run.
func mainRun(o *Observations) []*Step {
	return slices.DeleteFunc(append(slices.Clone(o.Setup), o.Command), func(step *Step) bool { return step == nil })
}

func allSteps(o *Observations) []*Step {
	steps := mainRun(o)
	for _, c := range o.Controls {
		steps = append(steps, c.Changed, c.Unchanged)
	}
	return slices.DeleteFunc(steps, func(step *Step) bool { return step == nil })
}

// judgeReads refuses a run that opened a committed file which the manifest's reads leaves out.
func judgeReads(o *Observations) *Decision {
	var names []string
	for _, step := range allSteps(o) {
		names = append(names, step.Opened.Undeclared...)
	}
	if len(names) == 0 {
		return nil
	}
	slices.Sort(names)
	return unverifiable("the claim opened "+someOf(slices.Compact(names))+`, which its "reads" leaves out`,
		"if that is meant, 'recheck pin --reads "+o.Claim.ID+"' refreshes the list")
}

// someOf names the first few of a list.
func someOf(names []string) string { return excerpt.List(names, 5) }

// Untraced says why not all that the steps opened is known, or returns "".
func Untraced(o *Observations) string {
	for _, step := range allSteps(o) {
		if step.Files != nil && !step.Files.Whole() {
			return step.Files.Incomplete
		}
	}
	return ""
}

// judgeLostReads keeps a claim with reads from passing if this machine can trace, and yet lost part of a trace.
// On a system that never traces, the result only says that the list was not checked.
func judgeLostReads(o *Observations) *Decision {
	why := Untraced(o)
	if why == "" || o.Claim.Reads == nil || !trace.Supported {
		return nil
	}
	return unverifiable(`the claim's "reads" could not be checked: `+why, "run it again with fewer claims at a time, or raise that limit with sysctl")
}

// readObstacle finds content that a step asked for and this checkout lacks. That makes a miss
// of the step, or a difference in its outputs, say nothing about the claim. Its reason continues "the command".
func readObstacle(o *Observations, kind StepKind, step *Step) *obstacle.Error {
	const fetchAdvice = `set "lfs": true in the manifest, or name the real file as an input`
	pointers, cutHistory := step.Opened.Pointers, step.Opened.CutHistory
	switch kind {
	case CommandStep:
		for _, setup := range o.Setup { // It may have passed a pointer on.
			pointers = slices.Concat(pointers, setup.Opened.Pointers)
		}
	case ControlStep: // What the main run met on its way to passing is not why this one fails.
		for _, passed := range mainRun(o) {
			pointers = slices.DeleteFunc(slices.Clone(pointers), func(name string) bool { return slices.Contains(passed.Opened.Pointers, name) })
			cutHistory = cutHistory && !passed.Opened.CutHistory
		}
	}
	switch {
	case len(pointers) > 0:
		return obstacle.Of(obstacle.Pointer, pointers[0], "read a Git LFS pointer in place of the content of "+someOf(slices.Compact(slices.Sorted(slices.Values(pointers)))), fetchAdvice)
	case kind == CommandStep && o.Replay != nil && step.Opened.ReferencePointer != "":
		return obstacle.Of(obstacle.Pointer, step.Opened.ReferencePointer, "was held against a Git LFS pointer in place of the content of "+step.Opened.ReferencePointer, fetchAdvice)
	case cutHistory:
		return obstacle.Of(obstacle.Withheld, ".git", "asked git for history that is not at hand",
			"run it from a full clone of the claim's repository; 'git fetch --unshallow' completes a shallow one")
	}
	return nil
}

// unfairReads says why a control shows nothing, if its run read the mutated file and the main run never did.
// The main run's result then came from somewhere else, such as a stored copy. A doubt counts against the control.
func unfairReads(o *Observations, c *Control) string {
	if c.Declared.Mutate == nil || c.Changed == nil {
		return ""
	}
	file, whole := c.Declared.Mutate.File, true
	for _, step := range mainRun(o) {
		if step.Opened.Mutated[file] {
			return ""
		}
		whole = whole && step.Files.Whole()
	}
	switch used, traced := c.Changed.Opened.Mutated[file]; {
	case used && whole:
		return fmt.Sprintf("it read %s and the claim's own run never did, so that run's result does not come from it", file)
	case used, traced && whole && !c.Changed.Files.Whole():
		return fmt.Sprintf("the claim's own run was not seen to read %s, and part of a trace was lost", file)
	}
	return ""
}
