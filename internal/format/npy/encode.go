package npy

import (
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
)

// Encode is the reverse of Decode, for JSON whose dtype comes before its data.
// A float is rounded to the dtype. Any other value that the dtype cannot hold is an error.
func Encode(view []byte) ([]byte, error) {
	var e encoder
	e.s.ResetBytes(view, strictjson.Options{NaN: true})
	if err := e.s.Object(e.field); err != nil {
		return nil, err
	}
	text := fmt.Sprintf("{'descr': '%s', 'fortran_order': False, 'shape': (%s), }", e.descr, e.shape)
	text += strings.Repeat(" ", 63-(len(text)+10)%64) + "\n"
	file := binary.LittleEndian.AppendUint16([]byte(magic+"\x01\x00"), uint16(len(text)))
	return append(append(file, text...), e.data...), e.s.End()
}

type encoder struct {
	s strictjson.Scanner
	dtype
	shape, data []byte
}

func (e *encoder) field(key []byte) error {
	switch string(key) {
	case "dtype":
		text, err := e.s.Scalar()
		if err == nil {
			e.dtype, err = parseDtype(strings.Trim(string(text), `"`))
		}
		return err
	case "shape":
		return e.s.Array(func(int) error {
			text, err := e.s.Scalar()
			e.shape = append(append(e.shape, text...), ',')
			return err
		})
	case "data":
		return e.s.Array(func(int) error {
			if e.kind == 'c' {
				return e.s.Array(func(int) error { return e.item(e.size / 2) })
			}
			return e.item(e.size)
		})
	}
	return fmt.Errorf("an npy file has no field %q", key)
}

func (e *encoder) item(size int) error {
	raw, err := e.s.Scalar()
	if err != nil {
		return err
	}
	var word uint64
	switch text := string(raw); {
	case e.kind == 'b' && (text == "true" || text == "false"):
		word = uint64(len("false") - len(text))
	case (e.kind == 'S' || e.kind == 'U') && raw[0] == '"':
		return e.text([]rune(string(strictjson.AppendText(nil, raw))))
	case e.isNumber() || e.kind == 'c':
		word, err = e.number(size).Parse(text)
	default:
		err = strconv.ErrSyntax
	}
	if err != nil {
		return fmt.Errorf("the dtype %s cannot hold %.40s", e.descr, raw)
	}
	e.appendWord(word, size)
	return nil
}

func (e *encoder) text(text []rune) error {
	width := e.characterSize()
	if len(text)*width > e.size {
		return fmt.Errorf("the dtype %s cannot hold %d characters", e.descr, len(text))
	}
	for _, character := range append(text, make([]rune, e.size/width-len(text))...) {
		e.appendWord(uint64(character), width)
	}
	return nil
}

func (e *encoder) appendWord(word uint64, size int) {
	for i := range size {
		if e.big {
			i = size - 1 - i
		}
		e.data = append(e.data, byte(word>>(8*i)))
	}
}
