package runner

import (
	"errors"
	"io/fs"
	"os"

	"github.com/recheck/recheck/internal/files/snapshot"
)

// isWorthSplicingInPlace reports whether a file is too large to be copied for a small change, and no other name would see that.
func isWorthSplicingInPlace(path string, info fs.FileInfo) bool {
	const large, ownerWrite = 16 << 20, 0o200
	return info.Size() >= large && info.Mode()&ownerWrite != 0 && snapshot.HasOneName(path)
}

// spliceInPlace replaces length bytes at offset with text, and moves the rest of the file to fit.
func spliceInPlace(path string, offset, length int64, text string) (err error) {
	file, err := os.OpenFile(path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, file.Close()) }()
	info, err := file.Stat()
	if err != nil {
		return err
	}
	growth, buffer := int64(len(text))-length, make([]byte, 1<<20)
	// What moves towards the end is taken from the end, so that nothing is overwritten before it is read.
	for start, end := offset+length, info.Size(); growth != 0 && start < end; {
		chunk, at := buffer[:min(int64(len(buffer)), end-start)], start
		if growth > 0 {
			end -= int64(len(chunk))
			at = end
		} else {
			start += int64(len(chunk))
		}
		if _, err := file.ReadAt(chunk, at); err != nil {
			return err
		}
		if _, err := file.WriteAt(chunk, at+growth); err != nil {
			return err
		}
	}
	if _, err := file.WriteAt([]byte(text), offset); err != nil {
		return err
	}
	return file.Truncate(info.Size() + growth)
}
