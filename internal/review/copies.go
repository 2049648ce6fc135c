package review

import (
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// copies is a folder that holds each version of each result in a tree of its own, under the
// result's name. So each is compared alone, and one that cannot be read does not hide the others.
type copies string

// A copyKind says which version of a result is meant.
type copyKind string

const (
	published  copyKind = "published"
	firstRun   copyKind = "first"
	secondRun  copyKind = "second"
	changedRun copyKind = "changed"
)

func (c copies) tree(kind copyKind, name string) string {
	return filepath.Join(string(c), string(kind), fmt.Sprintf("%.12x", sha256.Sum256([]byte(name))))
}

func (c copies) path(kind copyKind, name string) string {
	return filepath.Join(c.tree(kind, name), name)
}

func (c copies) has(kind copyKind, name string) bool {
	_, err := os.Lstat(c.path(kind, name))
	return err == nil
}

func (c copies) keep(kind copyKind, name, from string) error {
	return copyFile(c.path(kind, name), from)
}

func (c copies) forget(kind copyKind) error {
	return snapshot.Remove(filepath.Join(string(c), string(kind)))
}
