package source

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/recheck/recheck/internal/files/gitobject"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
)

// Checkout is a Git repository at one commit, for one run to do with as it likes.
//
// Its folder is lent by the cache: moved out, checked and repaired before the
// run, and repaired and moved back after it. If the run is killed, the folder
// goes with its scratch folder and the next run writes a new one.
type Checkout struct {
	// Snapshot is the pristine state. It works until Release.
	Snapshot *snapshot.Snapshot
	// Notices say where the files are not what a user may expect.
	Notices []string
	// Pointers names the files that are Git LFS pointers in the commit.
	Pointers []string
	// Borrows lists the folders outside the checkout that git must read inside it.
	Borrows []string
	// Shallow says that the history is incomplete, as it is for a fetched commit.
	Shallow bool

	dir     string
	entry   *cache.Entry
	key     string
	content *content
	isNew   bool
	lent    time.Time
}

// Checkout puts the commit's files at dir, which must not exist and must lie in a Scratch.
func (c *Commit) Checkout(ctx context.Context, dir string) (*Checkout, error) {
	dir, err := filepath.Abs(dir)
	if err != nil {
		return nil, err
	}
	if _, err := os.Lstat(dir); err == nil {
		return nil, &fs.PathError{Op: "check out", Path: dir, Err: fs.ErrExist}
	}
	var co *Checkout
	err = c.withParts(ctx, func(parts []*part) (err error) {
		co = newCheckout(dir, parts)
		co.entry, err = c.cache.Reserve(cache.Checkouts, co.key)
		if err != nil {
			return err
		}
		if co.reuse() {
			return nil
		}
		err = snapshot.Remove(dir)
		if err == nil {
			err = co.write(ctx)
		}
		if err != nil {
			err = errors.Join(err, snapshot.Remove(dir))
			co.entry.Close()
		}
		return err
	})
	if err != nil {
		return nil, err
	}
	co.lent = time.Now()
	return co, nil
}

func newCheckout(dir string, parts []*part) *Checkout {
	co := &Checkout{dir: dir, Shallow: parts[0].shallow != "" || parts[0].store.Partial(), isNew: true}
	co.content = &content{parts: parts, generated: map[gitobject.ID]string{}, pointers: map[gitobject.ID]bool{}}
	// The key covers all that decides what is written.
	identity := []string{recordMagic}
	for _, p := range parts {
		texts := p.gitFiles()
		identity = append(identity, p.path)
		for _, name := range slices.Sorted(maps.Keys(texts)) {
			identity = append(identity, texts[name])
		}
		co.Borrows = append(co.Borrows, p.borrows()...)
	}
	slices.Sort(co.Borrows)
	co.Borrows, co.key = slices.Compact(co.Borrows), cache.Key(identity...)
	return co
}

func (co *Checkout) shelf() string { return filepath.Join(co.entry.Dir, "tree") }

func (co *Checkout) recordFile() string { return filepath.Join(co.entry.Dir, "record") }

// reuse takes the cache's folder, if there is one and it can be made pristine.
func (co *Checkout) reuse() bool {
	r, ok := readRecord(co.recordFile(), co.key)
	if !ok || os.Rename(co.shelf(), co.dir) != nil {
		return false
	}
	recorded := &content{parts: co.content.parts, generated: r.generated, pointers: co.content.pointers}
	pristine, err := snapshot.Decode(r.snapshot, co.dir, recorded)
	if err != nil || pristine.Restore() != nil {
		return false
	}
	co.Snapshot, co.Notices, co.Pointers, co.content, co.isNew = pristine, r.notices, r.pointers, recorded, false
	return true
}

// Release gives the folder back to the cache, or failing that removes it. It may be called again.
func (co *Checkout) Release() error {
	if co.entry == nil {
		return nil
	}
	defer func() {
		co.entry.Close()
		co.entry = nil
	}()
	if co.shelve() == nil {
		return nil
	}
	if err := errors.Join(snapshot.Remove(co.dir), snapshot.Remove(co.recordFile())); err != nil {
		return fmt.Errorf("cannot remove the checkout: %w", err)
	}
	return nil
}

const (
	briefLoan = time.Second
	largeTree = 4 << 20 // as of a thousand small files
)

func (co *Checkout) shelve() error {
	// The next Checkout restores in full. Doing so here as well only keeps a run's
	// leftovers out of the cache, which must not take longer than the run did.
	restore := co.Snapshot.Restore
	if time.Since(co.lent) < briefLoan && co.Snapshot.Size() > largeTree {
		restore = co.Snapshot.Tidy
	}
	if err := restore(); err != nil {
		return err
	}
	if co.isNew || co.Snapshot.Outdated() {
		r := record{key: co.key, notices: co.Notices, pointers: co.Pointers, generated: co.content.generated}
		size, err := r.write(co.recordFile(), co.Snapshot)
		if err != nil {
			return err
		}
		co.entry.SetSize(size + co.Snapshot.Size())
	}
	if os.Rename(co.dir, co.shelf()) == nil {
		return nil
	}
	// Where locks do not reach, another run may take what is in the way at any
	// moment, so that is never removed in place.
	old := co.dir + ".old"
	if err := os.Rename(co.shelf(), old); err != nil {
		return err
	}
	return errors.Join(os.Rename(co.dir, co.shelf()), snapshot.Remove(old))
}
