package glob

import (
	"strings"
	"testing"
)

func TestMatch(t *testing.T) {
	for _, c := range []struct{ pattern, matched, missed string }{
		{"*.json", "a.json .json", "d/a.json a.jsonl @a.json t.tar//a.json"},
		{"**.json", "a.json d/e/a.json", "t.tar//a.json"},
		{"**/a.json", "a.json d/a.json d/e/a.json", "ba.json d/ba.json"},
		{"d/**/x", "d/x d/e/f/x", "dx d/ex"},
		{"d/**", "d/x d/e/x", "d e/d/x"},
		{"*/x*y", "d/xy d/xyzy", "xy d/x/y"},
		{"*.tar//**", "t.tar//a t.tar//d/a", "t.tar t.tar//u.zip//a"},
		{"@*", "@log", "log"},
		{"a[1]?.txt", "a[1]?.txt", "a1x.txt"},
		{strings.Repeat("**a", 40) + "b", strings.Repeat("a", 90) + "b", strings.Repeat("a", 39) + "b"},
	} {
		for want, names := range map[bool]string{true: c.matched, false: c.missed} {
			for name := range strings.FieldsSeq(names) {
				if Match(c.pattern, name) != want {
					t.Errorf("Match(%q, %q) is not %v", c.pattern, name, want)
				}
			}
		}
	}
}
