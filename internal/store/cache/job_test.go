package cache

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestJobsKeepTheirInputsUntilRemoved(t *testing.T) {
	t.Setenv("RECHECK_CACHE_LIMIT", "1")
	c, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	job, err := c.NewJob(Key("claim"))
	if err != nil {
		t.Fatal(err)
	}
	entry, err := c.Use(t.Context(), Downloads, Key("input"))
	if err != nil {
		t.Fatal(err)
	}
	input := filepath.Join(entry.Dir, "data")
	err = os.WriteFile(input, []byte("data"), 0o600)
	entry.Close()
	if _, busy := HoldJob(job.Dir); err != nil || !errors.Is(busy, ErrBusy) {
		t.Fatalf("writing gives %v, and a second holder %v", err, busy)
	}

	job.Leave()
	err = c.Trim()
	if _, gone := os.Stat(input); err != nil || gone != nil {
		t.Fatalf("with a job left behind, Trim gives %v and the input %v", err, gone)
	}
	job, err = HoldJob(c.Jobs()[Key("claim")][0])
	if err != nil {
		t.Fatal(err)
	}
	err = errors.Join(job.Remove(), c.Trim())
	if _, gone := os.Stat(input); err != nil || gone == nil {
		t.Fatalf("with no job, Trim gives %v and keeps the input", err)
	}
}

func TestOldJobsExpire(t *testing.T) {
	c, err := Open(t.TempDir())
	if err != nil {
		t.Fatal(err)
	}
	old := filepath.Join(c.Root(), string(jobsKind), Key("claim")+"-1")
	if err := os.MkdirAll(old, 0o700); err != nil {
		t.Fatal(err)
	}
	jobs := c.Jobs()
	if _, gone := os.Stat(old); len(jobs) > 0 || gone == nil {
		t.Errorf("the jobs are %v, and the folder gives %v", jobs, gone)
	}
}
