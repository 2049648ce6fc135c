package built

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
)

type fixture struct {
	store  *cache.Cache
	builds atomic.Int32
}

func newFixture(t *testing.T) *fixture {
	store, err := cache.Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	return &fixture{store: store}
}

func (f *fixture) get(t *testing.T) (*Folder, error) {
	folder, err := Get(t.Context(), f.store, Recipe{Identity: []string{"a"}, Status: func(string) {}, Build: func(dir string) error {
		f.builds.Add(1)
		return os.WriteFile(filepath.Join(dir, "tool"), []byte("good"), 0o644)
	}})
	if err != nil {
		return nil, err
	}
	if text, err := os.ReadFile(filepath.Join(folder.Dir, "tool")); string(text) != "good" {
		t.Errorf("the tool is %q (%v)", text, err)
	}
	return folder, nil
}

func TestRunsAtOnceBuildOnce(t *testing.T) {
	f := newFixture(t)
	var runs errgroup.Group
	for range 8 {
		runs.Go(func() error {
			folder, err := f.get(t)
			if err == nil {
				folder.Close()
			}
			return err
		})
	}
	if err := runs.Wait(); err != nil || f.builds.Load() != 1 {
		t.Errorf("%d builds, %v", f.builds.Load(), err)
	}
}

func TestOnlyDamageIsBuiltAgain(t *testing.T) {
	for name, c := range map[string]struct {
		change func(tool string) error
		builds int32
	}{
		"touched":  {func(tool string) error { return os.Chtimes(tool, time.Time{}, time.Unix(1e9, 0)) }, 1},
		"edited":   {func(tool string) error { return os.WriteFile(tool, []byte("evil"), 0o644) }, 2},
		"removed":  {os.Remove, 2},
		"added to": {func(tool string) error { return os.WriteFile(tool+".pth", nil, 0o644) }, 2},
		"bad seal": {func(tool string) error { return os.WriteFile(filepath.Join(tool, "../../seal"), []byte("{"), 0o644) }, 2},
	} {
		for _, inUse := range []bool{false, true} {
			f := newFixture(t)
			first, err := f.get(t)
			if err != nil {
				t.Fatal(err)
			}
			if !inUse {
				first.Close()
			}
			if err := c.change(filepath.Join(first.Dir, "tool")); err != nil {
				t.Fatal(err)
			}
			second, err := f.get(t)
			if err != nil {
				t.Fatal(err)
			}
			// A folder that a run is using is never changed under it.
			if moved := second.Dir != first.Dir; f.builds.Load() != c.builds || moved != (inUse && c.builds > 1) {
				t.Errorf("%s, in use %v: %d builds, moved %v", name, inUse, f.builds.Load(), moved)
			}
			first.Close()
			second.Close()
		}
	}
}

func TestWhatABuildLeftIsTidiedBeforeTheStampsAreTaken(t *testing.T) {
	for _, failure := range []error{nil, errors.New("the installer failed")} {
		left := filepath.Join(t.TempDir(), "unpacked")
		folder, err := Get(t.Context(), newFixture(t).store, Recipe{
			Status: func(string) {},
			Build: func(dir string) error {
				return errors.Join(os.WriteFile(left, []byte("good"), 0o644), os.Link(left, filepath.Join(dir, "tool")), failure)
			},
			Tidy: func() error {
				time.Sleep(50 * time.Millisecond) // long enough for the one file to be read
				return os.Remove(left)
			},
		})
		if _, stays := os.Lstat(left); stays == nil || !errors.Is(err, failure) {
			t.Fatalf("after a build that gave %v: %v, and looking for what it left gives %v", failure, err, stays)
		}
		if failure != nil {
			continue
		}
		stamps, err := snapshot.Fingerprint(folder.Dir)
		seal, _ := os.ReadFile(folder.sealFile())
		if err != nil || !strings.Contains(string(seal), stamps) {
			t.Errorf("the seal %s lacks the stamps %s, so the next run would read every file (%v)", seal, stamps, err)
		}
		folder.Close()
	}
}
