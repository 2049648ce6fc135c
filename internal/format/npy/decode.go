package npy

import (
	"bufio"
	"bytes"
	"fmt"
	"io"
	"math"
	"math/bits"
	"strconv"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
)

// maxFortran bounds an array in column-major order, which is held in memory.
const maxFortran = 1 << 30

// Decode returns the JSON of a whole array file.
func Decode(file []byte) ([]byte, error) { return io.ReadAll(NewReader(bytes.NewReader(file), true)) }

// NewReader streams the JSON of an array file. Unless exact is set, a float has
// only the digits that tell it from every other, which is far quicker.
func NewReader(r io.Reader, exact bool) io.Reader {
	return &reader{source: bufio.NewReader(r), exact: exact}
}

type reader struct {
	source *bufio.Reader
	exact  bool
	header
	item    []byte
	all     []byte // the data, if it is column-major
	done    int64
	pending bytes.Buffer
	err     error
}

func (r *reader) Read(p []byte) (int, error) {
	for r.pending.Len() < len(p) && r.err == nil {
		r.err = r.advance()
	}
	if r.pending.Len() > 0 {
		return r.pending.Read(p)
	}
	return 0, r.err
}

func (r *reader) advance() error {
	if r.item == nil {
		return r.start()
	}
	if r.done == r.count {
		if _, err := r.source.ReadByte(); err == nil {
			return &format.SyntaxError{Reason: "trailing bytes follow the npy data"}
		} else if err != io.EOF {
			return err
		}
		r.pending.WriteString("]}")
		return io.EOF
	}
	if r.all != nil {
		copy(r.item, r.all[r.columnMajor(r.done)*int64(r.size):])
	} else if err := readFull(r.source, r.item, "data"); err != nil {
		return err
	}
	r.done++
	if r.done > 1 {
		r.pending.WriteByte(',')
	}
	text, err := r.appendItem(r.pending.AvailableBuffer(), r.item)
	r.pending.Write(text)
	return err
}

func (r *reader) start() (err error) {
	r.header, err = readHeader(r.source)
	if err != nil {
		return err
	}
	r.item = make([]byte, r.size)
	shape := bytes.ReplaceAll(fmt.Append(nil, r.shape), []byte(" "), []byte(","))
	fmt.Fprintf(&r.pending, `{"dtype":%q,"shape":%s,"data":[`, r.descr, shape)
	if !r.fortran || len(r.shape) < 2 {
		return nil
	}
	if r.count > maxFortran/int64(r.size) {
		return fmt.Errorf("the column-major npy data passes the limit of %d bytes; save it in C order", maxFortran)
	}
	r.all = make([]byte, r.count*int64(r.size))
	return readFull(r.source, r.all, "data")
}

// columnMajor returns where the element of a row-major index is stored.
func (r *reader) columnMajor(index int64) (stored int64) {
	for axis := len(r.shape) - 1; axis >= 0; axis-- {
		n := r.shape[axis]
		stored, index = stored*n+index%n, index/n
	}
	return stored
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

func (r *reader) appendItem(dst, item []byte) ([]byte, error) {
	switch r.kind {
	case 'b':
		return strconv.AppendBool(dst, item[0] != 0), nil
	case 'u':
		return strconv.AppendUint(dst, r.word(item), 10), nil
	case 'f':
		return r.appendFloat(dst, item), nil
	case 'c':
		dst = r.appendFloat(append(dst, '['), item[:len(item)/2])
		return append(r.appendFloat(append(dst, ','), item[len(item)/2:]), ']'), nil
	case 'S', 'U':
		var text []byte
		for ; len(item) > 0; item = item[r.characterSize():] {
			character := rune(r.word(item[:r.characterSize()]))
			if !utf8.ValidRune(character) {
				return nil, &format.SyntaxError{Reason: fmt.Sprintf("element %d of the npy data is not Unicode text", r.done-1)}
			}
			text = utf8.AppendRune(text, character)
		}
		return strictjson.AppendQuoted(dst, bytes.TrimRight(text, "\x00")), nil
	}
	unused := 64 - 8*len(item)
	return strconv.AppendInt(dst, int64(r.word(item))<<unused>>unused, 10), nil
}

func (d dtype) characterSize() int {
	if d.kind == 'U' {
		return 4
	}
	return 1
}

func (r *reader) appendFloat(dst, item []byte) []byte {
	var f float64
	switch word := r.word(item); len(item) {
	case 2:
		f = halfValue(uint16(word))
	case 4:
		f = float64(math.Float32frombits(uint32(word)))
	default:
		f = math.Float64frombits(word)
	}
	switch {
	case math.IsNaN(f):
		return append(dst, "NaN"...)
	case math.IsInf(f, 1):
		return append(dst, "Infinity"...)
	case math.IsInf(f, -1):
		return append(dst, "-Infinity"...)
	case !r.exact && f != math.Trunc(f):
		return strconv.AppendFloat(dst, f, 'g', -1, 64)
	}
	// A binary fraction of n places has exactly n decimal places.
	fraction, exponent := math.Frexp(math.Abs(f))
	places := 53 - exponent - bits.TrailingZeros64(uint64(fraction*(1<<53)))
	return strconv.AppendFloat(dst, f, 'f', max(1, places), 64)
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
