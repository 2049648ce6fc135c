package strictjson

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"math/bits"
	"unicode/utf16"
	"unicode/utf8"
)

// Scalar reads a value that is neither an array nor an object, and returns it
// as written. The text is valid until the Scanner is used again.
func (s *Scanner) Scalar() ([]byte, error) {
	kind, err := s.Peek()
	if err != nil {
		return nil, err
	}
	var n int
	switch kind {
	case String:
		n, err = s.stringLength()
	case Array, Object:
		err = s.unexpected("a single value")
	default:
		n, err = s.wordLength()
		if err == nil {
			err = s.checkWord(s.buf[s.pos : s.pos+n])
		}
	}
	if err != nil {
		return nil, err
	}
	s.pos += n
	return s.buf[s.pos-n : s.pos], nil
}

// wordLength measures a number or literal, with any letters that stick to it.
func (in *input) wordLength() (int, error) {
	for n := 0; ; {
		for _, c := range in.buf[in.pos+n:] {
			if c-'0' > 9 && (c|0x20)-'a' > 25 && c != '.' && c != '-' && c != '+' {
				return n, nil
			}
			n++
		}
		if more, err := in.fill(); !more {
			return n, err
		}
	}
}

func (in *input) checkWord(word []byte) error {
	switch string(word) {
	case "true", "false", "null":
		return nil
	case "NaN", "Infinity", "-Infinity":
		if in.options.NaN {
			return nil
		}
		format := "json+nan"
		if in.options.Lines {
			format = "jsonl+nan"
		}
		return in.errorAt(in.pos, fmt.Sprintf("%s is not a finite number; to admit it, give the file the format %q", word, format))
	}
	if isNumber(word) {
		return nil
	}
	return in.errorAt(in.pos, fmt.Sprintf("%.40q is not a JSON value", word))
}

func isNumber(word []byte) bool {
	i := 0
	if word[0] == '-' {
		i++
	}
	end := digitsEnd(word, i)
	if end == i || word[i] == '0' && end > i+1 {
		return false
	}
	if end < len(word) && word[end] == '.' {
		i = end + 1
		end = digitsEnd(word, i)
		if end == i {
			return false
		}
	}
	if end < len(word) && word[end]|0x20 == 'e' {
		i = end + 1
		if i < len(word) && (word[i] == '-' || word[i] == '+') {
			i++
		}
		end = digitsEnd(word, i)
		if end == i {
			return false
		}
	}
	return end == len(word)
}

func digitsEnd(buf []byte, i int) int {
	for uint(i) < uint(len(buf)) && buf[i]-'0' <= 9 {
		i++
	}
	return i
}

// special marks, in its lowest set bit, the first of eight bytes that is a
// quote, a backslash, a control character or not ASCII.
func special(word uint64) uint64 {
	const ones = 0x0101010101010101
	quotes, backslashes := word^(ones*'"'), word^(ones*'\\')
	return ((quotes - ones) | (backslashes - ones) | (word - ones*' ') | word) & (ones * 0x80)
}

// plainEnd returns the index of the first special byte from i on. Near the end
// of buf it may stop short of one.
func plainEnd(buf []byte, i int) int {
	for ; i+8 <= len(buf); i += 8 {
		if found := special(binary.LittleEndian.Uint64(buf[i:])); found != 0 {
			return i + bits.TrailingZeros64(found)/8
		}
	}
	return i
}

// stringLength checks the string at pos, and returns its length with both quotes.
func (in *input) stringLength() (int, error) {
	const longestEscape = len(`\u0000`)
	for n := 1; ; {
		n = plainEnd(in.buf, in.pos+n) - in.pos
		if len(in.buf)-in.pos < n+longestEscape {
			if err := in.need(n + longestEscape); err != nil {
				return 0, err
			}
		}
		rest := in.buf[in.pos+n:]
		if len(rest) == 0 {
			return 0, in.errorAt(in.pos, "the file ends inside a string")
		}
		size := 1
		switch c := rest[0]; {
		case c == '"':
			return n + 1, nil
		case c == '\\':
			size = escapeLength(rest)
			if size == 0 {
				return 0, in.errorAt(in.pos+n, "invalid escape in a string; a backslash is written twice")
			}
		case c < ' ':
			return 0, in.errorAt(in.pos+n, fmt.Sprintf("unescaped control character %q in a string", c))
		case c >= utf8.RuneSelf:
			_, size = utf8.DecodeRune(rest)
			if size == 1 {
				return 0, in.errorAt(in.pos+n, fmt.Sprintf("invalid UTF-8 (the byte 0x%02x) in a string; save the file as UTF-8", c))
			}
		}
		n += size
	}
}

var escapes = [256]byte{'"': '"', '\\': '\\', '/': '/', 'b': '\b', 'f': '\f', 'n': '\n', 'r': '\r', 't': '\t'}

func escapeLength(text []byte) int {
	switch {
	case len(text) > 1 && escapes[text[1]] != 0:
		return 2
	case codeUnit(text) >= 0:
		return 6
	}
	return 0
}

// codeUnit returns the value of the \u escape that text starts with, or -1.
func codeUnit(text []byte) rune {
	if len(text) < 6 || text[0] != '\\' || text[1] != 'u' {
		return -1
	}
	var unit rune
	for _, c := range text[2:6] {
		switch {
		case c-'0' <= 9:
			unit = unit<<4 | rune(c-'0')
		case (c|0x20)-'a' <= 5:
			unit = unit<<4 | rune((c|0x20)-'a'+10)
		default:
			return -1
		}
	}
	return unit
}

// AppendText appends the text of a string that a Scanner returned. A lone
// surrogate takes the three bytes that WTF-8 gives it, which no character has.
func AppendText(dst, quoted []byte) []byte { return appendUnescaped(dst, quoted, false) }

func appendUnescaped(dst, quoted []byte, keepDelimiters bool) []byte {
	for rest := quoted[1 : len(quoted)-1]; ; {
		at := bytes.IndexByte(rest, '\\')
		if at < 0 {
			return append(dst, rest...)
		}
		dst, rest = append(dst, rest[:at]...), rest[at:]
		r, size := rune(escapes[rest[1]]), 2
		if rest[1] == 'u' {
			r, size = codeUnit(rest), 6
			if pair := utf16.DecodeRune(r, codeUnit(rest[6:])); pair != utf8.RuneError {
				r, size = pair, 12
			}
		}
		rest = rest[size:]
		switch {
		case keepDelimiters && (r == '"' || r == '\\'):
			dst = append(dst, '\\', byte(r))
		case utf16.IsSurrogate(r):
			dst = append(dst, 0xED, 0x80|byte(r>>6)&0x3F, 0x80|byte(r)&0x3F)
		default:
			dst = utf8.AppendRune(dst, r)
		}
	}
}

// AppendQuoted appends text as a JSON string. It is the reverse of AppendText.
func AppendQuoted(dst, text []byte) []byte {
	dst = append(dst, '"')
	for i := 0; i < len(text); i++ {
		switch c := text[i]; {
		case c == '"' || c == '\\':
			dst = append(dst, '\\', c)
		case c == '\n':
			dst = append(dst, `\n`...)
		case c < ' ':
			dst = fmt.Appendf(dst, `\u%04x`, c)
		case c == 0xED && i+2 < len(text) && text[i+1] >= 0xA0:
			dst = fmt.Appendf(dst, `\u%04x`, 0xD000|rune(text[i+1]&0x3F)<<6|rune(text[i+2]&0x3F))
			i += 2
		default:
			dst = append(dst, c)
		}
	}
	return append(dst, '"')
}
