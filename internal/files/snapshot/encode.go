package snapshot

import (
	"encoding/binary"
	"errors"
	"io/fs"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/internal/files/gitobject"
)

var errMalformed = errors.New("the saved snapshot is malformed")

// Encode appends a snapshot that Create or Decode made to out. The encoding has
// no checksum and no version; whoever stores it adds both.
func (s *Snapshot) Encode(out []byte) []byte {
	s.mu.Lock()
	defer s.mu.Unlock()
	out = appendText(out, bootID())
	out = binary.LittleEndian.AppendUint64(out, uint64(s.settled))
	return s.root.encode(out)
}

func appendText(out []byte, text string) []byte {
	return append(binary.LittleEndian.AppendUint16(out, uint16(len(text))), text...)
}

func (n *node) encode(out []byte) []byte {
	out = appendText(appendText(appendText(out, n.name), string(n.id)), n.target)
	for _, v := range [...]uint64{uint64(n.size), uint64(n.mtime), uint64(n.ctime), n.inode, n.device} {
		out = binary.LittleEndian.AppendUint64(out, v)
	}
	for _, v := range [...]uint32{uint32(n.mode), n.links, n.owner, n.group, uint32(len(n.children))} {
		out = binary.LittleEndian.AppendUint32(out, v)
	}
	for _, child := range n.children {
		out = child.encode(out)
	}
	return out
}

// Decode reads what Encode wrote, for a folder that now lies at dir. After a
// restart every file is hashed once, as a crash can lose bytes and keep stamps.
func Decode(data, dir string, source Source) (*Snapshot, error) {
	d := &decoder{rest: data, source: source}
	s := &Snapshot{dir: dir, source: source, root: &node{}}
	boot, settled := d.text(), d.number(8)
	if boot == bootID() {
		s.settled = int64(settled)
	}
	d.node(s.root)
	if d.failed || d.rest != "" || !s.root.mode.IsDir() {
		return nil, errMalformed
	}
	s.root.name = filepath.Base(dir)
	return s, nil
}

type decoder struct {
	rest   string
	source Source
	failed bool
}

func (d *decoder) take(n int) (text string) {
	if n > len(d.rest) {
		d.failed = true
		return ""
	}
	text, d.rest = d.rest[:n], d.rest[n:]
	return text
}

func (d *decoder) number(width int) uint64 {
	var field [8]byte
	copy(field[:], d.take(width))
	return binary.LittleEndian.Uint64(field[:])
}

func (d *decoder) text() string { return d.take(int(d.number(2))) }

func (d *decoder) node(n *node) {
	const smallestNode = 3*2 + 5*8 + 5*4
	n.name, n.id, n.target, n.source = d.text(), gitobject.ID(d.text()), d.text(), d.source
	n.size, n.mtime, n.ctime = int64(d.number(8)), int64(d.number(8)), int64(d.number(8))
	n.inode, n.device, n.mode = d.number(8), d.number(8), fs.FileMode(d.number(4))
	n.links, n.owner, n.group = uint32(d.number(4)), uint32(d.number(4)), uint32(d.number(4))
	count := d.number(4)
	escapes := n.name == "" || n.name == "." || n.name == ".." ||
		strings.ContainsRune(n.name, '/') || strings.ContainsRune(n.name, filepath.Separator)
	if escapes || count > uint64(len(d.rest)/smallestNode) || count > 0 && !n.mode.IsDir() {
		d.failed = true
	}
	if d.failed || count == 0 {
		return
	}
	nodes := make([]node, count)
	n.children = make([]*node, count)
	for i := range nodes {
		n.children[i] = &nodes[i]
		d.node(&nodes[i])
	}
}
