package trace

import (
	"cmp"
	"path/filepath"
	"slices"
	"strings"
	"time"
)

// A journal is the trace by process while it grows. It knows nothing of ptrace.
type journal struct {
	roots []Root
	Processes
	now int
	// versions counts the writes to each path.
	versions map[string]int
	// sought holds the last parts of the paths that were missed outside the roots.
	sought map[string]bool
	events int
}

// mostEvents bounds the supervisor's memory, at some hundreds of megabytes.
const mostEvents = 2_000_000

// A program is a process that is still running.
type program struct {
	index   int
	started time.Time
	// seen holds the version of the path at which it last did each thing.
	seen map[pathUse]int
	// writing holds the files that it was last known to have open for writing.
	writing []openFile
	// dir is its working folder, or empty if that must be looked up.
	dir string
	// replaced lists the earlier programs of the same process, which share its ending.
	replaced    []int
	hasChildren bool
}

type pathUse struct {
	op   Op
	path string
}

// An openFile is a descriptor, with what /proc says that it leads to, and the name of that in events.
type openFile struct {
	fd         int
	link, name string
}

func (j *journal) tick() int {
	j.now++
	return j.now
}

func (j *journal) lose(why string) { j.Incomplete = cmp.Or(j.Incomplete, why) }

// begin adds a process.
func (j *journal) begin(p Process) *program {
	p.Began, p.Ending.Unfinished = j.tick(), true
	j.All = append(j.All, p)
	return &program{index: len(j.All) - 1, started: time.Now(), seen: map[pathUse]int{}}
}

// end notes how a program ended, and with it those that it replaced.
func (j *journal) end(p *program, ending Ending) {
	j.All[p.index].Lasted = time.Since(p.started)
	for _, index := range append([]int{p.index}, p.replaced...) {
		j.All[index].Ending, j.All[index].Ended = ending, j.tick()
	}
}

// nameOf returns what events call a resolved path, and whether it lies in a root.
func (j *journal) nameOf(path string) (name string, inRoot bool) {
	for _, root := range j.roots {
		switch below, ok := strings.CutPrefix(path, root.Dir); {
		case !ok || below != "" && below[0] != '/':
		case below == "":
			return root.Name, true
		case root.Name == ".":
			return below[1:], true
		default:
			return root.Name + below, true
		}
	}
	return path, false
}

// note adds an event for a resolved path, unless it tells nothing. It returns the path's name, and whether it was added.
func (j *journal) note(p *program, op Op, path string) (name string, added bool) {
	name, inRoot := j.nameOf(path)
	switch {
	case inRoot && strings.Contains("/"+name, "/"+gitFolder+"/"):
		name, op = gitFolder, Read // What Git does in there is its own affair.
	case inRoot, op.Writes(), IsPipe(name), name == Stdout:
	case op == Miss:
		j.sought[filepath.Base(name)] = true
	case op == Ask, op == List, j.versions[name] == 0:
		return name, false
	}
	if op.Writes() && !IsPipe(name) || op == Remove {
		j.versions[name]++
	}
	use, version := pathUse{op, name}, j.versions[name]
	if before, repeated := p.seen[use]; repeated && before == version {
		return name, false
	}
	p.seen[use] = version
	j.add(p, Event{Op: op, Path: name})
	return name, true
}

// noteFound ends a search through several folders, as for a program or a package. The path is as the command spelt it.
func (j *journal) noteFound(p *program, path string) {
	if !j.sought[filepath.Base(path)] {
		return
	}
	name, inRoot := j.nameOf(filepath.Clean(path))
	if _, repeated := p.seen[pathUse{Ask, name}]; !repeated && !inRoot {
		p.seen[pathUse{Ask, name}] = 0
		j.add(p, Event{Op: Ask, Path: name})
	}
}

// noteMove adds the renaming of one resolved path to another.
func (j *journal) noteMove(p *program, from, to string) {
	from, _ = j.nameOf(from)
	to, _ = j.nameOf(to)
	if !strings.Contains("/"+to, "/"+gitFolder+"/") {
		j.versions[from]++
		j.versions[to]++
		j.add(p, Event{Op: Move, Path: to, From: from})
	}
}

func (j *journal) add(p *program, e Event) {
	if j.events++; j.events > mostEvents {
		j.lose("the command used files more than two million times")
		return
	}
	e.At = j.tick()
	j.All[p.index].Events = append(j.All[p.index].Events, e)
}

// retract takes back a process's latest reading of a file, which it only opened for another.
func (j *journal) retract(p *program, name string) {
	const recent = 32
	events := j.All[p.index].Events
	for i := len(events) - 1; i >= max(0, len(events)-recent); i-- {
		if events[i].Op == Read && events[i].Path == name {
			j.All[p.index].Events = slices.Delete(events, i, i+1)
			delete(p.seen, pathUse{Read, name})
			return
		}
	}
}
