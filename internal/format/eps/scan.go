package eps

import (
	"bytes"
	"encoding/hex"
	"strconv"
	"strings"
)

// A value is a float64, a bool, nil, or one of the types below.
type value = any

type (
	name       string // a literal name, as in /x
	word       string // a name that is carried out
	text       string
	array      []value
	procedure  []value
	dictionary map[name]value
	// A mark is what [ leaves on the stack.
	mark struct{}
)

// A scanner reads the tokens of a program.
type scanner struct{ rest []byte }

const spaces = " \t\r\n\f\x00"

// next returns false at the end. A token that is damaged becomes a word that no program defines.
func (s *scanner) next(depth int) (_ value, ok bool) {
	for s.rest = bytes.TrimLeft(s.rest, spaces); starts(s.rest, "%"); s.rest = bytes.TrimLeft(s.rest, spaces) {
		s.until("\r\n\f", 0)
	}
	if len(s.rest) == 0 {
		return nil, false
	}
	switch first := s.rest[0]; {
	case starts(s.rest, "<<"), starts(s.rest, ">>"):
		return word(s.take(2)), true
	case first == '{':
		return s.procedure(depth), true
	case first == '(':
		return s.literal(), true
	case first == '<':
		digits := bytes.Join(bytes.Fields(s.until(">", 1)[1:]), nil)
		decoded, err := hex.AppendDecode(nil, digits)
		if s.take(1); err != nil {
			return word("<"), true
		}
		return text(decoded), true
	case strings.IndexByte("[]})>", first) >= 0:
		return word(s.take(1)), true
	}
	token := string(s.until(spaces+"()<>[]{}/%", 1))
	if token[0] == '/' {
		return name(token[1:]), true
	} else if token[0] <= '9' {
		if number, err := strconv.ParseFloat(token, 64); err == nil {
			return number, true
		}
	}
	return word(token), true
}

func (s *scanner) take(n int) (taken []byte) {
	n = min(n, len(s.rest))
	taken, s.rest = s.rest[:n], s.rest[n:]
	return taken
}

// until takes at least some bytes, and then all before the first of some characters.
func (s *scanner) until(characters string, least int) []byte {
	if end := bytes.IndexAny(s.rest[least:], characters); end >= 0 {
		return s.take(least + end)
	}
	return s.take(len(s.rest))
}

func (s *scanner) procedure(depth int) value {
	s.take(1)
	body := procedure{}
	for depth < deepest {
		token, ok := s.next(depth + 1)
		if w, _ := token.(word); w == "}" {
			return body
		} else if !ok {
			break
		}
		body = append(body, token)
	}
	s.rest = nil
	return word("{")
}

func (s *scanner) literal() value {
	var decoded []byte
	s.take(1)
	for open := 1; len(s.rest) > 0; {
		c := s.take(1)[0]
		switch c {
		case '\\':
			decoded = append(decoded, s.escape()...)
			continue
		case '(':
			open++
		case ')':
			open--
		}
		if open == 0 {
			return text(decoded)
		}
		decoded = append(decoded, c)
	}
	return word("(")
}

func (s *scanner) escape() []byte {
	start := s.rest[:min(3, len(s.rest))]
	if digits := len(start) - len(bytes.TrimLeft(start, "01234567")); digits > 0 {
		code, _ := strconv.ParseUint(string(s.take(digits)), 8, 16)
		return []byte{byte(code)}
	}
	c := string(s.take(1))
	return []byte(strings.NewReplacer("n", "\n", "r", "\r", "t", "\t", "\n", "", "\r", "").Replace(c))
}
