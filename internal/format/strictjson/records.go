package strictjson

import (
	"cmp"
	"encoding/binary"
)

// Bulk data is often records with the same keys in the same order. Runs of them
// are held against a layout, so that their keys are neither hashed nor sorted.
// Like passIntegers, this stops at anything else and judges nothing.

// passRecords passes over a run of like elements after a comma in an array whose
// content starts at start in the Form. They may nest no deeper than room.
func (s *Scanner) passRecords(f *Form, encode bool, start, room int) {
	if s.options.Untyped || s.passLaidOut(f, encode, start, room) > 0 || s.Mark().Offset < s.nextLesson && room <= s.lessonRoom {
		return
	}
	s.layout = cmp.Or(learnLayout(s.buf[s.pos:], s.options.Lines), s.layout)
	// Elements that are all unlike would only pay for the lessons.
	const worthALesson, pause = 16, 64 << 10
	if s.passLaidOut(f, encode, start, room) < worthALesson {
		s.nextLesson, s.lessonRoom = s.Mark().Offset+pause, room
	}
}

func (s *Scanner) passLaidOut(f *Form, encode bool, start, room int) (count int) {
	l := s.layout
	if l == nil || l.depth > room {
		return 0
	}
	for ; ; count++ {
		end, size := l.fit(s.buf, s.pos, encode)
		if end == 0 || encode && size > l.room {
			return count
		}
		s.pos = end
		if !encode {
			continue
		}
		for _, slot := range l.slots {
			scalar := l.found[slot.scalar]
			f.appendShort(slot.before[:cap(slot.before)], len(slot.before))
			f.appendShort(s.buf[scalar.start:], scalar.end-scalar.start)
		}
		f.appendShort(l.tail[:cap(l.tail)], len(l.tail))
		f.Element(Open{start: start})
	}
}

// fit returns the end of the element at i, past its comma, and the size of its
// scalars. The end is 0 if the element does not fit.
func (l *layout) fit(buf []byte, i int, canonical bool) (end, size int) {
	for n := range l.gaps {
		g := &l.gaps[n]
		if i+max(g.size, gapWords) > len(buf) {
			return 0, 0
		}
		text := (*[gapWords]byte)(buf[i:])
		if (binary.LittleEndian.Uint64(text[:])^g.words[0])&g.masks[0]|(binary.LittleEndian.Uint64(text[8:])^g.words[1])&g.masks[1] != 0 ||
			g.size > gapWords && string(buf[i+gapWords:i+g.size]) != g.rest {
			return 0, 0
		}
		i += g.size
		if n == len(l.found) {
			break
		}
		end = plainScalarEnd(buf, i, canonical)
		if end == 0 {
			return 0, 0
		}
		l.found[n], size, i = extent{i, end}, size+end-i, end
	}
	return i, size
}

// plainScalarEnd returns the end of a scalar at i that has no escape, exponent or
// other than ASCII, or 0. The caller must check that a separator follows it.
// With canonical, it must also be its own Form.
func plainScalarEnd(buf []byte, i int, canonical bool) int {
	if i+8 > len(buf) {
		return 0
	}
	word, end := binary.LittleEndian.Uint64(buf[i:]), i
	switch c := byte(word); {
	case c == '"':
		end = plainEnd(buf, i+1)
		if end < len(buf) && buf[end] == '"' {
			return end + 1
		}
		return 0
	case c > '9':
		return literalEnd(word, i)
	case c == '-':
		end++
		if uint16(word>>8) != '0'|'.'<<8 && buf[end] == '0' {
			return 0
		}
	}
	switch c := buf[end]; {
	case c == '0':
		end++
	case c-'1' <= 8:
		end = digitsEnd(buf, end+1)
	default:
		return 0
	}
	if end >= len(buf) || buf[end] != '.' {
		return end
	}
	point := end
	end = digitsEnd(buf, end+1)
	if end == point+1 || canonical && !isCanonicalDecimal(buf, i, point, end) {
		return 0
	}
	return end
}

func literalEnd(word uint64, i int) int {
	switch {
	case uint32(word) == 't'|'r'<<8|'u'<<16|'e'<<24, uint32(word) == 'n'|'u'<<8|'l'<<16|'l'<<24:
		return i + len("true")
	case word&(1<<40-1) == 'f'|'a'<<8|'l'<<16|'s'<<24|'e'<<32:
		return i + len("false")
	}
	return 0
}

// isCanonicalDecimal reports whether buf[start:end], a number with a point and no exponent, is surely its own Form.
func isCanonicalDecimal(buf []byte, start, point, end int) bool {
	return end-start <= shortDecimal && (buf[end-1] != '0' || end == point+2 && buf[start] != '-')
}
