package strictjson

import (
	"bytes"
	"slices"
)

// Bulk data is often integers, in arrays of arrays, and a branch for each of
// their short tokens is a poor guess for the processor. So runs of such elements
// go through an automaton without branches. It stops at anything else, and
// judges nothing: pass then reads on from the last whole element.

// The states are offsets into a word that holds the next state for each of them.
const (
	stuck = 6 * iota
	beforeValue
	afterOpening
	afterMinus
	inDigits
	afterValue
)

// A move is what one byte does.
type move struct {
	next uint64
	// nesting is 1 or -1 for a bracket, kept is 0 for white space, and other is 0 for a comma.
	nesting, kept, other int8
}

// moves is indexed by whether a line's end is white space, and then by a byte.
var moves = [2]*[256]move{newMoves(" \t\r"), newMoves(" \t\r\n")}

func newMoves(space string) *[256]move {
	var table [256]move
	on := func(inputs string, to uint64, from ...uint64) {
		for _, c := range []byte(inputs) {
			table[c].kept, table[c].other = 1, 1
			for _, state := range from {
				table[c].next |= to << state
			}
		}
	}
	on("[", afterOpening, beforeValue, afterOpening)
	on("]", afterValue, afterOpening, inDigits, afterValue)
	on(",", beforeValue, inDigits, afterValue)
	on("-", afterMinus, beforeValue, afterOpening)
	on("0", afterValue, beforeValue, afterOpening)
	on("0", inDigits, inDigits)
	on("123456789", inDigits, beforeValue, afterOpening, afterMinus, inDigits)
	on(space, beforeValue, beforeValue)
	on(space, afterOpening, afterOpening)
	on(space, afterValue, inDigits, afterValue)
	for _, c := range []byte(space) {
		table[c].kept = 0
	}
	table['['].nesting, table[']'].nesting, table[','].other = 1, -1, 0
	return &table
}

// checkIntegers returns how much of text is whole elements, each with its comma,
// that nest no deeper than room.
func checkIntegers(text []byte, table *[256]move, room int) (read int) {
	state, depth := uint64(beforeValue), 0
	for i, c := range text {
		m := &table[c]
		state, depth = m.next>>(state&63), depth+int(m.nesting)
		if state&63 == stuck || uint(depth) > uint(room) {
			break
		}
		if depth|int(m.other) == 0 {
			read = i + 1
		}
	}
	return read
}

// appendCompact appends what checkIntegers accepted, without its white space.
func appendCompact(dst, text []byte, table *[256]move) []byte {
	if !slices.ContainsFunc([]byte(" \n\t\r"), func(c byte) bool { return bytes.IndexByte(text, c) >= 0 }) {
		return append(dst, text...)
	}
	n := len(dst)
	dst = slices.Grow(dst, len(text))[:n+len(text)]
	for _, c := range text {
		dst[n] = c
		n += int(table[c].kept)
	}
	return dst[:n]
}

// passIntegers passes over a run of integers after a comma in an array whose
// content starts at start in the Form. It stops short of where that is folded.
func (s *Scanner) passIntegers(f *Form, encode bool, start, room int) (read int) {
	text, table := s.buf[s.pos:], moves[1]
	if s.options.Lines {
		table = moves[0]
	}
	if encode {
		text = text[:min(len(text), max(0, longPrefix-(len(f.buf)-start)))]
	}
	read = checkIntegers(text, table, room)
	if encode {
		f.buf = appendCompact(f.buf, text[:read], table)
	}
	s.pos += read
	return read
}
