// Package numeral finds the numbers in code and in plain text, and tells one that looks measured from one that looks chosen.
package numeral

import (
	"math"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A Numeral is a number as it is written.
type Numeral struct {
	// Text and Value are without the sign.
	Text  string
	Value float64
	Sign  Sign
	// Start and End give its bytes in the text.
	Start, End int
}

// A Sign is what the text before a number says of it.
type Sign int

// The signs. A number has Either after a stroke that may be a minus, a dash or a hyphen.
const (
	Either Sign = iota
	Plus
	Minus
)

var (
	minus  = lazyregexp.New(`(?:^|\\[nt]|[^\pL\d_)\]%.−–-])(?:--?|[−–])[$}]?$`)
	stroke = lazyregexp.New(`[-−–]\$? ?$`)
)

func signAfter(before string) Sign {
	switch {
	case !strings.ContainsAny(before, "-−–"):
		return Plus
	case minus().MatchString(before):
		return Minus
	case stroke().MatchString(before):
		return Either
	}
	return Plus
}

var (
	digits = lazyregexp.New(`\d*\.?\d+(?:[eE][-+]?\d+)?`)
	// endsInName is text after which digits are a part of a name, a version, a format or a shell's argument. A quoted \n or \t is no name, nor is a script
	// without letter case, which sets no space before a number.
	endsInName = lazyregexp.New(`(?:(?:^|[^\\])[\p{Lu}\p{Ll}\d_]|\\[^nt\s]|[.%]|\$\{)$`)
	// goesOn is text before which they are. R ends a whole number in L.
	goesOn = lazyregexp.New(`^(?:[^\P{Lu}L]|\p{Ll}|L\w|_|\.\d)`)
)

// In lists the numbers of a text.
func In(text string) (found []Numeral) {
	for _, at := range digits().FindAllStringIndex(text, -1) {
		before, literal := text[max(0, at[0]-3):at[0]], text[at[0]:at[1]]
		if endsInName().MatchString(before) || goesOn().MatchString(text[at[1]:min(len(text), at[1]+3)]) {
			continue
		}
		// $2 is a shell's argument or awk's field. $2.5 is a price or LaTeX.
		if strings.HasSuffix(before, "$") && !strings.HasSuffix(before, "-$") && len(literal) < 3 {
			continue
		}
		if value, err := strconv.ParseFloat(literal, 64); err == nil {
			found = append(found, Numeral{literal, value, signAfter(text[max(0, at[0]-8):at[0]]), at[0], at[1]})
		}
	}
	return found
}

// Replace gives each number of a text the spelling that change returns.
func Replace(text string, change func(Numeral) string) string {
	var changed strings.Builder
	end := 0
	for _, n := range In(text) {
		changed.WriteString(text[end:n.Start] + change(n))
		end = n.End
	}
	return changed.String() + text[end:]
}

// Readings returns the values that it may stand for, with their signs.
func (n Numeral) Readings() []float64 {
	switch n.Sign {
	case Plus:
		return []float64{n.Value}
	case Minus:
		return []float64{-n.Value}
	default:
		return []float64{n.Value, -n.Value}
	}
}

// Signed returns its text, with a minus if it has one.
func (n Numeral) Signed() string {
	if n.Sign == Minus {
		return "−" + n.Text
	}
	return n.Text
}

// IsWhole reports whether it has no fraction.
func (n Numeral) IsWhole() bool { return n.Value == math.Trunc(n.Value) }

func (n Numeral) parts() (mantissa string, exponent int) {
	mantissa, power, _ := strings.Cut(strings.ToLower(n.Text), "e")
	exponent, _ = strconv.Atoi(power) // Without one it is 0.
	return mantissa, exponent
}

func (n Numeral) significant() string {
	mantissa, _ := n.parts()
	return strings.Trim(strings.ReplaceAll(mantissa, ".", ""), "0")
}

// Digits counts the significant ones.
func (n Numeral) Digits() int { return len(n.significant()) }

// Play is how far off a value may be that rounds to it.
func (n Numeral) Play() float64 {
	mantissa, exponent := n.parts()
	_, decimals, _ := strings.Cut(mantissa, ".")
	return 0.500001 * math.Pow10(exponent-len(decimals))
}

// Rounds reports whether a value is this number without its sign, to the digits that it has.
func (n Numeral) Rounds(value float64) bool { return math.Abs(value-n.Value) <= n.Play() }

// Other returns a number that is spelled alike, and has another first digit.
func (n Numeral) Other() string {
	at := strings.IndexAny(n.Text, "123456789")
	if at < 0 {
		return n.Text[:len(n.Text)-1] + "1"
	}
	return n.Text[:at] + string("234567898"[n.Text[at]-'1']) + n.Text[at+1:]
}

// IsOdd reports whether it is a decimal that looks measured, and not chosen: 0.37 and 50.8 are, and 1.75 and 1.96 are not.
func (n Numeral) IsOdd() bool {
	digits := n.significant()
	isPrecise := len(digits) > 2 || len(digits) == 2 && n.Value < 1
	return isPrecise && !n.IsWhole() && (len(digits) > 3 || !strings.HasSuffix(digits, "5")) && !n.IsConventional()
}

// levels are those of statistics, which tables print as labels.
var levels = []float64{0.1, 0.05, 0.01, 0.001, 0.0001, 0.005, 0.025, 0.5, 0.8, 0.9, 0.95, 0.975, 0.99, 0.995, 0.999, 2.5, 97.5, 99.5, 99.9, 90, 95, 99, 100}

// constants are those of mathematics, the quantiles and scales of the normal distribution, those of physics, and the factors between units.
var constants = []float64{
	math.Pi, 2 * math.Pi, math.E, math.Sqrt2, math.Ln2, math.Ln10, math.Log10E, 1.0 / 3, 2.0 / 3, 0.0625, 0.03125, 0.577216,
	0.674490, 0.841621, 1.281552, 1.644854, 1.959964, 2.326348, 2.575829, 3.290527, 1.482602, 1.348980, 1.253314, 2.354820,
	273.15, 293.15, 298.15, 9.80665, 8.314463, 6.02214076e23, 1.380649e-23, 6.62607015e-34, 1.602176634e-19, 2.99792458e8, 299792.458, 5.670374e-8, 101.325, 1013.25, 6371.0088, 6378.137,
	365.25, 365.2425, 30.4375, 2.54, 25.4, 0.0254, 0.3048, 3.280840, 1.609344, 0.621371, 0.45359237, 2.204623, 3.785412, 4.184, 0.44704, 0.514444, 88.42, 18.016, 38.67, 88.57,
}

// IsConventional reports whether it is a number that everybody has.
func (n Numeral) IsConventional() bool {
	return slices.Contains(levels, n.Value) || !n.IsWhole() && (n.Digits() > 2 || n.Value == 0.84 || n.Value == 0.33 || n.Value == 0.67) && slices.ContainsFunc(constants, n.Rounds)
}
