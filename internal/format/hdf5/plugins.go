package hdf5

import (
	"encoding/binary"

	"github.com/pierrec/lz4/v4"

	"github.com/recheck/recheck/internal/format/typed"
)

// blockList reads the framing that the LZ4 and bitshuffle filters share: the size of the whole and of a block, and then each block after its packed size.
type blockList struct{ typed.Cursor }

func (b *blockList) size(bytes int) int {
	var word [8]byte
	copy(word[8-bytes:], b.Take(bytes))
	return int(min(binary.BigEndian.Uint64(word[:]), 1<<30))
}

func (b *blockList) next() []byte { return b.Take(b.size(4)) }

func unpackLZ4(plain, packed []byte) (int, error) {
	blocks := blockList{typed.Cursor{Rest: packed}}
	total, step := blocks.size(8), blocks.size(4)
	if total > len(plain) || step == 0 {
		return 0, errSize
	}
	for at := 0; at < total; at += step {
		block, stored := plain[at:min(total, at+step)], blocks.next()
		if len(stored) == len(block) { // Compression did not pay.
			copy(block, stored)
		} else if n, err := lz4.UncompressBlock(stored, block); err != nil || n != len(block) {
			return 0, errSize
		}
	}
	return total, nil
}

// undoBitshuffle reads blocks of elements whose bits were transposed, and then perhaps compressed.
// A block has a multiple of 8 elements, and the few that are left over follow as they are.
func (p *pipeline) undoBitshuffle(f *file, step filter) (int, error) {
	const none, withLZ4, withZstd, usualBlock, fewestElements = 0, 2, 3, 8192, 128
	size, length, compression := step.parameters[2], step.parameters[3], step.parameters[4]
	blocks, total := blockList{typed.Cursor{Rest: p.data}}, len(p.data)
	switch {
	case size == 0:
		return 0, errSize
	case compression == withLZ4, compression == withZstd:
		total, length = blocks.size(8), blocks.size(4)/size
	case compression != none:
		f.unsupported("the compression %d of HDF5's bitshuffle", compression)
		return 0, nil
	}
	if length == 0 {
		length = max(fewestElements, usualBlock/size&^7)
	}
	if total > len(p.spare) || total%size != 0 || length%8 != 0 {
		return 0, errSize
	}
	var room []byte
	plain := p.spare[:total]
	for len(plain) >= 8*size {
		room = typed.Resize(room, min(length, len(plain)/size&^7)*size)
		var n int
		var err error
		switch compression {
		case withLZ4:
			n, err = lz4.UncompressBlock(blocks.next(), room)
		case withZstd:
			n, err = p.unpackZstd(room, blocks.next())
		default:
			n = copy(room, blocks.Take(len(room)))
		}
		if err != nil || n != len(room) {
			return 0, errSize
		}
		unshuffleBits(plain[:n], room, size)
		plain = plain[n:]
	}
	if copy(plain, blocks.Rest) != len(plain) {
		return 0, errSize
	}
	return total, nil
}

// unshuffleBits undoes a transposition that put all the elements' lowest bits first, and so on.
func unshuffleBits(plain, shuffled []byte, size int) {
	rowSize := len(shuffled) / size / 8
	for place := range size {
		for group := range rowSize {
			var square uint64 // 8 × 8 bits, which three exchanges transpose
			for bit := range 8 {
				square |= uint64(shuffled[(8*place+bit)*rowSize+group]) << (8 * bit)
			}
			for i, mask := range [...]uint64{0x00AA00AA00AA00AA, 0x0000CCCC0000CCCC, 0x00000000F0F0F0F0} {
				moved := (square ^ square>>(7<<i)) & mask
				square ^= moved ^ moved<<(7<<i)
			}
			for element := range 8 {
				plain[(8*group+element)*size+place] = byte(square >> (8 * element))
			}
		}
	}
}
