package normal

import (
	"bufio"
	"bytes"
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"unicode/utf16"
	"unicode/utf8"
)

const byteOrderMark = "\uFEFF"

// decodeText makes the view UTF-8 without a byte-order mark.
func (v *view) decodeText() error {
	head, err := io.ReadAll(io.LimitReader(quietEnd{v}, int64(len(byteOrderMark))))
	if err != nil {
		return err
	}
	rest := &view{ctx: v.ctx, source: v.source, err: v.err}
	v.source, v.err = io.MultiReader(bytes.NewReader(head), rest), nil
	if order := utf16Order(head); order != nil {
		v.source, v.random = &utf16Reader{source: bufio.NewReader(v.source), order: order}, nil
	} else if string(head) == byteOrderMark {
		v.source = rest
		if v.random != nil {
			v.random = io.NewSectionReader(v.random, int64(len(head)), math.MaxInt64-8)
		}
	}
	return nil
}

// utf16Order knows UTF-16 by its mark, or by the zero byte of a first ASCII character.
func utf16Order(head []byte) binary.ByteOrder {
	if len(head) < 2 {
		return nil
	}
	for _, order := range []binary.ByteOrder{binary.LittleEndian, binary.BigEndian} {
		if unit := order.Uint16(head); unit == 0xFEFF || unit > 0 && unit < utf8.RuneSelf {
			return order
		}
	}
	return nil
}

// isPlainText reports whether decodeText would leave text as it is.
func isPlainText(text []byte) bool {
	return utf16Order(text) == nil && !bytes.HasPrefix(text, []byte(byteOrderMark))
}

// An encodingError says that a file is not the UTF-16 that it starts as.
type encodingError struct{ offset int64 }

func (e *encodingError) Error() string {
	return fmt.Sprintf("invalid UTF-16 at byte %d: half a character", e.offset)
}

type utf16Reader struct {
	source  *bufio.Reader
	order   binary.ByteOrder
	offset  int64
	pending bytes.Buffer
	err     error
}

func (u *utf16Reader) Read(p []byte) (int, error) {
	for u.pending.Len() < len(p) && u.err == nil {
		u.err = u.advance()
	}
	if u.pending.Len() > 0 {
		return u.pending.Read(p)
	}
	return 0, u.err
}

func (u *utf16Reader) advance() error {
	units, err := u.source.Peek(4)
	if len(units) == 0 || err != nil && err != io.EOF {
		return err
	}
	if len(units) == 1 {
		return &encodingError{u.offset}
	}
	r, size := rune(u.order.Uint16(units)), 2
	if utf16.IsSurrogate(r) {
		size = 4
		if len(units) < size {
			return &encodingError{u.offset}
		}
		r = utf16.DecodeRune(r, rune(u.order.Uint16(units[2:])))
		if r == utf8.RuneError {
			return &encodingError{u.offset}
		}
	}
	if u.offset > 0 || r != 0xFEFF {
		u.pending.WriteRune(r)
	}
	u.offset += int64(size)
	_, err = u.source.Discard(size)
	return err
}
