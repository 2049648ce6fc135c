package experiment

import (
	"bytes"
	"maps"
	"path"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file gives every committed file its role, from what was observed.

// A Role is what a committed file is to a command.
type Role string

// The roles.
const (
	Code     Role = "code"     // it is run, imported or included
	Data     Role = "data"     // it is read, and nothing makes it
	Product  Role = "product"  // it is read, and the command makes it anew if it is not there
	Leftover Role = "leftover" // it is read by accident
	Result   Role = "result"   // the code writes it, or would
	Record   Role = "record"   // it tells of a run, and is not counted
	NotMade  Role = "not_made" // it is a figure of the manuscript that no code names
	Given    Role = "given"    // the user said that it is no result
	Other    Role = "other"    // it is untouched, and no result
)

// An Account gives the role of every committed file.
type Account struct {
	Roles map[string]Role
	// Expected lists, by name, the results and products that are to be compared.
	Expected []Expected
	// New lists the files that were made, and that nothing committed stands for.
	New []string
	// Doubts says, of some files of data, why they may be the code's own old work. Each reason is a clause that can stand alone.
	Doubts map[string]string
}

// An Expected is a published file that the command should make.
type Expected struct {
	Name string
	// MadeAs is the name under which it was made. It is empty if it was not.
	MadeAs string
	// OnlyByName says that it was made in another folder, and that nothing but its name pairs the two.
	OnlyByName bool
	// Why is the reason why one that was not made counts as a result. It is a clause that can stand alone.
	Why string
}

// With returns the files that have a role, sorted.
func (a *Account) With(role Role) []string {
	return where(slices.Sorted(maps.Keys(a.Roles)), func(name string) bool { return a.Roles[name] == role })
}

// Pair makes a committed file a result, for which a new file stands.
func (a *Account) Pair(published, made string) {
	a.Expected = slices.DeleteFunc(a.Expected, func(e Expected) bool { return e.Name == published })
	if a.Expected = append(a.Expected, Expected{Name: published, MadeAs: made}); a.Roles[published] != Product {
		a.Roles[published] = Result
	}
	a.New = slices.DeleteFunc(a.New, func(name string) bool { return name == made })
}

// Usage is what is known of how a command uses the committed files.
type Usage struct {
	// Named lists the results that the user or the authors named. Given lists the files that the user said are none.
	Named, Given []string
	// Written lists the committed files that some run wrote, and Products and Leftovers those that a search found.
	Written, Products, Leftovers []string
	// Made lists all that the run which counts has made, and Consumed the part that it then read.
	Made, Consumed []string
	// Read and Asked list the committed files that it read as they are stored, and those that it only asked about.
	Read, Asked []string
	// Ran is the text of the code that it read.
	Ran string
	// Run is that run, if it was observed, and Printed the start of what it printed.
	Run     *Run
	Printed string
	// Elsewhere says that the run was not observed, and may have put its files in other folders.
	Elsewhere bool
}

// accountant holds a Usage in the form that its rules ask for.
type accountant struct {
	Account
	commit         *Commit
	usage          Usage
	made, consumed set
	// settings gives the text of those that the command read.
	settings func() string
	// madeNames and madeShapes hold the last parts and the shapes of what was made.
	madeNames, madeShapes set
	// unread lists the committed data that the command left alone, and unfinished gives the programs that failed it.
	unread     []string
	unfinished func() set
	// dataTables lists the first few tables of text that it read, and allTables adds those that it left alone.
	dataTables, allTables func() []string
	idleTables            func() []computedTable
	// lackedKeys has what lacksKey finds in the code that ran.
	lackedKeys func() [][]string
	// withCommands and unnamedWriters are lists of files that are found when they are first needed.
	withCommands, unnamedWriters []string
	// scripts lists the code that may make results, and mentions are those of all of it.
	scripts  []string
	mentions Mentions
	// dataFolders remembers which folders hold data.
	dataFolders map[string]bool
	// printed holds the lines that the run printed, and printedShapes the same without their numbers.
	printed, printedShapes set
}

// Assign gives each committed file a role.
func Assign(commit *Commit, usage Usage) *Account {
	a := &accountant{Account: Account{Roles: map[string]Role{}, Doubts: map[string]string{}}, commit: commit, usage: usage, made: setOf(usage.Made...), consumed: setOf(usage.Consumed...)}
	a.dataFolders, a.madeNames, a.madeShapes = map[string]bool{}, set{}, set{}
	for _, name := range usage.Made {
		a.madeNames[baseOf(name)], a.madeShapes[ShapeOf(name)] = true, true
	}
	a.unfinished = sync.OnceValue(func() set {
		if usage.Run == nil {
			return nil
		}
		return ObstaclesOf(commit, usage.Run).unfinished()
	})
	a.scripts = where(commit.Scripts(), func(name string) bool { return !IsLitter(name) && !testFolder().MatchString(name) })
	a.mentions = MentionsIn(commit.TextOf(a.scripts))
	a.assignObserved()
	a.New = where(usage.Made, func(name string) bool { return !commit.Has(name) && a.Roles[name] == "" && !IsLitter(name) })
	a.findPartners()
	a.findSecondHand()
	a.findUnmade()
	for _, name := range commit.Names {
		if a.Roles[name] == "" {
			a.Roles[name] = a.roleOfUntouched(name)
		}
	}
	slices.SortFunc(a.Expected, func(a, b Expected) int { return strings.Compare(a.Name, b.Name) })
	return &a.Account
}

var testFolder = lazyregexp.New(`(?i)(?:^|/)(?:tests?|testthat|testdata|vendor|third_party)/`)

var testName = lazyregexp.New(`(?i)(?:^|/)test[-_][^/]*\.(?:py|r)$|_test\.(?:py|go)$`)

// IsTest knows the code's own tests, and other people's code.
func IsTest(name string) bool { return testFolder().MatchString(name) || testName().MatchString(name) }

func isManuscript(name string) bool {
	return !IsLitter(name) && slices.Contains([]string{".tex", ".md", ".rmd", ".qmd", ".rnw", ".rst", ".typ", ".lyx"}, strings.ToLower(path.Ext(name)))
}

// assignObserved gives the roles that follow from the user's word and from the runs. The first rule that applies wins.
func (a *accountant) assignObserved() {
	u, products := a.usage, setOf(a.usage.Products...)
	assign := func(names []string, role func(string) Role) {
		for _, name := range names {
			if a.Roles[name] == "" {
				a.assign(name, role(name))
			}
		}
	}
	assign(u.Given, func(string) Role { return Given })
	assign(u.Named, func(string) Role { return Result })
	assign(slices.Concat(u.Written, u.Products), func(name string) Role {
		switch {
		case a.consumed[name] && KindOf(name) != Litter && !isNotebookOrPage(name), products[name] && isToolsOwn(name):
			return Product
		case a.isRecord(name):
			return Record
		}
		return Result
	})
	assign(u.Leftovers, func(string) Role { return Leftover })
	assign(u.Read, func(name string) Role {
		if a.commit.MayBeData(name) {
			return Data
		}
		return Code
	})
}

// isNotebookOrPage knows what a tool reads again after writing it, and is a result all the same.
func isNotebookOrPage(name string) bool {
	return KindOf(name) == Script || KindOf(name) == Figure || KindOf(name) == Document
}

func (a *accountant) assign(name string, role Role) {
	a.Roles[name] = role
	if role != Result && (role != Product || isToolsOwn(name) || a.isRecord(name)) {
		return
	}
	e := Expected{Name: name}
	if a.made[name] {
		e.MadeAs = name
	}
	a.Expected = append(a.Expected, e)
}

// programMagic starts a compiled program.
const programMagic = "\x7fELF"

// isRecord knows a log, a build tool's state, a compiled program, an empty marker, and a history of runs that holds no number but times.
func (a *accountant) isRecord(name string) bool {
	start := StartOf(a.commit.Path(name), 4)
	// R's default name for its plots is a result's if the README says so, or a manuscript shows it.
	if KindOf(name) == Litter && path.Ext(name) == ".pdf" && (a.commit.readmeSays(name, ofFigure()) || a.commit.IncludedBy(name) != "") {
		return false
	}
	return IsLitter(name) || KindOf(name) == Log || len(start) == 0 || bytes.Equal(start, []byte(programMagic)) || a.isHistory(name)
}

// isHistory knows a text that repeats one line without numbers, more often than a run writes it.
func (a *accountant) isHistory(name string) bool {
	if a.usage.Run == nil || !a.made[name] || path.Ext(name) != ".txt" {
		return false
	}
	lines := func(file string) []string {
		return strings.Split(strings.TrimSpace(anyTime().ReplaceAllString(string(StartOf(file, 1<<20)), "")), "\n")
	}
	published, made := lines(a.commit.Path(name)), lines(a.usage.Run.Outputs[name].Path())
	return len(made) == 1 && len(published) > 1 && !anyNumber().MatchString(made[0]) && !slices.ContainsFunc(published, func(line string) bool {
		return strings.TrimSpace(line) != made[0]
	})
}

var ofFigure = lazyregexp.New(`(?i)\bfig(?:ure|s?\b)|\b(?:plots?|charts?|graphs?|panels?|results?)\b`)

var anyTime = lazyregexp.New(`\d{4}-\d\d-\d\d|\d\d?:\d\d(?::\d\d(?:\.\d+)?)?`)

func (a *accountant) roleOfUntouched(name string) Role {
	switch {
	case KindOf(name) == Figure && !IsLitter(name) && a.commit.IncludedBy(name) != "" && !a.mentions.Names(name):
		return NotMade
	case KindOf(name) == Log, KindOf(name) == Litter, a.isDropped(name):
		return Record
	}
	return Other
}

// IncludedBy returns a manuscript that includes a file, or "". LaTeX leaves a suffix out, and may be told other folders to look in.
func (c *Commit) IncludedBy(name string) string {
	stem := strings.TrimSuffix(name, path.Ext(name))
	for _, manuscript := range c.manuscripts() {
		text, folder := c.Text(manuscript), path.Dir(manuscript)+"/"
		for _, spelling := range []string{name, stem + "}", strings.TrimPrefix(name, folder), strings.TrimPrefix(stem, folder) + "}"} {
			if i := indexWord(text, strings.TrimSuffix(spelling, "}")); manuscript != name && i > 0 && strings.Contains(text, spelling) && strings.ContainsRune(`{("'/[ `, rune(text[i-1])) {
				return manuscript
			}
		}
		if strings.Contains(text, path.Base(path.Dir(name))+"/}") && strings.Contains(text, "{"+path.Base(stem)) {
			return manuscript
		}
	}
	return ""
}
