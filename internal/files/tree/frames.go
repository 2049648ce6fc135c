package tree

import (
	"encoding/binary"
	"io"

	"github.com/klauspost/compress/zstd"
)

// frames passes a zstd stream to its decoder while following the framing of
// RFC 8878. The decoder alone takes an empty input, or a few stray bytes at
// the end, for a clean end.
type frames struct {
	decoder  *decoder
	left     int64 // bytes before the next header
	inFrame  bool
	checksum bool
	err      error
}

func hasZstdMagic(head []byte) bool {
	if len(head) < 4 {
		return false
	}
	const frame, skippable = 0xFD2FB528, 0x184D2A50
	magic := binary.LittleEndian.Uint32(head)
	return magic == frame || magic&^0xF == skippable
}

func (f *frames) Read(p []byte) (int, error) {
	if f.err == nil && f.left == 0 {
		if f.inFrame {
			f.err = f.nextBlock()
		} else {
			f.err = f.nextFrame()
		}
	}
	if f.err != nil {
		return 0, f.err
	}
	n, err := f.decoder.in.Read(p[:min(int64(len(p)), f.left)])
	f.left -= int64(n)
	if err == io.EOF {
		err = io.ErrUnexpectedEOF
	}
	f.err = err
	return n, err
}

func (f *frames) nextFrame() error {
	head, _ := f.decoder.in.Peek(zstd.HeaderMaxSize + 1)
	if !hasZstdMagic(head) {
		return f.decoder.noMoreMembers("zstd", len(head))
	}
	var h zstd.Header
	if err := h.Decode(head); err != nil {
		return err
	}
	if h.WindowSize > maxWindow || h.SingleSegment && h.FrameContentSize > maxWindow {
		return &LimitError{LimitWindow, maxWindow}
	}
	f.left = int64(h.HeaderSize) + int64(h.SkippableSize)
	f.inFrame, f.checksum = !h.Skippable, h.HasCheckSum
	return nil
}

func (f *frames) nextBlock() error {
	const headerSize, checksumSize, runLength = 3, 4, 1
	head, _ := f.decoder.in.Peek(headerSize)
	if len(head) < headerSize {
		return io.ErrUnexpectedEOF
	}
	bits := int64(head[0]) | int64(head[1])<<8 | int64(head[2])<<16
	last, kind, size := bits&1 == 1, bits>>1&3, bits>>3
	if kind == runLength {
		size = 1
	}
	f.left, f.inFrame = headerSize+size, !last
	if last && f.checksum {
		f.left += checksumSize
	}
	return nil
}
