package cache

import (
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
)

const (
	jobsKind Kind = "jobs"
	// jobLife is how long a job that nobody collects is remembered.
	jobLife = 30 * 24 * time.Hour
)

// ErrBusy means that another process holds a job's folder, or a file in it.
var ErrBusy = errBusy

// Job is the folder of work that was handed to another machine. Unlike a Scratch it outlives
// its process, and while it exists Trim spares each source and download used since it was made.
type Job struct {
	// Dir is absolute. Its last element is never used again.
	Dir  string
	lock *os.File
}

// NewJob makes an empty folder for a job, held by the caller. The key comes from Key.
func (c *Cache) NewJob(key string) (*Job, error) {
	parent := filepath.Join(c.root, string(jobsKind))
	if err := ensureDir(parent); err != nil {
		return nil, c.failure(err)
	}
	job, err := HoldJob(filepath.Join(parent, key+"-"+strconv.FormatInt(time.Now().UnixNano(), 10)))
	if err != nil {
		return nil, c.failure(err)
	}
	if err := os.Mkdir(job.Dir, 0o700); err != nil {
		job.Leave()
		return nil, c.failure(err)
	}
	return job, nil
}

// HoldJob takes over a folder that Jobs returned, unless it is ErrBusy.
func HoldJob(dir string) (*Job, error) {
	lock, err := tryLock(dir+lockSuffix, true)
	if lock == nil {
		return nil, err
	}
	return &Job{Dir: dir, lock: lock}, nil
}

// Jobs returns the folders of jobs by their key, newest first. It removes those past their life.
func (c *Cache) Jobs() map[string][]string {
	jobs := map[string][]string{}
	for _, dir := range slices.Backward(c.list(jobsKind)) {
		if key, made := parseJob(dir); time.Since(made) < jobLife {
			jobs[key] = append(jobs[key], dir)
		} else if job, err := HoldJob(dir); err == nil {
			_ = job.Remove() // what stays is tried again next time
		}
	}
	return jobs
}

func parseJob(dir string) (key string, made time.Time) {
	key, number, _ := strings.Cut(filepath.Base(dir), "-")
	nanoseconds, _ := strconv.ParseInt(number, 10, 64)
	return key, time.Unix(0, nanoseconds)
}

// neededByJobs returns a test for the entries that a job may still be waiting to use.
func (c *Cache) neededByJobs() func(item) bool {
	const coarsestFileTime = 2 * time.Second
	var oldest time.Time
	for _, dir := range c.list(jobsKind) {
		if _, made := parseJob(dir); time.Since(made) < jobLife && (oldest.IsZero() || made.Before(oldest)) {
			oldest = made
		}
	}
	return func(it item) bool {
		return !oldest.IsZero() && it.kind != Checkouts && it.used.After(oldest.Add(-coarsestFileTime))
	}
}

// Lock opens a file in the folder for the caller alone, unless it is ErrBusy.
// A child that inherits the file keeps it locked for as long as it lives.
func (j *Job) Lock(name string) (*os.File, error) {
	file, err := tryLock(filepath.Join(j.Dir, name), true)
	if errors.Is(err, errNoLocks) {
		return file, nil
	}
	return file, err
}

// Leave lets go of the folder, for another process to hold.
func (j *Job) Leave() { unlock(j.lock) }

// Remove deletes the folder.
func (j *Job) Remove() error { return removeLocked(j.Dir, j.lock) }
