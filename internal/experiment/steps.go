package experiment

import (
	"cmp"
	"maps"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// A Step is one of several commands that run in turn, on the same files. One that fails does not stop the others.
type Step struct {
	Command []string
	// Folder is where it starts, from the checkout's top. Env adds to its variables.
	Folder string
	Env    map[string]string
}

// EachStep returns the run of each step. A command that has no steps is its own only one.
func (r *Run) EachStep() []*Run {
	if len(r.Steps) == 0 {
		return []*Run{r}
	}
	return r.Steps
}

// Join returns the run that some steps make up. It has failed only if every step has. Its outputs are still to be collected.
func Join(steps []*Run) *Run {
	first := steps[0]
	if len(steps) == 1 {
		return first
	}
	joined := &Run{Steps: steps, Began: first.Began, Refused: map[string]int{}}
	var files []*trace.Files
	var processes []*trace.Processes
	for _, step := range steps {
		joined.Command, joined.Seconds = append(joined.Command, step.Command...), joined.Seconds+step.Seconds
		joined.Stdout, joined.Stderr = joined.Stdout+step.Stdout, joined.Stderr+step.Stderr
		joined.Pointers = append(joined.Pointers, step.Pointers...)
		for host := range maps.Keys(step.Refused) {
			joined.Refused[host] += step.Refused[host]
		}
		files, processes = append(files, step.Files), append(processes, step.Processes)
	}
	joined.Files, joined.Processes = trace.JoinFiles(files), trace.JoinProcesses(processes)
	for _, step := range steps {
		if step.Processes == nil && joined.Processes != nil { // It did not start, so it did nothing.
			step.Files, step.Processes = cmp.Or(step.Files, &trace.Files{}), &trace.Processes{}
		}
	}
	if !slices.ContainsFunc(steps, func(step *Run) bool { return step.Failure == nil }) {
		joined.Failure, joined.Known = first.Failure, first.Known
	}
	return joined
}

// stepsBehind returns the steps that wrote a file, or one that went into it. Without a lineage, all may have.
func (r *Run) stepsBehind(name string) []*Run {
	ancestry, known := r.Lineage().Of(name)
	return slices.DeleteFunc(slices.Clone(r.EachStep()), func(step *Run) bool {
		return known && len(r.Steps) > 0 && name != trace.Stdout && !step.Files.HasWritten(name) && !slices.ContainsFunc(ancestry.Made, step.Files.HasWritten)
	})
}

// hindranceOf returns a fact that got in the way of a step behind a file, or nil.
func (r *Run) hindranceOf(name string) (found *obstacle.Error) {
	for _, step := range r.stepsBehind(name) {
		found = cmp.Or(found, step.Hindrance)
	}
	return found
}

// MissedPaths lists the paths that a step sought in vain, did not make afterwards, and named at the end of what it printed. The last comes first.
func MissedPaths(step *Run) (missed []string) {
	if step.Processes == nil {
		return nil
	}
	said := strings.Join(slices.Concat(knownfailure.LastLines(step.Stdout), knownfailure.LastLines(step.Stderr)), "\n")
	said = strings.ReplaceAll(said, `\\`, `\`) // A message may quote a path as code does.
	var events []trace.Event
	for _, p := range step.Processes.All {
		// A build tool looks for each target, though one such as "all" is no file.
		events = append(events, slices.DeleteFunc(slices.Clone(p.Events), func(e trace.Event) bool {
			return e.Op == trace.Miss && runsOneOf(&p, buildTools) && !strings.ContainsAny(e.Path, "./")
		})...)
	}
	slices.SortFunc(events, func(a, b trace.Event) int { return cmp.Compare(b.At, a.At) })
	seen := set{}
	for _, e := range events {
		base := path.Base(e.Path)
		// Python looks everywhere for the source that a traceback quotes.
		isQuoted := KindOf(base) == Script && (strings.Contains(said, base+`", line`) || strings.Contains(said, base+" in ") || strings.Contains(said, base+":") && path.Ext(base) == ".pyx")
		if e.Op == trace.Miss && !seen[e.Path] && !strings.HasPrefix(e.Path, MissedImport) && HoldsWord(said, base) && !isQuoted && KindOf(base) != Litter {
			missed = append(missed, e.Path)
		}
		for name := e.Path; !seen[name] && (name == e.Path || e.Op != trace.Miss); name = path.Dir(name) {
			seen[name] = true
		}
	}
	return missed
}
