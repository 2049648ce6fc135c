package tree

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
)

// A folder on disk, whose files are opened by their full path.
type folder struct{ top string }

func listFolder(top string, limits Limits) (*Tree, error) {
	top, err := filepath.EvalSymlinks(top)
	if err == nil {
		top, err = filepath.Abs(top)
	}
	if err != nil {
		return nil, err
	}
	root, err := os.OpenRoot(top)
	if err != nil {
		return nil, err
	}
	defer root.Close()
	l := listing{limits: limits}
	f := &folder{top + string(filepath.Separator)}
	for pending := []string{""}; len(pending) > 0; {
		prefix := pending[len(pending)-1]
		below, err := f.list(root, prefix, &l)
		if err != nil {
			return nil, err
		}
		pending = append(pending[:len(pending)-1], below...)
	}
	return l.tree(), nil
}

// list adds the files of one folder, and returns the prefixes of those in it.
func (f *folder) list(root *os.Root, prefix string, l *listing) (below []string, err error) {
	dir, err := root.OpenFile(filepath.FromSlash(prefix)+".", readFlags, 0)
	if err != nil {
		return nil, err
	}
	defer dir.Close()
	for {
		batch, err := dir.Readdir(1024)
		if errors.Is(err, io.EOF) {
			return below, nil
		}
		for i := 0; i < len(batch) && err == nil; i++ {
			stat := batch[i]
			switch name := prefix + stat.Name(); {
			case stat.IsDir():
				below = append(below, name+"/")
			case stat.Mode().IsRegular():
				listed := identify(stat)
				err = l.add(name, stat.Size(), func() (io.ReadCloser, error) { return openListed(f.top+name, listed) })
			default:
				err = l.reject(irregular(name, stat.Mode()))
			}
		}
		if err != nil {
			return nil, err
		}
	}
}

// An identity tells a file from one that was put in its place.
type identity struct {
	inode uint64
	size  int64
}

func identify(stat fs.FileInfo) identity { return identity{inode(stat), stat.Size()} }

// openListed opens the very file that was listed: not a pipe, nor anything
// that a symlink made since then leads to.
func openListed(path string, listed identity) (io.ReadCloser, error) {
	f, err := os.OpenFile(path, readFlags, 0)
	if err != nil {
		return nil, err
	}
	stat, err := f.Stat()
	if err == nil && (!stat.Mode().IsRegular() || identify(stat) != listed) {
		err = fmt.Errorf("%s changed while it was being read", path)
	}
	if err != nil {
		f.Close()
		return nil, err
	}
	return f, nil
}
