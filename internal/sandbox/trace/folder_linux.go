package trace

import (
	"fmt"
	"io/fs"
	"os"
	"slices"
	"syscall"

	"golang.org/x/sys/unix"
)

const gitFolder = ".git"

// A folder is a watched folder, and what the present step did in it.
type folder struct {
	// dir is its place on disk, and name what Files calls it, both as they were before the step.
	dir, name string
	inGit     bool

	listed bool
	// reads holds the names that were closed after reading and had no other event before, with repeats.
	// Nearly all events are of that kind, and a list is much cheaper than a map.
	reads []string
	// others holds the names that had any other event.
	others map[string]use
}

// A use is the set of things that happened to one name in a folder.
type use uint8

const (
	isNew        use = 1 << iota // the first event made it
	opened                       // in any way
	read                         // before anything wrote to it
	mayBeWritten                 // it was open for writing
	placed                       // something was created, written or renamed there
	left                         // something was removed or renamed from there
)

// compactAt is the length from which reads is cleared of repeats whenever it is full.
const compactAt = 1 << 16

func (f *folder) note(mask uint32, name []byte) {
	if mask&unix.IN_CLOSE != 0 && mask&unix.IN_ISDIR != 0 {
		f.listed = f.listed || len(name) == 0
		return
	}
	if len(name) == 0 {
		return
	}
	u, known := f.others[string(name)]
	if mask&unix.IN_CLOSE_NOWRITE != 0 && !known {
		if len(f.reads) >= compactAt && len(f.reads) == cap(f.reads) {
			f.reads = sortedSet(f.reads)
			f.reads = slices.Grow(f.reads, len(f.reads))
		}
		f.reads = append(f.reads, string(name))
		return
	}
	switch {
	case mask&unix.IN_CLOSE_NOWRITE != 0:
		u |= opened
	case mask&unix.IN_CLOSE_WRITE != 0:
		u |= opened | mayBeWritten
	case mask&unix.IN_CREATE != 0 && !known:
		u |= isNew | placed
	case mask&(arrived|unix.IN_MODIFY) != 0:
		u |= placed
	case mask&unix.IN_MOVED_FROM != 0 && mask&unix.IN_ISDIR == 0 && !known:
		u |= opened | read | left // It may be read under its new name, where nothing watches.
	default:
		u |= left
	}
	if f.others == nil {
		f.others = map[string]use{}
	}
	f.others[string(name)] = u
}

func sortedSet(names []string) []string {
	slices.Sort(names)
	return slices.Compact(names)
}

// list reads the folder while no process is being started. One that was would inherit the
// open folder and close it later, and that event would be taken for the next step's listing.
func (f *folder) list() ([]fs.DirEntry, error) {
	syscall.ForkLock.RLock()
	defer syscall.ForkLock.RUnlock()
	return os.ReadDir(f.dir)
}

func (f *folder) nameOf(entry string) string {
	if f.name == "." {
		return entry
	}
	return f.name + "/" + entry
}

// A summary turns the folders' events into Files.
type summary struct {
	Files
	// began is the time at the start of the step.
	began int64
	// linked holds the written files that have several names.
	linked []fs.FileInfo
}

// summarise says what the step did, and clears the folders for the next.
func (w *Watcher) summarise(began int64) *Files {
	s := &summary{Files: Files{Incomplete: w.lost}, began: began}
	for _, f := range w.inOrder {
		s.addFolder(f)
		f.listed, f.reads, f.others = false, nil, nil
	}
	if len(s.linked) > 0 {
		s.addLinkedFiles(w.inOrder)
	}
	s.Read = sortedSet(s.Read)
	if len(s.Opened) == 0 {
		s.Opened = slices.Clone(s.Read)
	} else {
		s.Opened = sortedSet(append(s.Opened, s.Read...))
	}
	for _, list := range []*[]string{&s.Listed, &s.Written, &s.Removed, &s.Git} {
		*list = sortedSet(*list)
	}
	return &s.Files
}

func (s *summary) addFolder(f *folder) {
	if f.listed && !f.inGit {
		s.Listed = append(s.Listed, f.name)
	}
	for _, entry := range sortedSet(f.reads) {
		if f.inGit || entry == gitFolder {
			s.Git = append(s.Git, f.nameOf(entry))
		} else {
			s.Read = append(s.Read, f.nameOf(entry))
		}
	}
	for entry, u := range f.others {
		switch {
		case !f.inGit && entry != gitFolder:
			s.addEntry(f, entry, u)
		case u&opened != 0 && u&isNew == 0:
			s.Git = append(s.Git, f.nameOf(entry))
		}
	}
}

// addEntry looks at what became of a name that was more than read.
func (s *summary) addEntry(f *folder, entry string, u use) {
	name := f.nameOf(entry)
	info, err := os.Lstat(f.dir + "/" + entry)
	// A write through a mapping makes no event. No change from before the step has a later time than its start.
	written := err == nil && (u&placed != 0 || u&mayBeWritten != 0 && statOf(info).Ctim.Nano() > s.began)
	switch {
	case written:
		s.addWritten(f, entry, info)
	case err != nil && u&isNew == 0:
		s.Removed = append(s.Removed, name)
	}
	switch {
	case u&opened == 0 || u&isNew != 0:
	case u&read != 0 || err == nil && !written: // as a database that is opened for writing, and only read
		s.Read = append(s.Read, name)
	default:
		s.Opened = append(s.Opened, name)
	}
}

// addWritten adds a file, or all the files of a new folder.
func (s *summary) addWritten(in *folder, entry string, info fs.FileInfo) {
	if !info.IsDir() {
		s.Written = append(s.Written, in.nameOf(entry))
		if info.Mode().IsRegular() && statOf(info).Nlink > 1 {
			s.linked = append(s.linked, info)
		}
		return
	}
	made := in.child(entry)
	if made.inGit {
		return
	}
	entries, err := made.list()
	if err != nil && s.Incomplete == "" {
		s.Incomplete = fmt.Sprintf("the folder %s cannot be listed: %v", made.name, withoutPath(err))
	}
	for _, below := range entries {
		if info, err := below.Info(); err == nil {
			s.addWritten(made, below.Name(), info)
		}
	}
}

// addLinkedFiles counts a file as read if the step gave it a further name, since opening that makes no event for the old one.
func (s *summary) addLinkedFiles(folders []*folder) {
	type identity struct{ device, inode uint64 }
	identify := func(info fs.FileInfo) identity {
		return identity{uint64(statOf(info).Dev), statOf(info).Ino} //nolint:unconvert // its type differs between processors
	}
	linked := map[identity]bool{}
	for _, info := range s.linked {
		linked[identify(info)] = true
	}
	s.Written = sortedSet(s.Written)
	for _, f := range folders {
		entries, _ := f.list() // A folder that the step removed holds no link.
		for _, entry := range entries {
			name := f.nameOf(entry.Name())
			_, written := slices.BinarySearch(s.Written, name)
			if info, err := entry.Info(); err == nil && !written && !f.inGit && linked[identify(info)] {
				s.Read = append(s.Read, name)
			}
		}
	}
}

func statOf(info fs.FileInfo) *syscall.Stat_t { return info.Sys().(*syscall.Stat_t) }
