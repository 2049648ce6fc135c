package locked

import (
	"context"
	"fmt"
	"path/filepath"
	"slices"
	"sync"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/env/lockfile"
	"github.com/recheck/recheck/internal/store/inputs"
	"github.com/recheck/recheck/internal/text/bytesize"
)

// atOnce is how many packages are downloaded or looked up at a time.
const atOnce = 6

// download verifies every package in the cache, fetching what it lacks. With a folder it also copies them there.
func (pl *plan) download(ctx context.Context, folder string) error {
	if err := pl.resolveRequirements(ctx); err != nil {
		return err
	}
	files := slices.Concat(pl.Conda, pl.Python)
	var mu sync.Mutex
	var finished, received int64
	progress := func(packages, bytes int64) {
		mu.Lock()
		defer mu.Unlock()
		finished, received = finished+packages, received+bytes
		pl.site.Status(fmt.Sprintf("fetching packages: %d of %d, %s downloaded", finished, len(files), bytesize.Format(received)))
	}
	group, ctx := errgroup.WithContext(ctx)
	group.SetLimit(atOnce)
	for _, f := range files {
		group.Go(func() (err error) {
			var counted int64
			request := inputs.Request{
				URL: f.URL, SHA256: f.SHA256, Offline: pl.site.Network.Offline, Dial: pl.site.Network.Dial,
				Progress: func(done, _ int64) {
					progress(0, done-counted)
					counted = done
				},
			}
			switch {
			case ctx.Err() != nil:
				return ctx.Err()
			case folder == "":
				err = inputs.Fetch(ctx, pl.site.Cache, request)
			default:
				err = inputs.Place(ctx, pl.site.Cache, request, placeOf(folder, f))
			}
			if err != nil {
				return fmt.Errorf("package %s: %w", f.Package, err)
			}
			progress(1, 0)
			return nil
		})
	}
	return group.Wait()
}

// placeOf is where a package lies for the installer, which tells a conda package's platform by its folder.
func placeOf(folder string, f lockfile.File) string {
	return filepath.Join(folder, subdirOf(f), f.Name)
}

func subdirOf(f lockfile.File) string {
	if f.Subdir() == "noarch" {
		return "noarch"
	}
	return lockfile.Platform()
}
