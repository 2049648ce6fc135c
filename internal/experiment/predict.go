package experiment

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file spares a survey one run. The first run begins without the files that the code plainly writes. If it makes them
// all, and could not have gone another way with them in place, it is also the run without the results.

// keepsOld matches the ways in which code adds to a file, or has a build tool decide whether to make it.
var keepsOld = lazyregexp.New(`>>|["'](?:a[bt]?\+?|rb?\+b?)["']|\bappend *= *T|\btee +-a|sqlite|shelve|\b(?:make|snakemake|ninja|dvc|nextflow)\b`)

// Predicted lists the committed files that the steps' scripts name as their outputs, where a trace can then show that this was right.
func (s Survey) Predicted() []string {
	code := ""
	for _, step := range s.Steps {
		code += strings.Join(step.Command, " ") + "\n"
	}
	// A script that another names is taken to run too.
	for started, more := (set{}), true; more; {
		mentions := MentionsIn(code)
		found := where(s.Commit.Scripts(), func(name string) bool { return !started[name] && mentions.Names(name) })
		started.add(found...)
		code, more = code+WithoutComments(s.Commit.TextOf(found)), len(found) > 0
	}
	if !trace.Supported || keepsOld().MatchString(code) {
		return nil
	}
	mentions, kept := MentionsIn(code), setOf(slices.Concat(s.Named, s.Given)...)
	return where(s.Commit.Names, func(name string) bool {
		return mentions.Writes(name) && !kept[name] && !IsLitter(name) && !s.Commit.IsScript(name) && len(s.Commit.EndingIn(path.Base(name))) == 1
	})
}

// Stands reports whether a first run that began without some predicted files shows all that one with them would have.
func (s Survey) Stands(first *Surveyed) bool {
	run := first.First
	if len(first.predicted) == 0 {
		return true
	}
	if !run.Processes.Whole() || s.wasForced(run) || len(where(first.predicted, run.Made)) < len(first.predicted) || len(ObstaclesOf(s.Commit, run).FailedScripts()) > 0 {
		return false
	}
	predicted, mayAsk := setOf(first.predicted...), asksFirst().MatchString(s.Commit.CodeOf(run))
	return run.Failure == nil && !slices.ContainsFunc(run.Processes.All, func(p trace.Process) bool {
		return slices.ContainsFunc(p.Events, func(e trace.Event) bool {
			return mayAsk && (e.Op == trace.Miss && predicted[e.Path] || e.Op == trace.List && e.Path != "." && slices.ContainsFunc(s.Commit.inFolder[e.Path], predicted.has))
		})
	})
}
