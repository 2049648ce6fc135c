package source

import (
	"context"
	"crypto/sha1"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/files/gitobject"
	"github.com/recheck/recheck/internal/files/lfspointer"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
)

// content supplies a checkout's files: those of the commit from its objects,
// and those of .git from memory.
type content struct {
	parts     []*part
	generated map[gitobject.ID]string

	mu       sync.Mutex
	writing  *part // the one part to ask, while it is first written
	pointers map[gitobject.ID]bool
}

func (c *content) Open(id gitobject.ID) (io.ReadCloser, int64, error) {
	if text, ok := c.generated[id]; ok {
		size := int64(len(text))
		return gitobject.Verify(id, gitobject.KindBlob, size, io.NopCloser(strings.NewReader(text))), size, nil
	}
	p := c.writing
	if p == nil {
		holds := func(p *part) bool { return len(p.id) == len(id) && p.store.Has(id) }
		p = c.parts[max(0, slices.IndexFunc(c.parts, holds))]
	}
	object, err := p.store.Open(id, gitobject.KindBlob)
	if err != nil {
		return nil, 0, p.blame(err)
	}
	return &blob{Object: object, id: id, from: p, content: c}, object.Size, nil
}

// blob is a file being read from a part. It notices LFS pointers as they pass.
type blob struct {
	*gitobject.Object
	id      gitobject.ID
	from    *part
	content *content
}

func (b *blob) Read(p []byte) (int, error) {
	n, err := b.Object.Read(p)
	if b.Size <= lfspointer.Longest && lfspointer.Starts(p[:n]) {
		b.content.mu.Lock()
		b.content.pointers[b.id] = true
		b.content.mu.Unlock()
	}
	if err == nil || errors.Is(err, io.EOF) {
		return n, err
	}
	return n, b.from.blame(err)
}

var diskModes = map[gitobject.Mode]fs.FileMode{
	gitobject.ModeTree:       fs.ModeDir | 0o755,
	gitobject.ModeSubmodule:  fs.ModeDir | 0o755,
	gitobject.ModeFile:       0o644,
	gitobject.ModeExecutable: 0o755,
	gitobject.ModeSymlink:    fs.ModeSymlink | 0o777,
}

// fileTime is the commit's time, kept in the range of zip files and in the past,
// so that any write gives a file another time, even to the whole second.
func fileTime(committed time.Time) time.Time {
	const year1981 = 347155200
	return time.Unix(min(max(committed.Unix(), year1981), time.Now().Unix()-4)&^1, 0)
}

// write makes the checkout from nothing.
func (co *Checkout) write(ctx context.Context) error {
	modified := fileTime(co.content.parts[0].Time)
	var err error
	co.Snapshot, err = snapshot.Create(co.dir, co.content, modified)
	if err != nil {
		return err
	}
	defer func() { co.content.writing = nil }()
	var pointers []string
	for _, p := range co.content.parts {
		co.content.writing = p
		files, err := co.writePart(ctx, p, modified)
		if err != nil {
			return p.blame(co.explain(err))
		}
		for _, f := range files {
			if co.content.pointers[f.id] {
				pointers = append(pointers, p.path+f.path)
			}
			if f.mode == gitobject.ModeSubmodule && partAt(co.content.parts, p.path+f.path+"/") == nil {
				co.Notices = append(co.Notices, fmt.Sprintf("submodule %q is an empty folder: it cannot be fetched, or .gitmodules gives it no URL or update = none", p.path+f.path))
			}
		}
	}
	co.Pointers = pointers
	if len(pointers) == 1 {
		co.Notices = append(co.Notices, fmt.Sprintf("%q is a Git LFS pointer, and stays one: its content is not fetched", pointers[0]))
	} else if len(pointers) > 1 {
		co.Notices = append(co.Notices, fmt.Sprintf("%q and %d more are Git LFS pointers, and stay so: their content is not fetched", pointers[0], len(pointers)-1))
	}
	return nil
}

func (co *Checkout) writePart(ctx context.Context, p *part, modified time.Time) ([]file, error) {
	files, err := p.list(ctx)
	if err != nil {
		return nil, err
	}
	entries := make([]snapshot.Entry, len(files))
	for i, f := range files {
		entries[i] = snapshot.Entry{Path: p.path + f.path, Mode: diskModes[f.mode], ID: f.id}
	}
	if err := co.Snapshot.Add(ctx, entries); err != nil {
		return nil, err
	}
	texts := p.gitFiles()
	texts["index"] = p.index(files, func(i int) int64 { return entries[i].Size }, modified)

	var gitDir []snapshot.Entry
	for _, name := range gitFolders {
		gitDir = append(gitDir, snapshot.Entry{Path: p.path + ".git" + name, Mode: fs.ModeDir | 0o755})
	}
	for _, name := range slices.Sorted(maps.Keys(texts)) {
		if text := texts[name]; text != "" {
			id := gitobject.Sum(sha1.Size, gitobject.KindBlob, []byte(text))
			co.content.generated[id] = text
			// Git hashes every file that is not older than the index.
			gitDir = append(gitDir, snapshot.Entry{Path: p.path + ".git/" + name, Mode: 0o644, ID: id, Later: 2 * time.Second})
		}
	}
	return files, co.Snapshot.Add(ctx, gitDir)
}

// explain words a failure to write in terms of the commit's own paths.
func (co *Checkout) explain(err error) error {
	failed, ok := errors.AsType[*fs.PathError](err)
	if !ok {
		return err
	}
	name := filepath.ToSlash(strings.TrimPrefix(failed.Path, co.dir+string(filepath.Separator)))
	switch {
	case errors.Is(err, fs.ErrExist):
		return fmt.Errorf("the name %q collides with %s on this disk; "+
			"if they differ in case or accents, set RECHECK_CACHE to a folder on a disk that tells them apart", name, otherName(failed.Path))
	case failed.Op == "symlink" && !cache.IsDiskFull(err) && !errors.Is(err, fs.ErrNotExist):
		return fmt.Errorf("cannot make the symlink %q: %w; %s", name, failed.Err, symlinkHint)
	}
	return fmt.Errorf("cannot check out %q: %w", name, failed.Err)
}

// otherName finds how the entry that is already at path is spelt.
func otherName(path string) string {
	there, _ := os.Lstat(path)
	entries, _ := os.ReadDir(filepath.Dir(path))
	for _, entry := range entries {
		if info, err := entry.Info(); err == nil && os.SameFile(info, there) && entry.Name() != filepath.Base(path) {
			return fmt.Sprintf("%q", entry.Name())
		}
	}
	return "another of the commit"
}
