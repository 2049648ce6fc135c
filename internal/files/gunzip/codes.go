package gunzip

import (
	"math/bits"
	"slices"
	"sync"
)

// An entry describes a symbol. From the lowest byte up it holds the width of its
// code with its extra bits, that of the code alone and the flags, and its base value.
// Zero is no symbol.
type entry uint32

const (
	isLiteral entry = 1 << (13 + iota)
	isMatch
	isEnd
)

func (e entry) width() uint64 { return uint64(e) & 63 }

// value adds the extra bits to the base, given the bits that the code starts.
func (e entry) value(bits uint64) int {
	return int(e>>16) + int(bits&(1<<e.width()-1)>>(e>>8&15))
}

const (
	tableBits   = 11
	tableSize   = 1 << tableBits
	longestCode = 15
)

// A code is a canonical Huffman code.
type code struct {
	// table is indexed by the next bits of input. It has zero for a longer code.
	table [tableSize]entry
	// sorted holds the symbols in the order of their codes, and counts how many have each width.
	sorted [288]entry
	counts [longestCode + 1]int
}

type codes struct{ lengths, distances code }

// build reports whether the widths make a complete code. As in zlib, no code at
// all, or one of a single bit, will also do.
func (c *code) build(widths []uint8, meaning func(symbol int) entry) bool {
	c.counts = [longestCode + 1]int{}
	for _, width := range widths {
		c.counts[width]++
	}
	var nextCode, nextIndex [longestCode + 2]int
	for width := 1; width <= longestCode; width++ {
		nextCode[width+1], nextIndex[width+1] = (nextCode[width]+c.counts[width])<<1, nextIndex[width]+c.counts[width]
	}
	if used := nextIndex[longestCode+1]; nextCode[longestCode+1] != 2<<longestCode && used > min(1, c.counts[1]) {
		return false
	}
	clear(c.table[:])
	for symbol, width := range widths {
		if width == 0 {
			continue
		}
		e := meaning(symbol) + entry(width)<<8 + entry(width)
		c.sorted[nextIndex[width]] = e
		for at := int(bits.Reverse16(uint16(nextCode[width])) >> (16 - width)); width <= tableBits && at < tableSize; at += 1 << width {
			c.table[at] = e
		}
		nextCode[width]++
		nextIndex[width]++
	}
	return true
}

// lookup returns the symbol that the bits start with.
func (c *code) lookup(bits uint64) entry {
	if e := c.table[bits%tableSize]; e != 0 {
		return e
	}
	// rank is the place of the bits read so far among the codes of their width.
	rank, index := 0, 0
	for _, count := range c.counts[1:] {
		rank, bits = rank<<1|int(bits&1), bits>>1
		if rank < count {
			return c.sorted[index+rank]
		}
		rank, index = rank-count, index+count
	}
	return 0
}

func lengthMeaning(symbol int) entry {
	switch n := symbol - 257; {
	case symbol < 256:
		return entry(symbol)<<16 | isLiteral
	case symbol == 256:
		return isEnd
	case n < 4:
		return entry(3+n)<<16 | isMatch
	case n < 28:
		extra := n/4 - 1
		return entry(3+(4+n%4)<<extra)<<16 | isMatch | entry(extra)
	case n == 28:
		return 258<<16 | isMatch
	}
	return 0
}

func distanceMeaning(symbol int) entry {
	switch extra := symbol/2 - 1; {
	case symbol < 2:
		return entry(1+symbol)<<16 | isMatch
	case symbol < 30:
		return entry(1+(2+symbol%2)<<extra)<<16 | isMatch | entry(extra)
	}
	return 0
}

// widthMeaning is for the code in which a block gives the widths of its other two.
// Its matches are repeats: of the last width (with isEnd too), or of zero.
func widthMeaning(symbol int) entry {
	if symbol < 16 {
		return entry(symbol)<<16 | isLiteral
	}
	return [...]entry{3<<16 | isMatch | isEnd | 2, 3<<16 | isMatch | 3, 11<<16 | isMatch | 7}[symbol-16]
}

var fixedCodes = sync.OnceValue(func() *codes {
	run := func(n int, width uint8) []uint8 { return slices.Repeat([]uint8{width}, n) }
	c := new(codes)
	c.lengths.build(slices.Concat(run(144, 8), run(112, 9), run(24, 7), run(8, 8)), lengthMeaning)
	c.distances.build(run(32, 5), distanceMeaning)
	return c
})

func (f *inflater) readCodes() error {
	lengths := 257 + f.bits(5)
	total := lengths + 1 + f.bits(5)
	var small [19]uint8
	for _, symbol := range []int{16, 17, 18, 0, 8, 7, 9, 6, 10, 5, 11, 4, 12, 3, 13, 2, 14, 1, 15}[:4+f.bits(4)] {
		small[symbol] = uint8(f.bits(3))
	}
	if lengths > 286 || total-lengths > 30 || !f.own.lengths.build(small[:], widthMeaning) {
		return ErrCorrupt
	}
	var widths [286 + 30]uint8
	for at := 0; at < total; {
		e, value := f.symbol(&f.own.lengths)
		switch {
		case e&isLiteral != 0:
			widths[at], at = uint8(value), at+1
		case e&isMatch == 0 || at+value > total || e&isEnd != 0 && at == 0:
			return ErrCorrupt
		case e&isEnd == 0:
			at += value
		default:
			for ; value > 0; value-- {
				widths[at], at = widths[at-1], at+1
			}
		}
	}
	if !f.own.lengths.build(widths[:lengths], lengthMeaning) || !f.own.distances.build(widths[lengths:total], distanceMeaning) {
		return ErrCorrupt
	}
	return nil
}
