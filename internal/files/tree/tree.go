// Package tree presents a folder, a single file or an archive as a set of
// regular files, and unpacks archives safely.
//
// Its errors are of three sorts. A [*Defect] is a fault of the evidence, a
// [*LimitError] is a limit passed, and any other is a failure to read.
package tree

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"slices"
	"strings"
)

// A File is a regular file of a Tree.
type File struct {
	// Name is slash-separated and relative to the top of the tree.
	Name string
	Size int64
}

// An opener gives the bytes of a file from their start, each time it is called.
type opener func() (io.ReadCloser, error)

type entry struct {
	File
	open opener
}

// A Tree is a fixed set of regular files. It is an fs.FS, safe for concurrent
// use. Only what Files lists can be opened, and a folder exists only where it
// holds such a file.
type Tree struct {
	files   []File
	openers []opener
	defects []*Defect
	single  bool
	// onDisk is the path of a single file that lies in no archive.
	onDisk  string
	closers []io.Closer
}

// Files returns the inventory, sorted by name. The caller must not change it.
func (t *Tree) Files() []File { return t.files }

// Defects returns what makes the tree invalid as evidence, sorted by name.
// After a defect without a name, such as a truncated archive, the inventory
// may be incomplete.
func (t *Tree) Defects() []*Defect { return t.defects }

// Single reports whether the tree stands for one file, listed by its base name.
func (t *Tree) Single() bool { return t.single }

// Lookup finds a file of the inventory.
func (t *Tree) Lookup(name string) (File, bool) {
	if i, ok := t.search(name); ok {
		return t.files[i], true
	}
	return File{}, false
}

func (t *Tree) search(name string) (int, bool) {
	return slices.BinarySearchFunc(t.files, name, func(f File, name string) int { return strings.Compare(f.Name, name) })
}

// Open opens a file or folder. Reading a damaged zip member gives a *Defect.
func (t *Tree) Open(name string) (fs.File, error) {
	i, ok := t.search(name)
	if !ok {
		return t.openFolder(name)
	}
	r, err := t.openers[i]()
	if err != nil {
		return nil, err
	}
	f := openFile{r, info{File: t.files[i]}}
	if at, ok := r.(io.ReaderAt); ok {
		return &randomFile{f, at}, nil
	}
	return &f, nil
}

// Close releases the archives that the tree holds open.
func (t *Tree) Close() error {
	var err error
	for _, c := range slices.Backward(t.closers) {
		err = errors.Join(err, c.Close())
	}
	t.closers = nil
	return err
}

// A listing gathers a Tree, in any order and within the limit on members.
type listing struct {
	limits  Limits
	entries []entry
	defects []*Defect
}

func (l *listing) add(name string, size int64, open opener) error {
	l.entries = append(l.entries, entry{File{name, size}, open})
	return l.checkCount()
}

func (l *listing) reject(d *Defect) error {
	l.defects = append(l.defects, d)
	return l.checkCount()
}

func (l *listing) checkCount() error {
	if len(l.entries)+len(l.defects) > l.limits.Members {
		return &LimitError{LimitMembers, int64(l.limits.Members)}
	}
	return nil
}

func (l *listing) tree() *Tree {
	slices.SortFunc(l.entries, func(a, b entry) int { return strings.Compare(a.Name, b.Name) })
	slices.SortFunc(l.defects, func(a, b *Defect) int {
		return cmp.Or(strings.Compare(a.Name, b.Name), strings.Compare(a.Message, b.Message))
	})
	t := &Tree{files: make([]File, len(l.entries)), openers: make([]opener, len(l.entries)), defects: l.defects}
	for i, e := range l.entries {
		t.files[i], t.openers[i] = e.File, e.open
	}
	return t
}

func irregular(name string, mode fs.FileMode) *Defect {
	if mode&fs.ModeSymlink != 0 {
		return &Defect{Kind: Symlink, Name: name, Message: "is a symlink; evidence must be regular files"}
	}
	return &Defect{Kind: Special, Name: name, Message: "is a special file (a pipe, socket or device); evidence must be regular files"}
}
