package tree

import (
	"archive/tar"
	"io"
	"sync"

	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/zip"
	"github.com/klauspost/compress/zstd"
)

// What is packed here is read once and thrown away, so it is packed for speed and not for size.

var (
	gzipWriters = sync.Pool{New: func() any {
		w, _ := gzip.NewWriterLevel(nil, gzip.NoCompression) // The level is valid.
		return w
	}}
	zstdWriters = sync.Pool{New: func() any {
		w, _ := zstd.NewWriter(nil, zstd.WithEncoderLevel(zstd.SpeedFastest), zstd.WithEncoderConcurrency(1),
			zstd.WithWindowSize(1<<17), zstd.WithZeroFrames(true)) // The options are valid.
		return w
	}}
)

// Compress stores what write writes, in a container or as it is.
func Compress(stored io.Writer, c Compression, write func(payload io.Writer) error) error {
	if c == Uncompressed {
		return write(stored)
	}
	pool := map[Compression]*sync.Pool{Gzip: &gzipWriters, Zstd: &zstdWriters}[c]
	compressor := pool.Get().(interface {
		io.WriteCloser
		Reset(io.Writer)
	})
	defer pool.Put(compressor)
	compressor.Reset(stored)
	if err := write(compressor); err != nil {
		return err
	}
	return compressor.Close()
}

// A Packer writes a tar or zip archive. A tar header describes an entry of either.
type Packer struct {
	tar *tar.Writer
	zip *zip.Writer
}

// NewPacker starts an archive, whose format is Tar or Zip.
func NewPacker(w io.Writer, format Format) *Packer {
	if format == Zip {
		return &Packer{zip: zip.NewWriter(w)}
	}
	return &Packer{tar: tar.NewWriter(w)}
}

// Add writes an entry, whose content has the size that its header gives.
func (p *Packer) Add(header *tar.Header, content io.Reader) (err error) {
	var to io.Writer = p.tar
	if p.zip != nil {
		zipped := &zip.FileHeader{Name: header.Name, Modified: header.ModTime}
		zipped.SetMode(header.FileInfo().Mode()) // That marks it as made on Unix, where a backslash is no slash.
		to, err = p.zip.CreateHeader(zipped)
	} else {
		header.Format = tar.FormatUnknown // whichever holds the header
		err = p.tar.WriteHeader(header)
	}
	if err == nil {
		_, err = io.Copy(to, content)
	}
	return err
}

// Close ends the archive.
func (p *Packer) Close() error {
	if p.zip != nil {
		return p.zip.Close()
	}
	return p.tar.Close()
}
