package decimal

import (
	"encoding/binary"
	"math"
	"math/bits"
	"strconv"
)

// A Short is a number of at most 19 significant digits and of ordinary size: ±digits × 10^exponent.
// It has no more than four fields, so that the compiler keeps it in registers.
type Short struct {
	digits   uint64
	exponent int
	negative bool
	Spelling Spelling
}

// A Spelling says how a Short is written.
type Spelling uint8

// The spellings.
const (
	Integer      Spelling = iota // as 12
	WithPoint                    // as 1.2 or 1.2e3
	OnlyExponent                 // as 12e3
)

const (
	shortDigits = 19
	// maxExponent keeps a Short, and the distance between two, far from where floats lose precision.
	maxExponent = 280
)

var (
	powers      [shortDigits + 1]uint64
	floatPowers [2*maxExponent + 1]float64
)

func init() {
	for i, power := 0, uint64(1); i < len(powers); i, power = i+1, power*10 {
		powers[i] = power
	}
	for i := range floatPowers {
		floatPowers[i] = math.Pow10(i - maxExponent)
	}
}

// ScanShort reads the number that text starts with, and returns its size. That is 0 unless
// the number is written as JSON writes them, and is a Short.
func ScanShort(text []byte) (s Short, size int) {
	if len(text) == 0 {
		return s, 0
	}
	// Signs come at random, so this is written to need no branch.
	at := 0
	s.negative = text[0] == '-'
	if s.negative {
		at = 1
	}
	start := at
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		s.digits = s.digits*10 + uint64(text[at]-'0')
	}
	count := at - start
	if count == 0 || count > 1 && text[start] == '0' {
		return s, 0
	}
	if at < len(text) && text[at] == '.' {
		at++
		start = at
		s.digits, at = scanDigits(text, at, s.digits)
		if at == start {
			return s, 0
		}
		count, s.exponent, s.Spelling = count+at-start, start-at, WithPoint
	}
	if count > shortDigits && count-leadingZeros(text[:at]) > shortDigits {
		return s, 0
	}
	if at < len(text) && text[at]|0x20 == 'e' {
		var exponent int
		exponent, at = scanExponent(text, at+1)
		s.exponent += exponent
		if s.Spelling == Integer {
			s.Spelling = OnlyExponent
		}
	}
	if s.exponent < -maxExponent || s.exponent > maxExponent {
		return s, 0
	}
	return s, at
}

// scanDigits adds the digits at an offset to a value, eight at a time. The value may wrap around.
func scanDigits(text []byte, at int, value uint64) (uint64, int) {
	const zeros, ones = 0x3030303030303030, 0x0101010101010101
	// A byte that is no digit is above 9 here, and so has a bit in its upper half, at least once 6 is added.
	nonDigits := func(word uint64) uint64 { return (word | (word + 6*ones)) & (0xF0 * ones) }
	if at+24 <= len(text) {
		// A double has 15 to 17 digits, at random, so 8 to 23 digits are taken without a branch on their number.
		three := (*[24]byte)(text[at:])
		first, second := binary.LittleEndian.Uint64(three[:])^zeros, binary.LittleEndian.Uint64(three[8:])^zeros
		third := binary.LittleEndian.Uint64(three[16:]) ^ zeros
		if after := nonDigits(third); nonDigits(first) == 0 && after != 0 {
			n := bits.TrailingZeros64(nonDigits(second)) / 8
			m := bits.TrailingZeros64(after) / 8 * (n / 8)
			value = (value*1e8+eightDigits(first))*powers[n] + firstDigits(second, n)
			return value*powers[m] + firstDigits(third, m), at + 8 + n + m
		}
	}
	for at+8 <= len(text) {
		word := binary.LittleEndian.Uint64(text[at:]) ^ zeros
		others := nonDigits(word)
		if others == 0 {
			value, at = value*1e8+eightDigits(word), at+8
			continue
		}
		n := bits.TrailingZeros64(others) / 8
		return value*powers[n] + firstDigits(word, n), at + n
	}
	for ; at < len(text) && text[at]-'0' <= 9; at++ {
		value = value*10 + uint64(text[at]-'0')
	}
	return value, at
}

// eightDigits joins the digits in the bytes of a word, the lowest byte first: into pairs, fours and then all.
func eightDigits(word uint64) uint64 {
	word = (word * (10<<8 + 1) >> 8) & 0x00FF00FF00FF00FF
	word = (word * (100<<16 + 1) >> 16) & 0x0000FFFF0000FFFF
	return word * (10000<<32 + 1) >> 32
}

// firstDigits joins the first n of them, for n from 0 to 8.
func firstDigits(word uint64, n int) uint64 {
	half := uint(32-4*n) % 64
	return eightDigits(word << half << half)
}

func leadingZeros(mantissa []byte) (n int) {
	for _, c := range mantissa {
		if c > '0' {
			break
		}
		if c == '0' {
			n++
		}
	}
	return n
}

