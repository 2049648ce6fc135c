package snapshot

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"slices"
	"sync"
	"sync/atomic"
)

// Restore puts the folder back as it was recorded, at the same path. Entries
// that differ are removed and made anew, never written through, so a symlink
// or hard link that was left in their place cannot lead a write elsewhere.
func (s *Snapshot) Restore() error { return s.restore(false) }

// Tidy is a much quicker Restore that passes over the files of unchanged
// folders. So a file that was written in place stays so until the next Restore.
func (s *Snapshot) Tidy() error { return s.restore(true) }

func (s *Snapshot) restore(hasty bool) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.root == nil {
		return Remove(s.dir)
	}
	sv := &survey{horizon: s.horizon(), hasty: hasty}
	settled := s.settled
	// Should this fail midway, stamps that it renewed must not be relied on.
	s.settled = 0
	if err := sv.run(s.top()); err != nil {
		return err
	}
	sv.includeTwins(s.top())
	if err := sv.repair(); err != nil {
		return err
	}
	s.settled = settled
	if !hasty { // only a full survey confirms every stamp
		s.settled = fileClock()
	}
	s.effort += sv.effort.Load()
	return nil
}

// Outdated reports whether so many stamps have been renewed since Decode that
// encoding the snapshot again costs less than checking those entries next time.
func (s *Snapshot) Outdated() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.effort > 32*entryEffort
}

// entryEffort is the bytes that can be hashed in the time that checking an entry takes.
const entryEffort = 32 << 10

// survey finds how a folder differs from its nodes.
type survey struct {
	horizon    horizon
	workerPool workerPool
	hasty      bool
	effort     atomic.Int64

	mu      sync.Mutex
	extra   []string // paths that should not exist
	wrong   []placed // entries to make anew
	touched folders  // folders that stay, but need their own state set again
}

func (sv *survey) run(top placed) error {
	now, err := lstat(top.path())
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	sv.entry(top, now, err == nil)
	return sv.workerPool.run()
}

func (sv *survey) entry(p placed, now status, present bool) {
	switch {
	case present && p.mode.IsDir() && now.mode.IsDir():
		sv.visit(p, now)
		return
	case present && sv.horizon.vouches(p.node, now):
		return
	case present && isEquivalent(p, now):
		p.status = now
	default:
		sv.mu.Lock()
		defer sv.mu.Unlock()
		sv.wrong = append(sv.wrong, p)
	}
	sv.effort.Add(entryEffort + p.size)
}

func (sv *survey) visit(p placed, now status) {
	sv.workerPool.add(func() error { return sv.folder(p, now) })
}

// isEquivalent reads an entry whose stamp proves nothing, to see if it may stay.
func isEquivalent(p placed, now status) bool {
	want := p.status
	if now.links == 1 && p.twin == nil {
		want.ctime, want.inode, want.device, want.links = now.ctime, now.inode, now.device, 1
	}
	if want != now {
		return false
	}
	path := p.path()
	if p.mode.Type() == fs.ModeSymlink {
		target, err := os.Readlink(path)
		return err == nil && target == p.target
	}
	xattrs, err := readAttributes(path)
	return err == nil && slices.Equal(xattrs, p.xattrs) && (!p.mode.IsRegular() || hasContent(path, p.node))
}

func (sv *survey) folder(p placed, now status) error {
	path := p.path()
	untouched := sv.horizon.vouches(p.node, now)
	if !untouched || now.mode&0o500 != 0o500 {
		if err := makeWritable(path, now.mode); err != nil {
			return err
		}
		sv.mu.Lock()
		sv.touched.add(p.node, path)
		sv.mu.Unlock()
	}
	children := p.children
	if !untouched {
		var err error
		children, err = sv.list(p.node, path)
		if err != nil {
			return err
		}
	}
	if sv.hasty && p.status == now {
		children = slices.DeleteFunc(slices.Clone(children), func(n *node) bool { return !n.mode.IsDir() })
	}
	// A very large folder is shared out as well.
	const share = 512
	for ; len(children) > share; children = children[share:] {
		some := children[:share]
		sv.workerPool.add(func() error { return sv.entries(p.node, path, some) })
	}
	return sv.entries(p.node, path, children)
}

// list notes a folder's extra and absent names, and returns the children that
// are there. Names are compared exactly, whatever the file system folds.
func (sv *survey) list(parent *node, path string) ([]*node, error) {
	f, err := openFolder(path)
	if err != nil {
		return nil, err
	}
	defer f.close()
	names, err := f.names()
	if err != nil {
		return nil, err
	}
	sv.mu.Lock()
	defer sv.mu.Unlock()
	for _, name := range names {
		if parent.child(name) == nil {
			sv.extra = append(sv.extra, join(path, name))
		}
	}
	var present []*node
	for _, child := range parent.children {
		if _, ok := slices.BinarySearch(names, child.name); ok {
			present = append(present, child)
		} else {
			sv.wrong = append(sv.wrong, placed{child, path, parent})
		}
	}
	return present, nil
}

func (sv *survey) entries(parent *node, path string, children []*node) error {
	if len(children) == 0 {
		return nil
	}
	f, err := openFolder(path)
	if err != nil {
		return err
	}
	defer f.close()
	for _, child := range children {
		now, err := f.lstat(child.name)
		if err != nil && !errors.Is(err, fs.ErrNotExist) {
			return err
		}
		sv.entry(placed{child, path, parent}, now, err == nil)
	}
	return nil
}

// includeTwins marks all hard links to a file as wrong if one of them is, so
// that they are made again as one file.
func (sv *survey) includeTwins(top placed) {
	broken, listed := map[*node]bool{}, map[*node]bool{}
	for _, p := range sv.wrong {
		walk(p, func(p placed) {
			if p.twin != nil {
				broken[p.twin], listed[p.node] = true, true
			}
		})
	}
	if len(broken) == 0 {
		return
	}
	walk(top, func(p placed) {
		if broken[p.twin] && !listed[p.node] {
			sv.wrong = append(sv.wrong, p)
		}
	})
}

func (sv *survey) repair() error {
	b := &builder{touched: sv.touched}
	sv.effort.Add(entryEffort * int64(len(sv.touched.paths)))
	for _, p := range sv.wrong {
		sv.effort.Add(p.diskSize())
		if err := b.touchParent(p); err != nil {
			return err
		}
		sv.extra = append(sv.extra, p.path())
	}
	for _, path := range sv.extra {
		if err := Remove(path); err != nil {
			return err
		}
	}
	return b.build(context.Background(), sv.wrong)
}
