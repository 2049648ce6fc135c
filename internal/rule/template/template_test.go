package template

import (
	"strings"
	"testing"
)

func TestFill(t *testing.T) {
	for text, want := range map[string]string{
		"{a}/{a}.log": "{b}/{b}.log",
		Quote("x{a}"): "x{a}",
		"{b}":         "error: nothing gives a value for {b}",
		"{}":          `error: "{}" has a brace`,
		"a}":          `error: "a}" has a brace`,
	} {
		var got string
		template, err := Parse(text)
		if err == nil {
			got, err = template.Fill(func(name string) (string, bool) { return "{b}", name == "a" })
		}
		if err != nil {
			got, _, _ = strings.Cut("error: "+err.Error(), " that ")
		}
		if got != want {
			t.Errorf("%s gave %q, want %q", text, got, want)
		}
	}
}
