package experiment

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"path"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/files/lfspointer"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file finds, in the trace by process, what got in the way of a result, even where the command went on and exited 0.
// Programs and libraries look for much that they do without. So a thing that was sought in vain counts only if the
// repository's own code names it.

// Obstacles knows what got in the way of each process of one run. Each reason is a clause that can stand alone.
type Obstacles struct {
	*Scripts
	run *Run
	// code is the text of the code that the run read.
	code func() string
	// present holds the last parts of the paths that some process found or made.
	present set
	// reported holds the modules that Python told the trace it had missed.
	reported set
	// used holds the folders in which a file was read or written.
	used  set
	known map[int]*obstacle.Error
}

// ObstaclesOf reads a run's trace. The result is not safe for concurrent use.
func ObstaclesOf(commit *Commit, run *Run) *Obstacles {
	o := &Obstacles{
		Scripts: ScriptsOf(commit, run), run: run, present: set{}, reported: set{}, used: set{}, known: map[int]*obstacle.Error{},
		code: sync.OnceValue(func() string { return commit.CodeOf(run) }),
	}
	for _, p := range o.lineage.processes {
		for _, e := range p.Events {
			if module, ok := strings.CutPrefix(e.Path, MissedImport); ok {
				o.reported[module] = true
			}
			if e.Op == trace.Miss {
				continue
			}
			o.present.add(path.Base(e.Path), lastTwo(e.Path))
			for folder := path.Dir(e.Path); e.Op != trace.Ask && e.Op != trace.List && !o.used[folder]; folder = path.Dir(folder) {
				o.used[folder] = true
			}
		}
	}
	return o
}

func lastTwo(name string) string { return path.Join(path.Base(path.Dir(name)), path.Base(name)) }

// A FailedScript is a committed script that was run, and ended badly.
type FailedScript struct {
	Script string
	// Process is its index in the trace, or negative for a step that is no script.
	Process int
	Cause   *obstacle.Error
}

// FailedScripts lists the scripts that failed as steps of the command: those that a shell or a build tool started, and whose
// failure it may have passed over. A script's own callers are left out, and so is one that ended well on a later try.
func (o *Obstacles) FailedScripts() (failed []FailedScript) {
	all, passedOn := o.lineage.processes, map[int]bool{}
	mended := set{}
	for i := len(all) - 1; i >= 0; i-- {
		p := &all[i]
		script := o.own(i, math.MaxInt)
		key := script + "\x00" + strings.Join(p.Args, "\x00")
		switch {
		case p.Forked:
		case script == "":
			if cause := cmp.Or(o.failedWriter(i), o.failedReader(i)); cause != nil && !passedOn[i] {
				failed = append(failed, FailedScript{cmp.Or(o.nearest(i, math.MaxInt), cause.Subject), i, cause})
			}
		case !endedBadly(p):
			mended[key] = true
		case !passedOn[i] && !mended[key]:
			failed = append(failed, FailedScript{script, i, o.failureOf(i, script)})
			passedOn[i] = true
		}
		if passedOn[i] && p.Parent != trace.NoParent {
			passedOn[p.Parent] = true
		}
	}
	slices.Reverse(failed)
	for _, step := range o.run.Steps {
		// A step may fail with no script to blame, as when its program is not there.
		if step.Failure != nil && len(ObstaclesOf(o.commit, step).FailedScripts()) == 0 {
			cause, name := *step.Failure, strings.Join(step.Command, " ")
			if scripts := where(step.Command, o.commit.IsScript); len(scripts) == 1 {
				name = scripts[0]
			}
			cause.Reason = name + " " + cause.Reason
			failed = append(failed, FailedScript{name, trace.NoParent, &cause})
		}
	}
	told := set{}
	return slices.DeleteFunc(failed, func(f FailedScript) bool {
		defer told.add(f.Cause.Reason)
		return told[f.Cause.Reason]
	})
}

// failedWriter tells of a program that a line of shell started to fill a file in the checkout, if it failed and nothing wrote that file later.
func (o *Obstacles) failedWriter(index int) *obstacle.Error {
	p := &o.lineage.processes[index]
	if !endedBadly(p) || len(p.Args) == 0 || isShell(p) || !o.isStartedByCode(index) {
		return nil
	}
	for _, e := range p.Events {
		if !e.Op.Writes() || !filepath.IsLocal(e.Path) || e.Path[0] == '{' || trace.IsPipe(e.Path) || IsLitter(e.Path) || KindOf(e.Path) == Log {
			continue
		}
		isRewritten := slices.ContainsFunc(o.lineage.processes[index+1:], func(later trace.Process) bool {
			return later.Began > p.Ended && !endedBadly(&later) && slices.ContainsFunc(later.Events, func(other trace.Event) bool { return other.Op.Writes() && other.Path == e.Path })
		})
		if !isRewritten {
			return o.badEnding(index, true)
		}
	}
	return nil
}

