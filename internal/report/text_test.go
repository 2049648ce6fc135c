package report

import "testing"

func TestLineShowsWhatATerminalWouldObey(t *testing.T) {
	for text, want := range map[string]string{
		"plain é\t✓":       "plain é\t✓",
		"\x1b[2Jx\x07":     `\x1b[2Jx\x07`,
		"a\r\nPASS  b":     `a\r\nPASS  b`,
		"\u009b2J \x9b":    `\u009b2J \x9b`,
		"\u202eabc\u2028.": `\u202eabc\u2028.`,
	} {
		if got := Line(text); got != want {
			t.Errorf("Line(%q) = %q, want %q", text, got, want)
		}
	}
}
