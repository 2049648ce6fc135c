package controls

import (
	"archive/tar"
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"maps"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
)

// A source gives the same bytes each time it is opened.
type source = func() (io.ReadCloser, error)

type readCloser struct {
	io.Reader
	close func() error
}

func (r readCloser) Close() error { return r.close() }

func fromBytes(pieces ...[]byte) source {
	return func() (io.ReadCloser, error) {
		readers := make([]io.Reader, len(pieces))
		for i, piece := range pieces {
			readers[i] = bytes.NewReader(piece)
		}
		return io.NopCloser(io.MultiReader(readers...)), nil
	}
}

// through returns a source whose bytes pass through wrap.
func through(s source, wrap func(io.Reader) (io.Reader, error)) source {
	return func() (io.ReadCloser, error) {
		r, err := s()
		if err != nil {
			return nil, err
		}
		wrapped, err := wrap(r)
		if err != nil {
			return nil, errors.Join(err, r.Close())
		}
		if closer, ok := wrapped.(io.Closer); ok {
			return readCloser{wrapped, func() error { return errors.Join(closer.Close(), r.Close()) }}, nil
		}
		return readCloser{wrapped, r.Close}, nil
	}
}

func limited(s source, size int64) source {
	return through(s, func(r io.Reader) (io.Reader, error) { return io.LimitReader(r, size), nil })
}

// followedBy can be read at any offset if s can, so that a decoder that seeks needs no copy of a large file.
func followedBy(s source, text string) source {
	return func() (io.ReadCloser, error) {
		r, err := s()
		if err != nil {
			return nil, err
		}
		stored, _ := r.(io.ReaderAt)
		size, known := format.Source{Stored: stored}.Size()
		if !known {
			return readCloser{io.MultiReader(r, strings.NewReader(text)), r.Close}, nil
		}
		return section{io.NewSectionReader(extended{stored, size, text}, 0, size+int64(len(text))), r}, nil
	}
}

// A section is a file that can be read at any offset, and knows its size.
type section struct {
	*io.SectionReader
	io.Closer
}

// An extended file has a tail after its own bytes.
type extended struct {
	file io.ReaderAt
	size int64
	tail string
}

func (e extended) ReadAt(p []byte, offset int64) (int, error) {
	own := int(min(int64(len(p)), max(0, e.size-offset)))
	if n, err := e.file.ReadAt(p[:own], offset); n < own {
		return n, err
	}
	if own == len(p) {
		return own, nil
	}
	n, err := strings.NewReader(e.tail).ReadAt(p[own:], max(0, offset-e.size))
	return own + n, err
}

func copyFrom(w io.Writer, s source) (int64, error) {
	r, err := s()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	return io.Copy(w, r)
}

// packed wraps a payload in a container.
func packed(compression tree.Compression, payload source) source {
	if compression == tree.Uncompressed {
		return payload
	}
	return fromWriter(func(stored io.Writer) error {
		return tree.Compress(stored, compression, func(w io.Writer) error {
			_, err := copyFrom(w, payload)
			return err
		})
	})
}

// An entry is a file on its way into an archive.
type entry struct {
	name   string
	size   int64
	stored source
}

// rebuild writes an archive anew: in reverse order, and with other times and modes.
func (v *variant) rebuild(archive string) (source, error) {
	names := slices.Clone(v.inside[archive])
	for name := range maps.Keys(v.changes) {
		if tree.ArchiveOf(name) == archive {
			names = append(names, name)
		}
	}
	slices.Sort(names)
	var entries []entry
	for _, name := range slices.Backward(slices.Compact(names)) {
		stored, err := v.stored(name)
		if err != nil {
			return nil, err
		}
		if stored == nil {
			continue
		}
		size, err := copyFrom(io.Discard, stored)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{name[len(archive)+len("//"):], size, stored})
		if c := v.changes[name]; c != nil && c.twice {
			entries = append(entries, entries[len(entries)-1])
		}
	}
	return fromWriter(func(w io.Writer) error { return writeArchive(w, v.format(archive).Container, entries) }), nil
}

func fromWriter(write func(io.Writer) error) source {
	return func() (io.ReadCloser, error) {
		r, w := io.Pipe()
		var writer sync.WaitGroup
		writer.Go(func() {
			buffered := bufio.NewWriterSize(w, 16<<10) // Each write to a pipe waits for its reader.
			w.CloseWithError(cmp.Or(write(buffered), buffered.Flush()))
		})
		return readCloser{r, func() error {
			defer writer.Wait() // what it reads may be reused once this returns
			return r.Close()
		}}, nil
	}
}

func writeArchive(w io.Writer, container tree.Format, entries []entry) error {
	packer := tree.NewPacker(w, container)
	for _, e := range entries {
		content, err := e.stored()
		if err != nil {
			return err
		}
		header := &tar.Header{Name: e.name, Size: e.size, Mode: 0o400, Uid: 7, ModTime: time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC)}
		if err := errors.Join(packer.Add(header, content), content.Close()); err != nil {
			return err
		}
	}
	return packer.Close()
}