// failedReader tells of a program that a line of shell started, if it read committed data and failed. Whatever it was to give, the command went on without.
func (o *Obstacles) failedReader(index int) *obstacle.Error {
	p := &o.lineage.processes[index]
	readsData := func(e trace.Event) bool {
		return e.Op == trace.Read && KindOf(e.Path) == Table && o.commit.Has(e.Path) && !o.run.Made(e.Path)
	}
	if !endedBadly(p) || len(p.Args) == 0 || isShell(p) || !o.isStartedByCode(index) || !slices.ContainsFunc(p.Events, readsData) {
		return nil
	}
	return o.badEnding(index, false)
}

// unfinished holds the programs that the repository's code started, and that were not there or failed.
func (o *Obstacles) unfinished() set {
	programs := set{}
	for i, p := range o.lineage.processes {
		if len(p.Args) > 0 && !isShell(&p) && o.badEnding(i, false) != nil {
			programs[path.Base(p.Args[0])] = true
		}
		for _, e := range p.Events {
			if e.Op != trace.Miss || !strings.HasSuffix(path.Dir(e.Path), "bin") {
				continue
			}
			if lack := o.missed(e.Path); lack != nil && lack.Kind == obstacle.Program {
				programs[lack.Subject] = true
			}
		}
	}
	return programs
}

// StaleAfterFailure finds a script that failed unnoticed, while another process read a stored file which that script names and did not read.
// That file is likely its old output. It is the rule for a stored claim, whose command may run a script in order to see it fail.
func (o *Obstacles) StaleAfterFailure() *obstacle.Error {
	for _, failed := range o.FailedScripts() {
		mentions := MentionsIn(o.commit.Text(failed.Script))
		for _, name := range o.run.Files.Read {
			readIt := slices.ContainsFunc(o.lineage.processes[failed.Process].Events, func(e trace.Event) bool { return e.Op == trace.Read && e.Path == name })
			if o.commit.MayBeData(name) && mentions.Names(name) && !mentions.OnlyReads(name) && !readIt && !o.run.Files.HasWritten(name) {
				cause := *failed.Cause
				cause.Reason += ", and the command went on with the stored " + name
				cause.Next = cmp.Or(cause.Next, "mend that script, and have the command stop when a step fails")
				return &cause
			}
		}
	}
	return nil
}

// MayHaveSkipped reports whether a run read a stored file that its own code names as an output, and did not write it.
// Only a trace by process can then tell whether a step failed.
func MayHaveSkipped(commit *Commit, run *Run) bool {
	mentions := MentionsIn(commit.CodeOf(run))
	return run.Files.Whole() && slices.ContainsFunc(run.Files.Read, func(name string) bool {
		return commit.MayBeData(name) && !run.Files.HasWritten(name) && (mentions.Writes(name) || mentions.Names(name) && knownfailure.ShowsCrash(run.Stderr))
	})
}

// endedBadly leaves out a process whose reader had heard enough, and a server or a worker that was told to stop.
func endedBadly(p *trace.Process) bool {
	const brokenPipe = 128 + 13
	return p.Ending.ExitCode != 0 && p.Ending.ExitCode != brokenPipe || p.Ending.Signal != "" && p.Ending.Signal != "SIGPIPE" && p.Ending.Signal != "SIGTERM"
}

// failureOf words how a process ended, with what it lacked if that is known.
func (o *Obstacles) failureOf(index int, name string) *obstacle.Error {
	ending := o.lineage.processes[index].Ending
	failure := obstacle.Of(obstacle.Failed, name, fmt.Sprintf("%s failed with exit code %d", name, ending.ExitCode), "")
	if ending.Signal != "" {
		failure.Kind, failure.Reason = obstacle.Killed, name+" was killed by "+ending.Signal
	}
	if lack := o.lackOf(index); lack != nil {
		return obstacle.Of(lack.Kind, lack.Subject, failure.Reason+", and "+lack.Reason, lack.Next)
	}
	return failure
}

// Failure returns how a process that a file depends on ended badly, or nil. Such a file is no evidence either way.
func (o *Obstacles) Failure(name string) *obstacle.Error {
	ancestry, _ := o.lineage.Of(name)
	for _, index := range ancestry.Processes {
		if failure := o.badEnding(index, slices.Contains(ancestry.Writers, index)); failure != nil {
			return failure
		}
	}
	return nil
}

