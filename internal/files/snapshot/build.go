package snapshot

import (
	"context"
	"errors"
	"io"
	"io/fs"
	"os"
	"slices"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// folders lists folders, each before those inside it.
type folders struct {
	seen  map[*node]bool
	paths []folderAt
}

type folderAt struct {
	*node
	path string
}

func (fl *folders) add(n *node, path string) {
	if fl.seen == nil {
		fl.seen = map[*node]bool{}
	}
	fl.seen[n] = true
	fl.paths = append(fl.paths, folderAt{n, path})
}

// builder creates entries that do not exist. Every creation is exclusive and
// all folders come first, so two names that the file system takes for one are
// an fs.ErrExist, and no path leads through a symlink.
type builder struct{ touched folders }

func makeWritable(dir string, mode fs.FileMode) error {
	if mode&0o700 == 0o700 {
		return nil
	}
	return os.Chmod(dir, mode|0o700)
}

func (b *builder) touchParent(p placed) error {
	if p.parent == nil || b.touched.seen[p.parent] {
		return nil
	}
	b.touched.add(p.parent, p.dir)
	return makeWritable(p.dir, p.parent.mode)
}

// build creates the entries and all that lies below them.
func (b *builder) build(ctx context.Context, entries []placed) error {
	var leaves, twins []placed
	var err error
	first := map[*node]string{}
	for _, entry := range entries {
		walk(entry, func(p placed) {
			switch {
			case err != nil:
			case p.mode.IsDir():
				b.touched.add(p.node, p.path())
				err = os.Mkdir(p.path(), p.mode.Perm()|0o700)
			case p.twin != nil && first[p.twin] != "":
				twins = append(twins, p)
			case p.twin != nil:
				first[p.twin] = p.path()
				fallthrough
			default:
				leaves = append(leaves, p)
			}
		})
	}
	if err != nil {
		return err
	}
	if err := createAll(ctx, leaves); err != nil {
		return err
	}
	for _, p := range twins {
		if os.Link(first[p.twin], p.path()) == nil {
			continue
		}
		if err := create(ctx, []placed{p}); err != nil { // the disk has no hard links
			return err
		}
	}
	return b.finishFolders()
}

// createAll shares out runs of entries that lie in one folder.
func createAll(ctx context.Context, leaves []placed) error {
	const share = 256
	var writers workerPool
	for len(leaves) > 0 {
		n := 1
		for n < min(share, len(leaves)) && leaves[n].parent == leaves[0].parent {
			n++
		}
		some := leaves[:n]
		leaves = leaves[n:]
		writers.add(func() error { return create(ctx, some) })
	}
	return writers.run()
}

func create(ctx context.Context, siblings []placed) error {
	f, err := openFolder(siblings[0].dir)
	if err != nil {
		return err
	}
	defer f.close()
	for _, p := range siblings {
		if err := ctx.Err(); err != nil {
			return err
		}
		switch p.mode.Type() {
		case 0:
			err = createFile(f, p)
		case fs.ModeSymlink:
			err = createSymlink(p)
		default:
			err = createSpecial(p.path(), p.status)
		}
		if errors.Is(err, errNotRecreated) {
			continue
		}
		if err == nil && len(p.xattrs) > 0 {
			err = writeAttributes(p.path(), p.xattrs)
		}
		if err == nil {
			err = finish(f, p.name, p.node)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// errNotRecreated marks an entry without content, such as a dead socket, that
// this system cannot make again.
var errNotRecreated = errors.New("cannot be made on this system")

func createFile(f folder, p placed) error {
	in, _, err := p.source.Open(p.id)
	if err != nil {
		return &fs.PathError{Op: "read", Path: p.path(), Err: err}
	}
	defer in.Close()
	out, err := f.create(p.name, p.mode.Perm()|0o200)
	if err != nil {
		return err
	}
	_, err = copyPooled(out, in)
	if closeErr := out.Close(); err == nil {
		err = closeErr
	}
	if err != nil {
		return &fs.PathError{Op: "write", Path: p.path(), Err: err}
	}
	return nil
}

func createSymlink(p placed) error {
	if p.target == "" {
		target, err := readTarget(p.source, p.id)
		if err != nil {
			return &fs.PathError{Op: "read", Path: p.path(), Err: err}
		}
		p.target = target
	}
	if err := os.Symlink(p.target, p.path()); err != nil {
		return &fs.PathError{Op: "symlink", Path: p.path(), Err: errors.Unwrap(err)}
	}
	return nil
}

func readTarget(source Source, id gitobject.ID) (string, error) {
	const longest = 32 << 10
	in, size, err := source.Open(id)
	if err != nil {
		return "", err
	}
	defer in.Close()
	if size > longest {
		return "", errors.New("the symlink's target is too long")
	}
	target, err := io.ReadAll(in)
	return string(target), err
}

// finishFolders goes inside out, since a folder's mode may bar the way in.
func (b *builder) finishFolders() error {
	slices.SortFunc(b.touched.paths, func(x, y folderAt) int { return len(y.path) - len(x.path) })
	for _, at := range b.touched.paths {
		if err := writeAttributes(at.path, at.xattrs); err != nil {
			return err
		}
		if err := finish(anywhere, at.path, at.node); err != nil {
			return err
		}
	}
	return nil
}

// finish gives an entry its time, owner and mode, and takes its new stamp.
func finish(f folder, name string, n *node) error {
	if err := f.setTime(name, n.mtime); err != nil {
		return err
	}
	now, err := f.lstat(name)
	if err != nil {
		return err
	}
	if n.owner == anyOwner {
		// A shared project folder hands its group down by the setgid bit.
		n.owner, n.group, n.mode = now.owner, now.group, n.mode|now.mode&fs.ModeSetgid
	}
	if now.owner != n.owner || now.group != n.group || now.mode != n.mode {
		_ = os.Lchown(f.pathOf(name), int(n.owner), int(n.group)) // only root may give files away
		if n.mode.Type() != fs.ModeSymlink {
			err = os.Chmod(f.pathOf(name), n.mode)
		}
		if err == nil {
			now, err = f.lstat(name)
		}
	}
	if err == nil {
		n.status = now
	}
	return err
}
