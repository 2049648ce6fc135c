package tree

import (
	"io"
	"os"
)

// Beside returns how to open the file whose name is that of a listed one with a suffix added, or nil
// if there is none. Beside a single file, that is looked for on the disk.
func (t *Tree) Beside(name, suffix string) func() (io.ReadCloser, error) {
	if _, listed := t.Lookup(name + suffix); listed {
		return func() (io.ReadCloser, error) { return t.Open(name + suffix) }
	}
	if t.onDisk == "" {
		return nil
	}
	path := t.onDisk + suffix
	stat, err := os.Stat(path)
	if err != nil || !stat.Mode().IsRegular() {
		return nil
	}
	return func() (io.ReadCloser, error) { return openListed(path, identify(stat)) }
}
