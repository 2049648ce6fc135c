package experiment

import (
	"cmp"
	"maps"
	"math/big"
	"math/bits"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/sandbox/trace"
)

// This file follows what each process read into what it wrote, through files, pipes and a shell's variables.

// A Lineage says where each file that a run wrote came from. Without a whole trace by process it knows of none.
type Lineage struct {
	processes []trace.Process
	// files numbers the files that were read. In a set of sources they come after the processes.
	files   []string
	numbers map[string]int
	origins map[string]*origin
	// consumed holds the files that were read after they were written.
	consumed set
	// first says how each file was first opened. Asked holds those that were asked about before that, or instead.
	first map[string]trace.Op
	asked set
}

// An origin is one written version of a file.
type origin struct {
	// writers holds each process that had it open, and open those that still do.
	writers, open []int
	// done is the moment at which the last of them let go.
	done    int
	sources big.Int
}

// An Ancestry is all that went into one file.
type Ancestry struct {
	// Stored lists the files that were there before the run, and Made those that the run made on the way.
	Stored, Made []string
	// Processes are indices into the trace. Writers are those among them that wrote the file itself.
	Processes, Writers []int
}

// Of returns the ancestry of a file that the run wrote, or of trace.Stdout. It is not known for any other.
func (l *Lineage) Of(name string) (a Ancestry, known bool) {
	o := l.origins[name]
	if o == nil {
		return a, false
	}
	a.Writers = o.writers
	for i, word := range o.sources.Bits() {
		for ; word != 0; word &= word - 1 {
			source := i*bits.UintSize + bits.TrailingZeros(uint(word))
			if source < len(l.processes) {
				a.Processes = append(a.Processes, source)
			} else if file, made := strings.CutPrefix(l.files[source-len(l.processes)], madeMark); made {
				a.Made = append(a.Made, file)
			} else {
				a.Stored = append(a.Stored, file)
			}
		}
	}
	slices.Sort(a.Stored)
	slices.Sort(a.Made)
	return a, true
}

// FirstUse says how the run first opened a file, if it did.
func (l *Lineage) FirstUse(name string) (op trace.Op, opened bool) {
	op, opened = l.first[name]
	return op, opened
}

// Asked reports whether the run asked about a file before it opened it, or instead.
func (l *Lineage) Asked(name string) bool { return l.asked[name] }

// isOnlyAskedBySome reports whether a program saw that a file is there and left it alone, as gunzip, cp -n and test do with their target.
func (l *Lineage) isOnlyAskedBySome(name string) bool {
	return l.asked[name] && slices.ContainsFunc(l.processes, func(p trace.Process) bool {
		asked, opened := false, false
		for _, e := range p.Events {
			asked, opened = asked || e.Path == name && e.Op == trace.Ask, opened || e.Path == name && e.Op != trace.Ask
		}
		return asked && !opened && !runsOneOf(&p, lookers)
	})
}

// lookers are the programs that ask about files only to list them.
var lookers = strings.Fields("git ls find du stat quarto deno")

func (l *Lineage) isOpenForUpdate(name string) bool { return l.first[name] == trace.Update }

// writersOf returns the processes that wrote a file.
func (l *Lineage) writersOf(name string) []int {
	if o := l.origins[name]; o != nil {
		return o.writers
	}
	return nil
}

// madeMark tells the version of a file that a run made from the one that it found. No path holds it.
const madeMark = "\x00"

// A flow is the state of the processes at one moment of a run.
type flow struct {
	*Lineage
	programs []*program
	// owner gives the program that each process is part of. A fork that runs nothing else is part of its parent's.
	owner []int
	// feeders and hasReader describe each pipe.
	feeders   map[string][]int
	hasReader set
}

// A program is a process, with its subshells and forked workers.
type program struct {
	// sources is what it has had so far. Heard is the part that came from reading data, or from other programs.
	sources big.Int
	heard   bool
	// pipes are those that it reads, and stdout is the one that it writes.
	pipes  []string
	stdout string
	// informers are the running children that it listens to.
	informers []int
	writing   map[string]*origin
}

// A moment is an event, or the beginning or the end of a process.
type moment struct {
	at, process int
	event       *trace.Event
}

func newLineage(traced *trace.Processes) *Lineage {
	l := &Lineage{numbers: map[string]int{}, origins: map[string]*origin{}, consumed: set{}, first: map[string]trace.Op{}, asked: set{}}
	if !traced.Whole() {
		return l
	}
	l.processes = traced.All
	f := &flow{Lineage: l, feeders: map[string][]int{}, hasReader: set{}}
	for _, m := range f.moments() {
		switch p := &l.processes[m.process]; {
		case m.event != nil:
			f.apply(m.process, m.event)
		case m.at == p.Began:
			f.begin(m.process)
		case !p.Forked:
			f.end(m.process, m.at)
		}
	}
	return l
}

