// Package utf16test saves text as UTF-16 for tests, with none of the code that they test.
package utf16test

import (
	"encoding/binary"
	"unicode/utf16"
)

// Encode returns the bytes of text in the given order, with no byte-order mark of its own.
func Encode(text string, order binary.AppendByteOrder) string {
	var saved []byte
	for _, unit := range utf16.Encode([]rune(text)) {
		saved = order.AppendUint16(saved, unit)
	}
	return string(saved)
}

// Windows returns text as Windows programs save it: little-endian, after a byte-order mark.
func Windows(text string) string { return Encode("\uFEFF"+text, binary.LittleEndian) }
