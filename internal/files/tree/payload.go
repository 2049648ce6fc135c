package tree

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"io/fs"
	"strings"
	"sync"

	"github.com/klauspost/compress/zstd"

	"github.com/recheck/recheck/internal/files/gunzip"
)

// Compression is the container around a payload.
type Compression int

// The containers that Payload opens.
const (
	Uncompressed Compression = iota
	Gzip
	Zstd
)

const gzipMagic = "\x1f\x8b"

// CompressionOf returns the container that a file's name declares, and the
// name of its payload: "a.json" for "a.json.gz", "a.tar" for "a.tgz".
func CompressionOf(name string) (c Compression, payloadName string) {
	if stem, ok := strings.CutSuffix(name, ".gz"); ok {
		return Gzip, stem
	}
	if stem, ok := strings.CutSuffix(name, ".tgz"); ok {
		return Gzip, stem + ".tar"
	}
	if stem, ok := strings.CutSuffix(name, ".zst"); ok {
		return Zstd, stem
	}
	return Uncompressed, name
}

func sniffCompression(head []byte) Compression {
	switch {
	case bytes.HasPrefix(head, []byte(gzipMagic)):
		return Gzip
	case hasZstdMagic(head):
		return Zstd
	}
	return Uncompressed
}

// Payload reads what r holds: every member of the stream, checksums verified.
// It returns io.EOF only after all of r proved sound. A zero-byte, truncated
// or corrupt stream, or trailing bytes, give a *Defect; more than limits.Bytes
// gives a *LimitError; an error of r is returned as it is. Zeros may follow a tar.
//
// Close recycles the decoder and leaves r open.
func Payload(r io.Reader, c Compression, limits Limits) io.ReadCloser {
	if c == Uncompressed {
		return io.NopCloser(r)
	}
	d := decoders.Get().(*decoder)
	d.src = source{r: r}
	d.in.Reset(&d.src)
	d.started = false
	p := &payload{decoder: d, read: d.readGzip, max: limits.withDefaults().Bytes}
	if c == Zstd {
		p.read = d.readZstd
	}
	return p
}

type payload struct {
	decoder *decoder
	read    func([]byte) (int, error)
	n, max  int64
	err     error
	// paddingTried says that trailing bytes have been judged, and so used up.
	paddingTried bool
}

func (p *payload) Read(b []byte) (n int, err error) {
	for n == 0 && len(b) > 0 && p.err == nil {
		n, p.err = p.read(b)
	}
	if p.n < blockSizeOfTar && p.decoder != nil {
		copy(p.decoder.head[p.n:], b[:n])
	}
	p.n += int64(n)
	if defect, ok := errors.AsType[*Defect](p.err); ok && defect.Kind == Trailing && !p.paddingTried {
		p.paddingTried = true
		if p.n >= blockSizeOfTar && isTarHeader(p.decoder.head[:]) {
			p.err = cmp.Or(p.decoder.skipPadding(defect), io.EOF)
		}
	}
	if p.n > p.max {
		p.err = &LimitError{LimitBytes, p.max}
	}
	return n, p.err
}

func (p *payload) Close() error {
	if p.decoder != nil {
		p.decoder.src = source{}
		decoders.Put(p.decoder)
		p.decoder, p.err = nil, fs.ErrClosed
	}
	return nil
}

// decoder holds the buffers that are worth reusing from stream to stream.
type decoder struct {
	src     source
	in      *bufio.Reader
	started bool
	gzip    gunzip.Reader
	zstd    *zstd.Decoder
	frames  frames
	head    [blockSizeOfTar]byte // of the payload
}

var decoders = sync.Pool{New: func() any { return &decoder{in: bufio.NewReaderSize(nil, 64<<10)} }}

func (d *decoder) offset() int64 { return d.src.n - int64(d.in.Buffered()) }

// skipPadding reads the rest of the input, and returns trailing unless that is all zeros.
// bsdtar fills its last block with them after compressing, when it writes to a pipe.
func (d *decoder) skipPadding(trailing error) error {
	for {
		b, err := d.in.ReadByte()
		switch {
		case err != nil:
			return d.src.err
		case b != 0:
			return trailing
		}
	}
}

func (d *decoder) readGzip(p []byte) (int, error) {
	if !d.started {
		d.started = true
		return 0, d.nextGzipMember()
	}
	n, err := d.gzip.Read(p)
	switch {
	case isEnd(err):
		err = d.nextGzipMember()
	case err != nil:
		err = d.src.blame(err, "gzip stream", d.offset())
	}
	return n, err
}

func (d *decoder) nextGzipMember() error {
	head, _ := d.in.Peek(len(gzipMagic))
	if string(head) != gzipMagic {
		return d.noMoreMembers("gzip", len(head))
	}
	if err := d.gzip.Reset(d.in); err != nil {
		return d.src.blame(err, "gzip stream", d.offset())
	}
	return nil
}

// noMoreMembers judges the place where a member could have begun and did not.
func (d *decoder) noMoreMembers(format string, peeked int) error {
	at := d.offset()
	switch {
	case d.src.err != nil:
		return d.src.err
	case at > 0 && peeked == 0:
		return io.EOF
	case at > 0:
		return streamDefect(Trailing, at, "trailing bytes follow the %s stream at byte %d", format, at)
	case peeked == 0:
		return streamDefect(Empty, 0, "zero bytes are not a %s stream", format)
	}
	return streamDefect(Corrupt, 0, "not a %s stream: no header at byte 0", format)
}

func (d *decoder) readZstd(p []byte) (n int, err error) {
	if !d.started {
		d.started = true
		if d.zstd == nil {
			// One block at a time, so that no goroutine outlives a reader.
			d.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(maxWindow))
			if err != nil {
				return 0, err
			}
		}
		d.frames = frames{decoder: d}
		return 0, d.zstd.Reset(&d.frames)
	}
	n, err = d.zstd.Read(p)
	switch {
	case err == nil:
		return n, nil
	case isEnd(d.frames.err) && isEnd(err):
		return n, io.EOF
	case d.frames.err != nil && !isEnd(d.frames.err):
		err = d.frames.err
	case errors.Is(err, zstd.ErrUnknownDictionary):
		return n, errors.New("the zstd stream needs a dictionary, which is not supported")
	}
	return n, d.src.blame(err, "zstd stream", d.offset())
}
