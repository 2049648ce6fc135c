// Package atomicfile replaces a file so that a reader finds the old bytes or the new, never a part.
package atomicfile

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
)

// Private is the mode of a file for its owner alone.
const Private fs.FileMode = 0o600

// Write puts content at path. A symlink there is replaced, not followed. It does not wait for the disk.
func Write(path string, content []byte, mode fs.FileMode) error {
	file, err := os.CreateTemp(filepath.Dir(path), ".recheck-")
	if err != nil {
		return err
	}
	defer os.Remove(file.Name())
	_, err = file.Write(content)
	if mode != Private { // a new temporary file is private already, and some shared disks refuse a chmod
		err = errors.Join(err, os.Chmod(file.Name(), mode))
	}
	if err := errors.Join(err, file.Close()); err != nil {
		return err
	}
	return os.Rename(file.Name(), path)
}
