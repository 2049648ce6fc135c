package source

import (
	"bytes"
	"io"
	"os"
)

// longestPointer is the limit that the specification of Git LFS sets on a pointer's size.
const longestPointer = 1024

func startsAsPointer(head []byte) bool {
	return bytes.HasPrefix(head, []byte("version https://git-lfs.github.com/spec/"))
}

// IsPointer reports whether the file at path is a Git LFS pointer.
func IsPointer(path string) bool {
	if info, err := os.Lstat(path); err != nil || !info.Mode().IsRegular() || info.Size() > longestPointer {
		return false
	}
	file, err := os.Open(path)
	if err != nil {
		return false
	}
	defer file.Close()
	head, _ := io.ReadAll(io.LimitReader(file, longestPointer))
	return startsAsPointer(head)
}
