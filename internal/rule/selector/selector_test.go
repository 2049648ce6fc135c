package selector

import (
	"slices"
	"testing"

	"pgregory.net/rapid"
)

func TestString(t *testing.T) {
	for text, want := range map[string]string{
		`$`:                   `$`,
		`$["a"].*[-1]`:        `$.a[*][-1]`,
		`$["it's"]['a\\b\n']`: `$['it\'s']['a\\b\u000a']`,
		`$['*']['']['1x'].é1`: `$['*']['']['1x'].é1`,
	} {
		if path, err := Parse(text); err != nil || path.String() != want {
			t.Errorf("%s is %s (%v), want %s", text, path, err, want)
		}
	}
}

func TestAnyNameCanBePastedBack(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		path := Path{Key(rapid.String().Draw(t, "name")), Item(rapid.IntRange(0, 99).Draw(t, "index"))}
		if again, err := Parse(path.String()); err != nil || !slices.Equal(again, path) {
			t.Fatalf("%s was read as %s (%v)", path, again, err)
		}
	})
}
