// Package gitobject reads the objects of a Git repository from its packs and
// loose files, and checks each against its name.
//
// It reads nothing but object folders, so no configuration, attribute, filter,
// hook, graft, replace ref or environment variable can alter what it returns,
// and it never writes or fetches. The formats are those of gitformat-pack(5).
package gitobject

import (
	"crypto/sha1"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"hash"
	"io"
	"strconv"
)

var (
	// ErrMissing means that no folder of the store holds the object.
	ErrMissing = errors.New("is missing")
	// ErrDamaged means that the stored bytes are not the ones the name promises.
	ErrDamaged = errors.New("is damaged")
)

// ID is an object's name as raw bytes: 20 for SHA-1, 32 for SHA-256.
type ID string

// ParseID reads a full hexadecimal name.
func ParseID(text string) (ID, bool) {
	raw, err := hex.DecodeString(text)
	return ID(raw), err == nil && (len(raw) == sha1.Size || len(raw) == sha256.Size)
}

func (id ID) String() string { return hex.EncodeToString([]byte(id)) }

// Kind is an object's type.
type Kind string

// The kinds of object.
const (
	KindCommit Kind = "commit"
	KindTree   Kind = "tree"
	KindBlob   Kind = "blob"
	KindTag    Kind = "tag"
)

// NewChecksum returns the hash function of repositories whose IDs have width bytes.
func NewChecksum(width int) hash.Hash {
	if width == sha1.Size {
		return sha1.New()
	}
	return sha256.New()
}

// NewHash returns a hash that sums to an object's ID once its content is written.
func NewHash(width int, kind Kind, size int64) hash.Hash {
	h := NewChecksum(width)
	header := append(append(make([]byte, 0, 32), kind...), ' ')
	h.Write(append(strconv.AppendInt(header, size, 10), 0))
	return h
}

// Sum names content as Git would.
func Sum(width int, kind Kind, content []byte) ID {
	h := NewHash(width, kind, int64(len(content)))
	h.Write(content)
	return ID(h.Sum(nil))
}

// Object streams one object's content. The read that would deliver its last
// bytes fails with ErrDamaged instead unless the whole matches the ID.
type Object struct {
	Kind Kind
	Size int64

	id      ID
	content io.ReadCloser
	left    int64
	hash    hash.Hash
	end     error
}

// Verify wraps content that should be the named object.
func Verify(id ID, kind Kind, size int64, content io.ReadCloser) *Object {
	return &Object{Kind: kind, Size: size, id: id, content: content, left: size, hash: NewHash(len(id), kind, size)}
}

func (o *Object) Read(p []byte) (int, error) {
	if o.end != nil {
		return 0, o.end
	}
	n, err := io.ReadFull(o.content, p[:min(int64(len(p)), o.left)])
	o.hash.Write(p[:n])
	o.left -= int64(n)
	switch {
	case err != nil:
		o.end = damaged(o.id, err)
		return 0, o.end
	case o.left > 0:
		return n, nil
	case ID(o.hash.Sum(nil)) != o.id:
		o.end = damaged(o.id, errors.New("its content has another hash"))
		return 0, o.end
	}
	o.end = io.EOF
	return n, o.end
}

// Close releases the object's file and buffers.
func (o *Object) Close() error {
	content := o.content
	if content == nil {
		return nil
	}
	o.content, o.end = nil, io.ErrClosedPipe
	return content.Close()
}

func damaged(id ID, cause error) error {
	// The cause is flattened so that an io.EOF in it cannot pass for a clean end.
	return fmt.Errorf("object %s %w: %s", id, ErrDamaged, cause.Error())
}
