package cache

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strconv"
)

// Kind is a sort of entry, and the name of the folder that holds them.
type Kind string

// The kinds of entry.
const (
	Sources   Kind = "sources"   // the Git objects fetched from one repository
	Checkouts Kind = "checkouts" // the files of one commit, ready for a run
	Downloads Kind = "downloads" // one input, keyed by its SHA-256
	// Environments are installed locks and unpacked images.
	Environments Kind = "environments"
)

var kinds = []Kind{Sources, Checkouts, Downloads, Environments}

// Key derives an entry's key from all that identifies it.
func Key(parts ...string) string {
	sum := sha256.New()
	for _, part := range parts {
		fmt.Fprintf(sum, "%d:%s", len(part), part)
	}
	return hex.EncodeToString(sum.Sum(nil)[:16])
}

// Entry is a folder in the cache that is safe from Trim and Clear until Close.
// It may be empty or damaged.
type Entry struct {
	Dir      string
	cache    *Cache
	lock     *os.File
	reserved bool
}

// Use opens an entry that other runs may be using too. A key is lower-case hex.
func (c *Cache) Use(ctx context.Context, kind Kind, key string) (*Entry, error) {
	if err := ensureDir(filepath.Join(c.root, string(kind))); err != nil {
		return nil, c.failure(err)
	}
	dir := filepath.Join(c.root, string(kind), key)
	lock, err := awaitLock(ctx, dir+lockSuffix, false, nil)
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, c.failure(err)
	}
	return c.enter(dir, lock)
}

// Reserve opens, for the caller alone, the first free one of a series of entries with this key.
func (c *Cache) Reserve(kind Kind, key string) (*Entry, error) {
	if err := ensureDir(filepath.Join(c.root, string(kind))); err != nil {
		return nil, c.failure(err)
	}
	for slot := 0; ; slot++ {
		dir := filepath.Join(c.root, string(kind), key+"-"+strconv.Itoa(slot))
		lock, err := tryLock(dir+lockSuffix, true)
		if lock != nil {
			e, err := c.enter(dir, lock)
			if err == nil {
				e.reserved = true
			}
			return e, err
		}
		if !errors.Is(err, errBusy) {
			return nil, c.failure(err)
		}
	}
}

func (c *Cache) enter(dir string, lock *os.File) (*Entry, error) {
	if err := ensureDir(dir); err != nil {
		removeLock(lock)
		return nil, c.failure(err)
	}
	touch(lock.Name())
	return &Entry{Dir: dir, cache: c, lock: lock}, nil
}

// Edit waits until no other run is changing a shared entry, and returns the
// function that ends the change. It calls waiting, if not nil, before it waits.
func (e *Entry) Edit(ctx context.Context, waiting func()) (done func(), err error) {
	lock, err := awaitLock(ctx, filepath.Join(e.Dir, "edit"+lockSuffix), true, waiting)
	if ctx.Err() != nil && err != nil {
		return nil, ctx.Err()
	} else if err != nil {
		return nil, e.cache.failure(err)
	}
	e.resized("")
	return func() {
		e.resized("")
		removeLock(lock)
	}, nil
}

// SetSize tells Trim that an entry has grown, and spares it measuring.
func (e *Entry) SetSize(bytes int64) { e.resized(strconv.FormatInt(bytes, 10) + "\n") }

// resized is best effort: a size that is lost is measured again.
func (e *Entry) resized(text string) {
	if e.lock.Truncate(0) == nil {
		_, _ = e.lock.WriteAt([]byte(text), 0)
	}
	_ = os.Remove(e.cache.totalFile())
}

// Close ends the use. It may be called again.
func (e *Entry) Close() {
	lock := e.lock
	e.lock = nil
	if lock == nil || !e.reserved && e.cache.keepHeld(lock) {
		return
	}
	unlock(lock)
	// Leave nothing of an entry that was looked for and never filled.
	if isEmpty(e.Dir) {
		if lock, err := tryLock(lock.Name(), true); err == nil && os.Remove(e.Dir) == nil {
			removeLock(lock)
		} else if lock != nil {
			unlock(lock)
		}
	}
}

// Discard ends the use and removes the entry, unless another run is using it too.
func (e *Entry) Discard() (removed bool) {
	unlock(e.lock)
	e.lock = nil
	removed, _ = evict(item{dir: e.Dir}, presumedInUse) // what stays is left to Trim
	return removed
}

func isEmpty(dir string) bool {
	entries, err := os.ReadDir(dir)
	return err == nil && len(entries) == 0
}

// Hold keeps every source and download that this Cache uses from now on safe
// from trimming until release is called, as for jobs that wait in a queue.
func (c *Cache) Hold() (release func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.holders++
	if c.held == nil {
		c.held = map[string]*os.File{}
	}
	return func() {
		c.mu.Lock()
		defer c.mu.Unlock()
		c.holders--
		if c.holders > 0 {
			return
		}
		for _, lock := range c.held {
			unlock(lock)
		}
		c.held = nil
	}
}

func (c *Cache) keepHeld(lock *os.File) bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.held == nil || c.held[lock.Name()] != nil {
		return false
	}
	c.held[lock.Name()] = lock
	return true
}
