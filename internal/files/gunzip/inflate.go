package gunzip

import (
	"bufio"
	"encoding/binary"
	"io"
)

const (
	history    = 32 << 10
	outputSize = 128 << 10
	// overrun is how far past outputSize one match, copied in whole words, can write.
	overrun = 258 + 32
	// stepInput is more than the longest block header needs.
	stepInput = 1 << 10
	// margin is more than decode loads beyond the symbol that it starts on.
	margin = 32
)

// What an inflater reads next.
const (
	blockHeader = iota
	storedBytes
	symbols
	nothing
)

type inflater struct {
	source *bufio.Reader
	// input is a look into the source's buffer, of which position bits are used.
	input    []byte
	position int
	// padded stands in for the input's very end, with zeros after it.
	padded [2 * stepInput]byte

	state  int
	final  bool
	stored int
	codes  *codes
	own    codes

	output [outputSize + overrun]byte
	end    int
}

func (f *inflater) reset(source *bufio.Reader) {
	f.source, f.position, f.state, f.final, f.end = source, 0, blockHeader, false, 0
}

// inflate takes one step, and returns its output. With the last comes io.EOF.
func (f *inflater) inflate() ([]byte, error) {
	if f.end >= outputSize {
		f.end = copy(f.output[:], f.output[f.end-history:f.end])
	}
	start := f.end
	input, readErr := f.source.Peek(max(stepInput, f.source.Buffered()))
	if readErr != nil && readErr != io.EOF {
		return nil, readErr
	}
	f.input = input
	if readErr == io.EOF {
		f.input = f.padded[:]
		clear(f.padded[copy(f.input, input):])
	}
	var err error
	switch f.state {
	case blockHeader:
		err = f.readBlockHeader()
	case storedBytes:
		f.copyStored()
	case symbols:
		err = f.decode()
	}
	if f.state == nothing {
		f.alignToByte()
	}
	used := min(f.position/8, len(input))
	f.source.Discard(used) //nolint:errcheck // those bytes are in its buffer
	switch {
	case f.position > 8*len(input):
		return nil, io.ErrUnexpectedEOF
	case err == nil && f.state == nothing:
		err = io.EOF
	}
	f.position -= 8 * used
	return f.output[start:f.end], err
}

func (f *inflater) peek() uint64 {
	return binary.LittleEndian.Uint64(f.input[f.position/8:]) >> (f.position % 8)
}

func (f *inflater) bits(n int) int {
	value := f.peek() & (1<<n - 1)
	f.position += n
	return int(value)
}

func (f *inflater) alignToByte() { f.position = (f.position + 7) &^ 7 }

func (f *inflater) endBlock() {
	f.state = blockHeader
	if f.final {
		f.state = nothing
	}
}

func (f *inflater) readBlockHeader() error {
	f.final, f.state = f.bits(1) == 1, symbols
	switch f.bits(2) {
	case 0:
		f.alignToByte()
		f.state, f.stored = storedBytes, f.bits(16)
		if f.bits(16) != f.stored^0xFFFF {
			return ErrCorrupt
		}
		return nil
	case 1:
		f.codes = fixedCodes()
		return nil
	case 2:
		f.codes = &f.own
		return f.readCodes()
	}
	return ErrCorrupt
}

func (f *inflater) copyStored() {
	n := copy(f.output[f.end:outputSize], f.input[:min(f.stored, len(f.input))])
	f.end, f.position, f.stored = f.end+n, 8*n, f.stored-n
	if f.stored == 0 {
		f.endBlock()
	}
}

// decode expands symbols until the block, the input or the room for output ends.
func (f *inflater) decode() error {
	for f.state == symbols && f.end < outputSize && f.position/8 < len(f.input)-margin {
		f.decodeCommon()
		if f.end >= outputSize || f.position/8 >= len(f.input)-margin {
			break
		}
		if err := f.decodeOne(); err != nil {
			return err
		}
	}
	return nil
}

// decodeOne expands any one symbol.
func (f *inflater) decodeOne() error {
	e, length := f.symbol(&f.codes.lengths)
	switch {
	case e&isLiteral != 0:
		f.output[f.end], f.end = byte(length), f.end+1
		return nil
	case e&isEnd != 0:
		f.endBlock()
		return nil
	case e&isMatch == 0:
		return ErrCorrupt
	}
	e, distance := f.symbol(&f.codes.distances)
	if e&isMatch == 0 || distance > f.end {
		return ErrCorrupt
	}
	for ; length > 0; length-- {
		f.output[f.end], f.end = f.output[f.end-distance], f.end+1
	}
	return nil
}

func (f *inflater) symbol(c *code) (entry, int) {
	bits := f.peek()
	e := c.lookup(bits)
	f.position += int(e.width())
	return e, e.value(bits)
}

// decodeCommon is the hot loop. It calls nothing, so that its state stays in
// registers, and stops before any symbol that has a long code or is no plain
// literal or match.
func (f *inflater) decodeCommon() {
	input, c, output, end := f.input, f.codes, &f.output, f.end
	// The next count bits are in held, and those after them start at input[next].
	next := f.position/8 + 1
	held, count := uint64(input[next-1]>>(f.position%8)), uint64(8-f.position%8)
	for uint(end) < outputSize && next < len(input)-8 {
		held |= binary.LittleEndian.Uint64(input[next:next+8:next+8]) << (count & 63)
		next, count = next+int(63-count)>>3, count|56
		e := c.lengths.table[held%tableSize]
		if e&isLiteral != 0 {
			output[end], end = byte(e>>16), end+1
			held, count = held>>e.width(), count-e.width()
			e = c.lengths.table[held%tableSize]
			if e&isLiteral != 0 {
				output[end], end = byte(e>>16), end+1
				held, count = held>>e.width(), count-e.width()
			}
			continue
		}
		rest := held >> e.width()
		d := c.distances.table[rest%tableSize]
		length, from := e.value(held), end-d.value(rest)
		if e&d&isMatch == 0 || uint(from) >= outputSize {
			break
		}
		held, count = rest>>d.width(), count-e.width()-d.width()
		stop := end + length
		if end-from >= 16 {
			*(*[16]byte)(output[end:]) = *(*[16]byte)(output[from:])
			for end, from = end+16, from+16; end < stop; end, from = end+16, from+16 {
				*(*[16]byte)(output[end:]) = *(*[16]byte)(output[from:])
			}
		} else {
			for ; end < stop; end, from = end+1, from+1 {
				output[end] = output[from]
			}
		}
		end = stop
	}
	f.position, f.end = 8*next-int(count), end
}
