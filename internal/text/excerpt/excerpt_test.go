package excerpt

import (
	"strings"
	"testing"
)

func TestStartCountsCharacters(t *testing.T) {
	for text, want := range map[string]string{"ééé": "ééé", "éééé": "éé…", "": ""} {
		if got := Start(text, 3); got != want {
			t.Errorf("Start(%q, 3) = %q, want %q", text, got, want)
		}
	}
}

func TestAroundKeepsTheOffsetInSight(t *testing.T) {
	for _, c := range []struct {
		text   string
		offset int
		want   string
	}{
		{"abcdef", 5, "abcdef"},
		{"abcdefghijkl", 0, "abcdef…"},
		{"abcdefghijkl", 5, "…defghi…"},
		{"abcdefghijkl", 12, "…ghijkl"},
		{"éééééééé", 5, "…éééé…"},
	} {
		if got := Around(c.text, c.offset, 6); got != c.want {
			t.Errorf("Around(%q, %d, 6) = %q, want %q", c.text, c.offset, got, c.want)
		}
	}
}

func TestNoCutShowsACredential(t *testing.T) {
	const text = "from https://ZZZ:ZZZZZZ@example.org/a?page=2&token=ZZZZZZ and ftp://ZZZZ@example.org, ?api_key=ZZZZ"
	for width := 1; width < len(text); width++ {
		if got := Start(text, width); strings.Contains(got, "Z") {
			t.Fatalf("the first %d characters are %q", width, got)
		}
		for offset := range len(text) {
			if got := Around(text, offset, width); strings.Contains(got, "Z") {
				t.Fatalf("the %d bytes around %d are %q", width, offset, got)
			}
		}
	}
}
