package typed

import (
	"encoding/binary"
	"fmt"
	"io"
	"math"
	"slices"
	"sort"
	"strconv"

	"github.com/recheck/recheck/internal/format"
)

// BlockLength is how many numbers go into one block.
const BlockLength = 16 << 10

// A Number is a type of binary number.
type Number struct {
	// Kind is 'f' for an IEEE float, 'i' for a signed integer and 'u' for an unsigned one.
	Kind byte
	// Size is 1, 2, 4 or 8 bytes.
	Size      int
	BigEndian bool
}

// String names the type without its byte order, as in "float64".
func (n Number) String() string {
	name := "float"
	switch n.Kind {
	case 'i':
		name = "int"
	case 'u':
		name = "uint"
	}
	return name + strconv.Itoa(8*n.Size)
}

// Word returns the bits of the first number in data.
func (n Number) Word(data []byte) (word uint64) {
	for i := range n.Size {
		if !n.BigEndian {
			i = n.Size - 1 - i
		}
		word = word<<8 | uint64(data[i])
	}
	return word
}

// Int returns the first number in data, which is a signed integer.
func (n Number) Int(data []byte) int64 {
	unused := 64 - 8*n.Size
	return int64(n.Word(data)) << unused >> unused
}

// Float returns the first number in data, which is a float.
func (n Number) Float(data []byte) float64 {
	switch word := n.Word(data); n.Size {
	case 2:
		return half(uint16(word))
	case 4:
		return float64(math.Float32frombits(uint32(word)))
	default:
		return math.Float64frombits(word)
	}
}

