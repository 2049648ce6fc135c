// Package numeral finds the numbers in a line, a cell or a string, for the place "every".
//
// It errs towards text, which is compared exactly. Digits are text inside a word, a version,
// a date, a time of day or a digest, and so is an integer with a leading zero.
package numeral

import (
	"bytes"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/rule/decimal"
)

// A Span is text[Start:End].
type Span struct{ Start, End int }

// Append appends the numbers of a text, in order.
func Append(dst []Span, text []byte) []Span {
	for at := 0; at < len(text); {
		end := runEnd(text, at)
		if end == at {
			at++
			continue
		}
		dst, at = appendRun(dst, text, at, end), end
	}
	return dst
}

// AppendInCell is Append for a cell. If comma is set, a cell may be one number with a decimal comma.
func AppendInCell(dst []Span, cell []byte, comma bool) []Span {
	if comma && bytes.IndexByte(cell, ',') >= 0 {
		number := bytes.Trim(cell, " ")
		if decimal.Valid(bytes.Replace(number, []byte(","), []byte("."), 1)) && number[0] != ',' && number[len(number)-1] != ',' {
			start := len(cell) - len(bytes.TrimLeft(cell, " "))
			return append(dst, Span{start, start + len(number)})
		}
	}
	return Append(dst, cell)
}

func isDigit(c byte) bool  { return c-'0' <= 9 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isSign(c byte) bool   { return c == '-' || c == '+' }

// letterSize returns the size of the letter that text starts with, or 0. Scripts that
// put no spaces around numbers have no letters here, and a byte that is not UTF-8 is one.
func letterSize(text []byte) int {
	if text[0] < utf8.RuneSelf {
		if isLetter(text[0]) {
			return 1
		}
		return 0
	}
	r, size := utf8.DecodeRune(text)
	if r == utf8.RuneError || r == 'µ' || unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic, unicode.Mn) {
		return size
	}
	return 0
}

// runEnd returns the end of the run of letters, digits and the marks . _ # that starts at an offset.
// A sign before a digit joins two such runs.
func runEnd(text []byte, start int) int {
	at := start
	for at < len(text) {
		c := text[at]
		switch {
		case isDigit(c) || isLetter(c) || c == '.' || c == '_' || c == '#':
			at++
		case isSign(c) && at > start && at+1 < len(text) && isDigit(text[at+1]):
			at++
		case c < utf8.RuneSelf:
			return at
		default:
			size := letterSize(text[at:])
			if size == 0 && at == start { // Its later bytes must not pass for letters.
				_, size = utf8.DecodeRune(text[at:])
				return at + size
			}
			if size == 0 {
				return at
			}
			at += size
		}
	}
	return at
}

// appendRun appends the numbers of a run, if it is nothing but numbers, as 0.5, 0.5-0.7 and 1.5+2.5j are.
func appendRun(dst []Span, text []byte, start, runEnd int) []Span {
	if dots := runEnd - start - len(bytes.TrimLeft(text[start:runEnd], ".")); dots > 1 {
		start += dots
	} else if start > 0 && isSign(text[start-1]) {
		start--
	}
	end := start + len(bytes.TrimRight(text[start:runEnd], "."))
	if start == end || endsTimeOfDay(text[:start]) {
		return dst
	}
	first, parts, integers := len(dst), 0, 0
	for at := start; at < end; parts++ {
		size, integer := numberSize(text[at:end])
		rest := text[at+size : end]
		switch {
		case size == 0, !integer && size >= shortestDigest && !hasPointOrSign(text[at:at+size]):
			return dst[:first]
		case len(rest) == 0 && integer && runEnd == end+1 && isPoint(text, at, end):
			size++
		case len(rest) > 0 && !isSign(rest[0]):
			if !hasPointOrSign(text[at:at+size]) || !isUnit(rest) {
				return dst[:first]
			}
			end = at + size
		}
		if integer {
			integers++
		}
		if !integer || !hasLeadingZero(text[at:at+size]) {
			dst = append(dst, Span{at, at + size})
		}
		at += size
	}
	if parts > 2 && integers == parts { // a date
		return dst[:first]
	}
	return dst
}

