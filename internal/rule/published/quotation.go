package published

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// Stands reports whether a quotation is in a text, white space aside. It must not start or
// end inside a number or a word there: "a mean of 0.87" is not in "a mean of 0.875".
func Stands(quotation, text string) bool {
	quotation, text = plain(quotation), plain(text)
	if quotation == "" {
		return false
	}
	for from := 0; ; {
		found := strings.Index(text[from:], quotation)
		if found < 0 {
			return false
		}
		start := from + found
		if !joinsBefore(text[:start], quotation) && !joinsAfter(quotation, text[start+len(quotation):]) {
			return true
		}
		from = start + 1
	}
}

// plain puts one space for each run of white space, and a hyphen for a typeset minus.
func plain(text string) string {
	return strings.Join(strings.Fields(strings.ReplaceAll(text, "−", "-")), " ")
}

func first(text string) rune {
	r, _ := utf8.DecodeRuneInString(text)
	return r
}

func last(text string) rune {
	r, _ := utf8.DecodeLastRuneInString(text)
	return r
}

// spaced reports whether r is a letter of a script that puts spaces between its words.
func spaced(r rune) bool { return unicode.In(r, unicode.Latin, unicode.Greek, unicode.Cyrillic) }

// joinsBefore reports whether the number or word that part starts with really starts earlier.
func joinsBefore(before, part string) bool {
	start, previous := first(part), last(before)
	if !unicode.IsDigit(start) && start != '.' {
		return spaced(start) && spaced(previous)
	}
	earlier := last(strings.TrimSuffix(before, string(previous)))
	switch previous {
	case '.':
		return !spaced(earlier)
	case ',':
		return unicode.IsDigit(earlier) && startsThousands(part)
	case '-':
		// A hyphen between two numbers makes a range, and after a word a compound.
		return !unicode.IsDigit(earlier) && !spaced(earlier) && earlier != '-' && earlier != '%'
	}
	return unicode.IsDigit(previous)
}

// joinsAfter reports whether the number or word that part ends with really goes on.
func joinsAfter(part, after string) bool {
	end, next := last(part), first(after)
	if !unicode.IsDigit(end) {
		return spaced(end) && spaced(next)
	}
	rest := strings.TrimPrefix(after, string(next))
	switch next {
	case '.':
		return unicode.IsDigit(first(rest))
	case ',':
		return startsThousands(rest)
	case 'e', 'E':
		return unicode.IsDigit(first(strings.TrimLeft(rest, "+-")))
	}
	return unicode.IsDigit(next)
}

// startsThousands reports whether text starts with exactly three digits.
func startsThousands(text string) bool {
	return len(text)-len(strings.TrimLeft(text, "0123456789")) == 3
}
