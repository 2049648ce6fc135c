// Package trace reports what a command did to files, in two ways. Neither needs a privilege.
//
// A Watcher gives the step's Files: which files of the run's folders it opened and wrote. It uses inotify,
// which costs next to nothing and never stops the command.
//
// Follow gives its Processes: each one's arguments and ending, and in order what it read, wrote, listed, asked
// about and failed to find. It uses ptrace, and stops the command briefly at each such call.
//
// Both work only on Linux, with every kind of sandbox and with none. Elsewhere every trace is incomplete.
package trace

import "slices"

// A Root is a folder to trace, with all that is below it.
type Root struct {
	Dir string
	// Name is how Files calls the folder, such as "{work}". With ".", the paths below it have no prefix.
	Name string
	// Folders, if not nil, lists every folder that is there when NewWatcher is called, by slash-separated
	// names from "." on. It saves a walk, which takes several times as long as setting the watches.
	Folders []string
}

// Files is what one step did in the roots. Each list is sorted, and its paths have slashes.
// A file that is opened through a symlink has the name of the link's target.
type Files struct {
	// Opened lists the files that were there before the step, and that it opened in any way, linked or moved.
	Opened []string
	// Read is the part of Opened whose old content the step is known to have had: it leaves
	// out a file that the step wrote to before any other use.
	Read []string
	// Listed lists the folders that were there before the step, and that it opened.
	Listed []string
	// Written lists the files that the step created, changed or renamed into place, and left there.
	Written []string
	// Removed lists the files and folders that were there before the step, and are gone.
	Removed []string
	// Git lists the files in or named .git that were opened. No other list has any of those.
	Git []string
	// Incomplete says why the lists may lack something. It is empty if they are whole.
	Incomplete string
}

// Whole reports whether a step was traced, and nothing was lost. Only then does it mean anything that a list lacks a path.
func (f *Files) Whole() bool { return f != nil && f.Incomplete == "" }

// HasOpened reports whether the step was seen to open a file that was there before it.
func (f *Files) HasOpened(name string) bool { return f != nil && holds(f.Opened, name) }

// HasRead reports whether the step was seen to read what a file held before it.
func (f *Files) HasRead(name string) bool { return f != nil && holds(f.Read, name) }

// HasWritten reports whether the step was seen to make or change a file.
func (f *Files) HasWritten(name string) bool { return f != nil && holds(f.Written, name) }

func holds(sorted []string, name string) bool {
	_, found := slices.BinarySearch(sorted, name)
	return found
}
