// Package published holds a value that a command produced against the value that a paper printed.
package published

import (
	"strings"

	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// maxNumberBytes is the length of the longest number. The exact value of any float64 fits.
const maxNumberBytes = 2000

var (
	// Thousands may be set apart by commas, or by the spaces that typesetters use.
	groupedDigits = lazyregexp.New(`^[+-]?[1-9]\d{0,2}(?:[, \x{a0}\x{2009}\x{202f}]\d{3})+(?:\.\d+)?$`)
	separator     = lazyregexp.New(`[, \x{a0}\x{2009}\x{202f}]`)
	decimalComma  = lazyregexp.New(`^[+-]?\d+,\d+(?:[eE][+-]?\d+)?$`)
	// A power of ten as papers, LaTeX and Fortran write it.
	powerOfTen = lazyregexp.New(`(?: ?(?:[×x*·]|\\times|\\cdot) ?10(?:\^\{?([+-]?\d+)\}?|([⁺⁻]?[⁰¹²³⁴⁵⁶⁷⁸⁹]+))|[dD]([+-]\d+))$`)
	// Exact arithmetic costs as much as the exponent is large.
	hugeExponent = lazyregexp.New(`[eE][+-]?0*[1-9]\d{4}`)
)

var plainDigits = strings.NewReplacer("⁺", "+", "⁻", "-",
	"⁰", "0", "¹", "1", "²", "2", "³", "3", "⁴", "4", "⁵", "5", "⁶", "6", "⁷", "7", "⁸", "8", "⁹", "9")

// Number reads a number as papers and programs print it. It may have a typeset minus, separators between its
// thousands, a decimal comma, a power of ten, and a percent sign, which is dropped. The result is valid for package decimal.
func Number(text string) (string, bool) {
	if len(text) > maxNumberBytes {
		return "", false
	}
	text = bare(text)
	if found := powerOfTen().FindStringSubmatch(text); found != nil {
		text = strings.TrimSuffix(text, found[0]) + "e" + plainDigits.Replace(found[1]+found[2]+found[3])
	}
	if groupedDigits().MatchString(text) {
		text = separator().ReplaceAllString(text, "")
	} else if other, ok := withDecimalComma(text); ok {
		text = other
	}
	return text, decimal.Valid([]byte(text)) && !hugeExponent().MatchString(text)
}

func bare(text string) string {
	text = strings.TrimSuffix(strings.TrimSuffix(strings.TrimSpace(text), `\%`), "%")
	return strings.ReplaceAll(strings.TrimSpace(text), "−", "-")
}

// withDecimalComma reads a number's one comma as its point.
func withDecimalComma(text string) (string, bool) {
	text = bare(text)
	return strings.Replace(text, ",", ".", 1), decimalComma().MatchString(text) && !hugeExponent().MatchString(text)
}
