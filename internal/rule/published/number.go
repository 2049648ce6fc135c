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
	// Exact arithmetic costs as much as the exponent is large.
	hugeExponent = lazyregexp.New(`[eE][+-]?0*[1-9]\d{4}`)
)

// Number reads a number as papers and programs print it: it may have a typeset minus, separators
// between its thousands, and a percent sign, which is dropped. The result is valid for package decimal.
func Number(text string) (string, bool) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), "%"))
	text = strings.ReplaceAll(text, "−", "-")
	if len(text) > maxNumberBytes || hugeExponent().MatchString(text) {
		return "", false
	}
	if groupedDigits().MatchString(text) {
		text = separator().ReplaceAllString(text, "")
	}
	return text, decimal.Valid([]byte(text))
}
