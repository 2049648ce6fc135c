package snapshot

import (
	"crypto/sha256"
	"errors"
	"hash"
	"io"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/gitobject"
)

// An Origin is where a file's bytes can be had again, so that a snapshot need not save them.
type Origin struct {
	// SHA256 is the digest of the file as it is now. If it is nil, the file is hashed.
	SHA256 []byte
	// Locate returns the path of another copy. It is called only when the file must be
	// restored, perhaps for several files at once. The copy is held to the digest.
	Locate func() (string, error)
}

// TakeFrom is Take for a folder whose files came from elsewhere. OriginOf is asked about each by its
// slash-separated name, and returns nil for one that must be saved. A snapshot that has this one as its base inherits the origins.
func TakeFrom(dir, store string, originOf func(name string) *Origin) (*Snapshot, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	saved := &blobFile{dir: store}
	keep := func(path string, n, _ *node) error {
		origin := originOf(filepath.ToSlash(path[len(dir)+1:]))
		if origin == nil {
			return saved.keep(path, n, nil)
		}
		n.id, n.source = gitobject.ID(origin.SHA256), origin
		if origin.SHA256 != nil {
			return nil
		}
		var err error
		n.id, err = hashFile(path, sha256.New())
		return err
	}
	root, err := (&scan{unlock: true, keep: keep}).run(dir, nil)
	if err := errors.Join(err, saved.close()); err != nil {
		return nil, err
	}
	// The files were written a moment ago. Without the wait their stamps would prove nothing, and all be hashed again.
	if root != nil {
		awaitTickAfter(root)
	}
	return &Snapshot{dir: dir, root: root, settled: fileClock()}, nil
}

func hashFile(path string, sum hash.Hash) (gitobject.ID, error) {
	file, err := os.Open(path)
	if err != nil {
		return "", err
	}
	defer file.Close()
	_, err = copyPooled(sum, file)
	return gitobject.ID(sum.Sum(nil)), err
}

// Open makes an Origin a Source, whose IDs are plain SHA-256 digests.
func (o *Origin) Open(id gitobject.ID) (io.ReadCloser, int64, error) {
	path, err := o.Locate()
	if err != nil {
		return nil, 0, err
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, 0, err
	}
	return &checkedFile{file: file, sum: sha256.New(), want: id}, 0, nil
}

// A checkedFile fails at its end unless it had the wanted digest.
type checkedFile struct {
	file *os.File
	sum  hash.Hash
	want gitobject.ID
}

func (c *checkedFile) Read(p []byte) (int, error) {
	n, err := c.file.Read(p)
	c.sum.Write(p[:n])
	if errors.Is(err, io.EOF) && gitobject.ID(c.sum.Sum(nil)) != c.want {
		return n, errors.New("the copy that it came from has changed")
	}
	return n, err
}

func (c *checkedFile) Close() error { return c.file.Close() }
