package cache

import (
	"crypto/rand"
	"encoding/hex"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

const (
	scratchKind Kind = "scratch"
	// A lock may not reach other machines, so a run also touches it at every
	// heartbeat, and is given up elsewhere only after a long silence.
	heartbeat = time.Minute
	silence   = time.Hour
)

// Scratch is a private folder for one run, on the same disk as the cache's entries.
type Scratch struct {
	// Dir is absolute, with symlinks resolved.
	Dir string

	lock    *os.File
	stop    chan struct{}
	removed sync.Once
}

// machine starts the names of this machine's scratch folders.
var machine = sync.OnceValue(func() string {
	host, _ := os.Hostname()
	return Key(host)[:6] + "-"
})

// NewScratch makes an empty scratch folder. Its first call also removes those
// that killed runs left behind.
func (c *Cache) NewScratch() (*Scratch, error) {
	parent := filepath.Join(c.root, string(scratchKind))
	err := ensureDir(parent)
	if err == nil {
		parent, err = filepath.EvalSymlinks(parent)
	}
	if err != nil {
		return nil, c.failure(err)
	}
	c.swept.Do(func() { _ = c.sweep() }) // what stays is tried again by the next run
	for {
		var random [6]byte
		rand.Read(random[:])
		dir := filepath.Join(parent, machine()+hex.EncodeToString(random[:]))
		lock, err := tryLock(dir+lockSuffix, true)
		if errors.Is(err, errBusy) { // a sweep got there first
			continue
		} else if lock == nil {
			return nil, c.failure(err)
		}
		if err := os.Mkdir(dir, 0o700); err != nil {
			removeLock(lock)
			return nil, c.failure(err)
		}
		s := &Scratch{Dir: dir, lock: lock, stop: make(chan struct{})}
		go s.beat()
		return s, nil
	}
}

func (s *Scratch) beat() {
	for {
		select {
		case <-s.stop:
			return
		case <-time.After(heartbeat):
			touch(s.lock.Name())
		}
	}
}

// Remove deletes the folder and all in it, even what is read-only. It may be called again.
func (s *Scratch) Remove() (err error) {
	s.removed.Do(func() {
		close(s.stop)
		err = removeLocked(s.Dir, s.lock)
	})
	return err
}

// sweep removes the scratch folders whose runs are over.
func (c *Cache) sweep() error {
	var failures error
	for _, dir := range c.list(scratchKind) {
		_, noLock := os.Lstat(dir + lockSuffix)
		lock, err := tryLock(dir+lockSuffix, true)
		if lock == nil {
			continue
		}
		lockIsProof := err == nil && strings.HasPrefix(filepath.Base(dir), machine())
		if lockIsProof || noLock != nil || age(lock) > silence {
			failures = errors.Join(failures, removeLocked(dir, lock))
		} else {
			unlock(lock)
		}
	}
	return failures
}

var ourName = lazyregexp.New(`^([0-9a-f]{32}(-[0-9]+)?|[0-9a-f]{64}|[0-9a-f]{6}-[0-9a-f]{12})$`)

// list returns the folders of one kind, also those that have only a lock left.
func (c *Cache) list(kind Kind) []string {
	parent := filepath.Join(c.root, string(kind))
	if info, err := os.Lstat(parent); err != nil || !info.IsDir() {
		return nil
	}
	entries, _ := os.ReadDir(parent)
	seen := map[string]bool{}
	var dirs []string
	for _, entry := range entries {
		if name := strings.TrimSuffix(entry.Name(), lockSuffix); !seen[name] && ourName().MatchString(name) {
			seen[name] = true
			dirs = append(dirs, filepath.Join(parent, name))
		}
	}
	return dirs
}