func half(word uint16) float64 {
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

// Decode turns data into a block, in the memory of room.
func (n Number) Decode(room *format.Block, data []byte) format.Block {
	count := len(data) / n.Size
	switch n.Kind {
	case 'i':
		room.Ints = Resize(room.Ints, count)
		if n.Size == 8 && !n.BigEndian {
			for i := range room.Ints {
				room.Ints[i] = int64(binary.LittleEndian.Uint64(data[8*i : 8*i+8]))
			}
			return format.Block{Ints: room.Ints}
		}
		for i := range room.Ints {
			room.Ints[i] = n.Int(data[i*n.Size:])
		}
		return format.Block{Ints: room.Ints}
	case 'u':
		room.Uints = Resize(room.Uints, count)
		for i := range room.Uints {
			room.Uints[i] = n.Word(data[i*n.Size:])
		}
		return format.Block{Uints: room.Uints}
	}
	room.Floats = Resize(room.Floats, count)
	n.decodeFloats(room.Floats, data)
	return format.Block{Floats: room.Floats}
}

// decodeFloats has a loop for each common type, since most of a large comparison's decoding is spent here.
func (n Number) decodeFloats(floats []float64, data []byte) {
	switch {
	case n.Size == 8 && !n.BigEndian:
		for i := range floats {
			floats[i] = math.Float64frombits(binary.LittleEndian.Uint64(data[8*i : 8*i+8]))
		}
	case n.Size == 8:
		for i := range floats {
			floats[i] = math.Float64frombits(binary.BigEndian.Uint64(data[8*i : 8*i+8]))
		}
	case n.Size == 4 && !n.BigEndian:
		for i := range floats {
			floats[i] = float64(math.Float32frombits(binary.LittleEndian.Uint32(data[4*i : 4*i+4])))
		}
	default:
		for i := range floats {
			floats[i] = n.Float(data[i*n.Size:])
		}
	}
}

// Spell returns the first number in data as a person would write it. It is false for NaN and the infinities.
func (n Number) Spell(data []byte) (string, bool) {
	switch n.Kind {
	case 'i':
		return strconv.FormatInt(n.Int(data), 10), true
	case 'u':
		return strconv.FormatUint(n.Word(data), 10), true
	}
	f := n.Float(data)
	if f == math.Trunc(f) && math.Abs(f) < 1e15 {
		return strconv.FormatFloat(f, 'f', 1, 64), true
	}
	return strconv.FormatFloat(f, 'g', -1, max(32, 8*n.Size)), !math.IsNaN(f) && !math.IsInf(f, 0)
}

// Set changes the first number in data to a decimal text. It fails if the type cannot hold that, or rounds it to the old value.
func (n Number) Set(data []byte, text string) error {
	word, err := n.Parse(text)
	changed := make([]byte, n.Size)
	for i := range changed {
		at := i
		if n.BigEndian {
			at = n.Size - 1 - i
		}
		changed[at] = byte(word >> (8 * i))
	}
	if _, finite := n.Spell(changed); err != nil || !finite {
		return fmt.Errorf("the type %s cannot hold %.40s", n, text)
	}
	if n.Word(changed) == n.Word(data) || n.Kind == 'f' && n.Float(changed) == n.Float(data) {
		return fmt.Errorf("the type %s rounds %.40s to the value that is there", n, text)
	}
	copy(data, changed)
	return nil
}

// Parse returns the bits of the number that is nearest to a decimal text.
func (n Number) Parse(text string) (uint64, error) {
	switch n.Kind {
	case 'i':
		signed, err := strconv.ParseInt(text, 10, 8*n.Size)
		return uint64(signed), err
	case 'u':
		return strconv.ParseUint(text, 10, 8*n.Size)
	}
	f, err := strconv.ParseFloat(text, max(32, 8*n.Size))
	switch n.Size {
	case 8:
		return math.Float64bits(f), err
	case 4:
		return uint64(math.Float32bits(float32(f))), err
	}
	const infinity, notANumber = 0x7C00, 0x7E00
	if math.IsNaN(f) {
		return notANumber, err
	}
	word := sort.Search(infinity, func(w int) bool { return half(uint16(w))+half(uint16(w+1)) > 2*math.Abs(f) })
	return math.Float64bits(f)>>63<<15 | uint64(word), err
}

// Number writes the first number in data.
func (w *Writer) Number(n Number, data []byte) {
	w.write(n.Decode(&w.block, data[:n.Size]).AppendElement(w.start(), 0, w.exact), 8)
}

// BeginNumbers starts an array that holds only numbers and nulls, which are then given in blocks.
func (w *Writer) BeginNumbers() {
	w.write(w.start(), 8)
	if w.failure == nil {
		w.out.BeginNumbers()
	}
}

// EndNumbers ends that array.
func (w *Writer) EndNumbers() {
	if w.failure == nil {
		w.out.EndNumbers()
	}
}

// Block adds numbers to that array.
func (w *Writer) Block(b format.Block) error {
	if w.Err() == nil {
		w.Fail(w.out.Numbers(b))
	}
	return w.Err()
}

// Numbers adds all the numbers in data to that array.
func (w *Writer) Numbers(n Number, data []byte) error {
	for len(data) > 0 && w.Err() == nil {
		size := min(len(data), BlockLength*n.Size)
		_ = w.Block(n.Decode(&w.block, data[:size])) // Err keeps the failure.
		data = data[size:]
	}
	return w.Err()
}

// NullableNumbers is Numbers for data in which isNull picks out some by their indices.
func (w *Writer) NullableNumbers(n Number, data []byte, isNull func(i int) bool) {
	var nulls []bool
	for first := 0; first*n.Size < len(data) && w.Err() == nil; first += BlockLength {
		b := n.Decode(&w.block, data[first*n.Size:min(len(data), (first+BlockLength)*n.Size)])
		nulls = Resize(nulls, b.Len())
		for i := range nulls {
			nulls[i] = isNull(first + i)
		}
		if slices.Contains(nulls, true) {
			b.Nulls = nulls
		}
		_ = w.Block(b) // Err keeps the failure.
	}
}

// Chunks reads count items of one size, and hands them to use some thousands at a time.
// If the reader ends early, the file is damaged, and what names the part that was cut.
func Chunks(r io.Reader, count int64, size int, what string, use func(data []byte) error) error {
	if size == 0 {
		return nil
	}
	step := int64(max(1, 8*BlockLength/size))
	room := make([]byte, min(count, step)*int64(size))
	for ; count > 0; count -= step {
		data := room[:min(count, step)*int64(size)]
		if err := ReadFull(r, data, what); err != nil {
			return err
		}
		if err := use(data); err != nil {
			return err
		}
	}
	return nil
}

// ReadFull fills p. If the reader ends early, the file is damaged, and what names the part that was cut.
func ReadFull(r io.Reader, p []byte, what string) error {
	_, err := io.ReadFull(r, p)
	if err == io.EOF || err == io.ErrUnexpectedEOF { // a wrapped one is another failure
		return format.Syntaxf("the file ends inside %s", what)
	}
	return err
}

// Product counts the elements of a shape. If an int64 cannot hold that, it returns the largest, and false.
func Product(shape []int64) (count int64, fits bool) {
	if slices.Contains(shape, 0) {
		return 0, true
	}
	count = 1
	for _, length := range shape {
		if length < 0 || count > math.MaxInt64/length {
			return math.MaxInt64, false
		}
		count *= length
	}
	return count, true
}
