package npy

import (
	"encoding/binary"
	"fmt"
	"math"
	"sort"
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
	case e.kind == 'f' || e.kind == 'c':
		word, err = floatWord(text, size)
	case e.kind == 'u':
		word, err = strconv.ParseUint(text, 10, 8*size)
	case strings.IndexByte("iMm", e.kind) >= 0:
		var signed int64
		signed, err = strconv.ParseInt(text, 10, 8*size)
		word = uint64(signed)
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

func floatWord(text string, size int) (uint64, error) {
	f, err := strconv.ParseFloat(text, max(32, 8*size))
	switch {
	case size == 8:
		return math.Float64bits(f), err
	case size == 4:
		return uint64(math.Float32bits(float32(f))), err
	case math.IsNaN(f):
		return 0x7E00, err
	}
	const infinity = 0x7C00
	word := sort.Search(infinity, func(w int) bool { return halfValue(uint16(w))+halfValue(uint16(w+1)) > 2*math.Abs(f) })
	return math.Float64bits(f)>>63<<15 | uint64(word), err
}
