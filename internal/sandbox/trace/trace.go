// Package trace reports which files a command opened and wrote in the folders of a run.
//
// On Linux it watches each folder with inotify, which needs no privilege, works with every kind of
// sandbox and with none, and never stops the command. It sees a file that is opened, and not one that is only
// asked about, as by stat or by an open that fails. On other systems every trace is incomplete.
package trace

import "slices"

// A Root is a folder to trace, with all that is below it.
type Root struct {
	Dir string
	// Name is how Files calls the folder, such as "{work}". With ".", the paths below it have no prefix.
	Name string
	// Folders, if not nil, lists every folder that is there when New is called, by slash-separated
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
func (f *Files) HasOpened(name string) bool {
	if f == nil {
		return false
	}
	_, found := slices.BinarySearch(f.Opened, name)
	return found
}
