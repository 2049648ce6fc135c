// Package decimal handles numbers written in decimal, exactly and at any length.
// No operation costs more for a large exponent than for a small one.
package decimal

import (
	"bytes"
	"strconv"
)

// parts are the pieces of a number's text.
type parts struct {
	negative        bool
	whole, fraction []byte
	exponent        []byte // with its sign, if it has one
}

func split(text []byte) (p parts, ok bool) {
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		p.negative, text = text[0] == '-', text[1:]
	}
	p.whole, text = cutDigits(text)
	if len(text) > 0 && text[0] == '.' {
		p.fraction, text = cutDigits(text[1:])
	}
	if len(p.whole)+len(p.fraction) == 0 {
		return p, false
	}
	if len(text) == 0 {
		return p, true
	}
	if text[0]|0x20 != 'e' {
		return p, false
	}
	p.exponent, text = text[1:], text[1:]
	if len(text) > 0 && (text[0] == '-' || text[0] == '+') {
		text = text[1:]
	}
	digits, rest := cutDigits(text)
	return p, len(digits) > 0 && len(rest) == 0
}

func cutDigits(text []byte) (digits, rest []byte) {
	n := 0
	for n < len(text) && text[n]-'0' <= 9 {
		n++
	}
	return text[:n], text[n:]
}

// significant returns the digits without zeros at either end, as the two runs
// that they are written in, and how many of them precede the point.
func (p parts) significant() (head, tail []byte, point int) {
	head, tail = trimLeadingZeros(p.whole), p.fraction
	point = len(head)
	if point == 0 {
		tail = trimLeadingZeros(tail)
		point = len(tail) - len(p.fraction)
	}
	tail = trimTrailingZeros(tail)
	if len(tail) == 0 {
		head = trimTrailingZeros(head)
	}
	return head, tail, point
}

func trimLeadingZeros(digits []byte) []byte {
	for len(digits) > 0 && digits[0] == '0' {
		digits = digits[1:]
	}
	return digits
}

func trimTrailingZeros(digits []byte) []byte {
	for len(digits) > 0 && digits[len(digits)-1] == '0' {
		digits = digits[:len(digits)-1]
	}
	return digits
}

// Valid reports whether text is a finite number as programs print them: a JSON
// number, or one with a plus sign, leading zeros, or no digit on one side of the point.
func Valid(text []byte) bool {
	_, ok := split(text)
	return ok
}

// Negative reports whether a valid number is below zero.
func Negative(text []byte) bool {
	p, _ := split(text)
	head, tail, _ := p.significant()
	return p.negative && len(head)+len(tail) > 0
}

// PlainWidth is how far the point may be from the first digit in a canonical
// form without an exponent.
const PlainWidth = 40

// AppendCanonical appends the one spelling of a valid number's value. That is a
// JSON number with a point or an exponent, such as 1.0, 0.025 or 1.5e300.
func AppendCanonical(dst, text []byte) []byte {
	p, _ := split(text)
	head, tail, point := p.significant()
	if len(head)+len(tail) == 0 {
		return append(dst, "0.0"...)
	}
	if p.negative {
		dst = append(dst, '-')
	}
	var room [48]byte
	digits := append(append(room[:0], head...), tail...)
	exponent, small := smallExponent(p.exponent)
	if !small {
		return appendShifted(appendMantissa(dst, digits), p.exponent, point-1)
	}
	at := exponent + int64(point)
	if at < -PlainWidth || at > PlainWidth {
		return strconv.AppendInt(appendMantissa(dst, digits), at-1, 10)
	}
	return appendPlain(dst, digits, int(at))
}

func appendMantissa(dst, digits []byte) []byte {
	dst = append(dst, digits[0])
	if len(digits) > 1 {
		dst = append(append(dst, '.'), digits[1:]...)
	}
	return append(dst, 'e')
}

func appendPlain(dst, digits []byte, point int) []byte {
	const zeros = "0000000000000000000000000000000000000000"
	switch {
	case point <= 0:
		return append(append(append(dst, "0."...), zeros[:-point]...), digits...)
	case point >= len(digits):
		return append(append(append(dst, digits...), zeros[:point-len(digits)]...), ".0"...)
	}
	return append(append(append(dst, digits[:point]...), '.'), digits[point:]...)
}

func magnitude(exponent []byte) (digits []byte, negative bool) {
	return trimLeadingZeros(bytes.TrimLeft(exponent, "+-")), len(exponent) > 0 && exponent[0] == '-'
}

func smallExponent(exponent []byte) (value int64, ok bool) {
	digits, negative := magnitude(exponent)
	if len(digits) > 18 {
		return 0, false
	}
	for _, digit := range digits {
		value = value*10 + int64(digit-'0')
	}
	if negative {
		value = -value
	}
	return value, true
}

// appendShifted adds shift to an exponent that is far larger, digit by digit,
// since converting a long text to a big.Int takes more than linear time.
func appendShifted(dst, exponent []byte, shift int) []byte {
	digits, negative := magnitude(exponent)
	if negative {
		dst, shift = append(dst, '-'), -shift
	}
	sum := append([]byte{'0'}, digits...)
	for i := len(sum) - 1; shift != 0; i-- {
		shift += int(sum[i] - '0')
		digit := (shift%10 + 10) % 10
		sum[i], shift = byte('0'+digit), (shift-digit)/10
	}
	return append(dst, trimLeadingZeros(sum)...)
}

// Equal reports whether two texts are valid numbers of the same value.
func Equal(a, b []byte) bool {
	return Valid(a) && Valid(b) && bytes.Equal(AppendCanonical(nil, a), AppendCanonical(nil, b))
}
