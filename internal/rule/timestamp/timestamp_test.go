package timestamp

import (
	"strings"
	"testing"
)

func TestValid(t *testing.T) {
	for _, c := range []struct{ layout, valid, invalid string }{
		{"", "2024-02-29T23:59:60Z|2024-01-02 03:04:05,678|2024-01-02T03:04+05:30|20240102T030405-0800",
			"2023-02-29T00:00:00|2024-01-02|2024-13-01T00:00:00|2024-01-02T24:00:00|2024-01-02T03:04:60|" +
				"2024-01-02T03:04:05+25:00|2024-01-02T03:04:05Z\n|2024-00-02T03:04:05|"},
		{"%c", "Fri Dec  5 01:02:03 2025|Thu Dec 25 01:02:03 2025", "Mon Dec 25 01:02:03 2025"},
		{"D:%Y%m%d%H%M%S", "D:20240102030405", "D:2024010203040|D:20240230030405"},
		{"%d %B %y, %-I:%M %p %Z", "29 February 24, 1:05 PM UTC", "29 February 23, 1:05 PM UTC|01 May 24, 13:05 PM UTC"},
		{"%b %e %T.%f (100%%)", "Feb 29 10:00:00.123456 (100%)", "Feb 30 10:00:00.1 (100%)|Feb 28 10:00:00x1 (100%)"},
		{"%Y/%j", "2024/366", "2023/366|2023/000"},
	} {
		layout, err := Compile(c.layout)
		if err != nil {
			t.Fatal(err)
		}
		for want, texts := range map[bool]string{true: c.valid, false: c.invalid} {
			for text := range strings.SplitSeq(texts, "|") {
				if layout.Valid(text) != want {
					t.Errorf("layout %q: Valid(%q) is not %v", c.layout, text, want)
				}
			}
		}
	}
}

func TestRefusedLayouts(t *testing.T) {
	for layout, want := range map[string]string{"%": "unknown directive", "%-": "unknown directive", "2006-01-02": "no directive"} {
		if _, err := Compile(layout); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", layout, err, want)
		}
	}
}
