package npy

import (
	"bytes"
	"encoding/binary"
	"io"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/typed"
)

// isNumber reports whether each element is one number. A date or a time span is its count of units.
func (d dtype) isNumber() bool { return bytes.IndexByte([]byte("fiuMm"), d.kind) >= 0 }

// number is the type of an element, or of its parts of this size.
func (d dtype) number(size int) typed.Number {
	n := typed.Number{Kind: 'i', Size: size, BigEndian: d.big}
	switch d.kind {
	case 'f', 'c':
		n.Kind = 'f'
	case 'u':
		n.Kind = 'u'
	}
	return n
}

var machineIsBig = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func resized[T any](list *[]T, n int) []T {
	*list = typed.Resize(*list, n)
	return *list
}

// bytesOf returns the memory of numbers, so that a file in the machine's own layout is read straight into them.
func bytesOf[T float64 | int64 | uint64](numbers []T) []byte {
	return unsafe.Slice((*byte)(unsafe.Pointer(unsafe.SliceData(numbers))), 8*len(numbers))
}

// readBlock reads n elements that are numbers.
func (d dtype) readBlock(data io.Reader, n int, room *format.Room) (block format.Block, err error) {
	var memory []byte
	switch d.kind {
	case 'f':
		block.Floats = resized(&room.Floats, n)
		memory = bytesOf(block.Floats)
	case 'u':
		block.Uints = resized(&room.Uints, n)
		memory = bytesOf(block.Uints)
	default:
		block.Ints = resized(&room.Ints, n)
		memory = bytesOf(block.Ints)
	}
	if d.size == 8 && d.big == machineIsBig {
		return block, readFull(data, memory, "data")
	}
	stored := resized(&room.Bytes, n*d.size)
	if err := readFull(data, stored, "data"); err != nil {
		return block, err
	}
	return d.number(d.size).Decode(&block, stored), nil
}

// appendItem appends an element that is not one number. It reports false for text that is not Unicode.
func (d dtype) appendItem(dst, item []byte, exact bool) ([]byte, bool) {
	switch d.kind {
	case 'b':
		return strconv.AppendBool(dst, item[0] != 0), true
	case 'c':
		part := d.number(len(item) / 2)
		dst = format.AppendFloat(append(dst, '['), part.Float(item), exact)
		return append(format.AppendFloat(append(dst, ','), part.Float(item[part.Size:]), exact), ']'), true
	}
	var text []byte
	for ; len(item) > 0; item = item[d.characterSize():] {
		character := rune(d.number(d.characterSize()).Word(item))
		if !utf8.ValidRune(character) {
			return nil, false
		}
		text = utf8.AppendRune(text, character)
	}
	return strictjson.AppendQuoted(dst, bytes.TrimRight(text, "\x00")), true
}

func (d dtype) characterSize() int {
	if d.kind == 'U' {
		return 4
	}
	return 1
}
