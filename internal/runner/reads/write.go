package reads

import (
	"maps"
	"path"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/files/claimpath"
)

// Seen is what a claim's steps did with the commit's files.
type Seen struct {
	// Opened holds files, and Listed folders.
	Opened, Listed map[string]bool
	// History says that a step opened a file of .git.
	History bool
}

// globFrom is how many files a glob must stand for. Fewer say more as a list.
const globFrom = 8

// Write returns the entries for what was seen, sorted. Committed lists all the files of the commit.
// Many files become one glob only if it matches no committed file that was not opened.
func Write(seen Seen, committed []string) []string {
	type tally struct{ matches, opened int }
	tallies := map[string]tally{}
	for _, name := range committed {
		for _, pattern := range globsFor(name) {
			t := tallies[pattern]
			t.matches++
			if seen.Opened[name] {
				t.opened++
			}
			tallies[pattern] = t
		}
	}
	entries := map[string]bool{}
	for name := range seen.Opened {
		entry, most := name, 0
		for _, pattern := range globsFor(name) {
			if t := tallies[pattern]; t.opened == t.matches && t.opened >= globFrom && t.opened > most {
				entry, most = pattern, t.opened
			}
		}
		entries[spellable(entry)] = true
	}
	// The names in a folder can be a result by themselves, as when a script counts them.
	list := Parse(slices.Collect(maps.Keys(entries)))
	for folder := range seen.Listed {
		if !list.LooksIn(folder) {
			entries[spellable(path.Join(folder, "*"))] = true
		}
	}
	if seen.History {
		entries[History] = true
	}
	return append([]string{}, slices.Sorted(maps.Keys(entries))...)
}

// globsFor lists globs that match a file, from the narrowest to the widest.
func globsFor(name string) (patterns []string) {
	folder, suffix := path.Dir(name), path.Ext(name)
	if suffix != "" {
		patterns = append(patterns, path.Join(folder, "*"+suffix))
	}
	patterns = append(patterns, path.Join(folder, "*"))
	for ; folder != "."; folder = path.Dir(folder) {
		if suffix != "" {
			patterns = append(patterns, folder+"/**/*"+suffix)
		}
		patterns = append(patterns, folder+"/**")
	}
	return patterns
}

// spellable widens an entry that a manifest cannot hold, such as a name that is not UTF-8, to a folder above it.
func spellable(entry string) string {
	for wider := entry; wider != "."; wider = path.Dir(wider) {
		p, err := claimpath.Parse(wider, claimpath.Checkout)
		if err == nil && p.Name == wider && utf8.ValidString(wider) && strings.TrimSpace(wider) != "" {
			return wider
		}
	}
	return "."
}
