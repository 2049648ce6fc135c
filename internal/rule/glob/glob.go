// Package glob matches the names of members against a policy's patterns.
//
// In a pattern, * is any text within a folder and ** is any text at all; **/ may
// also be no folder. Every other character is itself, so names with brackets or
// question marks need no escape. Wildcards never reach into an archive (//) or
// onto a member outside the tree (@): the pattern has to spell those out.
package glob

import (
	"slices"
	"strings"
)

// IsPattern reports whether s holds a wildcard.
func IsPattern(s string) bool { return strings.Contains(s, "*") }

// MatchAny reports whether one of the patterns matches name.
func MatchAny(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return Match(pattern, name) })
}

// Match reports whether pattern matches the whole of name.
func Match(pattern, name string) bool {
	if pattern == name {
		return true
	}
	if !IsPattern(pattern) || strings.HasPrefix(pattern, "@") != strings.HasPrefix(name, "@") {
		return false
	}
	for {
		outerPattern, innerPattern, patternGoesOn := strings.Cut(pattern, "//")
		outerName, innerName, nameGoesOn := strings.Cut(name, "//")
		if patternGoesOn != nameGoesOn || !matchPath(outerPattern, outerName) {
			return false
		}
		if !patternGoesOn {
			return true
		}
		pattern, name = innerPattern, innerName
	}
}

// matchPath tracks every prefix of name that the pattern read so far can
// consume, so that no pattern takes more than len(pattern) × len(name) steps.
func matchPath(pattern, name string) bool {
	first, last := strings.IndexByte(pattern, '*'), strings.LastIndexByte(pattern, '*')
	if first < 0 {
		return pattern == name
	}
	if !strings.HasPrefix(name, pattern[:first]) || !strings.HasSuffix(name, strings.TrimPrefix(pattern[last+1:], "/")) {
		return false
	}
	reached := make([]bool, len(name)+1)
	reached[first] = true
	for i := first; i < len(pattern); {
		rest := pattern[i:]
		switch {
		case strings.HasPrefix(rest, "**/") && (i == 0 || pattern[i-1] == '/'):
			passFolders(reached, name)
			i += 3
		case strings.HasPrefix(rest, "**"):
			passText(reached, name, true)
			i += 2
		case rest[0] == '*':
			passText(reached, name, false)
			i++
		default:
			for j := len(name); j > 0; j-- {
				reached[j] = reached[j-1] && name[j-1] == rest[0]
			}
			reached[0] = false
			i++
		}
	}
	return reached[len(name)]
}

func passText(reached []bool, name string, acrossFolders bool) {
	for j := range len(name) {
		if reached[j] && (acrossFolders || name[j] != '/') {
			reached[j+1] = true
		}
	}
}

func passFolders(reached []bool, name string) {
	started := false
	for j := range len(name) {
		started = started || reached[j]
		if started && name[j] == '/' {
			reached[j+1] = true
		}
	}
}
