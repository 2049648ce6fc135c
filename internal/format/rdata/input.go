package rdata

import (
	"bufio"
	"encoding/binary"
	"io"

	"golang.org/x/text/encoding"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

const inside = "an object of R"

// An input reads the fields of a payload. After a failure it gives zeros, and keeps the first error.
type input struct {
	file     *typed.File
	payload  *io.SectionReader
	buffered *bufio.Reader
	at       int64
	err      error
	room     []byte
	// native is the writer's own encoding, unless that needs no conversion.
	native encoding.Encoding
	// translation, if set, gives the fields. They have no offsets then.
	translation *translation
}

func newInput(file *typed.File, payload *io.SectionReader) *input {
	return &input{file: file, payload: payload, buffered: bufio.NewReader(io.NewSectionReader(payload, 0, payload.Size()))}
}

func (in *input) fail(err error) {
	if in.err == nil {
		in.err = err
	}
}

func (in *input) ok() bool {
	in.fail(in.file.Err())
	return in.err == nil
}

func (in *input) seek(at int64) {
	if ahead := at - in.at; ahead >= 0 && ahead <= int64(in.buffered.Buffered()) {
		_, _ = in.buffered.Discard(int(ahead)) // It is buffered.
	} else {
		in.buffered.Reset(io.NewSectionReader(in.payload, at, in.payload.Size()-at))
	}
	in.at = at
}

// holds reports whether so many items of a size are left, and fails if not.
func (in *input) holds(count, size int64) bool {
	if in.translation != nil { // A field in ASCII may be shorter.
		size = 1
	}
	if count < 0 || count > (in.payload.Size()-in.at)/size {
		in.fail(errEndsEarly)
	}
	return in.err == nil
}

// bytes returns the next bytes, which are valid until the next call.
func (in *input) bytes(n int64) []byte {
	if in.holds(n, 1) {
		in.fail(typed.CheckPart(n, 1, "a string of R"))
	}
	if in.err != nil {
		return nil
	}
	if in.translation != nil {
		text, err := in.translation.text(int(n))
		in.fail(err)
		return text
	}
	in.room, in.at = typed.Resize(in.room, int(n)), in.at+n
	in.fail(typed.ReadFull(in.buffered, in.room, inside))
	return in.room
}

// element returns the next integer, double or raw byte, which has this size.
func (in *input) element(size int64) []byte {
	if in.translation == nil || in.err != nil {
		return in.bytes(size)
	}
	data, err := in.translation.element(int(size))
	in.fail(err)
	return data
}

// skipVector passes over the elements of an atomic vector.
func (in *input) skipVector(k kind, length int64) {
	size := k.elementSize()
	switch {
	case !in.holds(length, size):
	case in.translation == nil:
		in.seek(in.at + length*size)
	default:
		part := min(size, 8) // A complex number is two doubles.
		for i := int64(0); i < length*size && in.ok(); i += part {
			in.element(part)
		}
	}
}

func (in *input) int() int64 {
	if word := in.element(4); in.err == nil {
		return int64(int32(binary.BigEndian.Uint32(word)))
	}
	return 0
}

// length reads a vector's length, which takes two more words if it is long.
func (in *input) length() int64 {
	n := in.int()
	if n == -1 {
		n = in.int()<<32 | int64(uint32(in.int()))
	}
	return n
}

// A rString is an element of a character vector. Its text is valid until the input is next read.
type rString struct {
	text          []byte
	isNA, isBytes bool
}

// string reads a string whose flags have been read.
func (in *input) string(f flags) rString {
	const bytesBit, latin1Bit, utf8Bit = 1 << 1, 1 << 2, 1 << 3
	if in.err == nil && (f.kind() != charKind || f.hasAttributes()) {
		in.fail(format.Syntaxf("byte %d of R's data should start a string", in.at-4))
	}
	n := in.int()
	if n == -1 {
		return rString{isNA: true}
	}
	s := rString{text: in.bytes(n), isBytes: f.levels()&bytesBit != 0}
	switch {
	case f.levels()&latin1Bit != 0:
		s.text = fromLatin1(s.text)
	case in.native != nil && f.levels()&(bytesBit|utf8Bit) == 0:
		s = fromNative(in.native, s.text)
	}
	return s
}

func (in *input) nextString() rString { return in.string(flags(in.int())) }

func (in *input) section(at, size int64) io.Reader { return io.NewSectionReader(in.payload, at, size) }
