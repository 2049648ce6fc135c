package pdf

import (
	"bytes"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format"
)

// An object is nil, a bool, or one of the types below.
type object = any

type (
	// A number is its digits as they are written, since a float would round them.
	number     string
	name       string
	text       string
	keyword    string
	array      []object
	dictionary map[name]object
	reference  struct{ number, generation int }
	stream     struct {
		dictionary
		stored []byte
	}
)

// maxNesting bounds arrays and dictionaries that are written inside each other.
const maxNesting = 100

// maxHeld bounds the values of one object, object stream or operation. Each takes about valueSize bytes of memory.
const maxHeld, valueSize = 1 << 21, 40

var errManyValues = fmt.Errorf("the number of values in an object of the PDF %w of %d", format.ErrTooLarge, maxHeld)

// A lexer reads the objects of a file or of a page's content.
type lexer struct {
	data []byte
	at   int
	// references says that "1 0 R" is one, which it never is in content.
	references bool
	// held counts the values that were read, and not let go.
	held int
}

func isSpace(c byte) bool {
	return c == ' ' || c == '\n' || c == '\r' || c == '\t' || c == '\f' || c == 0
}

func isRegular(c byte) bool { return !isSpace(c) && strings.IndexByte("()<>[]{}/%", c) < 0 }

func (l *lexer) skipSpace() {
	for inComment := false; l.at < len(l.data); l.at++ {
		c := l.data[l.at]
		inComment = c == '%' || inComment && c != '\n' && c != '\r'
		if !inComment && !isSpace(c) {
			return
		}
	}
}

// take passes over a token if it comes next.
func (l *lexer) take(token string) bool {
	l.skipSpace()
	if !bytes.HasPrefix(l.data[l.at:], []byte(token)) {
		return false
	}
	l.at += len(token)
	return true
}

func (l *lexer) word() []byte {
	start := l.at
	for l.at < len(l.data) && isRegular(l.data[l.at]) {
		l.at++
	}
	return l.data[start:l.at]
}

// integer reads a whole number from 0, or else stays where it is.
func (l *lexer) integer() (n int, ok bool) {
	start := l.at
	l.skipSpace()
	unsigned, err := strconv.ParseUint(string(l.word()), 10, strconv.IntSize-1)
	if err != nil {
		l.at = start
	}
	return int(unsigned), err == nil
}

// next returns io.EOF if nothing is left.
func (l *lexer) next() (object, error) {
	l.skipSpace()
	if l.at == len(l.data) {
		return nil, io.EOF
	}
	return l.object(0)
}

func (l *lexer) object(depth int) (object, error) {
	l.skipSpace()
	l.held++
	switch {
	case l.held > maxHeld:
		return nil, errManyValues
	case l.at == len(l.data):
		return nil, errors.New("it is cut short")
	case depth > maxNesting:
		return nil, fmt.Errorf("its values nest more than %d deep", maxNesting)
	case isRegular(l.data[l.at]):
		return l.bare(), nil
	case l.take("/"):
		return l.name(), nil
	case l.take("("):
		return l.literal()
	case l.take("<<"):
		return l.dictionary(depth)
	case l.take("<"):
		return l.hexadecimal()
	case l.take("["):
		list := array{}
		for !l.take("]") {
			element, err := l.object(depth + 1)
			if err != nil {
				return nil, err
			}
			list = append(list, element)
		}
		return list, nil
	}
	return nil, fmt.Errorf("%q is out of place", l.data[l.at])
}

func (l *lexer) bare() object {
	if start := l.at; l.references {
		if n, ok := l.integer(); ok {
			if generation, ok := l.integer(); ok && l.take("R") && len(l.word()) == 0 {
				return reference{n, generation}
			}
		}
		l.at = start
	}
	switch word := string(l.word()); {
	case isNumber(word):
		return number(word)
	case word == "true", word == "false":
		return word == "true"
	case word == "null":
		return nil
	default:
		return keyword(word)
	}
}

func isNumber(word string) bool {
	digits, points := 0, 0
	for i, c := range []byte(word) {
		switch {
		case c >= '0' && c <= '9':
			digits++
		case c == '.':
			points++
		case i > 0 || c != '+' && c != '-':
			return false
		}
	}
	return digits > 0 && points <= 1
}

func (l *lexer) name() name {
	var decoded []byte
	for word := l.word(); len(word) > 0; word = word[1:] {
		c := word[0]
		if c == '#' && len(word) >= 3 {
			if code, err := hex.DecodeString(string(word[1:3])); err == nil {
				c, word = code[0], word[2:]
			}
		}
		decoded = append(decoded, c)
	}
	return name(decoded)
}

func (l *lexer) dictionary(depth int) (object, error) {
	d := dictionary{}
	for !l.take(">>") {
		if !l.take("/") {
			return nil, errors.New("a dictionary lacks a key or its end")
		}
		key := l.name()
		value, err := l.object(depth + 1)
		if err != nil {
			return nil, err
		}
		// Writers do repeat keys, and readers differ on which counts. So each is kept.
		if earlier, repeated := d[key]; repeated {
			d[name(fmt.Sprintf("%s, before entry %d", key, len(d)))] = earlier
		}
		d[key] = value
	}
	return d, nil
}

func (l *lexer) hexadecimal() (object, error) {
	digits, _, closed := bytes.Cut(l.data[l.at:], []byte(">"))
	decoded, err := decodeHex(digits)
	if !closed || err != nil {
		return nil, errors.New("a string is not hexadecimal")
	}
	l.at += len(digits) + 1
	return text(decoded), nil
}

func decodeHex(digits []byte) ([]byte, error) {
	packed := bytes.Join(bytes.Fields(digits), nil)
	if len(packed)%2 == 1 {
		packed = append(packed, '0')
	}
	return hex.AppendDecode(nil, packed)
}

func (l *lexer) literal() (object, error) {
	var decoded []byte
	for open := 1; l.at < len(l.data); {
		c := l.data[l.at]
		l.at++
		switch c {
		case '\\':
			decoded = l.appendEscape(decoded)
			continue
		case '(':
			open++
		case ')':
			open--
		}
		if open == 0 {
			return text(decoded), nil
		}
		decoded = append(decoded, c)
	}
	return nil, errors.New("a string has no end")
}

func (l *lexer) appendEscape(decoded []byte) []byte {
	code, digits := byte(0), 0
	for ; digits < 3 && l.at < len(l.data) && l.data[l.at] >= '0' && l.data[l.at] <= '7'; digits++ {
		code, l.at = code<<3|(l.data[l.at]-'0'), l.at+1
	}
	if digits > 0 || l.at == len(l.data) {
		return append(decoded, code)
	}
	c := l.data[l.at]
	l.at++
	if c == '\r' && l.at < len(l.data) && l.data[l.at] == '\n' {
		l.at++
	}
	if c == '\r' || c == '\n' {
		return decoded
	}
	if i := strings.IndexByte("nrtbf", c); i >= 0 {
		c = "\n\r\t\b\f"[i]
	}
	return append(decoded, c)
}
