package locked

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/sync/errgroup"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// foldersAtOnce is more than a small machine has cores, since much of the work is waiting for the disk.
const foldersAtOnce = 16

// eachFolder calls visit on top and on every folder below it, several at a time. It follows no link.
// An environment has tens of thousands of files, and one at a time they take as long as the installer.
func eachFolder(top string, visit func(dir string, entries []fs.DirEntry) error) error {
	var group errgroup.Group
	group.SetLimit(foldersAtOnce)
	var descend func(dir string) error
	descend = func(dir string) error {
		entries, err := os.ReadDir(dir)
		for _, entry := range entries {
			below := func() error { return descend(filepath.Join(dir, entry.Name())) }
			if err == nil && entry.IsDir() && !group.TryGo(below) {
				err = below()
			}
		}
		if err != nil {
			return err
		}
		return visit(dir, entries)
	}
	err := descend(top)
	return errors.Join(err, group.Wait())
}

// removeLarge removes a folder of many files, or the link that an install script put in its place.
func removeLarge(top string) error {
	if info, err := os.Lstat(top); err != nil || !info.IsDir() {
		return snapshot.Remove(top)
	}
	// What this leaves, the last call removes or reports.
	_ = eachFolder(top, func(dir string, entries []fs.DirEntry) error {
		folder, err := os.OpenRoot(dir)
		if err != nil {
			return err
		}
		for _, entry := range entries {
			_ = folder.Remove(entry.Name())
		}
		return folder.Close()
	})
	return snapshot.Remove(top)
}

// makeReadOnly takes away the right to write in an installation. That stops a claim that has no
// sandbox from installing there by accident.
func makeReadOnly(top string) error {
	return eachFolder(top, func(dir string, entries []fs.DirEntry) error {
		for _, entry := range entries {
			if !entry.Type().IsRegular() {
				continue
			}
			file := filepath.Join(dir, entry.Name())
			matchSourceTime(file)
			if err := forbidWriting(file); err != nil {
				return err
			}
		}
		return forbidWriting(dir)
	})
}

func forbidWriting(path string) error {
	info, err := os.Lstat(path)
	if err != nil {
		return err
	}
	return os.Chmod(path, info.Mode().Perm()&^0o222|0o400)
}
