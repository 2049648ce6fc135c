package experiment

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/format/ipynb"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file says which stored files are worth taking away.

// The ways in which code finds out whether a file is there. A trace shows a question, and shows nothing of an attempt
// or of a library that keeps what it computed.
const (
	questions = `exists?\b|is_?file|is_?dir|\b(?:test|\[\[?) +!? *-[efsdr] |\[ +!? *-[efsdr] |\bos\.stat\b|getmtime|file\.(?:info|mtime|access)|` +
		`\bnot in\b.*\blistdir|\bglob\b.*\bif\b|\bif\b.*\b(?:glob|listdir|list\.files)\b`
	attempts = `\b(?:except|try|tryCatch|catch|suppress)\b|\|\||\bif +! |cache|memo|freeze|shelve|sqlite`
)

var (
	asksFirst  = lazyregexp.New(`(?i)` + questions + `|` + attempts)
	triesFirst = lazyregexp.New(`(?i)` + attempts)
)

// sought holds the stored files whose readers may have a way to go on without them. Without a trace by process it holds all.
func sought(commit *Commit, run *Run) func(name string) bool {
	names := set{}
	for _, step := range run.EachStep() {
		if !step.Processes.Whole() || !step.Files.Whole() {
			return func(string) bool { return true }
		}
		tries, lineage := triesFirst().MatchString(WithoutComments(commit.CodeOf(step))), run.Lineage()
		names.add(where(step.Files.Read, func(name string) bool {
			folder := path.Dir(name)
			return tries || lineage.asked[name] || folder != "." && (lineage.asked[folder] || lineage.asked[path.Dir(folder)]) || wasListed(run, folder)
		})...)
	}
	return names.has
}

// Suspects lists the stored files that a run used, and that the command may make itself if they are not there.
// A script that plainly opens a file, and has no way to go on without it, does not make it.
func Suspects(commit *Commit, run *Run) []string {
	code := commit.CodeOf(run)
	lineage, mentions := run.Lineage(), MentionsIn(code)
	usesBuildTool := slices.ContainsFunc(run.Command, func(word string) bool { return slices.Contains(buildTools, path.Base(word)) }) ||
		slices.ContainsFunc(lineage.processes, func(p trace.Process) bool { return runsOneOf(&p, buildTools) }) ||
		run.Files.HasRead("Makefile") || run.Files.HasRead("Snakefile")
	mayAsk, isSought := asksFirst().MatchString(code), sought(commit, run)
	// Without the trace by process each suspect costs a claim that passes another run, so more must point to it.
	isKnownTo := func(name string) bool {
		return run.Processes.Whole() || mentions.Names(name) && !mentions.OnlyReads(name) || HoldsWord(code, path.Base(path.Dir(name))) && cacheWord().MatchString(name)
	}
	return where(commit.Names, func(name string) bool {
		kind := KindOf(name)
		switch {
		case !run.Files.HasOpened(name) && !lineage.asked[name], IsPlaceholder(name), ipynb.IsNotebook(name), strings.HasPrefix(name, "recheck/"):
			return false
		case isToolsOwn(name) && run.Files.HasRead(name):
			return strings.Contains(name, "/") || kind != Script && strings.Contains(code, name)
		case commit.IsScript(name):
			return run.Files.HasRead(name) && (mentions.Writes(name) || mayAsk && isSought(name) && IsDump(commit.Text(name)))
		case kind == Support && !mentions.Writes(name) && !run.Files.HasWritten(name):
			return false
		case run.Files.HasWritten(name):
			return run.MayUpdate(name)
		case run.Files.HasRead(name):
			return usesBuildTool && (kind != Source || mentions.Names(name)) || mentions.Writes(name) || mayAsk && isSought(name) && isKnownTo(name) || lineage.isOnlyAskedBySome(name)
		}
		// It was only asked about, as every file is by a tool that walks the whole tree.
		return usesBuildTool && kind != Source || mentions.Names(name) || mayAsk && !wasListed(run, path.Dir(name))
	})
}

var dumped = lazyregexp.New(`^\S+ <-\r?\n`)

// IsDump reports whether some code starts as a file does in which R has saved variables.
func IsDump(code string) bool { return dumped().MatchString(code) }

var cacheWord = lazyregexp.New(`(?i)cache|tmp|temp|interim|intermediate|derived|processed|checkpoint`)

func wasListed(run *Run, folder string) bool {
	_, found := slices.BinarySearch(run.Files.Listed, folder)
	return found
}

// IsPlaceholder knows the files by which a repository keeps or explains a folder.
func IsPlaceholder(name string) bool {
	base := strings.ToLower(path.Base(name))
	return strings.HasPrefix(base, ".git") || IsReadme(name) || base == ".keep" || base == ".placeholder"
}

// IsReadme knows a README, in any folder and format.
func IsReadme(name string) bool {
	return strings.HasPrefix(strings.Replace(baseOf(name), "_", "", 1), "readme")
}

// Leftovers lists the stored files that a run took in by accident: a saved workspace that R loads by itself, and a file that
// it read only because it listed a folder in which it writes files of the same series.
func Leftovers(commit *Commit, run *Run) []string {
	if !run.Files.Whole() {
		return nil
	}
	// Files that have names of their own are one series if they start alike, and the run reads back those that it wrote.
	beside := func(name, file string) string {
		return path.Dir(name) + "/*" + path.Ext(name) + "\x00" + anyNumber().ReplaceAllString(firstLine(string(StartOf(file, 1<<10))), "#")
	}
	written, readBack := set{}, set{}
	for _, name := range run.Files.Written {
		if written[ShapeOf(name)] = true; run.Lineage().consumed[name] && path.Dir(name) != "." {
			readBack[beside(name, run.Outputs[name].Path())] = true
		}
	}
	code := commit.CodeOf(run)
	mentions := MentionsIn(code)
	return where(run.Files.Read, func(name string) bool {
		if path.Base(name) == ".RData" {
			return commit.Has(name) && !loadsWorkspace().MatchString(code)
		}
		return commit.MayBeData(name) && !run.Files.HasWritten(name) && wasListed(run, path.Dir(name)) && !mentions.Names(name) &&
			(written[ShapeOf(name)] || !InDataFolder(name) && readBack[beside(name, commit.Path(name))])
	})
}

var loadsWorkspace = lazyregexp.New(`["'/]\.RData["']`)
