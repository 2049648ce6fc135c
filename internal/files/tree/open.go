package tree

import (
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
)

// IsArchiveName reports whether a name ends as a tar or zip archive's does.
func IsArchiveName(name string) bool {
	name = strings.ToLower(name)
	_, name = CompressionOf(name)
	return strings.HasSuffix(name, ".tar") || strings.HasSuffix(name, ".tzst") || strings.HasSuffix(name, ".zip")
}

// Split parts ARCHIVE//inner/path by its text alone: at the first doubled
// slash after an archive's name, else at the first that is not leading.
func Split(path string) (outer, inner string, inside bool) {
	outer, inner, inside = splitAfter(path, IsArchiveName)
	if inside {
		return outer, inner, true
	}
	return splitAfter(path, func(string) bool { return true })
}

func splitAfter(path string, isArchive func(string) bool) (outer, inner string, inside bool) {
	for i := 1; i+1 < len(path); i++ {
		if path[i-1] != '/' && path[i:i+2] == "//" && isArchive(path[:i]) {
			return path[:i], path[i+2:], true
		}
	}
	return path, "", false
}

// Open lists a side: a folder, an archive, ARCHIVE//inner, or a single file.
// A file is an archive if its name says so or a doubled slash follows it; the
// format is then told by content. A symlink is followed only in path itself.
//
// What makes the side invalid is in the tree's Defects, and is not an error.
func Open(path string, limits Limits) (*Tree, error) {
	t, err := OpenPlain(path, limits)
	if err != nil || !t.single || len(t.files) != 1 || !IsArchiveName(t.files[0].Name) {
		return t, err
	}
	t, err = t.enter("", limits)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	return t, nil
}

// OpenPlain is Open, but an archive that path ends in stays a single file.
func OpenPlain(path string, limits Limits) (*Tree, error) {
	limits = limits.withDefaults()
	outer, inner, inside := splitAfter(path, func(outer string) bool {
		stat, err := os.Stat(outer)
		return err == nil && stat.Mode().IsRegular()
	})
	t, err := openOnDisk(outer, limits)
	for err == nil && inside {
		var step string
		step, inner, inside = splitAfter(inner, IsArchiveName)
		t, err = t.enter(step, limits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", outer, err)
		}
	}
	return t, err
}

func openOnDisk(path string, limits Limits) (*Tree, error) {
	stat, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, err
	case stat.IsDir():
		t, err := listFolder(path, limits)
		if err != nil {
			return nil, fmt.Errorf("%s: %w", path, err)
		}
		return t, nil
	case !stat.Mode().IsRegular():
		return nil, fmt.Errorf("%s is a pipe or device, which cannot be read twice; save it to a file", path)
	}
	return &Tree{
		files:   []File{{filepath.Base(path), stat.Size()}},
		openers: []opener{func() (io.ReadCloser, error) { return openListed(path, identify(stat)) }},
		single:  true,
		onDisk:  path,
	}, nil
}

// enter gives up a single file for what it holds at inner.
func (t *Tree) enter(inner string, limits Limits) (*Tree, error) {
	if len(t.defects) > 0 {
		return t, nil
	}
	if !t.single {
		t.Close()
		return nil, fmt.Errorf("the doubled slash before %q follows a folder, not an archive: %w", inner, fs.ErrNotExist)
	}
	entered, err := listArchive(t.openers[0], AnyFormat, inner, limits.withDefaults())
	if err != nil {
		t.Close()
		return nil, err
	}
	entered.closers = append(t.closers, entered.closers...)
	return entered, nil
}

// OpenFile opens the one regular file that path names, which may lie inside an
// archive. If the archive is invalid, the error is its first *Defect.
func OpenFile(path string, limits Limits) (io.ReadCloser, error) {
	t, err := OpenPlain(path, limits)
	if err != nil {
		return nil, err
	}
	var r io.ReadCloser
	switch {
	case len(t.defects) > 0:
		err = fmt.Errorf("%s: %w", path, t.defects[0])
	case !t.single:
		err = fmt.Errorf("%s is a folder, not a file", path)
	default:
		r, err = t.openers[0]()
	}
	if err != nil {
		t.Close()
		return nil, err
	}
	t.closers = append(t.closers, r)
	return readCloser{r, t}, nil
}

// FromArchive lists the archive whose bytes open gives. It may call open
// several times, also concurrently, until the tree is closed; only once if the
// result is an io.ReaderAt with a Stat or Size method. A gzip or zstd container
// is opened. Bytes of another format give a tree with a Defect.
func FromArchive(open func() (io.ReadCloser, error), format Format, limits Limits) (*Tree, error) {
	return listArchive(open, format, "", limits.withDefaults())
}

// Decompressed opens the payload of what open gives. An archive that is listed
// through it must be in the container that its name declares.
func Decompressed(open func() (io.ReadCloser, error), c Compression, limits Limits) func() (io.ReadCloser, error) {
	if c == Uncompressed {
		return open
	}
	return inflating(open, c, limits)
}

type readCloser struct {
	io.Reader
	io.Closer
}

// ArchiveOf returns the innermost archive in a name such as "a.tar//b.zip//c", or "" if there is none.
func ArchiveOf(name string) string { return name[:max(0, strings.LastIndex(name, "//"))] }
