package knownfailure

import (
	"regexp"
	"sync"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A Kind says what a program lacked.
type Kind string

// The kinds that Ending finds.
const (
	Module      Kind = "module"       // a module or package of a language
	Library     Kind = "library"      // a shared library or its header
	Program     Kind = "program"      // a program is absent, or cannot start
	Killed      Kind = "killed"       // a program was ended from outside, or needs another processor
	Crashed     Kind = "crashed"      // a program made a bad memory access
	Memory      Kind = "memory"       // memory ran out
	Disk        Kind = "disk"         // disk space ran out
	Limit       Kind = "limit"        // a limit on processes, threads or open files was reached
	Offline     Kind = "offline"      // a package client needed a download, and was told to stay offline
	CrossDevice Kind = "cross-device" // a rename or hard link led to another file system
	ReadOnly    Kind = "read-only"    // a file system takes no writes
)

// The kinds that only Mentioned finds, since they explain a failure only beside another fact.
const (
	History   Kind = "history"   // git lacks a commit or a tag
	Leftovers Kind = "leftovers" // something of an earlier run is in the way
)

// A form says how surely a message is the end of its program.
type form int

const (
	// A row with no form is a phrase, which may also be part of a warning.
	_ form = iota
	// fatal is how a language or a shell itself reports the error that ends a program.
	fatal
	// closing is a phrase that programs often survive. It counts only as the last thing that its program said.
	closing
)

// A row is one way in which programs word a failure.
type row struct {
	kind Kind
	// tool is the language or program that words it so, or "" if many do.
	tool string
	form form
	// line matches one line of output. Its first group that takes part names what is missing.
	line string
	// exitCode, if set, must be the command's. near, if set, must be somewhere in the same stream's end.
	exitCode int
	near     string
}

// table holds every failure that recheck knows. Each row is tested with the real program's output, in testdata.
// The first row that matches a line counts.
var table = []row{
	{kind: Module, tool: "python", form: fatal, line: `\bModuleNotFoundError: (?:No module named '([^']+)')?`},
	{kind: Module, tool: "python", form: fatal, line: `python[\d.]*(?:\.exe)?: No module named '?([\w.]+)`},
	{kind: Module, tool: "python", form: fatal, line: `PackageNotFoundError: No package metadata was found for (\S+)`},
	{kind: Library, tool: "loader", form: fatal, line: `(?:Error:|error while loading shared libraries:) (\S+): cannot open shared object file`},
	{kind: Module, tool: "python", form: fatal, line: `^(?:E +)?ImportError: (?:Missing optional dependency '([^']+)'|.Import ([\w.-]+). failed)?`},
	{kind: Module, tool: "python", form: closing, line: `No module named '([^']+)'`},
	{kind: Module, tool: "r", form: fatal, line: `^(?:Error.*|!) there is no package called [‘'"]([\w.]+)`},
	{kind: Module, tool: "r", line: `there is no package called [‘'"]([\w.]+)`, near: "Execution halted"},
	{kind: Module, tool: "node", form: fatal, line: `^Error(?: \[\w+\])?: Cannot find (?:module|package) '([^./'][^':]*)'`},
	{kind: Module, tool: "perl", form: fatal, line: `^Can't locate (\S+\.pm) in @INC`},
	{kind: Module, tool: "julia", form: fatal, line: `ArgumentError: Package (\w+) (?:not found in current path|\[.*\] is required but does not seem to be installed)`},
	{kind: Module, tool: "ruby", form: fatal, line: `cannot load such file -- (\S+) \(LoadError\)`},
	{kind: Module, tool: "java", form: fatal, line: `java\.lang\.(?:NoClassDefFoundError|ClassNotFoundException): (\S+)`},

	{kind: Library, tool: "loader", form: fatal, line: `(\S+): version .\S+' not found \(required by `},
	{kind: Library, tool: "cc", form: fatal, line: `: fatal error: (\S+\.h(?:pp)?): No such file or directory`},
	{kind: Library, tool: "cc", form: fatal, line: `\bld: cannot find -l([^\s:]+)`},

	{kind: Program, tool: "shell", form: fatal, line: `(?:\d|sh): ([^\s:]+): command not found$|^\S+: \d+: (?:exec: )?([^\s:]+): not found$`},
	{kind: Program, tool: "shell", form: fatal, line: `([^\s:]+): (?:cannot execute|bad interpreter|Exec format error)\b`},
	{kind: Program, tool: "shell", form: fatal, line: `^(?:\S*/)?env: [‘']?([^\s’':]+)[’']?: No such file or directory`},
	{kind: Program, tool: "make", form: fatal, line: `^g?make(?:\[\d+\])?: ([^\s:]+): (?:No such file or directory|Command not found)`, near: "Error 127"},
	{kind: Program, tool: "shell", line: `([^\s:]+): No such file or directory$`, exitCode: 127},
	{kind: Program, tool: "shell", line: `([^\s:]+): Permission denied$`, exitCode: 126},
	{kind: Program, tool: "make", form: fatal, line: `^g?make(?:\[\d+\])?: \*\*\* \[.*\] Error 12[67]$`},
	{kind: Program, tool: "python", form: fatal, line: `^FileNotFoundError: \[Errno 2\] No such file or directory: '([^']+)'`, near: "in _execute_child"},
	{kind: Program, tool: "python", form: fatal, line: `^subprocess\.CalledProcessError: .* returned non-zero exit status 12[67]\b`},
	{kind: Program, tool: "awk", form: fatal, line: `^m?awk: .*line \d+: function (?:asorti?|gensub|patsplit|strtonum|typeof|isarray|and|or|xor|[lr]shift) never defined`}, // only GNU awk has these
	{kind: Program, tool: "jupyter", form: fatal, line: `NoSuchKernel: No such kernel named (\S+)`},
	{kind: Program, tool: "r", form: fatal, line: `^Error: (pandoc) version .* is required and was not found`},
	{kind: Program, tool: "node", form: fatal, line: `Error: spawn(?:Sync)? (\S+) ENOENT`},
	{kind: Program, tool: "julia", form: fatal, line: "IOError: could not spawn `([^\\s`]+).*ENOENT"},

	{kind: Killed, tool: "shell", form: fatal, line: `(?:^|: +\d+ )(?:Killed|Illegal instruction)(?:$|: \d|  | \(core dumped\))`},
	{kind: Killed, tool: "shell", line: `\bTerminated\b`, exitCode: 143},
	{kind: Killed, tool: "make", form: fatal, line: `^g?make(?:\[\d+\])?: \*\*\* \[.*\] (?:Error (?:13[27]|143)\b|Illegal instruction|Killed|Terminated)`},
	{kind: Killed, tool: "python", form: fatal,
		line: `^subprocess\.CalledProcessError: .* (?:returned non-zero exit status (?:13[27]|143)\b|died with <Signals\.SIG(?:ILL|KILL|TERM))`},
	{kind: Killed, tool: "python", form: fatal, line: `^concurrent\.futures\.process\.BrokenProcessPool: .* terminated abruptly`},
	{kind: Crashed, tool: "shell", form: fatal, line: `(?:^|: +\d+ |\*\*\* \[.*\] )(?:Segmentation fault|Bus error)(?:$|: \d|  | \(core dumped\))`},

	{kind: Memory, form: fatal, line: `^(?:E +)?[\w.]*MemoryError\b|\bOutOfMemoryError\b`},
	{kind: Memory, tool: "r", form: fatal, line: `^Error.*: (?:cannot allocate (?:vector|memory block) of size|vector memory (?:exhausted|limit))`},
	{kind: Memory, tool: "c++", form: fatal, line: `std::bad_alloc`},
	{kind: Memory, tool: "node", form: fatal, line: `^FATAL ERROR: .* out of memory`},
	{kind: Memory, line: `(?i)cannot allocate memory|\bout of memory\b|memory exhausted`},

	{kind: Disk, line: `(?i)no space left on device|disk quota exceeded|not enough space on the disk`},

	{kind: Limit, tool: "shell", form: fatal, line: `: (?:Cannot fork$|fork: (?:retry: )?Resource temporarily unavailable)`},
	{kind: Limit, tool: "python", form: fatal, line: `^BlockingIOError: \[Errno (?:11|35)\]`, near: "fork"},
	{kind: Limit, tool: "python", form: fatal, line: `^RuntimeError: can't start new thread`},
	{kind: Limit, line: `(?i)too many open files`},

	// In the sandbox the caches of these clients start empty.
	{kind: Offline, tool: "cargo", line: `you're using offline mode|but --offline was specified`},
	{kind: Offline, tool: "maven", line: `in offline mode and the artifact (\S+)`},
	{kind: Offline, tool: "npm", line: `code ENOTCACHED`},
	{kind: Offline, tool: "pip", line: `^ERROR: No matching distribution found for (\S+)`},
	{kind: Offline, tool: "uv", line: `unavailable because the network was disabled|Network connectivity is disabled`},
	{kind: Offline, tool: "go", line: `module lookup disabled by GOPROXY=off`},
	{kind: Offline, tool: "huggingface", line: `LocalEntryNotFoundError|find (?:them|it) in the cached files`},

	{kind: CrossDevice, line: `(?i)cross-device link`},
	{kind: ReadOnly, line: `(?i)read-only file system`},

	{kind: History, tool: "git", line: `unknown revision or path not in the working tree|exists on disk, but not in`},
	{kind: History, tool: "git",
		line: `(?i)fatal: (?:bad (?:object|revision)|invalid (?:object name|revision range)|not a valid (?:object|commit) name|no names found|no tags can describe)`},
	{kind: Leftovers, line: `(?i)file exists|already exists|already in use|directory not empty`},
}

// patterns holds the line of each row of the table, compiled when it is first needed.
var patterns = sync.OnceValue(func() []func() *regexp.Regexp {
	compiled := make([]func() *regexp.Regexp, len(table))
	for i, r := range table {
		compiled[i] = lazyregexp.New(r.line)
	}
	return compiled
})
