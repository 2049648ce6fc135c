package lines

import (
	"strings"
	"testing"
)

func TestOutputIsClosedAndOrdered(t *testing.T) {
	for _, c := range []struct{ expected, output, miss string }{
		{"a|b", "a\nb\n", ""},
		{"a|b", "a\r\nb", ""},
		{"a|b", "b\na\n", `line 1 of stdout to be "a", saw "b"`},
		{"a|b", "a\nb\nFAILED\n", `end before line 3, saw "FAILED"`},
		{"a|b", "a\nb\n\n", "end before line 3"},
		{"a|b", "a\n", "but stdout ends before it"},
		{"a", "a \n", `saw "a "`},
		{`{{"a": 1}}|caf\xe9`, "{\"a\": 1}\ncaf\xe9\n", ""},
		{"took {duration}.", "took 1m 3s.", ""},
		{"took {duration}.", "took forever.", "line 1"},
		{"at {timestamp} in {path} by {version}", "at 2026-01-02T03:04:05Z in /a/b by v1.2.3", ""},
		{"at {timestamp}", "at 0.87", "line 1"},
		{"a|{lines}|b", "a\nb\n", ""},
		{"a|{lines}|b|c", "a\nb\nx\nb\nb\nc\n", ""},
		{"{lines}|a|{lines}|b", "x\na\nb\na\nb\n", ""},
		{"a|{lines}|b", "a\nb\nx\n", `go on with the line "b"`},
		{"x {any}", "x 1\n2\n", "end before line 2"},
		{strings.Repeat("a", 900) + "yes", strings.Repeat("a", 900) + "no", `aano"`},
	} {
		expected := strings.Split(c.expected, "|")
		miss, err := Miss(expected, c.output)
		if err != nil || !strings.Contains(miss, c.miss) || (miss == "") != (c.miss == "") {
			t.Errorf("%q against %q: got %q, %v", c.expected, c.output, miss, err)
		}
		bytewise, _ := NewMatcher(expected)
		for i := range len(c.output) {
			_, _ = bytewise.Write([]byte{c.output[i]})
		}
		if got := bytewise.Miss(); got != miss {
			t.Errorf("%q against %q, a byte at a time: got %q", c.expected, c.output, got)
		}
	}
}

func TestMalformedLines(t *testing.T) {
	for written, want := range map[string]string{
		"{durration}": `did you mean "duration"`, "a {": "double a literal brace", "a {lines}": "must stand alone", "a\nb": "holds a line break",
	} {
		if _, err := Parse(written); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v", written, err)
		}
	}
}
