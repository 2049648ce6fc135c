package strictjson

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"math/bits"
	"slices"

	"github.com/recheck/recheck/internal/text/excerpt"
)

// A member is a key and its value in a Form's buffer.
type member struct {
	offset        int64 // of the key in the input
	start         int
	keySize, size uint32
}

// hashKey only sorts keys, which is quicker than by their text. Keys with one
// hash are sorted by their text, so a collision costs time and nothing else.
func hashKey(key []byte) uint64 {
	const odd = 0x9E3779B97F4A7C15
	h := uint64(len(key))
	for ; len(key) > 8; key = key[8:] {
		h = bits.RotateLeft64((h^binary.LittleEndian.Uint64(key))*odd, 29)
	}
	if n := len(key); n >= 4 {
		h ^= uint64(binary.LittleEndian.Uint32(key)) | uint64(binary.LittleEndian.Uint32(key[n-4:]))<<32
	} else {
		h ^= uint64(key[0])<<8 | uint64(key[n/2])<<16 | uint64(key[n-1])<<24
	}
	high, low := bits.Mul64(h, odd)
	return (high ^ low) &^ (1<<32 - 1)
}

// noteKey records a canonical key that is, or soon will be, at start in the buffer.
func (f *Form) noteKey(key []byte, start int, offset int64) {
	f.order = append(f.order, hashKey(key)|uint64(len(f.members)))
	f.members = append(f.members, member{offset: offset, start: start, keySize: uint32(len(key))})
}

func (f *Form) addKey(quoted []byte, offset int64) {
	start := len(f.buf)
	f.Scalar(quoted)
	f.noteKey(f.buf[start:], start, offset)
}

// appendShort appends text[:n]. A short one is moved as one block, without a call.
func (f *Form) appendShort(text []byte, n int) {
	if at := len(f.buf); n <= 16 && len(text) >= 16 && cap(f.buf)-at >= 16 {
		*(*[16]byte)(f.buf[at : at+16]) = [16]byte(text)
		f.buf = f.buf[:at+n]
		return
	}
	f.buf = append(f.buf, text[:n]...)
}

// endMember ends the last member at the end of the buffer.
func (f *Form) endMember() {
	m := &f.members[len(f.members)-1]
	if value := m.start + int(m.keySize) + len(":"); len(f.buf)-value > longValue {
		f.fold(value, tagValueDigest)
	}
	m.size = uint32(len(f.buf) - m.start)
}

func (f *Form) dropMembers(first int) { f.members, f.order = f.members[:first], f.order[:first] }

func (f *Form) keyOf(entry uint64) []byte {
	m := &f.members[uint32(entry)]
	return f.buf[m.start : m.start+int(m.keySize)]
}

// sortKeys sorts the members from first on, and returns the earliest one that
// repeats a key, or nil.
func (f *Form) sortKeys(first int) (repeated *member) {
	order := f.order[first:]
	switch {
	case len(order) <= 12:
		for i := 1; i < len(order); i++ {
			entry, j := order[i], i
			for ; j > 0 && order[j-1] > entry; j-- {
				order[j] = order[j-1]
			}
			order[j] = entry
		}
	case len(order) < 1024:
		slices.Sort(order)
	default:
		f.radixSort(order)
	}
	for i := 1; i < len(order); i++ {
		if (order[i]^order[i-1])>>32 != 0 {
			continue
		}
		start := i - 1
		for i < len(order) && (order[i]^order[start])>>32 == 0 {
			i++
		}
		if m := f.sortCollisions(order[start:i]); m != nil && (repeated == nil || m.offset < repeated.offset) {
			repeated = m
		}
	}
	return repeated
}

func (f *Form) sortCollisions(order []uint64) (repeated *member) {
	slices.SortFunc(order, func(a, b uint64) int {
		return cmp.Or(bytes.Compare(f.keyOf(a), f.keyOf(b)), cmp.Compare(a, b))
	})
	for i := 1; i < len(order); i++ {
		m := &f.members[uint32(order[i])]
		if bytes.Equal(f.keyOf(order[i-1]), f.keyOf(order[i])) && (repeated == nil || m.offset < repeated.offset) {
			repeated = m
		}
	}
	return repeated
}

// radixSort sorts by the upper four bytes, in linear time.
func (f *Form) radixSort(order []uint64) {
	f.spare = slices.Grow(f.spare[:0], len(order))
	from, to := order, f.spare[:len(order)]
	for shift := 32; shift < 64; shift += 8 {
		var next [256]int
		for _, entry := range from {
			next[byte(entry>>shift)]++
		}
		sum := 0
		for digit, count := range next {
			next[digit], sum = sum, sum+count
		}
		for _, entry := range from {
			digit := byte(entry >> shift)
			to[next[digit]] = entry
			next[digit]++
		}
		from, to = to, from
	}
}

// rearrange rewrites the members, which fill the buffer from start on, in sorted order.
func (f *Form) rearrange(start, first int) {
	order := f.order[first:]
	if len(order) < 2 {
		return
	}
	f.scratch = append(f.scratch[:0], f.buf[start:]...)
	from, to := f.scratch, f.buf[start:]
	for _, entry := range order {
		m := &f.members[uint32(entry)]
		at := m.start - start
		to = to[copy(to, from[at:at+int(m.size)]):]
		if len(to) > 0 {
			to[0], to = ',', to[1:]
		}
	}
}

// fewAndDistinct shows without sorting that no key repeats, if no two hashes
// start with the same byte.
func fewAndDistinct(order []uint64) bool {
	var seen [4]uint64
	for _, entry := range order {
		word, bit := &seen[entry>>62], uint64(1)<<(entry>>56&63)
		if *word&bit != 0 {
			return false
		}
		*word |= bit
	}
	return true
}

// closeObject refuses a duplicate among the members from first on. Then it
// puts them in order if they are encoded, and else forgets their keys.
func (s *Scanner) closeObject(f *Form, start, first int, encoded bool) error {
	if !encoded && fewAndDistinct(f.order[first:]) {
		f.buf = f.buf[:start]
		f.dropMembers(first)
		return nil
	}
	if m := f.sortKeys(first); m != nil && !s.options.Duplicates {
		key := AppendText(nil, f.buf[m.start:m.start+int(m.keySize)])
		return &SyntaxError{m.offset, fmt.Sprintf("duplicate key %q", excerpt.Start(string(key), 80))}
	}
	if encoded {
		f.rearrange(start, first)
	} else {
		f.buf = f.buf[:start]
	}
	f.dropMembers(first)
	return nil
}
