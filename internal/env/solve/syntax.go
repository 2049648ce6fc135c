package solve

import (
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// A dialect is what the syntax of a repository's Python says of its version.
type dialect struct {
	// minor is the least Python 3 that can read it, or zero if nothing needs Python 3.
	minor int
	// two says that something in it needs Python 2.
	two bool
}

var (
	// pythonProse matches comments and strings. The prefix of a string stays, to show an f-string.
	pythonProse = lazyregexp.New(`(?s)""".*?"""|'''.*?'''|"(?:[^"\\\n]|\\.)*"|'(?:[^'\\\n]|\\.)*'|#[^\n]*`)
	onlyTwo     = lazyregexp.New(`(?m)(?:^|:)[ \t]*print[ \t]+(?:["\w]|>>)|^[ \t]*except[ \t]+[\w.]+[ \t]*,[ \t]*\w+[ \t]*:`)
	onlySince   = []struct {
		minor int
		sign  func(string) bool
	}{
		{10, matches(`(?m)^[ \t]*match [^\n]+:[ \t]*\n\s*case `)},
		{8, matches(`\w[ \t]*:=`)},
		{7, matches(`(?m)^from (?:__future__ import annotations|dataclasses )`)},
		{6, matches(`\b(?i:r?f|fr)""`)},
		{5, matches(`\)[ \t]*->|\basync def |\bnonlocal \w|\byield from |[\w)\]] @ [\w(]`)},
	}
)

func matches(pattern string) func(string) bool {
	compiled := lazyregexp.New(pattern)
	return func(text string) bool { return compiled().MatchString(text) }
}

// withoutProse empties the strings of Python code, and drops its comments.
func withoutProse(code string) string {
	return pythonProse().ReplaceAllStringFunc(code, func(prose string) string {
		if strings.HasPrefix(prose, "#") {
			return ""
		}
		return `""`
	})
}

// note takes code that has been through withoutProse.
func (d *dialect) note(code string) {
	d.two = d.two || onlyTwo().MatchString(code)
	for _, feature := range onlySince {
		if feature.minor > d.minor && feature.sign(code) {
			d.minor = feature.minor
		}
	}
}
