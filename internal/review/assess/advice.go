package assess

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/rsource"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// An Adviser says what the reviewer can try.
type Adviser struct {
	// Solved says that the environment was solved, and OnMachine that there is none.
	Solved, OnMachine bool
	// Absent lists the packages that solving looked for in vain.
	Absent []string
}

// A FailedRun is a run of the command that did not finish.
type FailedRun struct {
	*experiment.Run
	// ForeignPath is a path of the authors' own that it missed, and NamedIn the script that names it.
	ForeignPath, NamedIn string
	// FinishedBefore says that the command finished while the published results were in place.
	FinishedBefore bool
	Log            string
}

// OnFailure says what to try after the command failed.
func (a Adviser) OnFailure(run FailedRun) (next []string) {
	if run.Failure.Kind == obstacle.Host {
		return []string{"if you trust that host, allow it with --allow-host " + run.Failure.Subject}
	}
	if run.ForeignPath != "" {
		next = append(next, "the code names "+run.ForeignPath+" in "+run.NamedIn+", which is the authors' own; change it with --patch FILE, made by 'git diff'")
	}
	switch kind := run.Failure.Kind; {
	case run.Known != nil && run.Known.Name != "":
		next = append(next, a.onPackage(run.Known))
	case kind == obstacle.TimedOut:
		next = append(next, "give it longer with --timeout")
	case kind == obstacle.NotStarted && len(run.Command) == 1 && strings.ContainsRune(run.Command[0], ' '):
		next = append(next, "no shell reads the command; give its words apart, or put sh -c before it")
	case run.Failure.Next != "":
		next = append(next, run.Failure.Next)
	case run.FinishedBefore:
		next = append(next, "it finished while the published results were in place, so it needs one of them before making it; keep that one with --given")
	case a.OnMachine && len(next) == 0:
		next = append(next, "if this machine's packages are too new or too few, --solve takes those of the results' day")
	}
	return append(next, "read "+run.Log+" in the dossier; repair the code with --patch FILE, or give another command after --")
}

// onPackage names the package that would likely supply what is missing.
func (a Adviser) onPackage(missing *knownfailure.Failure) string {
	name, _, _ := strings.Cut(missing.Name, ".")
	if missing.Kind == knownfailure.Module && missing.Tool == "r" {
		name = "r-" + strings.ToLower(missing.Name)
	}
	if slices.Contains(a.Absent, strings.ToLower(name)) && missing.Tool == "r" {
		return "the channel has no " + name + "; " + rsource.NameAMirror + ", or its Git repository with --add OWNER/REPOSITORY"
	}
	if slices.Contains(a.Absent, strings.ToLower(name)) {
		return "the channel has no " + name + "; if another package has " + missing.Name + ", name it with --add, or else install it in the command or with --patch FILE"
	}
	if a.Solved {
		return "add the package that has " + missing.Name + ", likely with --add " + name
	}
	return "--solve makes an environment of the results' day; if that lacks " + missing.Name + " too, try --add " + name
}

// usesPackages reports whether a result that differs was made in a language whose packages change.
func usesPackages(f *record.File) bool {
	return f.Class == record.Different && !slices.Contains([]string{".sh", ".awk", ".go"}, path.Ext(f.MadeBy))
}

// OnFiles says what to try about the results that did not reproduce, and about what was in their way.
func OnFiles(r *record.Review, obstacles []*obstacle.Error) (next []string) {
	of := func(class record.Class) bool {
		return r.Count(func(f *record.File) bool { return f.Class == class }) > 0
	}
	add := func(applies bool, advice string) {
		if applies && advice != "" && !slices.Contains(next, advice) {
			next = append(next, advice)
		}
	}
	for _, found := range obstacles {
		add(found.Next != "", strings.TrimPrefix(found.Subject+": "+found.Next, ": "))
	}
	add(len(r.Results())+len(r.NumbersOf(record.Traced)) == 0, "no committed file was written; name the published results with --outputs GLOB, or give another command after --")
	add(of(record.Missing), "see in the README whether another command makes the missing results; if one is raw data, or was made by hand, say so with --given GLOB")
	add(len(r.Unexplained) > 0, "look at each unexplained file, or ask the authors where it comes from; if it holds no result of this work, say so with --given GLOB")
	add(r.Count(func(f *record.File) bool { return f.Spread != nil }) > 0, "for the results whose numbers vary, ask the authors for a seed or set one with --patch FILE")
	add(r.Count(func(f *record.File) bool { return f.Admit != "" }) > 0, "if a deviation is too small to matter, admit it with the flag that its line gives")
	add(of(record.Different) && r.Environment != nil && r.Environment.Kind == env.KindMachine && slices.ContainsFunc(r.Files, usesPackages),
		"if the code uses packages or draws at random, other versions may give other results; --solve takes those of the results' day")
	add(of(record.Different) || of(record.Unstable) || of(record.Unchecked), "look at them in the report; if one shows the same finding, say so with 'recheck judge'")
	add(r.Verdict == verdict.Unproven, "read the code, to see whether its results are computed or typed in; --given GLOB sets aside data that it has no use for, or a script whose numbers are settings")
	return next
}
