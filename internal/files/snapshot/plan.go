package snapshot

import (
	"context"
	"fmt"
	"io/fs"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// Entry is a folder, file or symlink for Add to create.
type Entry struct {
	// Path is slash-separated and relative. The caller has vetted its names.
	Path string
	Mode fs.FileMode
	// ID names a file's content or a symlink's target.
	ID gitobject.ID
	// Later is added to the time that Create was given.
	Later time.Duration
	// Size is filled in by Add.
	Size int64
}

// Create makes dir, which must not exist, for Add to fill from source.
func Create(dir string, source Source, modified time.Time) (*Snapshot, error) {
	s := &Snapshot{dir: dir, source: source}
	s.root = s.plan(filepath.Base(dir), Entry{Mode: fs.ModeDir | 0o755}, modified.UnixNano())
	return s, new(builder).build(context.Background(), []placed{s.top()})
}

func (s *Snapshot) plan(name string, e Entry, mtime int64) *node {
	return &node{name: name, id: e.ID, source: s.source, status: status{mode: e.Mode, mtime: mtime, owner: anyOwner}}
}

// Add creates entries, with the time given to Create, in a folder that nothing
// else has touched. Each folder must be listed before its contents. If the
// disk takes two names for one, the error is an *fs.PathError for fs.ErrExist.
func (s *Snapshot) Add(ctx context.Context, entries []Entry) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	fresh := map[string]*node{}
	nodes := make([]*node, len(entries))
	b := &builder{}
	var tops []placed
	for i, e := range entries {
		dir, name := path.Split(e.Path)
		nodes[i] = s.plan(name, e, s.root.mtime+int64(e.Later))
		if e.Mode.IsDir() {
			fresh[e.Path+"/"] = nodes[i]
		}
		if parent := fresh[dir]; parent != nil {
			parent.children = append(parent.children, nodes[i])
			continue
		}
		parent := s.root
		for name := range strings.FieldsFuncSeq(dir, func(r rune) bool { return r == '/' }) {
			parent = parent.child(name)
		}
		if parent == nil || !parent.mode.IsDir() {
			return fmt.Errorf("%q is not inside a folder", e.Path)
		}
		tops = append(tops, placed{nodes[i], filepath.Join(s.dir, filepath.FromSlash(dir)), parent})
	}
	for _, p := range tops {
		p.parent.children = append(p.parent.children, p.node)
		if err := b.touchParent(p); err != nil {
			return err
		}
	}
	if err := b.build(ctx, tops); err != nil {
		return err
	}
	for _, at := range b.touched.paths {
		slices.SortFunc(at.children, func(x, y *node) int { return strings.Compare(x.name, y.name) })
	}
	for i, n := range nodes {
		entries[i].Size = n.size
	}
	s.settled = fileClock()
	return nil
}
