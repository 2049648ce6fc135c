package tree

import (
	"archive/tar"
	"bufio"
	"bytes"
	"errors"
	"io"
	"io/fs"
	"math"
	"strconv"
	"strings"
)

const blockSizeOfTar = 512

// isTarHeader accepts the oldest tars too, which have a checksum but no magic.
func isTarHeader(head []byte) bool {
	if len(head) < blockSizeOfTar {
		return false
	}
	sum := int64(0)
	for _, b := range head[:blockSizeOfTar] {
		sum += int64(b)
	}
	if sum == 0 || string(head[257:262]) == "ustar" {
		return true
	}
	field := head[148:156]
	for _, b := range field {
		sum += ' ' - int64(b)
	}
	stored, err := strconv.ParseInt(strings.Trim(string(field), " \x00"), 8, 64)
	return err == nil && stored == sum
}

// walkTar reads stream to its end. at, if not nil, holds the same bytes.
func walkTar(stream io.Reader, at io.ReaderAt, visit func(member) error) error {
	in := newTarInput(stream)
	r := tar.NewReader(in)
	for start := int64(0); ; {
		h, err := r.Next()
		if err == io.EOF {
			return in.checkEnd(start)
		}
		if err != nil && !errors.Is(err, tar.ErrInsecurePath) {
			return in.blame(err, "tar archive", start)
		}
		content := &tarContent{r, in}
		m := tarMember(h, at, start, in.n)
		m.read = func() (io.ReadCloser, error) { return io.NopCloser(content), nil }
		end := in.n + m.size
		if h.Typeflag != tar.TypeXGlobalHeader {
			if err := visit(m); err != nil {
				return err
			}
		}
		if isSparse(h) { // its stored size is known only once it is read
			if _, err := io.Copy(io.Discard, content); err != nil {
				return err
			}
			end = in.n
		}
		start = (end + blockSizeOfTar - 1) / blockSizeOfTar * blockSizeOfTar
	}
}

func tarMember(h *tar.Header, at io.ReaderAt, header, data int64) member {
	m := member{name: h.Name, mode: fs.FileMode(h.Mode).Perm(), target: h.Linkname}
	switch h.Typeflag {
	case tar.TypeDir:
		m.mode |= fs.ModeDir
	case tar.TypeSymlink:
		m.mode |= fs.ModeSymlink
	case tar.TypeLink:
		m.hardLink = true
	case tar.TypeChar, tar.TypeBlock, tar.TypeFifo, tar.TypeXGlobalHeader:
		m.mode |= fs.ModeIrregular
	case tar.TypeReg, tar.TypeCont, tar.TypeGNUSparse:
		m.size = h.Size
		if m.size == 0 && strings.HasSuffix(h.Name, "/") {
			m.mode |= fs.ModeDir
		}
	default:
		m.mode, m.size = fs.ModeIrregular, h.Size
	}
	size := m.size
	m.open = func() (io.ReadCloser, error) { return section(exact{at, data + size}, data, size), nil }
	if isSparse(h) {
		m.open = func() (io.ReadCloser, error) {
			r := tar.NewReader(section(at, header, math.MaxInt64-header))
			_, err := r.Next()
			return io.NopCloser(r), err
		}
	}
	return m
}

func isSparse(h *tar.Header) bool {
	for key := range h.PAXRecords {
		if strings.HasPrefix(key, "GNU.sparse.") {
			return true
		}
	}
	return h.Typeflag == tar.TypeGNUSparse
}

// exact keeps a member that was cut short from reading as a shorter file.
type exact struct {
	at  io.ReaderAt
	end int64
}

func (e exact) ReadAt(p []byte, offset int64) (int, error) {
	n, err := e.at.ReadAt(p, offset)
	if end := offset + int64(n); isEnd(err) && end < e.end {
		err = streamDefect(Truncated, end, "the tar archive is truncated at byte %d", end)
	}
	return n, err
}

type tarContent struct {
	r  *tar.Reader
	in *tarInput
}

func (c *tarContent) Read(p []byte) (int, error) {
	n, err := c.r.Read(p)
	if err != nil && !isEnd(err) {
		err = c.in.blame(err, "tar archive", c.in.n)
	}
	return n, err
}

// tarInput knows its position, and steps over the contents of a plain tar.
type tarInput struct {
	source
	buffer *bufio.Reader
	whole  *io.SectionReader
}

func newTarInput(stream io.Reader) *tarInput {
	in := &tarInput{buffer: bufio.NewReaderSize(stream, 32<<10)}
	in.whole, _ = stream.(*io.SectionReader)
	in.r = in.buffer
	return in
}

// Seek serves archive/tar, which only skips forward, and reads the rest of the
// way if this falls short.
func (in *tarInput) Seek(skip int64, _ int) (int64, error) {
	if in.whole != nil && skip > int64(in.buffer.Buffered()) {
		in.n += min(skip, in.whole.Size()-in.n)
		in.buffer.Reset(io.NewSectionReader(in.whole, in.n, in.whole.Size()-in.n))
	}
	return in.n, nil
}

// checkEnd requires the two zero blocks that archive/tar does without, and
// nothing but padding after them.
func (in *tarInput) checkEnd(marker int64) error {
	if in.n < marker+2*blockSizeOfTar {
		return in.blame(io.ErrUnexpectedEOF, "tar archive", in.n)
	}
	buf := make([]byte, 8<<10)
	for {
		n, err := in.Read(buf)
		if rest := bytes.TrimLeft(buf[:n], "\x00"); len(rest) > 0 {
			at := in.n - int64(len(rest))
			return streamDefect(Trailing, at, "trailing bytes follow the tar archive at byte %d", at)
		}
		if err != nil {
			return in.err
		}
	}
}
