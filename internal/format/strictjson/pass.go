package strictjson

import "encoding/binary"

// Skip checks the next value in full, and passes over it.
func (s *Scanner) Skip() error {
	if s.atLines() {
		return s.Array(func(int) error { return s.Skip() })
	}
	return s.pass(&s.keys, false)
}

// Encode checks the next value in full, and writes it to f.
func (s *Scanner) Encode(f *Form) error {
	if !s.atLines() {
		return s.pass(f, true)
	}
	array := f.BeginArray()
	defer f.EndArray()
	return s.Array(func(int) error {
		f.Element(array)
		return s.pass(f, true)
	})
}

// A frame is an open array or object.
type frame struct {
	start int // of its content in the Form
	first int // the index of its first member, or inArray
}

const inArray = -1

// What pass expects after a gap.
const (
	wantValue = iota
	wantFirstElement
	wantSeparator
	wantFirstKey
	wantKey
	wantColon
)

var wanted = [...]string{"a value", "a value or ']'", "',' or a closing bracket", "a key or '}'", "a key", "':'"}

// shortDecimal is the longest number with a point that is surely canonical
// without an exponent.
const shortDecimal = 32

// pass is the loop in which a comparison spends its time. It is one function
// so that its state stays in registers. It deals only with tokens that are
// already canonical and lie inside the window, and leaves all else to Scalar.
//
// Such input is not copied token by token: buf[run:i] is owed to the Form, and
// is paid when something else has to be written or the window moves.
//
//nolint:gocognit // a state machine, which calls would slow several times over
func (s *Scanner) pass(f *Form, encode bool) error {
	var (
		buf, i, run = s.buf, s.pos, s.pos
		frames      = s.frames[:0]
		room        = s.options.MaxDepth - s.depth
		top         = frame{first: inArray}
		want, end   int
		c           byte
	)

value:
	if uint(i) >= uint(len(buf)) {
		want = wantValue
		goto gap
	}
	c = buf[i]
	if c-'0' <= 9 {
		end = i + 1
		goto number
	}
	switch c {
	case '"':
		end = plainEnd(buf, i+1)
		if uint(end) < uint(len(buf)) && buf[end] == '"' {
			i = end + 1
			goto separator
		}
	case '[', '{':
		if len(frames) >= room {
			return ErrDepth
		}
		i++
		frames = append(frames, top)
		top = frame{len(f.buf), inArray}
		if encode {
			top.start += i - run
		}
		if c == '[' {
			goto firstElement
		}
		top.first = len(f.members)
		goto firstKey
	case '-':
		end = i + 2
		if uint(end) < uint(len(buf)) {
			c = buf[i+1]
			if c-'1' <= 8 || c == '0' && buf[end] == '.' {
				goto number
			}
		}
	case 't', 'n', 'f':
		if i+8 <= len(buf) && !s.options.Untyped {
			end = literalEnd(binary.LittleEndian.Uint64(buf[i:]), i)
			if end > 0 {
				i = end
				goto separator
			}
		}
	case ' ', '\n', '\t', '\r':
		want = wantValue
		goto gap
	}

scalar:
	s.pos = i
	if encode {
		f.buf = append(f.buf, buf[run:i]...)
	}
	if err := s.passScalar(f, encode); err != nil {
		return err
	}
	buf, i, run = s.buf, s.pos, s.pos
	goto separator

number: // c is the first digit, and end is just past it
	if c != '0' {
		end = digitsEnd(buf, end)
	}
	if uint(end) >= uint(len(buf)) {
		goto scalar
	}
	c = buf[end]
	if c == ',' || c == ']' || c == '}' || c <= ' ' {
		i = end
		goto separator
	}
	if c == '.' {
		point := end
		end = digitsEnd(buf, end+1)
		if end > point+1 && uint(end) < uint(len(buf)) && buf[end]|0x20 != 'e' && (!encode || isCanonicalDecimal(buf, i, point, end)) {
			i = end
			goto separator
		}
	}
	goto scalar

firstElement:
	if uint(i) >= uint(len(buf)) || buf[i] <= ' ' {
		want = wantFirstElement
		goto gap
	}
	if buf[i] != ']' {
		goto value
	}

closed:
	i++
	top, frames = frames[len(frames)-1], frames[:len(frames)-1]

separator:
	if len(frames) == 0 {
		s.pos, s.frames = i, frames
		if encode {
			f.buf = append(f.buf, buf[run:i]...)
		}
		return nil
	}
	if uint(i) >= uint(len(buf)) {
		want = wantSeparator
		goto gap
	}
	c = buf[i]
	if top.first == inArray {
		if c == ',' {
			if encode && len(f.buf)+i-run-top.start > longPrefix {
				f.buf, run = append(f.buf, buf[run:i]...), i
				f.fold(top.start, tagPrefixDigest)
			}
			i++
			if i >= s.nextAttempt || room-len(frames) > s.attemptRoom {
				s.pos = i
				if encode {
					f.buf = append(f.buf, buf[run:i]...)
				}
				s.passBulk(f, encode, top.start, room-len(frames))
				i, run = s.pos, s.pos
			}
			goto value
		}
		if c == ']' {
			goto closed
		}
		want = wantSeparator
		goto gap
	}
	if c != ',' && c != '}' {
		want = wantSeparator
		goto gap
	}
	if encode {
		m := &f.members[len(f.members)-1]
		if size := len(f.buf) + i - run - m.start; c == ',' && size <= longValue {
			m.size = uint32(size)
		} else {
			f.buf, run = append(f.buf, buf[run:i]...), i
			f.endMember()
		}
	}
	if c == '}' {
		if err := s.closeObject(f, top.start, top.first, encode); err != nil {
			return err
		}
		goto closed
	}
	i++

key:
	if uint(i) >= uint(len(buf)) || buf[i] != '"' {
		want = wantKey
		goto gap
	}
	end = plainEnd(buf, i+1)
	if uint(end) < uint(len(buf)) && buf[end] == '"' {
		end++
		if encode {
			f.noteKey(buf[i:end], len(f.buf)+i-run, s.base+int64(i))
		} else {
			f.noteKey(buf[i:end], len(f.buf), s.base+int64(i))
			f.appendShort(buf[i:], end-i)
		}
		i = end
	} else {
		s.pos = i
		if encode {
			f.buf = append(f.buf, buf[run:i]...)
		}
		quoted, offset, err := s.key()
		if err != nil {
			return err
		}
		f.addKey(quoted, offset)
		buf, i, run = s.buf, s.pos, s.pos
	}

colon:
	if uint(i) >= uint(len(buf)) || buf[i] != ':' {
		want = wantColon
		goto gap
	}
	i++
	goto value

firstKey:
	if uint(i) < uint(len(buf)) && buf[i] == '"' {
		goto key
	}
	if uint(i) < uint(len(buf)) && buf[i] == '}' {
		goto closed
	}
	want = wantFirstKey

gap: // white space, the end of the window, or an error
	if encode {
		f.buf = append(f.buf, buf[run:i]...)
	}
	end = i
	for uint(i) < uint(len(buf)) && (buf[i] == ' ' || buf[i] == '\n' && !s.options.Lines) {
		i++
	}
	if i == end || i >= len(buf) {
		s.pos = i
		if err := s.passGap(want, i != end); err != nil {
			return err
		}
		buf, i = s.buf, s.pos
	}
	run = i
	switch want {
	case wantValue:
		goto value
	case wantKey:
		goto key
	case wantSeparator:
		goto separator
	case wantFirstElement:
		goto firstElement
	case wantFirstKey:
		goto firstKey
	default:
		goto colon
	}
}

// passBulk tries the quicker ways through an array, after one of its commas.
func (s *Scanner) passBulk(f *Form, encode bool, start, room int) {
	// Other data would only pay for the attempts.
	const pause = 1 << 10
	if s.passIntegers(f, encode, start, room) < pause {
		s.passRecords(f, encode, start, room)
	}
	s.nextAttempt, s.attemptRoom = s.pos+pause, room
}

// passGap moves on to the next token. If that gains neither input nor ground,
// the byte at hand is not what was wanted.
func (s *Scanner) passGap(want int, moved bool) error {
	before := s.Mark()
	moved = moved || s.pos == len(s.buf)
	c, err := s.nextInValue()
	if err != nil {
		return err
	}
	if c == endOfInput || !moved && s.Mark() == before {
		return s.unexpected(wanted[want])
	}
	return nil
}

func (s *Scanner) passScalar(f *Form, encode bool) error {
	text, err := s.Scalar()
	switch {
	case err != nil || !encode:
	case s.options.Untyped && text[0] == 't':
		f.buf = append(f.buf, '1')
	case s.options.Untyped && text[0] == 'f':
		f.buf = append(f.buf, '0')
	default:
		f.Scalar(text)
	}
	return err
}
