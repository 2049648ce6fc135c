package reads

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"
)

func TestWhatAListTakesIn(t *testing.T) {
	list := Parse([]string{"{checkout}/src/fit.py", "./lib/", "data/*.csv", "runs/**/log", "*.R"})
	for name, want := range map[string]bool{
		"src/fit.py": true, "src/fit.pyc": false, "src/other.py": false, "lib/a/b": true, "library": false,
		"data/a.csv": true, "data/old/a.csv": false, "runs/log": true, "runs/1/2/log": true, "@plot.R": true, "src/plot.R": false,
	} {
		if got := list.Has(name); got != want {
			t.Errorf("Has(%q) = %v", name, got)
		}
	}
	for folder, want := range map[string]bool{".": true, "src": true, "src/sub": false, "data": true, "data/old": false, "runs/7": true, "docs": false} {
		if got := list.LooksIn(folder); got != want {
			t.Errorf("LooksIn(%q) = %v", folder, got)
		}
	}
}

func TestAnEntryFollowsItsSymlink(t *testing.T) {
	list := Parse([]string{"latest/*.csv", "latest/notes"})
	list.Follow(func(name string) string { return strings.Replace(name, "latest", "data/2024", 1) })
	if !list.Has("data/2024/a.csv") || !list.Has("data/2024/notes") || list.Has("data/2024/a.txt") {
		t.Errorf("got %v and %v", list.paths, list.globs)
	}
}

func set(names ...string) map[string]bool {
	members := map[string]bool{}
	for _, name := range names {
		members[name] = true
	}
	return members
}

func TestWrite(t *testing.T) {
	many := func(format string) (names []string) {
		for i := range globFrom {
			names = append(names, fmt.Sprintf(format, i))
		}
		return names
	}
	for _, c := range []struct {
		opened, unopened, listed []string
		want                     string
	}{
		{want: ""},
		{opened: []string{"b", "a/c"}, listed: []string{".", "a", "counted"}, want: "a/c b counted/*"},
		{opened: many("data/%d.csv"), unopened: []string{"data/README"}, want: "data/*.csv"},
		{opened: append(many("data/%d.csv"), "data/README"), want: "data/*"},
		{opened: many("runs/%d/fit.json"), unopened: []string{"runs/0/log"}, listed: []string{"runs/3"}, want: "runs/**/*.json"},
		{opened: many("d/%d"), unopened: []string{"d/other"}, want: strings.Join(many("d/%d"), " ")},
		{opened: []string{"data/caf\xe9.csv", "lib/{work}"}, want: "data lib"},
	} {
		got := Write(Seen{Opened: set(c.opened...), Listed: set(c.listed...)}, slices.Concat(c.opened, c.unopened))
		if got == nil || strings.Join(got, " ") != c.want {
			t.Errorf("opened %q: got %#v, want %q", c.opened, got, c.want)
		}
	}
}

func TestAWrittenListTakesInExactlyWhatWasOpened(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		committed := rapid.SliceOfNDistinct(rapid.StringMatching(`([ab]/){0,2}[@0-9]\.(x|y)`), 0, 80, rapid.ID).Draw(t, "committed")
		skipped := rapid.IntRange(0, min(3, len(committed))).Draw(t, "skipped")
		opened := set(committed[skipped:]...)
		list := Parse(Write(Seen{Opened: opened}, committed))
		for _, name := range committed {
			if list.Has(name) != opened[name] {
				t.Fatalf("Has(%q) = %v", name, list.Has(name))
			}
		}
	})
}
