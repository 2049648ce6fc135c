package mutation

import (
	"math/bits"
	"slices"
)

// A sampler keeps a fair draw from a sequence of any length, and its first and last items.
// It keeps all of a short one.
type sampler[T any] struct {
	// room is the total weight that it may hold.
	room int
	kept []weighed[T]
	held int
	seen int
	// level is how often the draw was halved.
	level int
	last  weighed[T]
}

type weighed[T any] struct {
	item             T
	position, weight int
}

// fewestKept is how many items stay, however heavy they are.
const fewestKept = 8

// drawn scatters the positions, so that the draw has no period for a check to share.
func (s *sampler[T]) drawn(position int) bool {
	x := uint64(position) * 0x9e3779b97f4a7c15
	x = (x ^ x>>30) * 0xbf58476d1ce4e5b9
	x = (x ^ x>>27) * 0x94d049bb133111eb
	return bits.TrailingZeros64(x^x>>31) >= s.level
}

// wants reports whether the next item will be kept beyond the one after it.
func (s *sampler[T]) wants() bool { return s.drawn(s.seen) }

func (s *sampler[T]) add(item T, weight int) {
	s.last = weighed[T]{item, s.seen, weight}
	if s.wants() {
		s.kept, s.held = append(s.kept, s.last), s.held+weight
		s.thin()
	}
	s.seen++
}

// thin halves the draw until it fits its room.
func (s *sampler[T]) thin() {
	for s.held > s.room && len(s.kept) > fewestKept {
		s.level++
		s.kept = slices.DeleteFunc(s.kept, func(w weighed[T]) bool {
			if s.drawn(w.position) {
				return false
			}
			s.held -= w.weight
			return true
		})
	}
}

// items returns the draw, in the sequence's order.
func (s *sampler[T]) items() (items []T) {
	for _, w := range s.kept {
		items = append(items, w.item)
	}
	if s.seen > 0 && s.kept[len(s.kept)-1].position != s.last.position {
		items = append(items, s.last.item)
	}
	return items
}

// A piece is a row or a line of a text.
type piece struct {
	offset, line int
	// size counts the line's ending too.
	size int
	text []byte
}

// pieces draws from the rows or lines of a text.
type pieces struct {
	sampler[piece]
	spare []byte
}

// add copies the piece's text.
func (p *pieces) add(next piece) {
	const room = 256 << 10
	p.room = room
	if p.wants() {
		next.text = slices.Clone(next.text)
	} else {
		p.spare = append(p.spare[:0], next.text...)
		next.text = p.spare
	}
	p.sampler.add(next, next.size)
}
