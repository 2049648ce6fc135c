// Package built keeps environments in the cache. Each is built once, at the path where it stays,
// is shared by the runs that need it, and is checked for damage before every use.
package built

import (
	"cmp"
	"context"
	"errors"
	"os"
	"path/filepath"
	"strconv"

	"github.com/go-json-experiment/json"
	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/files/atomicfile"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
)

// A Folder is a whole environment. It stays in the cache until Close.
type Folder struct {
	Dir   string
	entry *cache.Entry
}

// Close ends the use.
func (f *Folder) Close() { f.entry.Close() }

// A Recipe says how to make an environment.
type Recipe struct {
	// Identity is all that decides what Build makes.
	Identity []string
	// Build fills an empty folder. If it is nil, nothing is built.
	Build func(dir string) error
	// Tidy, if set, removes what Build left elsewhere, even after a failure. That mostly
	// waits for the disk, so it is done while the folder is read for its seal.
	Tidy   func() error
	Status func(string)
}

// ErrAbsent is the answer to a Recipe without Build, if the cache does not hold the environment intact.
var ErrAbsent = errors.New("the environment is not in the cache")

var errDamaged = errors.New("the environment is damaged")

// Get returns the cache's environment, and builds it if it is absent or damaged.
func Get(ctx context.Context, store *cache.Cache, r Recipe) (*Folder, error) {
	// The cache's own path counts, since installers write it into the files.
	key := cache.Key(append([]string{store.Root()}, r.Identity...)...)
	for slot := 0; ; {
		entry, err := store.Use(ctx, cache.Environments, key+"-"+strconv.Itoa(slot))
		if err != nil {
			return nil, err
		}
		f := &Folder{Dir: filepath.Join(entry.Dir, "files"), entry: entry}
		err = f.check(ctx)
		if errors.Is(err, ErrAbsent) && r.Build != nil {
			err = f.buildOnce(ctx, r)
		}
		switch {
		case err == nil:
			return f, nil
		case !errors.Is(err, errDamaged):
			entry.Close()
			return nil, store.Explain(err)
		case !entry.Discard():
			slot++ // Another run is using the damaged one, so it must stay until that run ends.
		}
	}
}

// sealFile is written last, so a folder without it is half built.
func (f *Folder) sealFile() string { return filepath.Join(f.entry.Dir, "seal") }

func (f *Folder) check(ctx context.Context) error {
	text, err := os.ReadFile(f.sealFile())
	if errors.Is(err, os.ErrNotExist) {
		return ErrAbsent
	}
	var seal snapshot.Seal
	if err != nil || json.Unmarshal(text, &seal) != nil {
		return errDamaged
	}
	renewed, intact := seal.Check(ctx, f.Dir)
	if !intact {
		return cmp.Or(ctx.Err(), errDamaged)
	}
	if renewed != seal {
		_ = f.writeSeal(renewed) // at worst the next run reads the files too
	}
	return nil
}

func (f *Folder) writeSeal(seal snapshot.Seal) error {
	text, err := json.Marshal(seal)
	if err != nil {
		return err
	}
	return atomicfile.Write(f.sealFile(), text, 0o600)
}

func (f *Folder) buildOnce(ctx context.Context, r Recipe) error {
	done, err := f.entry.Edit(ctx, func() { r.Status("waiting for another run to build the environment") })
	if err != nil {
		return err
	}
	// Another run may have built it while this one waited.
	if _, err := os.Lstat(f.sealFile()); err == nil {
		done()
		return f.check(ctx)
	}
	if err := f.build(ctx, r); err != nil {
		_ = snapshot.Remove(f.Dir) // without a seal, what stays is never used
		done()
		return err
	}
	done()
	f.entry.SetSize(snapshot.DiskSize(f.Dir))
	return nil
}

func (f *Folder) build(ctx context.Context, r Recipe) error {
	if err := snapshot.Remove(f.Dir); err != nil {
		return err
	}
	if err := os.Mkdir(f.Dir, 0o755); err != nil {
		return err
	}
	err := r.Build(f.Dir)
	var tidying errgroup.Group
	if r.Tidy != nil {
		tidying.Go(r.Tidy)
	}
	if err != nil {
		return errors.Join(err, tidying.Wait())
	}
	// What is tidied may hold hard links to the folder's files, and removing one changes its file's stamp.
	seal, err := snapshot.NewSeal(ctx, f.Dir, tidying.Wait)
	if err != nil {
		return err
	}
	return f.writeSeal(seal)
}