// moments lists all that happened, in order, and notes who is at each end of each pipe.
func (f *flow) moments() (all []moment) {
	const never = 1 << 30
	for i := range f.processes {
		p, owner := &f.processes[i], i
		if p.Forked && p.Parent != trace.NoParent {
			owner = f.owner[p.Parent]
		}
		f.owner, f.programs = append(f.owner, owner), append(f.programs, &program{writing: map[string]*origin{}})
		all = append(all, moment{at: p.Began, process: i}, moment{at: cmp.Or(p.Ended, never-i), process: i})
		for e := range p.Events {
			switch event, own := &p.Events[e], f.programs[owner]; {
			case !trace.IsPipe(event.Path):
				all = append(all, moment{event.At, i, event})
			case event.Op == trace.Read:
				own.pipes, f.hasReader[event.Path] = append(own.pipes, event.Path), true
			default:
				own.stdout, f.feeders[event.Path] = event.Path, append(f.feeders[event.Path], owner)
			}
		}
	}
	slices.SortFunc(all, func(a, b moment) int { return cmp.Compare(a.at, b.at) })
	return all
}

var (
	shells     = strings.Fields("sh bash dash zsh ksh ash")
	buildTools = strings.Fields("make gmake snakemake ninja dvc nextflow")
)

// digesters only take a file's checksum, which leaves it a result and makes it no step on the way.
var digesters = []string{"md5sum", "sha1sum", "sha256sum", "sha512sum", "shasum", "b2sum", "cksum"}

// runsOneOf reports whether a process is one of some programs, also under an interpreter.
func runsOneOf(p *trace.Process, programs []string) bool {
	return slices.ContainsFunc(p.Args[:min(len(p.Args), 2)], func(word string) bool { return slices.Contains(programs, path.Base(word)) })
}

func isShell(p *trace.Process) bool {
	return len(p.Args) > 0 && slices.Contains(shells, path.Base(p.Args[0]))
}

// begin links a new process to its parent. A shell hears only what it captures, and a build tool nothing. Any other parent may hear all.
func (f *flow) begin(index int) {
	p, own := &f.processes[index], f.programs[f.owner[index]]
	own.sources.SetBit(&own.sources, index, 1)
	if p.Forked || p.Parent == trace.NoParent {
		return
	}
	above, parent := &f.processes[p.Parent], f.programs[f.owner[p.Parent]]
	captured := own.stdout != "" && own.stdout != parent.stdout && !f.hasReader[own.stdout]
	if captured || !isShell(above) && !runsOneOf(above, buildTools) {
		parent.informers = append(parent.informers, index)
	}
	// A script's programs write to the pipe that a shell further up captures.
	if own.stdout != "" && own.stdout == parent.stdout && !f.hasReader[own.stdout] {
		listener := p.Parent
		for listener != trace.NoParent && f.programs[f.owner[listener]].stdout == own.stdout {
			listener = f.processes[listener].Parent
		}
		if listener != trace.NoParent {
			capturer := f.programs[f.owner[listener]]
			capturer.informers = append(capturer.informers, index)
		}
	}
	if isShell(above) { // Its variables may be in the child's arguments.
		f.gather(&own.sources, f.owner[p.Parent], index)
	}
}

func (f *flow) end(index, at int) {
	own := f.programs[index]
	for name := range own.writing {
		f.close(index, name, at)
	}
	f.gather(&own.sources, index, -1)
	own.pipes, own.informers = nil, nil
	if parent := f.processes[index].Parent; parent != trace.NoParent {
		above := f.programs[f.owner[parent]]
		if i := slices.Index(above.informers, index); i >= 0 {
			above.informers, above.heard = slices.Delete(above.informers, i, i+1), above.heard || own.heard
			above.sources.Or(&above.sources, &own.sources)
		}
	}
}

// gather adds to a set all that a program has had by now, also from the running programs that feed it.
func (f *flow) gather(into *big.Int, index, except int) {
	seen := map[int]bool{except: true}
	var visit func(int)
	visit = func(i int) {
		if seen[i] {
			return
		}
		seen[i] = true
		p := f.programs[i]
		into.Or(into, &p.sources)
		for _, pipe := range p.pipes {
			for _, writer := range f.feeders[pipe] {
				visit(writer)
			}
			if parent := f.processes[i].Parent; parent != trace.NoParent && isShell(&f.processes[parent]) && f.mayBeEchoedInto(pipe) {
				visit(f.owner[parent])
			}
		}
		for _, informer := range p.informers {
			visit(informer)
		}
	}
	visit(index)
}

