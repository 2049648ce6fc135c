// Package excerpt shortens long text for a message. It takes credentials out as it cuts,
// since a password in half an address can no longer be told for one.
package excerpt

import (
	"fmt"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/text/redact"
)

const cutMark = "…"

// Start shortens text to at most limit characters, the mark of the cut among them.
func Start(text string, limit int) string {
	text = redact.Credentials(text)
	count := 0
	for offset := range text {
		if count == limit-1 && utf8.RuneCountInString(text[offset:]) > 1 {
			return text[:offset] + cutMark
		}
		count++
	}
	return text
}

// List names the first few of a list, and counts the rest.
func List(names []string, most int) string {
	if len(names) <= most {
		return strings.Join(names, ", ")
	}
	return fmt.Sprintf("%s and %d more", strings.Join(names[:most], ", "), len(names)-most)
}

// Around shortens text to about width bytes near an offset, in whole characters, and marks each cut.
func Around(text string, offset, width int) string {
	if len(text) <= width {
		return text
	}
	start := max(0, min(offset-width/3, len(text)-width))
	end := start + width
	for n := 0; n < utf8.UTFMax && start > 0 && !utf8.RuneStart(text[start]); n++ {
		start--
	}
	for n := 0; n < utf8.UTFMax && end < len(text) && !utf8.RuneStart(text[end]); n++ {
		end++
	}
	part := redact.Part(text, start, end)
	if start > 0 {
		part = cutMark + part
	}
	if end < len(text) {
		part += cutMark
	}
	return part
}
