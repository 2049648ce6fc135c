package tree

import (
	"errors"
	"io"
	"io/fs"
	"path"
	"slices"
	"strings"
	"time"
)

// info describes a file or folder. Times and modes are no part of evidence.
type info struct {
	File
	folder bool
}

func (i info) Name() string       { return path.Base(i.File.Name) }
func (i info) Size() int64        { return i.File.Size }
func (i info) ModTime() time.Time { return time.Time{} }
func (i info) IsDir() bool        { return i.folder }
func (i info) Sys() any           { return nil }

func (i info) Mode() fs.FileMode {
	if i.folder {
		return fs.ModeDir | 0o555
	}
	return 0o444
}

type openFile struct {
	io.ReadCloser
	info info
}

func (f *openFile) Stat() (fs.FileInfo, error) { return f.info, nil }

type randomFile struct {
	openFile
	io.ReaderAt
}

type openFolder struct {
	info   info
	unread []fs.DirEntry
}

func (t *Tree) openFolder(name string) (fs.File, error) {
	if !fs.ValidPath(name) {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrInvalid}
	}
	prefix := name + "/"
	if name == "." {
		prefix = ""
	}
	var children []fs.DirEntry
	i, _ := t.search(prefix)
	for i < len(t.files) && strings.HasPrefix(t.files[i].Name, prefix) {
		child := info{File: t.files[i]}
		i++
		if first, _, deeper := strings.Cut(child.File.Name[len(prefix):], "/"); deeper {
			child = info{File{Name: first}, true}
			i, _ = t.search(prefix + first + string('/'+rune(1)))
		}
		children = append(children, fs.FileInfoToDirEntry(child))
	}
	if children == nil && name != "." {
		return nil, &fs.PathError{Op: "open", Path: name, Err: fs.ErrNotExist}
	}
	slices.SortFunc(children, func(a, b fs.DirEntry) int { return strings.Compare(a.Name(), b.Name()) })
	return &openFolder{info{File{Name: name}, true}, children}, nil
}

func (f *openFolder) Stat() (fs.FileInfo, error) { return f.info, nil }
func (f *openFolder) Close() error               { return nil }

func (f *openFolder) Read([]byte) (int, error) {
	return 0, &fs.PathError{Op: "read", Path: f.info.File.Name, Err: errors.New("is a folder")}
}

func (f *openFolder) ReadDir(n int) ([]fs.DirEntry, error) {
	if n > 0 && len(f.unread) == 0 {
		return nil, io.EOF
	}
	if n <= 0 || n > len(f.unread) {
		n = len(f.unread)
	}
	batch := f.unread[:n:n]
	f.unread = f.unread[n:]
	return batch, nil
}

// FromFS lists any file system. For a *Tree it returns a view whose Close
// leaves the original open.
func FromFS(fsys fs.FS, limits Limits) (*Tree, error) {
	l := listing{limits: limits.withDefaults()}
	if t, ok := fsys.(*Tree); ok {
		if len(t.files) > l.limits.Members {
			return nil, &LimitError{LimitMembers, int64(l.limits.Members)}
		}
		return &Tree{files: t.files, openers: t.openers, defects: t.defects, single: t.single, onDisk: t.onDisk}, nil
	}
	err := fs.WalkDir(fsys, ".", func(name string, d fs.DirEntry, err error) error {
		if err != nil || d.IsDir() {
			return err
		}
		if !d.Type().IsRegular() {
			return l.reject(irregular(name, d.Type()))
		}
		stat, err := d.Info()
		if err != nil {
			return err
		}
		return l.add(name, stat.Size(), func() (io.ReadCloser, error) { return fsys.Open(name) })
	})
	if err != nil {
		return nil, err
	}
	return l.tree(), nil
}
