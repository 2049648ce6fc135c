package npy

import (
	"bytes"
	"encoding/binary"
	"io"
	"math"
	"slices"
	"strconv"
	"unicode/utf8"
	"unsafe"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// isNumber reports whether each element is one number. A date or a time span is its count of units.
func (d dtype) isNumber() bool { return bytes.IndexByte([]byte("fiuMm"), d.kind) >= 0 }

var machineIsBig = binary.NativeEndian.Uint16([]byte{0, 1}) == 1

func resized[T any](list *[]T, n int) []T {
	*list = slices.Grow((*list)[:0], n)[:n]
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
	d.convert(block, stored)
	return block, nil
}

func (d dtype) convert(block format.Block, stored []byte) {
	if d.kind == 'f' && d.size == 4 && !d.big {
		for i := range block.Floats {
			block.Floats[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(stored[4*i:])))
		}
		return
	}
	for i := range block.Floats {
		block.Floats[i] = d.float(stored[i*d.size:][:d.size])
	}
	for i := range block.Uints {
		block.Uints[i] = d.word(stored[i*d.size:][:d.size])
	}
	unused := 64 - 8*d.size
	for i := range block.Ints {
		block.Ints[i] = int64(d.word(stored[i*d.size:][:d.size])) << unused >> unused
	}
}

func (d dtype) word(item []byte) (word uint64) {
	for i := range item {
		if !d.big {
			i = len(item) - 1 - i
		}
		word = word<<8 | uint64(item[i])
	}
	return word
}

// appendItem appends an element that is not one number. It reports false for text that is not Unicode.
func (d dtype) appendItem(dst, item []byte, exact bool) ([]byte, bool) {
	switch d.kind {
	case 'b':
		return strconv.AppendBool(dst, item[0] != 0), true
	case 'c':
		dst = format.AppendFloat(append(dst, '['), d.float(item[:len(item)/2]), exact)
		return append(format.AppendFloat(append(dst, ','), d.float(item[len(item)/2:]), exact), ']'), true
	}
	var text []byte
	for ; len(item) > 0; item = item[d.characterSize():] {
		character := rune(d.word(item[:d.characterSize()]))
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

func (d dtype) float(item []byte) float64 {
	word := d.word(item)
	switch len(item) {
	case 2:
		return halfValue(uint16(word))
	case 4:
		return float64(math.Float32frombits(uint32(word)))
	}
	return math.Float64frombits(word)
}

func halfValue(word uint16) float64 {
	exponent, fraction := int(word>>10&31), float64(word&1023)
	value := math.Ldexp(1024+fraction, exponent-25)
	switch {
	case exponent == 0:
		value = math.Ldexp(fraction, -24)
	case exponent == 31 && fraction == 0:
		value = math.Inf(1)
	case exponent == 31:
		value = math.NaN()
	}
	if word>>15 == 1 {
		return -value
	}
	return value
}
