// Package inputs downloads a claim's inputs into the cache, keyed by SHA-256,
// and hands out only bytes that have that hash.
package inputs

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"net"
	"os"
	"path/filepath"
	"strings"

	"github.com/recheck/recheck/internal/files/reflink"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/redact"
)

// Request names one input.
type Request struct {
	URL    string
	SHA256 string
	// Offline forbids the download.
	Offline bool
	// Progress, if not nil, is told the bytes downloaded. An unknown total is -1.
	Progress func(done, total int64)
	// Dial, if not nil, makes every connection, and may refuse one. No proxy is
	// used then, as it would hide the host from Dial.
	Dial func(ctx context.Context, network, addr string) (net.Conn, error)
}

// errNotCached means that the cached copy is absent or damaged.
var errNotCached = errors.New("not in the cache")

// Fetch makes sure that the cache holds the input, intact.
func Fetch(ctx context.Context, c *cache.Cache, r Request) error {
	return obtain(ctx, c, r, func(cached, digest string) error {
		return copyChecked(ctx, io.Discard, cached, digest)
	})
}

// Place is Fetch, and then writes the bytes to dest as a new file, making its
// folder if need be. The bytes written are the very ones that were hashed.
// Where the disk can, the file shares the cached one's blocks until it is written.
func Place(ctx context.Context, c *cache.Cache, r Request, dest string) error {
	return obtain(ctx, c, r, func(cached, digest string) error {
		if err := os.MkdirAll(filepath.Dir(dest), 0o755); err != nil {
			return err
		}
		if reflink.Clone(dest, cached) {
			err := copyChecked(ctx, io.Discard, dest, digest)
			if err != nil {
				_ = os.Remove(dest) // The next try fails if it stays.
			}
			return err
		}
		out, err := os.OpenFile(dest, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o644)
		if err != nil {
			return err
		}
		err = copyChecked(ctx, out, cached, digest)
		if closeErr := out.Close(); err == nil {
			err = closeErr
		}
		if err != nil {
			_ = os.Remove(dest) // its folder is the run's, and goes with it
		}
		return err
	})
}

// Held is a cached input that is safe from trimming. Whoever reads it must check its hash.
type Held struct {
	Path  string
	entry *cache.Entry
}

// Hold keeps an input in the cache until Release. It need not have been fetched yet.
func Hold(ctx context.Context, c *cache.Cache, digest string) (*Held, error) {
	entry, err := c.Use(ctx, cache.Downloads, strings.ToLower(digest))
	if err != nil {
		return nil, err
	}
	return &Held{Path: filepath.Join(entry.Dir, dataFile), entry: entry}, nil
}

// Release ends the hold.
func (h *Held) Release() { h.entry.Close() }

// dataFile holds the bytes, in an input's entry of the cache.
const dataFile = "data"

// obtain calls use on the cached copy, and again on a new one if that is not intact.
func obtain(ctx context.Context, c *cache.Cache, r Request, use func(cached, digest string) error) error {
	r.SHA256 = strings.ToLower(r.SHA256)
	if raw, err := hex.DecodeString(r.SHA256); err != nil || len(raw) != sha256.Size {
		return fmt.Errorf("%q is not a SHA-256; it must be 64 hexadecimal digits", r.SHA256)
	}
	entry, err := c.Use(ctx, cache.Downloads, r.SHA256)
	if err != nil {
		return err
	}
	defer entry.Close()
	cached := filepath.Join(entry.Dir, dataFile)
	if err := use(cached, r.SHA256); !errors.Is(err, errNotCached) {
		return c.Explain(err)
	}
	if err := refill(ctx, c, entry, r, cached); err != nil {
		return c.Explain(err)
	}
	err = use(cached, r.SHA256)
	if errors.Is(err, errNotCached) {
		return fmt.Errorf("the download of %s changed once it was in the cache; check the disk that holds %q", redact.Links(r.URL), c.Dir())
	}
	return c.Explain(err)
}

func refill(ctx context.Context, c *cache.Cache, entry *cache.Entry, r Request, cached string) error {
	done, err := entry.Edit(ctx, nil)
	if err != nil {
		return err
	}
	defer done()
	// Another run may have downloaded it while this one waited.
	if err := copyChecked(ctx, io.Discard, cached, r.SHA256); !errors.Is(err, errNotCached) {
		return err
	}
	state := "is not in the cache"
	if _, err := os.Lstat(cached); err == nil {
		state = "was damaged in the cache"
	}
	if err := snapshot.Remove(cached); err != nil {
		return err
	}
	if r.Offline {
		return fmt.Errorf("%s %s, and --offline forbids downloading it; run once without --offline", redact.Links(r.URL), state)
	}
	// The download goes through a scratch folder, so that a killed one is swept.
	scratch, err := c.NewScratch()
	if err != nil {
		return err
	}
	partial := filepath.Join(scratch.Dir, "download")
	err = download(ctx, c, r, partial)
	if err == nil {
		err = os.Rename(partial, cached)
	}
	return errors.Join(err, scratch.Remove())
}

// copyChecked copies the cached file to out. The error is errNotCached if the
// file cannot be read or has another hash.
func copyChecked(ctx context.Context, out io.Writer, cached, digest string) error {
	if info, err := os.Lstat(cached); err != nil || !info.Mode().IsRegular() {
		return errNotCached
	}
	in, err := os.Open(cached)
	if err != nil {
		return errNotCached
	}
	defer in.Close()
	sum := sha256.New()
	buffer := make([]byte, 256<<10)
	for ctx.Err() == nil {
		n, readErr := in.Read(buffer)
		sum.Write(buffer[:n])
		if _, err := out.Write(buffer[:n]); err != nil {
			return err
		}
		if readErr == io.EOF && hex.EncodeToString(sum.Sum(nil)) == digest {
			return nil
		} else if readErr != nil {
			return errNotCached
		}
	}
	return ctx.Err()
}