// answering are the programs whose exit code 1 is an answer.
var answering = strings.Fields("grep egrep fgrep zgrep rg diff cmp test [ expr which")

// badEnding passes over a library's helper, such as a search for fonts, and a shell, which only passes on another's code.
func (o *Obstacles) badEnding(index int, wrote bool) *obstacle.Error {
	const notFound = 127
	p := &o.lineage.processes[index]
	if !endedBadly(p) || p.Ending.ExitCode == 1 && runsOneOf(p, answering) || len(p.Args) == 0 {
		return nil
	}
	script, program := o.own(index, math.MaxInt), path.Base(p.Args[0])
	switch {
	case isShell(p) && (p.Ending.ExitCode != notFound || !p.Forked), p.Forked && !isShell(p), runsOneOf(p, buildTools):
		return nil
	case isShell(p):
		return o.lackOf(index)
	case script != "":
		return o.failureOf(index, script)
	case program == "git" && o.run.Trial.WithoutHistory && HoldsWord(o.code(), program):
		return nil // Hindrance has it, since recheck caused it.
	case wrote || o.isStartedByCode(index):
		return o.failureOf(index, program)
	}
	return nil
}

// isStartedByCode reports whether a line of the repository's code, or of the command, started a process.
func (o *Obstacles) isStartedByCode(index int) bool {
	p := &o.lineage.processes[index]
	return p.Parent != trace.NoParent && isShell(&o.lineage.processes[p.Parent]) && HoldsWord(o.code(), path.Base(p.Args[0]))
}

// Hindrance returns what got in the way of a file, or nil. If that file differs from the published one, this may be why.
func (o *Obstacles) Hindrance(name string) *obstacle.Error {
	return cmp.Or(o.Lack(name), o.Failure(name), o.run.hindranceOf(name), o.askedOfMachine(name))
}

func isPointer(name string) *obstacle.Error {
	return obstacle.Of(obstacle.Pointer, name, "the repository holds only a pointer to "+name+", and not its content", "get the real file from the authors")
}

// Lack returns something that the processes behind a file needed and did not get, or nil.
func (o *Obstacles) Lack(name string) *obstacle.Error {
	ancestry, known := o.lineage.Of(name)
	for _, pointer := range o.run.Pointers {
		if !known || slices.Contains(ancestry.Stored, pointer) {
			return isPointer(pointer)
		}
	}
	for _, stored := range where(ancestry.Stored, o.holdsPointer) {
		return isPointer(stored)
	}
	for _, index := range ancestry.Processes {
		// A locale that a process above it lacks is one that it lacks too.
		for above := index; above != trace.NoParent; above = o.lineage.processes[above].Parent {
			if lack := o.lackOf(above); lack != nil && (above == index || lack.Kind == obstacle.Locale) {
				return lack
			}
		}
	}
	// A script may keep Python from reporting its imports, by setting its own search path. Its words are then all that there is.
	for _, module := range knownfailure.MissingModules(o.run.Stdout + "\n" + o.run.Stderr) {
		if !o.present[module] && HoldsWord(o.code(), module) && !o.reported[module] {
			return lacksPackage(module)
		}
	}
	return nil
}

// holdsPointer reports whether a committed file is a pointer of git-annex, or an archive with one of Git LFS.
func (o *Obstacles) holdsPointer(name string) bool {
	return strings.HasPrefix(o.commit.Text(name), "/annex/objects/") ||
		IsPacked(name) && slices.ContainsFunc(slices.Collect(maps.Values(PayloadsOf(o.commit.Path(name)))), lfspointer.Starts)
}

// lackOf returns the first thing that a process needed and did not get, or nil.
func (o *Obstacles) lackOf(index int) *obstacle.Error {
	if lack, known := o.known[index]; known {
		return lack
	}
	p := &o.lineage.processes[index]
	var lack *obstacle.Error
	if len(p.Args) > 0 && path.Base(p.Args[0]) == "git" && endedBadly(p) && o.run.Trial.WithoutHistory && HoldsWord(o.code(), "git") {
		lack = obstacle.Of(obstacle.Withheld, ".git", "it asks Git for history, which recheck withholds so that no result can be taken from there", "")
	}
	for _, e := range p.Events {
		switch lack = cmp.Or(lack, o.lacksSubmodule(e)); {
		case lack != nil:
		case e.Op == trace.Miss:
			lack = o.missed(e.Path)
		case e.Op == trace.Ask && o.isOnlyMeasured(e.Path):
			lack = isPointer(e.Path)
		case e.Op == trace.List:
			lack = cmp.Or(o.foundEmpty(e.Path), o.keptOut(e.Path), o.hasNoteIn(e.Path), o.isLeftToReader(e.Path))
		}
	}
	o.known[index] = lack
	return lack
}

