package review

import (
	"bytes"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// patchAdvice is for a patch that does not apply.
const patchAdvice = "make it with 'git diff' at the top of a clone of this commit"

// adviseOnFailure says what to try after the command failed.
func (r *commandRuns) adviseOnFailure(run *finishedRun) (next []string) {
	if len(run.Refused) > 0 {
		return []string{"if you trust that host, allow it with --allow-host " + run.Refused[0].Host}
	}
	log := r.record.Runs[len(r.record.Runs)-1]
	if path := r.foreignPath(log.Tail); path != "" {
		next = append(next, fmt.Sprintf("the code names %s, which is the authors' own; change it with --patch FILE, made by 'git diff'", path))
	}
	switch {
	case run.Failure != nil && run.Failure.Name != "":
		next = append(next, r.adviseOnPackage(run.Failure))
	case run.Broken != nil && run.ExitCode == nil && run.Seconds >= r.Timeout.Seconds():
		next = append(next, "give it longer with --timeout")
	case run.ExitCode == nil && len(r.record.Command) == 1 && strings.ContainsRune(r.record.Command[0], ' '):
		next = append(next, "no shell reads the command; give its words apart, or put sh -c before it")
	case run.Broken != nil:
		next = append(next, run.Broken.Next)
	case r.record.Runs[0].Failure == "":
		next = append(next, "it finished while the published results were in place, so it reads one of them before making it, or changes one in place")
	case r.manifest.Environment == nil && len(next) == 0:
		next = append(next, "if this machine's packages are too new or too few, --solve takes those of the commit's date")
	}
	return append(next, "read "+r.Dossier.Path(log.Log)+"; repair the code with --patch FILE, or give another command after --")
}

// adviseOnPackage names the package that would likely supply what is missing.
func (r *commandRuns) adviseOnPackage(missing *knownfailure.Failure) string {
	name, _, _ := strings.Cut(missing.Name, ".")
	if missing.Kind == knownfailure.Module && missing.Tool == "r" {
		name = "r-" + strings.ToLower(missing.Name)
	}
	if slices.Contains(r.absentPackages, strings.ToLower(name)) {
		return "the channel has no " + name + "; if another package has " + missing.Name + ", name it with --add, or else install it in the command or with --patch FILE"
	}
	if r.Solve {
		return "add the package that has " + missing.Name + ", likely with --add " + name
	}
	return "--solve makes an environment of the commit's date; if that lacks " + missing.Name + " too, try --add " + name
}

var absolutePath = lazyregexp.New(`(?:^|[\s'"‘(])((?:~|[A-Za-z]:)?[/\\][\w.~-]+[/\\][^\s'"’:,)]+)`)

// foreignPath returns an absolute path that the command's last words name, that its code holds, and that this machine lacks.
func (r *commandRuns) foreignPath(tail string) string {
	const searched = 4 << 20
	for _, found := range absolutePath().FindAllStringSubmatch(tail, -1) {
		if _, err := os.Lstat(found[1]); err == nil {
			continue
		}
		// The code may hold only its start, and add a file's name.
		for path := found[1]; strings.Count(filepath.ToSlash(path), "/") > 1; path = filepath.Dir(path) {
			for _, name := range r.paper.names() {
				if isCode(name) && bytes.Contains(startOf(r.paper.path(name), searched), []byte(path)) {
					return path + " in " + name
				}
			}
		}
	}
	return ""
}

// adviseOnFiles says what to try about the results that did not reproduce.
func adviseOnFiles(r *Review, seen observations) (next []string) {
	of := func(class Class) bool { return r.Count(func(f *File) bool { return f.Class == class }) > 0 }
	if seen.failure != "" {
		return nil // That has its own advice, and comes first.
	}
	if len(r.Results()) == 0 {
		next = append(next, "no committed file was written; name the published results with --outputs GLOB, or give another command after --")
	}
	if of(Missing) {
		next = append(next, "see in the README whether another command makes the missing results")
	}
	if of(Unstable) {
		next = append(next, "for the unstable results, ask the authors for a seed or set one with --patch FILE; --rel X admits noise")
	}
	if r.Count(func(f *File) bool { return f.Admit != "" }) > 0 {
		next = append(next, "if a deviation is too small to matter, admit it with the flag that its line gives")
	}
	if of(Different) && r.Environment != nil && r.Environment.Kind == "machine" {
		next = append(next, "other versions of the packages draw and round otherwise; --solve takes those of the commit's date")
	}
	if of(Different) || of(Unstable) || of(Unchecked) {
		next = append(next, "look at them in the report; if one shows the same finding, say so with 'recheck judge'")
	}
	if r.Verdict == verdict.Unproven {
		next = append(next, "read the code, to see whether its results are computed or typed in")
	}
	return next
}
