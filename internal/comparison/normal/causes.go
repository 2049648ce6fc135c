package normal

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// unseenCause names a difference between two texts that a reader could stare at
// in vain, such as editors and spreadsheets leave. It is "" for any other.
func unseenCause(a, b string) string {
	const longest = 64 << 10
	switch {
	case a == b || a == "" || b == "" || len(a)+len(b) > longest:
		return ""
	case utf8.ValidString(a) != utf8.ValidString(b) && keeping(a, isASCII) == keeping(b, isASCII):
		return "; one side is not UTF-8, so it was probably saved in another encoding"
	case norm.NFC.String(a) == norm.NFC.String(b):
		return "; the letters look alike, but are composed differently (Unicode NFC and NFD)"
	case keeping(a, isVisible) == keeping(b, isVisible):
		at := commonPrefix(a, b)
		for at > 0 && at < len(a) && !utf8.RuneStart(a[at]) {
			at--
		}
		for _, rest := range []string{b[at:], a[at:]} {
			if r, _ := utf8.DecodeRuneInString(rest); r != ' ' && !isVisible(r) {
				return fmt.Sprintf("; only spaces or invisible characters differ, first %U", r)
			}
		}
		return "; only spaces differ"
	}
	return ""
}

func isASCII(r rune) bool   { return r < utf8.RuneSelf }
func isVisible(r rune) bool { return unicode.IsGraphic(r) && !unicode.IsSpace(r) }

func keeping(text string, keep func(rune) bool) string {
	return strings.Join(strings.FieldsFunc(text, func(r rune) bool { return !keep(r) }), "")
}