// isOnlyMeasured reports whether a file is a Git LFS pointer that the run did not open. It may have taken its size.
func (o *Obstacles) isOnlyMeasured(name string) bool {
	return o.commit.Has(name) && !o.run.Files.HasRead(name) && lfspointer.IsAt(o.commit.Path(name))
}

// MissedImport is the folder in which Python, under a trace, is made to look for each module that the code fails to import.
const MissedImport = "/recheck/missed-import/"

var (
	// localeFile is the last place in which the C library looks for a locale: under its language alone.
	localeFile = lazyregexp.New(`/lib\w*/locale/([a-z]{2,3})/LC_[A-Z]+$`)
	// installedIn is a place for what is added to a machine.
	installedIn = lazyregexp.New(`^/(?:usr/local|opt)/.`)
	dataSuffix  = lazyregexp.New(`^[^.].*\.\w*[A-Za-z]\w*$`)
)

// missed says what a path that was sought in vain stands for, if it matters.
func (o *Obstacles) missed(name string) *obstacle.Error {
	base, folder := path.Base(name), path.Base(path.Dir(name))
	switch locale := localeFile().FindStringSubmatch(name); {
	case slices.Contains(o.run.Pointers, name):
		return isPointer(name)
	case strings.HasPrefix(name, MissedImport):
		// A compiled library has no frame of its own, so what it does without seems to be the code's.
		if HoldsWord(o.code(), base) || importsByName().MatchString(o.code()) {
			return lacksPackage(base)
		}
	case locale != nil:
		if asked := regexp.MustCompile(`\b` + locale[1] + `_[A-Z]{2}\b[\w.-]*`).FindString(o.code()); asked != "" {
			return obstacle.Of(obstacle.Locale, asked, "the locale "+asked+" is not installed", "install it, or run in an image that has it")
		}
	case path.IsAbs(name) && path.Ext(base) == ".pm" && !o.present[base] && strings.Contains(o.code(), folder+"::"+strings.TrimSuffix(base, ".pm")):
		return lacksPackage(folder + "::" + strings.TrimSuffix(base, ".pm"))
	case path.IsAbs(name) && base == "DESCRIPTION" && !o.present[lastTwo(name)] && !o.present[folder] && asksForRPackage(o.code(), folder):
		return lacksPackage(folder)
	case path.IsAbs(name) && strings.HasSuffix(folder, "library") && !o.present[base] && asksForRPackage(o.code(), base):
		return lacksPackage(base)
	case o.present[base] || o.isOnlyFilled(name) || !HoldsWord(o.code(), base):
	case path.IsAbs(name) && strings.HasSuffix(folder, "bin"):
		return obstacle.Of(obstacle.Program, base, "the program "+base+" is not installed", "install it, or name an environment that has it")
	case installedIn().MatchString(name) && strings.Contains(o.code(), name), dataSuffix().MatchString(base) && KindOf(base).mayBeData(), KindOf(base) == Settings, path.Ext(base) == "" && (!path.IsAbs(name) && o.namesFolder(base) || strings.Contains(o.code(), "../"+base)):
		return obstacle.Of(obstacle.File, name, "it looked for "+name+", which is not there", "see in the README where that comes from")
	}
	return nil
}

// importsByName is code that may import a module whose name it puts together.
var importsByName = lazyregexp.New(`__import__|importlib|\bexec\(`)

// isOnlyFilled reports whether the run made a folder for its outputs. What it reads back from there may stand in for absent data.
func (o *Obstacles) isOnlyFilled(folder string) bool {
	return o.used[folder] && !slices.ContainsFunc(o.lineage.consumed.sorted(), func(name string) bool { return strings.HasPrefix(name, folder+"/") })
}

func lacksPackage(name string) *obstacle.Error {
	return obstacle.Of(obstacle.Package, name, "the package "+name+" is not installed", "install it, or name an environment that has it")
}

func asksForRPackage(code, name string) bool {
	return HoldsWord(code, name) &&
		regexp.MustCompile(`(?:library|require|requireNamespace|loadNamespace)\(\s*["']?`+regexp.QuoteMeta(name)+`["']?\s*[,)]|\b`+regexp.QuoteMeta(name)+`::`).MatchString(code)
}

// namesFolder reports whether the code holds a folder's name as a part of a path.
func (o *Obstacles) namesFolder(base string) bool {
	return slices.ContainsFunc([]string{base + "/", `"` + base + `"`, "'" + base + "'", "/" + base + `"`, "/" + base + "'"}, func(text string) bool {
		return strings.Contains(o.code(), text)
	})
}
