package cache

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"testing"
	"time"
)

func must[T any](value T, err error) T {
	check(err)
	return value
}

func check(err error) {
	if err != nil {
		panic(err)
	}
}

func open(t *testing.T, limit string) *Cache {
	t.Helper()
	t.Setenv("RECHECK_CACHE_LIMIT", limit)
	return must(Open(t.TempDir()))
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

// fill adds an entry of some KiB that was last used some hours ago.
func fill(t *testing.T, c *Cache, name string, kib, hours int) *Entry {
	t.Helper()
	e := must(c.Use(t.Context(), Downloads, Key(name)))
	t.Cleanup(e.Close)
	done := must(e.Edit(t.Context(), nil))
	check(os.WriteFile(filepath.Join(e.Dir, "data"), make([]byte, kib<<10), 0o600))
	done()
	check(os.Chtimes(e.Dir+lockSuffix, time.Time{}, time.Now().Add(-time.Duration(hours)*time.Hour)))
	return e
}

func remaining(t *testing.T, want string, entries ...*Entry) {
	t.Helper()
	got := ""
	for _, e := range entries {
		got += map[bool]string{true: "+", false: "-"}[exists(e.Dir)]
	}
	if got != want {
		t.Fatalf("the entries left are %s, want %s", got, want)
	}
}

func TestTrimTakesTheLeastRecentlyUsed(t *testing.T) {
	c := open(t, "350KiB")
	busy, old, reused, recent, huge := fill(t, c, "a", 100, 9), fill(t, c, "b", 100, 7), fill(t, c, "c", 100, 8), fill(t, c, "d", 100, 1), fill(t, c, "e", 400, 0)
	for _, e := range []*Entry{old, reused, recent, huge} {
		e.Close()
	}
	must(c.Use(t.Context(), Downloads, Key("c"))).Close()
	check(c.Trim())
	remaining(t, "+-++-", busy, old, reused, recent, huge)

	busy.Close()
	check(c.Trim())
	remaining(t, "+++", busy, reused, recent)
	fill(t, c, "f", 100, 0).Close()
	check(c.Trim())
	remaining(t, "-++", busy, reused, recent)

	t.Setenv("RECHECK_CACHE_LIMIT", "0")
	check(must(Open(c.Dir())).Trim())
	remaining(t, "--", reused, recent)
}

func TestHoldOutlastsClose(t *testing.T) {
	c := open(t, "0")
	release := c.Hold()
	e := fill(t, c, "a", 1, 0)
	e.Close()
	check(must(Open(c.Dir())).Trim())
	remaining(t, "+", e)
	release()
	check(c.Trim())
	remaining(t, "-", e)
}

func TestClearLeavesWhatIsNotOurs(t *testing.T) {
	c := open(t, "")
	e := fill(t, c, "a", 1, 0)
	e.Close()
	theirs := []string{"thesis.tex", "downloads/" + Key("a"), "recheck-v2/data", layout + "/downloads/notes.txt", "linked/" + Key("b")}
	for _, name := range theirs {
		check(os.MkdirAll(filepath.Dir(filepath.Join(c.Dir(), name)), 0o755))
		check(os.WriteFile(filepath.Join(c.Dir(), name), nil, 0o644))
	}
	_ = os.Symlink(filepath.Join(c.Dir(), "linked"), filepath.Join(c.Root(), string(Sources))) // Windows may refuse
	if removed, _, err := c.Clear(); err != nil || removed.Entries != 1 {
		t.Fatalf("removed %+v: %v", removed, err)
	}
	remaining(t, "-", e)
	for _, name := range theirs {
		if !exists(filepath.Join(c.Dir(), name)) {
			t.Errorf("%s was removed", name)
		}
	}
}

func TestSweepTakesOnlyDeadScratchFolders(t *testing.T) {
	c := open(t, "")
	live := must(c.NewScratch())
	leftover := func(name string, idle time.Duration) string {
		dir := filepath.Join(filepath.Dir(live.Dir), name)
		check(os.MkdirAll(filepath.Join(dir, "locked", "inner"), 0o700))
		check(errors.Join(os.Chmod(filepath.Join(dir, "locked"), 0), os.WriteFile(dir+lockSuffix, nil, 0o600)))
		check(os.Chtimes(dir+lockSuffix, time.Time{}, time.Now().Add(-idle)))
		return dir
	}
	killed := leftover(machine()+"000000000000", 0)
	lost := leftover("000000-000000000001", 2*silence)
	elsewhere := leftover("000000-000000000002", heartbeat)
	defer os.Chmod(filepath.Join(elsewhere, "locked"), 0o700) //nolint:errcheck // TempDir reports it

	check(must(must(Open(c.Dir())).NewScratch()).Remove())
	if exists(killed) || exists(killed+lockSuffix) || exists(lost) || !exists(elsewhere) || !exists(live.Dir) {
		t.Fatalf("left %v", c.list(scratchKind))
	}
	check(errors.Join(live.Remove(), live.Remove()))
	if left := c.list(scratchKind); len(left) != 1 {
		t.Fatalf("left %v", left)
	}
}

func TestDamagedLayoutHeals(t *testing.T) {
	c := open(t, "")
	dir := filepath.Join(c.Root(), string(Downloads), Key("a"))
	check(os.MkdirAll(dir+lockSuffix, 0o700))
	check(os.MkdirAll(c.totalFile(), 0o700))
	for _, path := range []string{dir, filepath.Join(c.Root(), string(scratchKind))} {
		check(os.WriteFile(path, []byte("junk"), 0o400))
	}
	fill(t, c, "a", 1, 0)
	check(errors.Join(must(c.NewScratch()).Remove(), c.Trim()))
}

func TestEditWaitsUntilInterrupted(t *testing.T) {
	e := fill(t, open(t, ""), "a", 1, 0)
	defer must(e.Edit(t.Context(), nil))()
	ctx, cancel := context.WithCancel(t.Context())
	if _, err := e.Edit(ctx, cancel); !errors.Is(err, context.Canceled) {
		t.Fatal(err)
	}
}
