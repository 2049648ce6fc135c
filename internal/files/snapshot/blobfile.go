package snapshot

import (
	"crypto/sha256"
	"fmt"
	"io"
	"os"
	"sync"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// blobFile saves the files of one snapshot end to end in a single file, which is
// much quicker to write and to remove than a file for each.
type blobFile struct {
	dir string

	mu    sync.Mutex
	file  *os.File
	end   int64
	spans map[gitobject.ID]span
}

type span struct{ offset, size int64 }

func (v *blobFile) keep(path string, n, before *node) error {
	if before != nil && before.mode.IsRegular() && before.size == n.size && hasContent(path, before) {
		n.id, n.source = before.id, before.source
		return nil
	}
	in, err := os.Open(path)
	if err != nil {
		return err
	}
	defer in.Close()
	offset, err := v.reserve(n.size)
	if err != nil {
		return err
	}
	hash := gitobject.NewHash(sha256.Size, gitobject.KindBlob, n.size)
	size, err := copyPooled(io.MultiWriter(hash, io.NewOffsetWriter(v.file, offset)), io.LimitReader(in, n.size))
	if err != nil {
		return fmt.Errorf("saving %q: %w", path, err)
	}
	if size != n.size {
		return fmt.Errorf("%q changed while it was being saved", path)
	}
	n.id, n.source = gitobject.ID(hash.Sum(nil)), v
	v.mu.Lock()
	defer v.mu.Unlock()
	v.spans[n.id] = span{offset, size}
	return nil
}

func (v *blobFile) reserve(size int64) (offset int64, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.file == nil {
		if err := os.MkdirAll(v.dir, 0o700); err != nil {
			return 0, err
		}
		v.file, err = os.CreateTemp(v.dir, "saved-")
		if err != nil {
			return 0, err
		}
		v.spans = map[gitobject.ID]span{}
	}
	v.end += size
	return v.end - size, nil
}

func (v *blobFile) close() error {
	if v.file == nil {
		return nil
	}
	return v.file.Close()
}

func (v *blobFile) Open(id gitobject.ID) (io.ReadCloser, int64, error) {
	file, err := os.Open(v.file.Name())
	if err != nil {
		return nil, 0, err
	}
	at := v.spans[id]
	if _, err := file.Seek(at.offset, io.SeekStart); err != nil {
		file.Close()
		return nil, 0, err
	}
	return gitobject.Verify(id, gitobject.KindBlob, at.size, file), at.size, nil
}

// hasContent reports whether the regular file at path has n's content.
func hasContent(path string, n *node) bool {
	sum := sha256.New()
	if _, plain := n.source.(*Origin); !plain {
		sum = gitobject.NewHash(len(n.id), gitobject.KindBlob, n.size)
	}
	id, err := hashFile(path, sum)
	return err == nil && id == n.id
}
