package cache

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math"
	"os"
	"path/filepath"
	"syscall"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// A Blob is a download that takes more than a URL to get, such as a layer of an image.
type Blob struct {
	// SHA256 is in lower-case hex.
	SHA256 string
	// MaxSize bounds what is read.
	MaxSize int64
	// Get starts the download. If it is nil, only the cache is looked in.
	Get func() (io.ReadCloser, error)
}

// ErrNotCached is the answer for a Blob without Get that the cache does not hold intact.
var ErrNotCached = errors.New("it is not in the cache")

// OpenBlob returns the blob's file, at its start, having checked its digest. It downloads the blob if need be.
func (c *Cache) OpenBlob(ctx context.Context, b Blob) (*os.File, error) {
	if raw, err := hex.DecodeString(b.SHA256); err != nil || len(raw) != sha256.Size {
		return nil, fmt.Errorf("%q is not a SHA-256", b.SHA256)
	}
	entry, err := c.Use(ctx, Downloads, b.SHA256)
	if err != nil {
		return nil, err
	}
	defer entry.Close()
	path := filepath.Join(entry.Dir, "data")
	if file, err := openIntact(path, b.SHA256); err == nil || b.Get == nil {
		return file, err
	}
	done, err := entry.Edit(ctx, nil)
	if err != nil {
		return nil, err
	}
	defer done()
	// Another run may have downloaded it while this one waited.
	if file, err := openIntact(path, b.SHA256); err == nil {
		return file, nil
	}
	if err := c.download(ctx, b, path); err != nil {
		return nil, c.Explain(err)
	}
	return os.Open(path)
}

func openIntact(path, digest string) (*os.File, error) {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() {
		return nil, ErrNotCached
	}
	file, err := os.Open(path)
	if err != nil {
		return nil, ErrNotCached
	}
	sum := sha256.New()
	if _, err := io.Copy(sum, io.NewSectionReader(file, 0, math.MaxInt64)); err != nil || hex.EncodeToString(sum.Sum(nil)) != digest {
		file.Close()
		return nil, ErrNotCached
	}
	return file, nil
}

// download goes through a scratch folder, so that a killed one is swept. A transfer that is cut starts again.
func (c *Cache) download(ctx context.Context, b Blob, path string) (err error) {
	scratch, err := c.NewScratch()
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, scratch.Remove()) }()
	partial := filepath.Join(scratch.Dir, "download")
	const attempts = 3
	for range attempts {
		err = b.save(partial)
		isCut := errors.Is(err, io.ErrUnexpectedEOF) || errors.Is(err, syscall.ECONNRESET)
		if !isCut || ctx.Err() != nil {
			break
		}
	}
	if err != nil {
		return cmp.Or(ctx.Err(), err)
	}
	return errors.Join(snapshot.Remove(path), os.Rename(partial, path))
}

func (b Blob) save(path string) error {
	body, err := b.Get()
	if err != nil {
		return err
	}
	defer body.Close()
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(file, sum), io.LimitReader(body, b.MaxSize+1))
	switch err := errors.Join(err, file.Close()); {
	case err != nil:
		return fmt.Errorf("the transfer failed after %d bytes: %w", size, err)
	case size > b.MaxSize:
		return fmt.Errorf("it does not match its sha256: it has more than %d bytes", b.MaxSize)
	case hex.EncodeToString(sum.Sum(nil)) != b.SHA256:
		return fmt.Errorf("it does not match its sha256: expected %s, got %x (%d bytes)", b.SHA256, sum.Sum(nil), size)
	}
	return nil
}
