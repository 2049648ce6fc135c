// Package roots finds the folders that a run took place in, in its text.
//
// A root is an absolute path, taken as text and never opened. It must not continue
// a longer path, nor be continued by a longer name: /run is in -I/run/x, but in
// neither /data/run nor /run2.
package roots

import (
	"bytes"
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A Root is a named path.
type Root struct{ Name, Path string }

// A Set holds roots, the longest first.
type Set []Root

// NewSet checks that each path is absolute, and drops its trailing separators.
func NewSet(paths map[string]string) (Set, error) {
	var set Set
	for name, path := range paths {
		set = append(set, Root{name, strings.TrimRight(path, `/\`)})
	}
	slices.SortFunc(set, func(a, b Root) int {
		return cmp.Or(cmp.Compare(len(b.Path), len(a.Path)), cmp.Compare(a.Name, b.Name))
	})
	for _, root := range set {
		if !strings.HasPrefix(root.Path, "/") && !IsWindows(root.Path) {
			return nil, fmt.Errorf("the root %s is %q, which is not the absolute path of a folder below the top", root.Name, paths[root.Name])
		}
	}
	return set, nil
}

// Path returns the path of a root.
func (s Set) Path(name string) (string, bool) {
	for _, root := range s {
		if root.Name == name {
			return root.Path, true
		}
	}
	return "", false
}

// IsWindows reports whether a path starts with a drive or a network share.
func IsWindows(path string) bool {
	return strings.HasPrefix(path, `\\`) ||
		len(path) > 2 && (path[0]|0x20)-'a' <= 25 && path[1] == ':' && (path[2] == '\\' || path[2] == '/')
}

// An Occurrence is a root at text[Start:End].
type Occurrence struct {
	Name       string
	Start, End int
}

// Find returns the occurrences in text, in order. Where several roots start at
// one place, the longest wins.
func (s Set) Find(text []byte) []Occurrence {
	var found []Occurrence
	for _, root := range s {
		found = root.AppendOccurrences(found, text)
	}
	slices.SortStableFunc(found, func(a, b Occurrence) int { return cmp.Compare(a.Start, b.Start) })
	end := 0
	return slices.DeleteFunc(found, func(o Occurrence) bool {
		if o.Start < end {
			return true
		}
		end = o.End
		return false
	})
}

// AppendOccurrences appends the occurrences of this root alone.
func (r Root) AppendOccurrences(found []Occurrence, text []byte) []Occurrence {
	for from := 0; ; {
		at := bytes.Index(text[from:], []byte(r.Path))
		if at < 0 {
			return found
		}
		start := from + at
		from = start + 1
		if r.IsAt(text, start) {
			from = start + len(r.Path)
			found = append(found, Occurrence{r.Name, start, from})
		}
	}
}

// IsAt reports whether the root occurs at text[start:].
func (r Root) IsAt(text []byte, start int) bool {
	after, ok := bytes.CutPrefix(text[start:], []byte(r.Path))
	return ok && endsName(after) && startsPath(text[:start])
}

func inName(r rune) bool {
	return unicode.In(r, unicode.Letter, unicode.Number, unicode.Mark) || strings.ContainsRune("._-~+@%", r)
}

// endsName lets full stops follow a root, as at the end of a sentence.
func endsName(after []byte) bool {
	rest := bytes.TrimLeft(after, ".")
	next, _ := utf8.DecodeRune(rest)
	return !inName(next) && (len(rest) == len(after) || next != '/' && next != '\\')
}

// opener matches what may stand directly before a path: an option such as -I, a
// colour code, or the scheme of a URL.
var opener = lazyregexp.New(`(?:(?:^|[^\pL\pN\pM._~+@%/\\-])-[A-Za-z]+|\x1b\[[0-9;]*[mK]|:///?)$`)

func startsPath(before []byte) bool {
	last, _ := utf8.DecodeLastRune(before)
	if !inName(last) && last != '/' && last != '\\' {
		return true
	}
	return opener().Match(before[max(0, len(before)-64):])
}
