package parquet

import (
	"bytes"
	"encoding/binary"
	"errors"
	"io"

	"github.com/andybalholm/brotli"
	"github.com/klauspost/compress/gzip"
	"github.com/klauspost/compress/s2"
	"github.com/klauspost/compress/zstd"
	spec "github.com/parquet-go/parquet-go/format"
	"github.com/pierrec/lz4/v4"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

var errSize = errors.New("it is not of the size that its header gives")

// An unpacker decompresses pages, and keeps the decompressors that are costly to make.
type unpacker struct {
	zstd *zstd.Decoder
	gzip *gzip.Reader
}

func (u *unpacker) close() {
	if u.zstd != nil {
		u.zstd.Close()
	}
}

// unpack fills page exactly.
func (u *unpacker) unpack(codec spec.CompressionCodec, page, stored []byte) (err error) {
	switch codec {
	case spec.Snappy:
		err = unpackSnappy(page, stored)
	case spec.Gzip:
		err = u.unpackGzip(page, stored)
	case spec.Zstd:
		err = u.unpackZstd(page, stored)
	case spec.Brotli:
		err = fillExactly(page, brotli.NewReader(bytes.NewReader(stored)))
	case spec.Lz4Raw:
		err = unpackLZ4(page, stored)
	case spec.Lz4: // Writers disagree on whether this codec has Hadoop's frames.
		if !unpackHadoopLZ4(page, stored) {
			err = unpackLZ4(page, stored)
		}
	default:
		return typed.Unsupported("Parquet's compression %d", codec)
	}
	if err != nil {
		return format.Syntaxf("it cannot be decompressed: %v", err)
	}
	return nil
}

func unpackSnappy(page, stored []byte) error {
	if size, err := s2.DecodedLen(stored); err != nil || size != len(page) {
		return errSize
	}
	_, err := s2.Decode(page, stored)
	return err
}

func (u *unpacker) unpackGzip(page, stored []byte) error {
	if u.gzip == nil {
		u.gzip = &gzip.Reader{}
	}
	if err := u.gzip.Reset(bytes.NewReader(stored)); err != nil {
		return err
	}
	return fillExactly(page, u.gzip)
}

func (u *unpacker) unpackZstd(page, stored []byte) (err error) {
	if u.zstd == nil {
		u.zstd, err = zstd.NewReader(nil, zstd.WithDecoderConcurrency(1), zstd.WithDecodeAllCapLimit(true))
		if err != nil {
			return err
		}
	}
	unpacked, err := u.zstd.DecodeAll(stored, page[:0])
	if err == nil && len(unpacked) != len(page) {
		return errSize
	}
	copy(page, unpacked)
	return err
}

func unpackLZ4(page, stored []byte) error {
	size, err := lz4.UncompressBlock(stored, page)
	if err == nil && size != len(page) {
		return errSize
	}
	return err
}

// unpackHadoopLZ4 reads blocks that each follow their two sizes, and reports whether they made up the page.
func unpackHadoopLZ4(page, stored []byte) bool {
	for len(stored) >= 8 {
		size, packed := int64(binary.BigEndian.Uint32(stored)), int64(binary.BigEndian.Uint32(stored[4:]))
		stored = stored[8:]
		if size > int64(len(page)) || packed > int64(len(stored)) || unpackLZ4(page[:size], stored[:packed]) != nil {
			return false
		}
		page, stored = page[size:], stored[packed:]
	}
	return len(page) == 0 && len(stored) == 0
}

func fillExactly(page []byte, r io.Reader) error {
	if _, err := io.ReadFull(r, page); err != nil {
		return err
	}
	switch _, err := io.ReadFull(r, make([]byte, 1)); {
	case err == nil:
		return errSize
	case !errors.Is(err, io.EOF):
		return err
	}
	return nil
}
