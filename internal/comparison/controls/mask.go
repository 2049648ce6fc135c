package controls

import (
	"math/big"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/span"
	"github.com/recheck/recheck/internal/rule/timestamp"
	"github.com/recheck/recheck/policy"
)

// A mask is a vary rule, compiled.
type mask struct {
	policy.Vary
	layout    *timestamp.Layout
	token     *regexp.Regexp
	tolerance *decimal.Tolerance // nil if any number will do
}

func newMask(r policy.Vary) (m *mask, err error) {
	m = &mask{Vary: r}
	switch {
	case r.As == policy.Timestamp:
		m.layout, err = timestamp.Compile(r.Layout)
	case r.As == policy.Token:
		m.token, err = span.Whole(r.Pattern)
	case r.Abs != "" || r.Rel != "":
		m.tolerance, err = decimal.NewTolerance(string(r.Abs), string(r.Rel))
	}
	return m, err
}

// isKind reports whether text, in v's place, is of the mask's kind.
func (m *mask) isKind(v *value, text string) bool {
	switch number := v.number(text); m.As {
	case policy.Duration:
		return decimal.Valid(number) && !decimal.Negative(number)
	case policy.Number:
		return decimal.Valid(number)
	case policy.Timestamp:
		return m.layout.Valid(text)
	case policy.Token:
		return m.token.MatchString(text)
	case policy.Padding:
		return strings.Trim(text, firstCharacter(text)) == ""
	default:
		return false
	}
}

func firstCharacter(text string) string {
	_, size := utf8.DecodeRuneInString(text)
	return text[:size]
}

// admits reports whether an honest run could have text where the reference has v.
func (m *mask) admits(v *value, text string) bool {
	return m.isKind(v, text) &&
		(m.tolerance == nil || m.isKind(v, v.text) && m.tolerance.Admits(v.number(v.text), v.number(text))) &&
		(m.As != policy.Padding || v.text != "" && firstCharacter(text) == firstCharacter(v.text))
}

// wrongTexts returns texts that may be of another kind, the most plausible first.
func wrongTexts(v *value) []string {
	nines := strings.Map(func(r rune) rune {
		if r < utf8.RuneSelf && isDigit(byte(r)) {
			return '9'
		}
		return r
	}, v.text)
	_, last := utf8.DecodeLastRuneInString(v.text)
	return append([]string{"-1", nines, v.text + "x", "x" + v.text, v.text + ".1.1", lengthened(v.text), v.text[:len(v.text)-last],
		v.text + "-", v.text + "=", "NaN", "x", "?"}, neighbours(v.text)...)
}

// nearEdge returns numbers about the edge of the tolerance, on either side of it.
// Those that are written as finely as they can be come first, and then those
// written as v is, since a pattern may admit no others.
func (m *mask) nearEdge(v *value) []string {
	reference, ok := ratOf(string(v.number(v.text)))
	if m.tolerance == nil || !ok || !m.isKind(v, v.text) {
		return nil
	}
	abs, _ := ratOf(string(m.Abs))
	rel, _ := ratOf(string(m.Rel))
	bound := new(big.Rat).Add(abs, new(big.Rat).Mul(rel, new(big.Rat).Abs(reference)))
	edge := new(big.Rat).Add(reference, bound)
	exact, _ := edge.FloatPrec()
	_, decimals, _ := strings.Cut(string(v.number(v.text)), ".")
	written := len(decimals) - len(strings.TrimLeft(decimals, "0123456789"))

	var near []string
	around := func(step *big.Rat, places int) {
		for _, n := range []*big.Rat{edge, new(big.Rat).Add(edge, step), new(big.Rat).Sub(edge, step)} {
			near = append(near, n.FloatString(places))
		}
	}
	for _, places := range []int{exact + 1, written} {
		around(new(big.Rat).SetFrac(big.NewInt(1), new(big.Int).Exp(big.NewInt(10), big.NewInt(int64(places)), nil)), places)
	}
	if v.doc.semicolon && strings.Contains(v.text, ",") {
		for i := range near {
			near[i] = strings.Replace(near[i], ".", ",", 1)
		}
	}
	return near
}

// ratOf reads a number unless its exponent makes that costly. No text is zero.
func ratOf(text string) (*big.Rat, bool) {
	const longestExponent, longest = 3, 2000
	_, exponent, _ := strings.Cut(strings.ToLower(text), "e")
	if len(strings.TrimLeft(exponent, "+-0")) > longestExponent || len(text) > longest {
		return nil, false
	}
	if text == "" {
		text = "0"
	}
	return new(big.Rat).SetString(text)
}
