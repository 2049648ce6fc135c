package document

import (
	"bytes"
	"encoding/binary"
	"errors"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// Encoding is how an editor saved a text file.
type Encoding struct {
	mark  bool
	order byteOrder // nil for UTF-8
}

type byteOrder interface {
	binary.ByteOrder
	binary.AppendByteOrder
}

// Decode returns saved text as UTF-8, without its byte-order mark.
func Decode(saved []byte) ([]byte, Encoding, error) {
	order := utf16Order(saved)
	text := saved
	if order != nil {
		var err error
		text, err = fromUTF16(saved, order)
		if err != nil {
			return nil, Encoding{}, err
		}
	}
	text, mark := bytes.CutPrefix(text, []byte(byteOrderMark))
	return text, Encoding{mark: mark, order: order}, nil
}

// Encode is the reverse of Decode.
func (e Encoding) Encode(text []byte) []byte {
	if e.mark {
		text = append([]byte(byteOrderMark), text...)
	}
	if e.order == nil {
		return text
	}
	var saved []byte
	for _, unit := range utf16.Encode(bytes.Runes(text)) {
		saved = e.order.AppendUint16(saved, unit)
	}
	return saved
}

// utf16Order knows UTF-16 by its mark, or by the zero byte in a first ASCII character.
func utf16Order(saved []byte) byteOrder {
	switch {
	case len(saved) < 2:
		return nil
	case saved[0] == 0xFF && saved[1] == 0xFE, saved[0] != 0 && saved[1] == 0:
		return binary.LittleEndian
	case saved[0] == 0xFE && saved[1] == 0xFF, saved[0] == 0 && saved[1] != 0:
		return binary.BigEndian
	}
	return nil
}

func fromUTF16(saved []byte, order byteOrder) ([]byte, error) {
	if len(saved)%2 != 0 {
		return nil, errors.New("the file starts as UTF-16 but ends in half a character")
	}
	text := make([]byte, 0, len(saved)/2)
	for i := 0; i < len(saved); i += 2 {
		r := rune(order.Uint16(saved[i:]))
		if utf16.IsSurrogate(r) {
			var low rune
			i += 2
			if i < len(saved) {
				low = rune(order.Uint16(saved[i:]))
			}
			r = utf16.DecodeRune(r, low)
			if r == utf8.RuneError {
				return nil, errors.New("the file is UTF-16 with a broken surrogate pair")
			}
		}
		text = utf8.AppendRune(text, r)
	}
	return text, nil
}