// mayBeEchoedInto reports whether a subshell holds a pipe's other end, which the trace shows only by the programs that it starts.
func (f *flow) mayBeEchoedInto(pipe string) bool {
	return len(f.feeders[pipe]) == 0 || slices.ContainsFunc(f.feeders[pipe], func(feeder int) bool {
		parent := f.processes[feeder].Parent
		return parent != trace.NoParent && f.processes[parent].Forked
	})
}

func (f *flow) apply(process int, e *trace.Event) {
	index := f.owner[process]
	if f.origins[e.Path] != nil && runsOneOf(&f.processes[process], []string{"touch"}) {
		return // It changes only the time of what another program made.
	}
	// HDF5 opens a file for updating just to see whether it is in use, and then empties it.
	if op, known := f.first[e.Path]; !known && (e.Op == trace.Read || e.Op.Writes()) || op == trace.Update && e.Op == trace.Write {
		f.first[e.Path] = e.Op
	}
	switch e.Op {
	case trace.Ask:
		if _, opened := f.first[e.Path]; !opened {
			f.asked[e.Path] = true
		}
	case trace.Read:
		f.read(index, e.Path)
	case trace.Update:
		f.read(index, e.Path)
		f.write(index, e.Path, true)
	case trace.Write, trace.Append:
		f.write(index, e.Path, e.Op == trace.Append || e.Path == trace.Stdout)
	case trace.Close:
		f.close(index, e.Path, e.At)
	case trace.Move:
		f.move(index, e)
	case trace.Remove:
		delete(f.origins, e.Path)
	case trace.List, trace.Miss:
	}
}

func (f *flow) read(index int, name string) {
	own, source := f.programs[index], name
	if o := f.origins[name]; o != nil {
		own.sources.Or(&own.sources, &o.sources)
		for _, writer := range o.open {
			f.gather(&own.sources, writer, -1)
		}
		source = madeMark + name
		if !runsOneOf(&f.processes[index], digesters) {
			f.consumed[name] = true
		}
	}
	if path.IsAbs(name) {
		return
	}
	own.heard = own.heard || KindOf(name).mayBeData()
	own.sources.SetBit(&own.sources, f.number(source), 1)
}

func (f *flow) number(source string) int {
	if _, known := f.numbers[source]; !known {
		f.numbers[source], f.files = len(f.processes)+len(f.files), append(f.files, source)
	}
	return f.numbers[source]
}

func (f *flow) write(index int, name string, keeps bool) {
	o := f.origins[name]
	if o == nil || !keeps {
		o = &origin{}
		f.origins[name] = o
	}
	if own := f.programs[index]; own.writing[name] != o {
		own.writing[name], o.writers, o.open = o, append(o.writers, index), append(o.open, index)
	}
}

func (f *flow) close(index int, name string, at int) {
	own := f.programs[index]
	o := own.writing[name]
	if o == nil {
		return
	}
	delete(own.writing, name)
	o.open, o.done = slices.DeleteFunc(o.open, func(writer int) bool { return writer == index }), at
	f.gather(&o.sources, index, -1)
	// A program that read no data itself, as a worker or a typesetter, was handed them by the one that started it.
	for child := index; !f.programs[child].heard && len(f.programs[child].pipes) == 0 || f.isFedByParent(child); {
		parent := f.processes[child].Parent
		if parent == trace.NoParent || runsOneOf(&f.processes[parent], buildTools) {
			break
		}
		child = f.owner[parent]
		f.gather(&o.sources, child, -1)
	}
}

// isFedByParent reports whether a program reads a pipe that no other program has as its output.
func (f *flow) isFedByParent(index int) bool {
	return slices.ContainsFunc(f.programs[index].pipes, func(pipe string) bool { return len(f.feeders[pipe]) == 0 })
}

// move gives a written file, or all that were written in a folder, a new name. To move a stored file is to copy it.
func (f *flow) move(index int, e *trace.Event) {
	moved := map[string]string{}
	if f.origins[e.From] != nil {
		moved[e.From] = e.Path
	} else {
		for name := range maps.Keys(f.origins) {
			if rest, inside := strings.CutPrefix(name, e.From+"/"); inside {
				moved[name] = e.Path + "/" + rest
			}
		}
	}
	for from, to := range moved {
		if _, known := f.first[to]; !known {
			f.first[to] = trace.Write
		}
		f.origins[to] = f.origins[from]
		delete(f.origins, from)
	}
	if len(moved) == 0 {
		f.read(index, e.From)
		f.write(index, e.Path, false)
		f.close(index, e.Path, e.At)
	}
}
