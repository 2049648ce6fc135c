package engine

import (
	"bytes"
	"context"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"errors"
	"hash"
	"io"
	"slices"
	"strconv"
	"sync"

	"github.com/recheck/recheck/internal/comparison/normal"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/policy"
)

const (
	unknownSize = -1
	// loadSize is the largest file that is read into memory at once.
	loadSize = 1 << 20
)

// A file is stored bytes, and what is known of them so far.
type file struct {
	open        func() (io.ReadCloser, error)
	size        int64
	compression tree.Compression
	sidecars    sidecars
	// outside is set for an @ member; kept, for a file that lasts as long as the session.
	outside, kept bool
	// review is set if a control alters its view.
	review format.Review

	mu      sync.Mutex
	result  *normal.Result
	digests map[policy.Digest][]byte
	archive *archive
}

func (f *file) source() normal.Source {
	return normal.Source{Open: f.open, Compression: f.compression, Sidecar: f.sidecars.opener()}
}

var errChanged = errors.New("the file changed while it was being read")

// load returns a source that holds a small file in memory, in room.
func (f *file) load(room *[]byte) (normal.Source, error) {
	source := f.source()
	if f.size == unknownSize || f.size > loadSize {
		return source, nil
	}
	r, err := f.open()
	if err != nil {
		return source, err
	}
	defer r.Close()
	*room = slices.Grow((*room)[:0], int(f.size)+1)
	n, err := readBlock(r, (*room)[:f.size+1])
	if err == nil && int64(n) != f.size {
		err = errChanged
	}
	if err == nil {
		source.Loaded = (*room)[:n]
	}
	return source, ignoreDefect(err)
}

// ignoreDefect drops an error that is the evidence's fault. Whoever reads the
// member for its meaning meets it again, and reports it.
func ignoreDefect(err error) error {
	if _, isDefect := errors.AsType[*tree.Defect](err); isDefect {
		return nil
	}
	return err
}

// readBlock fills block unless r ends first. Unlike io.ReadFull it never takes
// a reader's own io.ErrUnexpectedEOF for that end.
func readBlock(r io.Reader, block []byte) (n int, err error) {
	for n < len(block) && err == nil {
		var read int
		read, err = r.Read(block[n:])
		n += read
	}
	if err == io.EOF {
		return n, nil
	}
	return n, err
}

var blocks = sync.Pool{New: func() any { return new([64 << 10]byte) }}

// sameBytes compares stored bytes. Those that are damaged equal nothing.
func sameBytes(ctx context.Context, sources [2]normal.Source) (bool, error) {
	if sources[0].Sidecar != nil || sources[1].Sidecar != nil {
		return false, nil // Equal bytes may then mean different things.
	}
	if a, b := sources[0].Loaded, sources[1].Loaded; a != nil && b != nil {
		return bytes.Equal(a, b), nil
	}
	var readers [2]io.Reader
	var room [2]*[64 << 10]byte
	for i, source := range sources {
		r, err := source.Stored()
		if err != nil {
			return false, ignoreDefect(err)
		}
		defer r.Close()
		readers[i], room[i] = r, blocks.Get().(*[64 << 10]byte)
		defer blocks.Put(room[i])
	}
	for ctx.Err() == nil {
		var read [2][]byte
		for i, r := range readers {
			n, err := readBlock(r, room[i][:])
			read[i] = room[i][:n]
			if err != nil {
				return false, ignoreDefect(err)
			}
		}
		if same := bytes.Equal(read[0], read[1]); !same || len(read[0]) < len(room[0]) {
			return same, nil
		}
	}
	return false, ctx.Err()
}

// A counter is the hash whose digest is a size, in decimal.
type counter struct {
	hash.Hash
	size int64
}

func (c *counter) Write(p []byte) (int, error) { c.size += int64(len(p)); return len(p), nil }
func (c *counter) Sum(dst []byte) []byte       { return strconv.AppendInt(dst, c.size, 10) }

func newHash(digest policy.Digest) hash.Hash {
	switch digest {
	case policy.SHA1:
		return sha1.New()
	case policy.SHA512:
		return sha512.New()
	case policy.MD5:
		return md5.New()
	case policy.Size:
		return new(counter)
	}
	return sha256.New()
}

// digest returns a digest of the stored bytes.
func (f *file) digest(ctx context.Context, digest policy.Digest) ([]byte, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if sum := f.digests[digest]; sum != nil {
		return sum, nil
	}
	r, err := f.open()
	if err != nil {
		return nil, err
	}
	defer r.Close()
	h, block := newHash(digest), blocks.Get().(*[64 << 10]byte)
	defer blocks.Put(block)
	for n := len(block); n == len(block); {
		n, err = readBlock(r, block[:])
		if err != nil || ctx.Err() != nil {
			return nil, errors.Join(err, ctx.Err())
		}
		h.Write(block[:n])
	}
	if f.digests == nil {
		f.digests = map[policy.Digest][]byte{}
	}
	f.digests[digest] = h.Sum(nil)
	return f.digests[digest], nil
}

// An archive is the inventory of a member whose format is tar or zip.
type archive struct {
	tree   *tree.Tree
	files  map[string]*file
	folded sync.Once
}

func (f *file) openArchive(kind tree.Format, limits Limits) (*archive, error) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.archive != nil {
		return f.archive, nil
	}
	listed, err := tree.FromArchive(tree.Decompressed(f.open, f.compression, limits.forTree()), kind, limits.forTree())
	if err != nil {
		return nil, err
	}
	f.archive = &archive{tree: listed, files: make(map[string]*file, len(listed.Files()))}
	for _, entry := range listed.Files() {
		inner := newFile(listed, entry.Name, entry.Size)
		inner.kept, f.archive.files[entry.Name] = f.kept, inner
	}
	return f.archive, nil
}

func (f *file) closeArchive() {
	if f.archive == nil {
		return
	}
	for _, inner := range f.archive.files {
		inner.closeArchive()
	}
	f.archive.tree.Close()
	f.archive = nil
}
