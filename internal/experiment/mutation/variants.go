package mutation

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

var (
	plainNumber = lazyregexp.New(`^-?\d+(?:[.,]\d+)?(?:[eE][-+]?\d+)?$`)
	labelName   = lazyregexp.New(`(?i:^(?:|.*[\W_])(?:id|idx|index|no|key|row|seed|date|day|year|timestamp|version|schema|nbformat)$)|[a-z]I[dD]$`)
	plainWord   = lazyregexp.New(`^[\w .-]+$`)
	digitRun    = lazyregexp.New(`\d+`)

	opposites = map[string]string{
		"true": "false", "false": "true", "True": "False", "False": "True", "TRUE": "FALSE", "FALSE": "TRUE",
	}
)

// kindOf tells what a value is from its text and the name of its column or field.
func kindOf(text, name string) kind {
	switch {
	case opposites[text] != "":
		return truth
	case !table.IsNumber(text):
		return word
	case labelName().MatchString(name):
		return label
	}
	return quantity
}

// variants lists what a value can become, the smallest change first.
// peer is another value of its group, if there is one.
func variants(k kind, text, peer string) []string {
	var all []string
	switch k {
	case quantity, label:
		all = numberVariants(text)
	case truth:
		all = []string{opposites[text]}
	case word:
		if plainWord().MatchString(peer) {
			all = append(all, peer)
		}
		all = append(all, misspelled(text))
	case record:
		return []string{""}
	}
	return slices.Compact(slices.DeleteFunc(all, func(variant string) bool { return variant == text }))
}

// numberVariants also moves a number far up and down, which a threshold, an extreme or the mean of many needs.
func numberVariants(text string) []string {
	mantissa := text[:strings.IndexAny(text+"e", "eE")]
	leading := strings.IndexAny(mantissa, "123456789")
	if leading < 0 {
		leading = strings.IndexByte(mantissa, '0')
	}
	all := []string{bumped(text, leading)}
	if !plainNumber().MatchString(text) {
		return all
	}
	magnitude := strings.TrimPrefix(text, "-")
	zero := "0"
	if point := strings.IndexAny(text, ".,"); point >= 0 {
		zero += text[point:point+1] + "0"
	}
	if strings.Trim(mantissa, "-0.,") == "" {
		zero = text
	}
	return append(all, "99"+magnitude, zero, "-99"+magnitude, "999999"+magnitude)
}

// bumped changes one digit by one, and never to zero.
func bumped(text string, at int) string {
	digit := text[at] + 1
	if digit > '9' {
		digit = '8'
	}
	return text[:at] + string(rune(digit)) + text[at+1:]
}

// misspelled changes one character. It prefers a digit, so that a date or a digest stays one.
func misspelled(text string) string {
	if run := digitRun().FindStringIndex(text); run != nil {
		return bumped(text, run[1]-1)
	}
	at := strings.LastIndexFunc(text, unicode.IsLetter)
	if at < 0 {
		return text
	}
	letter, size := utf8.DecodeRuneInString(text[at:])
	other := 'a'
	if unicode.ToLower(letter) == 'a' {
		other = 'e'
	}
	if unicode.IsUpper(letter) {
		other = unicode.ToUpper(other)
	}
	return text[:at] + string(other) + text[at+size:]
}
