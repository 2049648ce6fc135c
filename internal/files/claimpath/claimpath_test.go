package claimpath

import (
	"strings"
	"testing"
)

func TestParse(t *testing.T) {
	for text, want := range map[string]Path{
		"data/./a.csv":         {Folder: Checkout, Name: "data/a.csv"},
		"{inputs}":             {Folder: Inputs, Name: "."},
		"{inputs}/a/../b":      {Folder: Inputs, Name: "b"},
		"a.tar.gz//x/y/":       {Folder: Checkout, Name: "a.tar.gz", InArchive: true, Inner: "x/y"},
		"{checkout}/{other}/f": {Folder: Checkout, Name: "{other}/f"},
	} {
		if got, err := Parse(text, Checkout, Inputs); err != nil || got != want {
			t.Errorf("Parse(%q) = %+v, %v; want %+v", text, got, err, want)
		}
	}
}

func TestParseRefusesWhatPlainlyEscapes(t *testing.T) {
	for _, text := range []string{
		"/etc/hosts", "//host/share", "..", "a/../../b", `a\..\..\b`, `C:\x`, `\x`, "{checkout}/../inputs/a",
		"{checkout}x/a", "{repo}/a", "{python}", "a/{inputs}/b", "a.zip//../b",
	} {
		_, err := Parse(text, Checkout, Inputs)
		if err == nil || !strings.Contains(err.Error(), "does not stay inside {checkout} or {inputs}") {
			t.Errorf("Parse(%q): %v", text, err)
		}
	}
}
