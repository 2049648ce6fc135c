package cache

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// presumedInUse is how long after its last use an entry is kept where there are no locks.
const presumedInUse = 24 * time.Hour

// Amount is a number of entries and the disk space they take.
type Amount struct {
	Entries int
	Bytes   int64
}

func (a *Amount) add(it item) { a.Entries, a.Bytes = a.Entries+1, a.Bytes+it.size }

// item is an entry as Trim sees it.
type item struct {
	kind Kind
	dir  string
	size int64
	used time.Time
}

// Limit is the size in bytes that Trim keeps to.
func (c *Cache) Limit() int64 { return c.limit }

func (c *Cache) totalFile() string { return filepath.Join(c.root, "total") }

// readNumber reads a size that was written whole, as its line end shows.
func readNumber(path string) (int64, bool) {
	text, _ := os.ReadFile(path)
	digits, whole := strings.CutSuffix(string(text), "\n")
	number, err := strconv.ParseInt(digits, 10, 64)
	return number, whole && err == nil && number >= 0
}

func (c *Cache) items() []item {
	var items []item
	for _, kind := range kinds {
		for _, dir := range c.list(kind) {
			it := item{kind: kind, dir: dir}
			if info, err := os.Lstat(dir + lockSuffix); err == nil {
				it.used = info.ModTime()
			}
			var known bool
			it.size, known = readNumber(dir + lockSuffix)
			if !known {
				it.size = snapshot.DiskSize(dir)
			}
			items = append(items, it)
		}
	}
	return items
}

// Usage adds up the entries of each kind.
func (c *Cache) Usage() map[Kind]Amount {
	usage := map[Kind]Amount{}
	for _, it := range c.items() {
		amount := usage[it.kind]
		amount.add(it)
		usage[it.kind] = amount
	}
	return usage
}

// Trim removes entries that are not in use, least recently used first, until
// the cache is within its limit. If nothing has grown it reads one small file.
func (c *Cache) Trim() error {
	if total, ok := readNumber(c.totalFile()); ok && total <= c.limit {
		return nil
	}
	// The note is made before counting, so growth from now on removes it.
	_ = snapshot.Remove(c.totalFile())
	note, noteErr := os.OpenFile(c.totalFile(), os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	items := c.items()
	var total int64
	for _, it := range items {
		total += it.size
	}
	// An entry that alone is over the limit must go, and need not take the rest with it.
	fits := func(it item) int { return cmp.Compare(c.limit+1, it.size) }
	slices.SortFunc(items, func(a, b item) int {
		return cmp.Or(cmp.Compare(fits(a), fits(b)), a.used.Compare(b.used))
	})
	var failures error
	needed := c.neededByJobs()
	for _, it := range items {
		if total <= c.limit {
			break
		}
		if needed(it) {
			continue
		}
		removed, err := evict(it, presumedInUse)
		failures = errors.Join(failures, err)
		if removed {
			total -= it.size
		}
	}
	if noteErr == nil {
		fmt.Fprintln(note, total)
		note.Close()
	}
	return failures
}

// evict removes an entry unless it is in use. Without locks, one that was used
// within grace is presumed to be.
func evict(it item, grace time.Duration) (removed bool, err error) {
	lock, err := tryLock(it.dir+lockSuffix, true)
	switch {
	case errors.Is(err, errBusy):
		return false, nil
	case lock == nil:
		return false, err
	case err != nil && age(lock) < grace:
		unlock(lock)
		return false, nil
	}
	// An entry is whole or absent, even to a run that this lock does not reach.
	// Should the removal be cut short, the rest is an unused entry like any other.
	doomed := filepath.Join(filepath.Dir(it.dir), Key(rand.Text()))
	if os.Rename(it.dir, doomed) != nil {
		doomed = it.dir
	}
	err = removeLocked(doomed, lock)
	return err == nil, err
}

// Clear removes every entry that is not in use, and what killed runs left.
func (c *Cache) Clear() (removed, inUse Amount, err error) {
	failures := c.sweep()
	for _, it := range c.items() {
		gone, err := evict(it, 0)
		failures = errors.Join(failures, err)
		if gone {
			removed.add(it)
		} else if err == nil {
			inUse.add(it)
		}
	}
	return removed, inUse, errors.Join(failures, snapshot.Remove(c.totalFile()))
}
