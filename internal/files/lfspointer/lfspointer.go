// Package lfspointer knows the small file that Git LFS commits in place of a large one.
package lfspointer

import (
	"bytes"
	"io"
	"os"
)

// Longest is the limit that the specification of Git LFS sets on a pointer's size.
const Longest = 1024

// Starts reports whether a file that begins so is a pointer.
func Starts(head []byte) bool {
	return bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/"))
}

// IsAt reports whether the file at path is a Git LFS pointer.
func IsAt(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > Longest {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, Longest))
	return Starts(head)
}
