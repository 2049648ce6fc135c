package runner

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"
)

// This file keeps file times fair. A build tool such as make goes by them, so if only the control's file
// looked new, the main run could print a stored result that the data no longer give.

// newerThan returns a time that is after those of a state's files, and before that of any write from now on.
// For a commit alone it is the same in every run.
func newerThan(st state, folders []string) time.Time {
	var newest time.Time
	for _, folder := range folders {
		if modified := st[folder].Newest(time.Now()); modified.After(newest) {
			newest = modified
		}
	}
	// Some tools and file systems count in whole seconds, or even in two. The kernel dates files by a clock that lags by a tick.
	const coarse, fine, tick = 2 * time.Second, time.Millisecond, 10 * time.Millisecond
	newer := newest.Add(coarse)
	if newest.Nanosecond() != 0 && time.Since(newer) < tick {
		newer = newest.Add(fine)
	}
	time.Sleep(time.Until(newer.Add(tick)))
	return newer
}

// setTimes dates each of the files that exists, and its folder, whose time a mutation changes too.
func setTimes(f *folders, files []string, modified time.Time) error {
	for _, text := range files {
		found, err := f.locate(text)
		if err != nil || !exists(found.file) {
			continue // Its control says so.
		}
		if err := errors.Join(os.Chtimes(found.file, modified, modified), os.Chtimes(filepath.Dir(found.file), modified, modified)); err != nil {
			return fmt.Errorf("cannot set the time of %s: %w", text, err)
		}
	}
	return nil
}
