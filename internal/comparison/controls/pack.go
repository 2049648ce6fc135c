package controls

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/policy"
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
		return readCloser{wrapped, r.Close}, nil
	}
}

func limited(s source, size int64) source {
	return through(s, func(r io.Reader) (io.Reader, error) { return io.LimitReader(r, size), nil })
}

func followedBy(s source, text string) source {
	return through(s, func(r io.Reader) (io.Reader, error) { return io.MultiReader(r, bytes.NewBufferString(text)), nil })
}

func copyFrom(w io.Writer, s source) (int64, error) {
	r, err := s()
	if err != nil {
		return 0, err
	}
	defer r.Close()
	return io.Copy(w, r)
}

// packed wraps a payload in a container. The blocks are left uncompressed, which
// costs next to nothing to write and to read.
func packed(compression tree.Compression, payload source) source {
	if compression == tree.Uncompressed {
		return payload
	}
	return through(payload, func(r io.Reader) (io.Reader, error) {
		f := &framer{payload: r, gzip: compression == tree.Gzip, pending: []byte(zstdHeader)}
		if f.gzip {
			f.pending = []byte(gzipHeader)
		}
		return f, nil
	})
}

const (
	gzipHeader = "\x1f\x8b\x08\x08\x01\x00\x00\x00\x00\xffcontrol\x00" // RFC 1952, with a time and a name
	zstdHeader = "\x28\xb5\x2f\xfd\x00\x38"                            // RFC 8878, with a window of 128 KiB
	blockSize  = 1<<16 - 1
)

// A framer reads a payload as the stored blocks of gzip, or the raw blocks of zstd.
type framer struct {
	payload io.Reader
	gzip    bool

	block, pending []byte
	crc, size      uint32
	done           bool
}

func (f *framer) Read(p []byte) (int, error) {
	if len(f.pending) == 0 {
		if f.done {
			return 0, io.EOF
		}
		if err := f.next(); err != nil {
			return 0, err
		}
	}
	n := copy(p, f.pending)
	f.pending = f.pending[n:]
	return n, nil
}

func (f *framer) next() error {
	const head, trailer = 5, 8
	if f.block == nil {
		f.block = make([]byte, head+blockSize+trailer)
	}
	n, err := io.ReadFull(f.payload, f.block[head:head+blockSize])
	// Compared as they are: a damaged stream's error may wrap one of the two.
	f.done = err == io.EOF || err == io.ErrUnexpectedEOF
	if err != nil && !f.done {
		return err
	}
	var last byte
	if f.done {
		last = 1
	}
	f.pending = f.block[:head+n]
	if !f.gzip {
		f.pending = f.pending[head-3:]
		f.pending[0], f.pending[1], f.pending[2] = byte(n<<3)|last, byte(n>>5), byte(n>>13)
		return nil
	}
	copy(f.pending, []byte{last, byte(n), byte(n >> 8), ^byte(n), ^byte(n >> 8)})
	f.crc, f.size = crc32.Update(f.crc, crc32.IEEETable, f.pending[head:]), f.size+uint32(n)
	if f.done {
		f.pending = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(f.pending, f.crc), f.size)
	}
	return nil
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
	write := writeTar
	if v.format(archive) == policy.Zip {
		write = writeZip
	}
	return fromWriter(func(w io.Writer) error { return write(w, entries) }), nil
}

func fromWriter(write func(io.Writer) error) source {
	return func() (io.ReadCloser, error) {
		r, w := io.Pipe()
		var writer sync.WaitGroup
		writer.Go(func() { w.CloseWithError(write(w)) })
		return readCloser{r, func() error {
			defer writer.Wait() // what it reads may be reused once this returns
			return r.Close()
		}}, nil
	}
}

func archiveTime() time.Time { return time.Date(2001, 2, 3, 4, 5, 6, 0, time.UTC) }

func writeTar(w io.Writer, entries []entry) error {
	archive := tar.NewWriter(w)
	for _, e := range entries {
		if err := archive.WriteHeader(&tar.Header{Name: e.name, Size: e.size, Mode: 0o400, Uid: 7, ModTime: archiveTime()}); err != nil {
			return err
		}
		if _, err := copyFrom(archive, e.stored); err != nil {
			return err
		}
	}
	return archive.Close()
}

func writeZip(w io.Writer, entries []entry) error {
	archive := zip.NewWriter(w)
	for _, e := range entries {
		const unix = 3 << 8 // from any other system, a backslash in a name would be a slash
		file, err := archive.CreateHeader(&zip.FileHeader{Name: e.name, Modified: archiveTime(), CreatorVersion: unix})
		if err != nil {
			return err
		}
		if _, err := copyFrom(file, e.stored); err != nil {
			return err
		}
	}
	return archive.Close()
}
