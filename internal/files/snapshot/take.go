package snapshot

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"sync"
)

// Take records dir as it is now, even if it is absent or no folder. Content
// that base, which may be nil, cannot restore is saved under store, a folder
// outside dir that is made when needed. The snapshot works for as long as
// store and base's own sources last.
func Take(dir, store string, base *Snapshot) (*Snapshot, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	var before *node
	if base != nil {
		base.mu.Lock()
		defer base.mu.Unlock()
		before = base.root
	}
	saved := &blobFile{dir: store}
	sc := &scan{horizon: base.horizon(), unlock: true, keep: saved.keep}
	root, err := sc.run(dir, before)
	err = errors.Join(err, saved.close())
	if err != nil {
		return nil, err
	}
	return &Snapshot{dir: dir, root: root, settled: fileClock()}, nil
}

// scan reads a folder into nodes.
type scan struct {
	horizon horizon
	// unlock lets the scan lift, for a moment, permissions that stop it reading.
	unlock bool
	// statOnly leaves out all that lstat does not tell.
	statOnly bool
	skip     func(path string) bool
	// keep sets a file's id and source; before is its namesake in the base, or nil.
	keep func(path string, n, before *node) error

	workerPool workerPool
	mu         sync.Mutex
	linked     map[[2]uint64][]*node
	relock     []placed
}

// run returns nil if there is nothing at path.
func (sc *scan) run(path string, before *node) (*node, error) {
	now, err := lstat(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	root := &node{name: filepath.Base(path), status: now}
	sc.linked = map[[2]uint64][]*node{}
	sc.workerPool.add(func() error { return sc.entry(placed{node: root, dir: filepath.Dir(path)}, before) })
	err = sc.workerPool.run()
	for _, twins := range sc.linked {
		markHardLinks(twins)
	}
	for _, p := range slices.Backward(sc.relock) {
		err = errors.Join(err, os.Chmod(p.path(), p.mode))
	}
	return root, err
}

// markHardLinks marks the names of one file. Some may have been seen while it was unlocked.
func markHardLinks(twins []*node) {
	if len(twins) < 2 {
		return
	}
	mode := twins[0].mode
	for _, n := range twins {
		mode &= n.mode
	}
	for _, n := range twins {
		n.twin, n.mode = twins[0], mode
	}
}

func (sc *scan) entry(p placed, before *node) error {
	if p.mode.IsRegular() && p.links > 1 {
		sc.mu.Lock()
		key := [2]uint64{p.device, p.inode}
		sc.linked[key] = append(sc.linked[key], p.node)
		sc.mu.Unlock()
	}
	untouched := before != nil && sc.horizon.vouches(before, p.status)
	if untouched {
		p.id, p.source, p.target, p.xattrs = before.id, before.source, before.target, before.xattrs
	}
	if p.mode.IsDir() {
		sc.workerPool.add(func() error { return sc.folder(p, before, untouched) })
		return nil
	}
	if untouched || sc.statOnly {
		return nil
	}
	path := p.path()
	var err error
	switch p.mode.Type() {
	case fs.ModeSymlink:
		p.target, err = os.Readlink(path)
		return err
	case 0:
		if err := sc.allow(p, 0o400); err != nil {
			return err
		}
		if err := sc.keep(path, p.node, before); err != nil {
			return err
		}
	}
	p.xattrs, err = readAttributes(path)
	return err
}

func (sc *scan) allow(p placed, needed fs.FileMode) error {
	if !sc.unlock || p.mode&needed == needed || os.Geteuid() == 0 {
		return nil
	}
	sc.mu.Lock()
	defer sc.mu.Unlock()
	sc.relock = append(sc.relock, p)
	return os.Chmod(p.path(), p.mode|needed)
}

func (sc *scan) folder(p placed, before *node, untouched bool) error {
	if err := sc.allow(p, 0o500); err != nil {
		return err
	}
	path := p.path()
	f, err := openFolder(path)
	if err != nil {
		return err
	}
	defer f.close()
	var names []string
	if untouched {
		for _, child := range before.children {
			names = append(names, child.name)
		}
	} else {
		names, err = f.names()
		if err != nil {
			return err
		}
	}
	if !untouched && !sc.statOnly {
		p.xattrs, err = readAttributes(path)
		if err != nil {
			return err
		}
	}
	nodes := make([]node, len(names))
	for i, name := range names {
		if sc.skip != nil && sc.skip(join(path, name)) {
			continue
		}
		child := &nodes[i]
		child.name = name
		child.status, err = f.lstat(name)
		if err != nil {
			return err
		}
		p.children = append(p.children, child)
		if err := sc.entry(placed{child, path, p.node}, before.child(name)); err != nil {
			return err
		}
	}
	return nil
}
