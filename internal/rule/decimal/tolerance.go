package decimal

import (
	"bytes"
	"fmt"
	"math"
	"math/big"
	"slices"
	"strconv"
)

// A term is coefficient × 10^exponent.
type term struct{ coefficient, exponent *big.Int }

func parseTerm(text []byte) term {
	p, _ := split(text)
	exponent, negative := magnitude(p.exponent)
	t := term{parseDigits(string(p.whole) + string(p.fraction)), parseDigits(string(exponent))}
	if p.negative {
		t.coefficient.Neg(t.coefficient)
	}
	if negative {
		t.exponent.Neg(t.exponent)
	}
	t.exponent.Sub(t.exponent, big.NewInt(int64(len(p.fraction))))
	return t
}

// parseDigits takes a long text by halves, as SetString needs quadratic time.
func parseDigits(digits string) *big.Int {
	const short = 2000
	if len(digits) <= short {
		n, _ := new(big.Int).SetString("0"+digits, 10)
		return n
	}
	low := len(digits) / 2
	n := new(big.Int).Exp(big.NewInt(5), big.NewInt(int64(low)), nil)
	n.Lsh(n.Mul(n, parseDigits(digits[:len(digits)-low])), uint(low))
	return n.Add(n, parseDigits(digits[len(digits)-low:]))
}

func (t term) negated() term { return term{new(big.Int).Neg(t.coefficient), t.exponent} }

// ceiling returns an n for which |t| < 10^n.
func (t term) ceiling() *big.Int {
	return new(big.Int).Add(t.exponent, big.NewInt(int64(t.coefficient.BitLen()/3+1)))
}

func (t term) plus(u term) term {
	if t.exponent.Cmp(u.exponent) < 0 {
		t, u = u, t
	}
	scaled := new(big.Int).Exp(big.NewInt(10), new(big.Int).Sub(t.exponent, u.exponent), nil)
	return term{scaled.Add(scaled.Mul(scaled, t.coefficient), u.coefficient), u.exponent}
}

// guardDigits is how far below a sum's last digit a term must be to be left out.
const guardDigits = 20

// leadingSum adds a few terms, largest first, and leaves out those too small to
// change the sign or the leading digits. So no gap of exponents is ever filled with zeros.
func leadingSum(terms ...term) term {
	terms = slices.DeleteFunc(terms, func(t term) bool { return t.coefficient.Sign() == 0 })
	slices.SortFunc(terms, func(a, b term) int { return b.ceiling().Cmp(a.ceiling()) })
	sum := term{new(big.Int), new(big.Int)}
	for _, t := range terms {
		switch {
		case sum.coefficient.Sign() == 0:
			sum = t
		case new(big.Int).Sub(sum.exponent, t.ceiling()).Cmp(big.NewInt(guardDigits)) > 0:
			return sum
		default:
			sum = sum.plus(t)
		}
	}
	return sum
}

// A Tolerance admits a candidate where |candidate − reference| ≤ abs + rel × |reference|.
type Tolerance struct {
	abs, rel           term
	absFloat, relFloat float64
}

// NewTolerance returns a Tolerance. An empty bound is zero.
func NewTolerance(abs, rel string) (*Tolerance, error) {
	bounds := [][]byte{[]byte(abs), []byte(rel)}
	for i, bound := range bounds {
		if len(bound) == 0 {
			bounds[i] = []byte("0")
		} else if !Valid(bound) || Negative(bound) {
			return nil, fmt.Errorf("the tolerance %q is not a number of at least 0", bound)
		}
	}
	return &Tolerance{parseTerm(bounds[0]), parseTerm(bounds[1]), approximate(bounds[0]), approximate(bounds[1])}, nil
}

// approximate returns the nearest float64, or NaN outside the range in which
// sums and products of two keep their relative precision.
func approximate(text []byte) float64 {
	if len(text) > 400 {
		return math.NaN()
	}
	f, err := strconv.ParseFloat(string(text), 64)
	if size := math.Abs(f); err == nil && size > 1e-140 && size < 1e140 {
		return f
	}
	p, _ := split(text)
	if head, tail, _ := p.significant(); len(head)+len(tail) == 0 {
		return 0
	}
	return math.NaN()
}

// Admits decides exactly whether two valid numbers are close enough.
func (t *Tolerance) Admits(reference, candidate []byte) bool {
	if bytes.Equal(reference, candidate) {
		return true
	}
	if admits, sure := t.Decide(Distance(reference, candidate)); sure {
		return admits
	}
	return t.admitsExactly(reference, candidate)
}

func (t *Tolerance) admitsExactly(reference, candidate []byte) bool {
	r, c := parseTerm(reference), parseTerm(candidate)
	relative := term{new(big.Int).Mul(t.rel.coefficient, r.coefficient), new(big.Int).Add(t.rel.exponent, r.exponent)}
	relative.coefficient.Abs(relative.coefficient)
	return leadingSum(t.abs, relative, r, c.negated()).coefficient.Sign() >= 0 &&
		leadingSum(t.abs, relative, c, r.negated()).coefficient.Sign() >= 0
}

// A Deviation is the largest distance between pairs of numbers. Its zero value is 0.
type Deviation struct {
	largest term
	float   float64
}

// Add takes in the distance between two valid numbers.
func (d *Deviation) Add(a, b []byte) {
	if bytes.Equal(a, b) {
		return
	}
	af, bf := approximate(a), approximate(b)
	if math.Abs(af-bf)+4e-15*(math.Abs(af)+math.Abs(bf)) < d.float {
		return
	}
	distance := leadingSum(parseTerm(a), parseTerm(b).negated())
	distance.coefficient.Abs(distance.coefficient)
	if d.largest.coefficient == nil || leadingSum(distance, d.largest.negated()).coefficient.Sign() > 0 {
		d.largest = distance
		d.float = approximate([]byte(d.String()))
	}
}

// String gives the deviation, cut to 17 significant digits.
func (d *Deviation) String() string {
	if d.largest.coefficient == nil || d.largest.coefficient.Sign() == 0 {
		return "0"
	}
	digits := []byte(d.largest.coefficient.String())
	point := new(big.Int).Add(d.largest.exponent, big.NewInt(int64(len(digits))))
	digits = trimTrailingZeros(digits[:min(len(digits), 17)])
	if at := point.Int64(); point.IsInt64() && at > -6 && at < 16 {
		return string(bytes.TrimSuffix(appendPlain(nil, digits, int(at)), []byte(".0")))
	}
	return string(point.Sub(point, big.NewInt(1)).Append(appendMantissa(nil, digits), 10))
}
