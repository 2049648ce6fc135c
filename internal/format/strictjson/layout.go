package strictjson

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"strconv"
	"strings"
)

// A layout is all of an object in an array but its scalars. It is known to be valid
// and to repeat no key, so an element that fits it needs only its scalars checked.
type layout struct {
	// gaps are the text before each scalar, and then the rest, through the comma.
	gaps  []gap
	depth int

	// The Form is each slot in turn, and then tail.
	slots []slot
	tail  []byte
	// room is how many bytes the scalars may have together, so that no member
	// is long enough to be folded. It is negative if there is no Form.
	room int
	// found holds where the scalars of the element at hand lie.
	found []extent
}

type extent struct{ start, end int }

// A slot is text of the Form, and the index of the scalar that follows it.
type slot struct {
	before []byte
	scalar int
}

// A gap keeps its start as words, which are compared without a call.
type gap struct {
	words, masks [2]uint64
	size         int
	rest         string
}

const (
	gapWords      = 16
	longestRecord = 4 << 10
)

func newGap(text []byte) gap {
	var start, ones [gapWords]byte
	n := copy(start[:], text)
	copy(ones[:], bytes.Repeat([]byte{0xFF}, n))
	words := func(b [gapWords]byte) [2]uint64 {
		return [2]uint64{binary.LittleEndian.Uint64(b[:]), binary.LittleEndian.Uint64(b[8:])}
	}
	return gap{words(start), words(ones), len(text), string(text[n:])}
}

// learnLayout returns the layout of the element that text starts with, or nil.
// It only guesses where the scalars are. The Scanner judges the element with a
// numbered string in the place of each, and its Form shows where each one goes.
func learnLayout(text []byte, lines bool) *layout {
	text = text[:min(len(text), longestRecord)]
	if !bytes.HasPrefix(bytes.TrimLeft(text, " \t\r\n"), []byte("{")) {
		return nil // with no keys there is nothing to save
	}
	var skeleton []byte
	l, depth, from := &layout{}, 0, 0
	for i := 0; i < len(text); {
		switch c := text[i]; {
		case c == '[' || c == '{':
			i, depth, l.depth = i+1, depth+1, max(l.depth, depth+1)
		case c == ']' || c == '}':
			i, depth = i+1, depth-1
		case c == ',' && depth == 0:
			l.gaps = append(l.gaps, newGap(text[from:i+1]))
			return l.confirm(append(skeleton, text[from:i]...))
		case c == ',' || c == ':' || c == ' ' || c == '\t' || c == '\r' || c == '\n' && !lines:
			i++
		default:
			end := plainScalarEnd(text, i, false)
			if end == 0 {
				return nil
			}
			if isKey := bytes.HasPrefix(bytes.TrimLeft(text[end:], " \t\r\n"), []byte(":")); !isKey {
				skeleton = fmt.Appendf(append(skeleton, text[from:i]...), `"\u0001%d"`, len(l.gaps))
				l.gaps, from = append(l.gaps, newGap(text[from:i])), end
			}
			i = end
		}
		if depth < 0 {
			return nil
		}
	}
	return nil
}

func (l *layout) confirm(skeleton []byte) *layout {
	form, err := Canonical(skeleton, Options{})
	if err != nil {
		return nil
	}
	l.found, l.room = make([]extent, len(l.gaps)-1), longValue
	if l.depth > 1 {
		// Then a member's value may be nearly all of the element.
		l.room -= len(skeleton)
		if l.room < 0 {
			return l
		}
	}
	// A key has no escape, so it has no control character.
	for rest := string(form); ; {
		before, after, more := strings.Cut(rest, "\"\x01")
		if !more {
			l.tail = padded(before)
			return l
		}
		number, after, _ := strings.Cut(after, `"`)
		scalar, err := strconv.Atoi(number)
		if err != nil {
			return nil
		}
		l.slots, rest = append(l.slots, slot{padded(before), scalar}), after
	}
}

// padded leaves room for appendShort to move the text as one block.
func padded(text string) []byte { return append(make([]byte, 0, len(text)+16), text...) }
