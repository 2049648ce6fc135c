package published

import (
	"cmp"
	"fmt"
	"math/big"
	"strconv"
	"strings"
)

// A Value is what a result must agree with. Its numbers are decimal text, or empty if they are not given.
type Value struct {
	// Published is the value as it was printed.
	Published string
	// Scale multiplies the observed number first.
	Scale string
	// Abs and Rel take the place of rounding: |observed − published| ≤ Abs + Rel × |published|.
	Abs, Rel string
	// With AtLeast or AtMost, Published counts only if there is a tolerance too.
	AtLeast, AtMost string
}

// Agrees decides exactly whether an observed value agrees. A number agrees within half a unit of the published
// one's last digit, and other text must be equal. The error says that observed cannot be read with certainty.
func (v Value) Agrees(observed string) (bool, error) {
	printed, numeric := Number(v.Published)
	if !numeric && v.AtLeast+v.AtMost == "" {
		return strings.TrimSpace(observed) == strings.TrimSpace(v.Published), nil
	}
	number, ok := Number(observed)
	switch {
	case !ok && strings.ContainsAny(observed, "0123456789"):
		return false, fmt.Errorf("%q is more than a number, so it cannot be held against one", observed)
	case !ok: // such as NaN, NA or None
		return false, nil
	case v.admits(printed, number):
		return true, nil
	}
	if other, ok := withDecimalComma(observed); ok && v.admits(printed, other) {
		return false, fmt.Errorf("the comma of %q may set thousands or decimals apart, and that decides whether it agrees", observed)
	}
	if other, ok := withDecimalComma(v.Published); ok && v.admits(other, number) {
		return false, fmt.Errorf("the comma of the published %q may set thousands or decimals apart, and that decides whether %s agrees", v.Published, observed)
	}
	return false, nil
}

func (v Value) admits(printed, number string) bool {
	x := exactly(number)
	x.Mul(x, exactly(cmp.Or(v.Scale, "1")))
	if v.AtLeast != "" && x.Cmp(exactly(v.AtLeast)) < 0 || v.AtMost != "" && x.Cmp(exactly(v.AtMost)) > 0 {
		return false
	}
	var allowed *big.Rat
	switch {
	case v.Abs+v.Rel != "":
		allowed = exactly(printed)
		allowed.Abs(allowed).Mul(allowed, exactly(v.Rel)).Add(allowed, exactly(v.Abs))
	case v.AtLeast+v.AtMost != "":
		return true
	default:
		allowed = halfUnit(printed)
	}
	return x.Abs(x.Sub(x, exactly(printed))).Cmp(allowed) <= 0
}

// exactly reads what Number returned. Empty text is 0.
func exactly(number string) *big.Rat {
	if r, ok := new(big.Rat).SetString(number); ok {
		return r
	}
	return new(big.Rat)
}

// halfUnit returns half a unit of a number's last digit.
func halfUnit(number string) *big.Rat {
	digits, exponent, _ := strings.Cut(strings.ToLower(number), "e")
	_, fraction, _ := strings.Cut(digits, ".")
	power, _ := strconv.Atoi(exponent) // 0 if there is none
	return exactly("5e" + strconv.Itoa(power-len(fraction)-1))
}

// IsCoarser reports whether a number is written with fewer digits than another, as 0.8 is than 0.80.
func IsCoarser(text, than string) bool {
	number, isNumber := Number(text)
	other, isOther := Number(than)
	return isNumber && isOther && halfUnit(number).Cmp(halfUnit(other)) > 0
}

// String words the value for a report, as in "0.87", "-1.20 ± 0.05" or "3.1 (at least 2)".
func (v Value) String() string {
	text := v.Published
	if v.Abs != "" {
		text += " ± " + v.Abs
	}
	if v.Rel != "" {
		text += " ± " + v.Rel + " of it"
	}
	var bounds []string
	if v.AtLeast != "" {
		bounds = append(bounds, "at least "+v.AtLeast)
	}
	if v.AtMost != "" {
		bounds = append(bounds, "at most "+v.AtMost)
	}
	switch joined := strings.Join(bounds, " and "); {
	case text == "":
		return joined
	case joined != "":
		return text + " (" + joined + ")"
	}
	return text
}
