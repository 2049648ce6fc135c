package strictjson

import "bytes"

// Array reads an array. It calls element before each element, which must read it.
func (s *Scanner) Array(element func(index int) error) error {
	elements, err := s.Elements()
	for index := 0; err == nil; index++ {
		var more bool
		more, err = elements.Next()
		if !more {
			break
		}
		err = element(index)
	}
	return err
}

// Object reads an object. It calls member before each value, which must read
// it. The key is unescaped, and is valid until member returns. A duplicate key
// is refused only at the object's end.
func (s *Scanner) Object(member func(key []byte) error) error {
	if err := s.enter('{'); err != nil {
		return err
	}
	start, first := len(s.keys.buf), len(s.keys.members)
	var key []byte
	for index := 0; ; index++ {
		more, err := s.advance(index, '{', "',' or '}'")
		if err != nil {
			return err
		}
		if !more {
			return s.closeObject(&s.keys, start, first, false)
		}
		quoted, offset, err := s.key()
		if err != nil {
			return err
		}
		key = AppendText(key[:0], quoted)
		s.keys.addKey(quoted, offset)
		if err := s.expect(':', "':'"); err != nil {
			return err
		}
		if err := member(key); err != nil {
			return err
		}
	}
}

func (in *input) expect(want int, name string) error {
	c, err := in.nextInValue()
	if err != nil {
		return err
	}
	if c != want {
		return in.unexpected(name)
	}
	in.pos++
	return nil
}

func (s *Scanner) enter(opener int) error {
	s.depth++
	if s.depth > s.options.MaxDepth {
		return ErrDepth
	}
	return s.expect(opener, "an opening bracket")
}

// advance passes the comma before an item, or the bracket after the last.
func (s *Scanner) advance(index, opener int, separators string) (more bool, err error) {
	c, err := s.nextInValue()
	switch {
	case err != nil:
		return false, err
	case c == opener+2: // ']' and '}' are two above their openers
		s.pos, s.depth = s.pos+1, s.depth-1
		return false, nil
	case index == 0:
		return true, nil
	case c == ',':
		s.pos++
		return true, nil
	}
	return false, s.unexpected(separators)
}

func (s *Scanner) advanceLine(index int) (more bool, err error) {
	c, err := s.next(index == 0)
	if err == nil && index > 0 && c != endOfInput {
		if c != '\n' {
			return false, s.unexpected("the end of the line (LF or CRLF)")
		}
		c, err = s.next(true)
	}
	if err != nil || c == endOfInput {
		s.depth--
		return false, err
	}
	return true, nil
}

// Elements steps through an array for a caller that cannot use a callback, as
// when two arrays are read side by side.
type Elements struct {
	s     *Scanner
	lines bool
	index int
}

// Elements starts reading an array.
func (s *Scanner) Elements() (Elements, error) {
	if s.atLines() {
		s.depth++
		return Elements{s: s, lines: true}, nil
	}
	return Elements{s: s}, s.enter('[')
}

// Next reports whether another element follows, which the caller must then read.
func (e *Elements) Next() (bool, error) {
	e.index++
	if e.lines {
		return e.s.advanceLine(e.index - 1)
	}
	return e.s.advance(e.index-1, '[', "',' or ']'")
}

// Members steps through an object as Elements does through an array. It does not look
// for duplicate keys, so it is for a text that has been checked before.
type Members struct {
	s     *Scanner
	index int
}

// Members starts reading an object.
func (s *Scanner) Members() (Members, error) { return Members{s: s}, s.enter('{') }

// Next returns the next key, unescaped, unless the object ends. The caller must then read the value.
func (m *Members) Next() (key string, more bool, err error) {
	m.index++
	more, err = m.s.advance(m.index-1, '{', "',' or '}'")
	if !more {
		return "", false, err
	}
	quoted, _, err := m.s.key()
	if err != nil {
		return "", false, err
	}
	var room [64]byte
	key = string(AppendText(room[:0], quoted))
	return key, true, m.s.expect(':', "':'")
}

// Excerpt returns up to n bytes of the input between two marks, and goes to the second.
func (s *Scanner) Excerpt(from, to Mark, n int) ([]byte, error) {
	n = int(min(int64(n), to.Offset-from.Offset))
	if err := s.Seek(from); err != nil {
		return nil, err
	}
	if err := s.need(n); err != nil {
		return nil, err
	}
	text := bytes.Clone(s.buf[s.pos:min(len(s.buf), s.pos+n)])
	return text, s.Seek(to)
}

func (s *Scanner) key() (quoted []byte, offset int64, err error) {
	c, err := s.nextInValue()
	if err != nil {
		return nil, 0, err
	}
	if c != '"' {
		return nil, 0, s.unexpected("a key")
	}
	offset = s.Mark().Offset
	quoted, err = s.Scalar()
	return quoted, offset, err
}
