package tree

import (
	"bytes"
	"compress/bzip2"
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"math"
	"strings"

	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

const (
	zipEndMagic    = "PK\x05\x06"
	zipEndSize     = 22
	zipMethodBzip2 = 12
)

func walkZip(whole *io.SectionReader, visit func(member) error) error {
	if err := checkZipEnd(whole); err != nil {
		return err
	}
	r, err := zip.NewReader(markFailures{whole}, whole.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return blameZip(err, "the zip archive's directory")
	}
	r.RegisterDecompressor(zstd.ZipMethodWinZip, func(r io.Reader) io.ReadCloser {
		return Payload(r, Zstd, Limits{Bytes: math.MaxInt64}) // the member's declared size bounds it
	})
	r.RegisterDecompressor(zipMethodBzip2, func(r io.Reader) io.ReadCloser { return io.NopCloser(bzip2.NewReader(r)) })
	for _, f := range r.File {
		open := func() (io.ReadCloser, error) { return openZipMember(f) }
		m := member{name: zipName(&f.FileHeader), mode: f.Mode(), size: int64(f.UncompressedSize64), read: open, open: open}
		if strings.HasSuffix(m.name, "/") {
			m.mode = fs.ModeDir
		}
		if m.mode.IsDir() && m.size != 0 {
			return &Defect{Kind: Corrupt, Name: m.name, Message: "is a folder of the zip archive, yet has content"}
		}
		if err := visit(m); err != nil {
			return err
		}
	}
	return nil
}

// checkZipEnd refuses what zip readers overlook: bytes after the end record,
// and another archive before this one.
func checkZipEnd(whole *io.SectionReader) error {
	size := whole.Size()
	tail := make([]byte, min(size, zipEndSize+math.MaxUint16))
	base := size - int64(len(tail))
	if _, err := io.ReadFull(io.NewSectionReader(whole, base, size-base), tail); err != nil {
		return err
	}
	truncated := streamDefect(Truncated, size, "the zip archive is truncated at byte %d: it has no end record", size)
	i := bytes.LastIndex(tail, []byte(zipEndMagic))
	if i < 0 || len(tail)-i < zipEndSize {
		return truncated
	}
	record, at := tail[i:], base+int64(i)
	switch end := at + zipEndSize + int64(binary.LittleEndian.Uint16(record[20:])); {
	case end > size:
		return truncated
	case end < size:
		return streamDefect(Trailing, end, "trailing bytes follow the zip archive at byte %d", end)
	}
	directoryEnd := int64(binary.LittleEndian.Uint32(record[12:])) + int64(binary.LittleEndian.Uint32(record[16:]))
	const locatorSize, locatorMagic = 20, "PK\x06\x07"
	if i >= locatorSize && bytes.HasPrefix(tail[i-locatorSize:], []byte(locatorMagic)) {
		const zip64EndSize = 56
		directoryEnd = int64(binary.LittleEndian.Uint64(tail[i-locatorSize+8:])) + zip64EndSize + locatorSize
	}
	if directoryEnd != at {
		return streamDefect(Corrupt, at, "the zip archive's end record at byte %d does not account for the bytes before it", at)
	}
	return nil
}

func openZipMember(f *zip.File) (io.ReadCloser, error) {
	if f.Flags&1 != 0 {
		return nil, fmt.Errorf("zip member %q is encrypted, which is not supported", f.Name)
	}
	r, err := f.Open()
	if errors.Is(err, zip.ErrAlgorithm) {
		return nil, fmt.Errorf("zip member %q uses compression method %d, which is not supported", f.Name, f.Method)
	}
	if err != nil {
		return nil, blameZip(err, "the zip member's header")
	}
	return &zipContent{ReadCloser: r}, nil
}

type zipContent struct {
	io.ReadCloser
	n int64
}

func (c *zipContent) Read(p []byte) (int, error) {
	n, err := c.ReadCloser.Read(p)
	c.n += int64(n)
	if err != nil && !isEnd(err) {
		err = blameZip(err, fmt.Sprintf("the zip member, read up to byte %d,", c.n))
	}
	return n, err
}

// markFailures lets blameZip tell a failing disk from a damaged archive.
type markFailures struct{ at io.ReaderAt }

type readFailure struct{ error }

func (m markFailures) ReadAt(p []byte, offset int64) (int, error) {
	n, err := m.at.ReadAt(p, offset)
	if err != nil && !isEnd(err) {
		err = readFailure{err}
	}
	return n, err
}

func blameZip(err error, what string) error {
	if failure, ok := errors.AsType[readFailure](err); ok {
		return failure.error
	}
	if limit, ok := errors.AsType[*LimitError](err); ok {
		return limit
	}
	return streamDefect(Corrupt, 0, "%s is corrupt: %v", what, err)
}