// shortestDigest is the length from which digits around an e, as in 550e840, are taken for a digest.
const shortestDigest = 7

// hasPointOrSign reports whether a number is written so that it cannot be a word.
func hasPointOrSign(number []byte) bool { return bytes.ContainsAny(number[1:], ".-+") }

func digitsEnd(text []byte, at int) int {
	for at < len(text) && isDigit(text[at]) {
		at++
	}
	return at
}

// numberSize returns the size of the number that text starts with, or 0.
func numberSize(text []byte) (size int, integer bool) {
	start := 0
	if isSign(text[0]) {
		start++
	}
	whole := digitsEnd(text, start)
	size = whole
	if size < len(text) && text[size] == '.' {
		size = digitsEnd(text, size+1)
	}
	if whole == start && size <= start+1 {
		return 0, false
	}
	if size+1 < len(text) {
		letter, digits := text[size]|0x20, size+1
		if isSign(text[digits]) {
			digits++
		}
		fortran := letter == 'd' && size > whole && digits > size+1
		if end := digitsEnd(text, digits); end > digits && (letter == 'e' || fortran) {
			size = end
		}
	}
	return size, size == whole
}

func hasLeadingZero(integer []byte) bool {
	if isSign(integer[0]) {
		integer = integer[1:]
	}
	return len(integer) > 1 && integer[0] == '0' && integer[1] != '.'
}

// isUnit reports whether text is only letters, as the end of 12.5ms is.
func isUnit(text []byte) bool {
	for len(text) > 0 {
		size := letterSize(text)
		if size == 0 {
			return false
		}
		text = text[size:]
	}
	return true
}

// endsTimeOfDay reports whether text ends with hours and minutes, so that seconds follow.
func endsTimeOfDay(text []byte) bool {
	n := len(text)
	return n >= 5 && text[n-1] == ':' && isDigit(text[n-2]) && isDigit(text[n-3]) && text[n-4] == ':' && isDigit(text[n-5])
}

// isPoint reports whether the dot after an integer is its decimal point, as in NumPy's [1. 2.], and ends no sentence.
func isPoint(text []byte, start, dot int) bool {
	after := bytes.TrimLeft(text[dot+1:], " ")
	if len(after) > 0 {
		return isDigit(after[0]) || strings.IndexByte("-]),;\t", after[0]) >= 0
	}
	before := bytes.TrimRight(text[:start], " \t")
	return len(before) == 0 || isDigit(before[len(before)-1]) || strings.IndexByte(".,[", before[len(before)-1]) >= 0
}

// Plain returns a number as package decimal reads it: without spaces around it, a decimal comma or Fortran's D.
func Plain(number []byte) []byte {
	number = bytes.Trim(number, " ")
	for i, c := range number {
		switch c {
		case ',':
			number = slices.Clone(number)
			number[i] = '.'
		case 'd', 'D':
			number = slices.Clone(number)
			number[i] = 'e'
		}
	}
	return number
}

// IsInteger reports whether a Plain number is written with no fraction and no exponent.
func IsInteger(number []byte) bool {
	rest := number[digitsEnd(number, min(1, len(number))):]
	return len(number) > 0 && number[0] != '.' && (len(rest) == 0 || string(rest) == ".")
}

// IsMissing reports whether text is how programs write a missing value or an infinity.
func IsMissing(text []byte) bool {
	if len(text) > len(" +infinity ") {
		return false
	}
	switch strings.TrimLeft(strings.ToLower(strings.Trim(string(text), " ")), "+-") {
	case "", "na", "nan", "n/a", "#n/a", "<na>", "null", "none", "missing", "inf", "infinity", ".":
		return true
	}
	return false
}
