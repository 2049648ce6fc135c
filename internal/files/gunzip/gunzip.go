// Package gunzip reads one member of a gzip stream (RFC 1952 and RFC 1951).
//
// Inflating is half the work of a comparison. Libraries take their input a byte
// at a time so as never to read past a stream's end. This one looks ahead in a
// bufio.Reader instead, which makes it more than twice as fast. It is fuzzed
// against compress/gzip, and every member's checksum and length are verified.
package gunzip

import (
	"bufio"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"io"
)

// The errors for a damaged stream. One that ends early gives io.ErrUnexpectedEOF.
var (
	ErrHeader   = errors.New("invalid header")
	ErrCorrupt  = errors.New("corrupt data")
	ErrChecksum = errors.New("invalid checksum")
)

// A Reader decompresses one member. Its zero value must be Reset.
type Reader struct {
	inflater
	unread []byte
	crc    uint32
	size   uint32
	err    error
}

// The flags of a header.
const (
	hasChecksum = 2 << iota
	hasExtra
	hasName
	hasComment
	reserved = 0xE0
)

// Reset reads a member's header from source, whose buffer must hold 4096 bytes
// or more. When Read returns io.EOF, source stands just after the member.
func (r *Reader) Reset(source *bufio.Reader) error {
	r.reset(source)
	r.unread, r.crc = nil, 0
	r.err = r.readHeader()
	r.crc, r.size = 0, 0
	return r.err
}

// take returns the next n bytes of the header or trailer, and adds them to the checksum.
func (r *Reader) take(n int) ([]byte, error) {
	taken, err := r.source.Peek(n)
	if err != nil {
		return nil, unexpected(err)
	}
	r.crc = crc32.Update(r.crc, crc32.IEEETable, taken)
	_, err = r.source.Discard(n)
	return taken, err
}

func unexpected(err error) error {
	if errors.Is(err, io.EOF) {
		return io.ErrUnexpectedEOF
	}
	return err
}

func (r *Reader) readHeader() error {
	fixed, err := r.take(10)
	if err != nil {
		return err
	}
	flags := fixed[3]
	if string(fixed[:3]) != "\x1f\x8b\x08" || flags&reserved != 0 {
		return ErrHeader
	}
	if flags&hasExtra != 0 {
		err = r.skipExtra()
	}
	for _, flag := range [...]byte{hasName, hasComment} {
		for text := []byte{flags & flag}; err == nil && text[0] != 0; {
			text, err = r.take(1)
		}
	}
	if err != nil || flags&hasChecksum == 0 {
		return err
	}
	want := uint16(r.crc)
	stored, err := r.take(2)
	if err == nil && binary.LittleEndian.Uint16(stored) != want {
		return ErrHeader
	}
	return err
}

func (r *Reader) skipExtra() error {
	size, err := r.take(2)
	if err != nil {
		return err
	}
	for n := binary.LittleEndian.Uint16(size); n > 0 && err == nil; n-- {
		_, err = r.take(1)
	}
	return err
}

func (r *Reader) Read(p []byte) (int, error) {
	for len(r.unread) == 0 && r.err == nil {
		r.unread, r.err = r.inflate()
		r.crc, r.size = crc32.Update(r.crc, crc32.IEEETable, r.unread), r.size+uint32(len(r.unread))
		if r.err == io.EOF { //nolint:errorlint // the source's errors may wrap it
			r.err = r.readTrailer()
		}
	}
	n := copy(p, r.unread)
	r.unread = r.unread[n:]
	if len(r.unread) > 0 {
		return n, nil
	}
	return n, r.err
}

func (r *Reader) readTrailer() error {
	want := uint64(r.size)<<32 | uint64(r.crc)
	stored, err := r.take(8)
	switch {
	case err != nil:
		return err
	case binary.LittleEndian.Uint64(stored) != want:
		return ErrChecksum
	}
	return io.EOF
}
