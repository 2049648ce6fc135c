// Package snapshot records the state of a folder and puts it back.
//
// A snapshot lists every entry with its mode, owner, modification time and
// extended attributes, and knows where each file's bytes can be had again.
// An entry counts as untouched, without being read, only when its inode and
// change time are the recorded ones, that time was already past when it was
// recorded, and the file system is known to move it on every write. Otherwise
// its content is hashed. Nothing else may write in the folder during a call.
package snapshot

import (
	"io"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// Snapshot is the state of one folder at one time.
type Snapshot struct {
	mu     sync.Mutex
	dir    string
	root   *node // nil if nothing was there
	source Source
	// settled is the file system's time when the stamps were last confirmed.
	// A later write cannot reproduce a change time that is before it.
	settled int64
	// effort is roughly the bytes that Restore had to read or write.
	effort int64
}

// Source supplies the bytes of files by their Git blob ID. A reader must fail
// unless what it delivers has that ID.
type Source interface {
	Open(id gitobject.ID) (content io.ReadCloser, size int64, err error)
}

// status is what lstat says of an entry, less the access time.
type status struct {
	size, mtime, ctime  int64
	inode, device, rdev uint64
	mode                fs.FileMode
	links, owner, group uint32
}

// anyOwner marks an entry that belongs to whoever creates it.
const anyOwner = ^uint32(0)

type attribute struct{ name, value string }

// node is one entry: what it must look like, and the stamp it last had.
type node struct {
	status
	name     string
	id       gitobject.ID // of a file's content
	target   string       // of a symlink
	source   Source
	twin     *node // the first of several hard links, on each of them
	xattrs   []attribute
	children []*node // sorted by name
}

// placed is a node with its location.
type placed struct {
	*node
	dir    string
	parent *node
}

func (p placed) path() string { return join(p.dir, p.name) }

func join(dir, name string) string { return dir + string(filepath.Separator) + name }

func (s *Snapshot) top() placed { return placed{node: s.root, dir: filepath.Dir(s.dir)} }

func (n *node) child(name string) *node {
	if n == nil {
		return nil
	}
	i, ok := slices.BinarySearchFunc(n.children, name, func(c *node, name string) int {
		return strings.Compare(c.name, name)
	})
	if !ok {
		return nil
	}
	return n.children[i]
}

// walk visits p and all below it, parents first.
func walk(p placed, visit func(placed)) {
	visit(p)
	if len(p.children) == 0 {
		return
	}
	dir := p.path()
	for _, child := range p.children {
		walk(placed{child, dir, p.node}, visit)
	}
}

// Dir is the folder that the snapshot describes.
func (s *Snapshot) Dir() string { return s.dir }

// Size estimates the disk space that the recorded state takes.
func (s *Snapshot) Size() int64 {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.root.diskSize()
}

func (n *node) diskSize() int64 {
	const block = 4096
	if n == nil {
		return 0
	}
	total := (n.size + block - 1) / block * block
	for _, child := range n.children {
		total += child.diskSize()
	}
	return total
}

// horizon is the time before which a recorded change time proves that an
// entry is untouched. It is zero where change times prove nothing.
type horizon int64

func (s *Snapshot) horizon() horizon {
	if s == nil || s.root == nil || !changeTimesAreReliable(s.dir) {
		return 0
	}
	return horizon(s.settled)
}

func (h horizon) vouches(n *node, now status) bool {
	return n.status == now && h > 0 && now.ctime+clockStep(now.ctime) < int64(h)
}

// clockStep is a second if ctime may come from a file system that counts in whole seconds, and else zero.
func clockStep(ctime int64) int64 {
	const second = 1e9
	if ctime%second == 0 {
		return second
	}
	return 0
}

var buffers = sync.Pool{New: func() any { return new([128 << 10]byte) }}

func copyPooled(dst io.Writer, src io.Reader) (int64, error) {
	buffer := buffers.Get().(*[128 << 10]byte)
	defer buffers.Put(buffer)
	// Hiding ReadFrom and WriteTo keeps io from allocating a buffer of its own.
	return io.CopyBuffer(struct{ io.Writer }{dst}, struct{ io.Reader }{src}, buffer[:])
}