// scanExponent returns the end 0 unless there is an exponent of a few digits at the offset.
func scanExponent(text []byte, at int) (exponent, end int) {
	sign := 1
	if at < len(text) && (text[at] == '-' || text[at] == '+') {
		if text[at] == '-' {
			sign = -1
		}
		at++
	}
	for end = at; end < len(text) && text[end]-'0' <= 9; end++ {
		exponent = exponent*10 + int(text[end]-'0')
	}
	if end == at || end > at+4 {
		return 0, 0
	}
	return sign * exponent, end
}

func (s Short) size() float64 { return float64(s.digits) * floatPowers[s.exponent+maxExponent] }

// Distance is the package's Distance, from the reference s.
func (s Short) Distance(candidate Short) (distance, size float64) {
	size = s.size()
	if s.negative != candidate.negative {
		return size + candidate.size(), size
	}
	// The digits are subtracted as integers, so that nothing is lost where they nearly cancel.
	finer := min(s.exponent, candidate.exponent)
	if shift, otherShift := s.exponent-finer, candidate.exponent-finer; shift+otherShift <= shortDigits {
		high, a := bits.Mul64(s.digits, powers[shift])
		otherHigh, b := bits.Mul64(candidate.digits, powers[otherShift])
		if difference, borrow := bits.Sub64(a, b, 0); high|otherHigh == 0 {
			return Short{digits: (difference ^ -borrow) + borrow, exponent: finer}.size(), size
		}
	}
	// One is nearly twice the other, or more, or is zero.
	return math.Abs(size - candidate.size()), size
}

// Distance returns |candidate − reference| and |reference| for two valid numbers, each right to 14 digits
// however close they are. Both are NaN if a number is too large or too small for that.
func Distance(reference, candidate []byte) (distance, size float64) {
	a, n := ScanShort(reference)
	b, m := ScanShort(candidate)
	if n > 0 && m > 0 && n == len(reference) && m == len(candidate) {
		return a.Distance(b)
	}
	r, c := digitsOf(reference), digitsOf(candidate)
	if r.point == outOfRange || c.point == outOfRange {
		return math.NaN(), math.NaN()
	}
	size = r.distance(digits{})
	if r.negative != c.negative {
		return size + c.distance(digits{}), size
	}
	return r.distance(c), size
}

// digits is ±0.headtail × 10^point.
type digits struct {
	head, tail []byte
	point      int
	negative   bool
}

const outOfRange = math.MaxInt

func digitsOf(text []byte) digits {
	p, _ := split(text)
	head, tail, point := p.significant()
	exponent, small := smallExponent(p.exponent)
	if len(head)+len(tail) == 0 {
		return digits{}
	}
	if exponent += int64(point); !small || exponent < -maxExponent || exponent > maxExponent {
		return digits{point: outOfRange}
	}
	return digits{head, tail, int(exponent), p.negative}
}

func (d digits) count() int { return len(d.head) + len(d.tail) }

// at returns the digit that is worth 10^power.
func (d digits) at(power int) int64 {
	switch i := d.point - 1 - power; {
	case i < 0 || i >= d.count():
		return 0
	case i < len(d.head):
		return int64(d.head[i] - '0')
	default:
		return int64(d.tail[i-len(d.head)] - '0')
	}
}

// distance subtracts digit by digit from the top, until it has enough of them. It ignores the signs.
func (d digits) distance(other digits) float64 {
	if d.count() == 0 {
		d.point = other.point
	} else if other.count() == 0 {
		other.point = d.point
	}
	power, last := max(d.point, other.point), min(d.point-d.count(), other.point-other.count())
	var difference int64
	for power > last && difference < 1e17 && difference > -1e17 {
		power--
		difference = difference*10 + d.at(power) - other.at(power)
	}
	if difference == 0 {
		return 0
	}
	if power < -maxExponent {
		return math.NaN()
	}
	return math.Abs(float64(difference)) * floatPowers[power+maxExponent]
}

// RoughDistance is Distance for reports. Where that has no answer, it gives one that is finite.
func RoughDistance(reference, candidate []byte) (distance, size float64) {
	distance, size = Distance(reference, candidate)
	if !math.IsNaN(distance + size) {
		return distance, size
	}
	var d Deviation
	d.Add(reference, candidate)
	// A number that is out of range is parsed as zero or an infinity.
	distance, _ = strconv.ParseFloat(d.String(), 64)
	size, _ = strconv.ParseFloat(string(reference), 64)
	return min(distance, math.MaxFloat64), min(math.Abs(size), math.MaxFloat64)
}

// margin is how far from the bound, as a share of it, floats may decide. It is far above their own error.
const margin = 1e-12

// tiny covers the error of floats that are too small to keep their precision.
const tiny = 1e-305

// Inner returns a bound a little inside the tolerance: a pair is surely admitted if
// distance ≤ abs + rel × size, worked out in floats, and that bound is finite. Both may be NaN.
func (t *Tolerance) Inner() (abs, rel float64) {
	return t.absFloat*(1-margin) - tiny, t.relFloat * (1 - margin)
}

// Decide judges a pair by its distance and size, which must be right to 14 digits. Near the bound it is not sure.
func (t *Tolerance) Decide(distance, size float64) (admits, sure bool) {
	bound := t.absFloat + t.relFloat*size
	slack := bound - distance
	return distance == 0 || slack >= 0, distance == 0 || math.Abs(slack) > margin*(bound+distance)+tiny
}
