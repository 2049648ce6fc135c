package trace

import (
	"strings"
	"time"
)

// A Request asks for a step to be traced by process.
type Request struct {
	// Roots are the folders whose files get short names. Their Dir is as the command sees it.
	Roots []Root
	// Slow holds the command up again and again, so that a time which it measures comes out longer.
	Slow bool
}

// Processes is a step's trace by process.
type Processes struct {
	// All holds them in the order in which they began. The first is the command.
	All []Process
	// Incomplete says why something may be lacking. It is empty if the trace is whole.
	Incomplete string
	// Disturbed says that the command did what a traced one cannot, such as start a debugger. The step shows nothing.
	Disturbed bool
}

// Whole reports whether a step was traced by process, and nothing was lost. Only then does an absence mean anything.
func (p *Processes) Whole() bool { return p != nil && p.Incomplete == "" }

// NoParent is the Parent of the command itself.
const NoParent = -1

// A Process is one run of one program, with all its threads.
type Process struct {
	Args []string
	// Dir is the folder in which it started, named as an event's path is.
	Dir string
	// Parent is the index of the process that started it, or that it replaced.
	Parent int
	// Forked says that it is a copy of its parent, as a subshell or a worker is, and runs no other program.
	Forked bool
	// Began and Ended are moments, as an event's At is. Lasted is the time between them.
	Began, Ended int
	Lasted       time.Duration
	Ending       Ending
	Events       []Event
}

// An Ending says how a process ended. One that was replaced by another program has the ending of that.
type Ending struct {
	ExitCode int
	// Signal names what killed it, such as "SIGSEGV".
	Signal string
	// Unfinished says that it was still running when the step ended.
	Unfinished bool
}

// An Event is one use of one file. A repeat is left out unless the file was written in between.
type Event struct {
	// At is its moment. Moments count up through the step, across all processes.
	At int
	Op Op
	// Path is a name as in Files, or for a file outside the roots its absolute path. Symlinks are followed.
	// Outside the roots there are only events of what was written, read after that, missed, or found
	// under a name that was missed elsewhere.
	// A pipe is named as IsPipe tells, and the step's own output is Stdout.
	Path string
	// From is the earlier name, in a Move.
	From string
}

// An Op is what a process did to a file.
type Op uint8

// The operations. A process that starts with a file or a pipe open has the event of opening it.
const (
	Read   Op = iota // opened it for reading, ran it, or gave it a further name
	Write            // made it, or emptied it to write it anew
	Append           // opened it to add to what it held
	Update           // opened it for writing, and kept what it held
	Close            // was done with writing it; its ending says so too
	Move             // renamed a file or folder to it
	Remove           // removed it
	List             // listed the folder
	Ask              // asked about it, and it was there
	Miss             // asked about it or tried to open it, and it was not there
)

// Writes reports whether an operation opens a file for writing.
func (o Op) Writes() bool { return o == Write || o == Append || o == Update }

// Stdout is the path of the step's own standard output.
const Stdout = "{stdout}"

// IsPipe reports whether an event's path is a pipe between processes.
func IsPipe(path string) bool { return strings.HasPrefix(path, "pipe:[") }
