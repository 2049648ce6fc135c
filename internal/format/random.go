package format

import (
	"fmt"
	"io"
	"io/fs"

	"github.com/recheck/recheck/internal/files/spool"
)

// randomMemory is how much stays in memory of a file that has to be copied for seeking.
const randomMemory = 8 << 20

// Random returns the file for a decoder that must seek in it, and a function to call when that is done.
// A file that is only a stream is copied first.
func (s Source) Random() (file *io.SectionReader, release func(), err error) {
	if size, known := s.Size(); known {
		return io.NewSectionReader(s.Stored, 0, size), func() {}, nil
	}
	store := spool.NewStore(randomMemory)
	buffer := store.NewBuffer()
	size, err := io.Copy(buffer, io.LimitReader(s.Reader, s.MaxBytes))
	if err == nil && size == s.MaxBytes {
		if n, _ := io.ReadFull(s.Reader, make([]byte, 1)); n > 0 {
			err = fmt.Errorf("the file %w of %d bytes", ErrTooLarge, s.MaxBytes)
		}
	}
	if err != nil {
		store.Close()
		return nil, nil, err
	}
	return buffer.Reader(), store.Close, nil
}

// Size returns the file's size, if Stored is set and knows it.
func (s Source) Size() (size int64, known bool) {
	switch stored := s.Stored.(type) {
	case interface{ Size() int64 }:
		return stored.Size(), true
	case fs.File:
		if info, err := stored.Stat(); err == nil && info.Mode().IsRegular() {
			return info.Size(), true
		}
	}
	return 0, false
}
