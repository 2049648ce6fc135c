package signers

import "strings"

// patternList is a comma-separated list of patterns, as in ssh_config(5):
// * is any text, ? is any byte, and a leading ! excludes.
type patternList []string

func parsePatterns(text string) patternList { return strings.Split(text, ",") }

func (l patternList) admits(name string) bool {
	admitted := false
	for _, pattern := range l {
		pattern, excludes := strings.CutPrefix(pattern, "!")
		if matches(pattern, name) {
			if excludes {
				return false
			}
			admitted = true
		}
	}
	return admitted
}

// names returns the patterns that admit someone.
func (l patternList) names() []string {
	var names []string
	for _, pattern := range l {
		if pattern != "" && pattern[0] != '!' && l.admits(pattern) {
			names = append(names, pattern)
		}
	}
	return names
}

func isPattern(name string) bool { return strings.ContainsAny(name, "*?") }

// matches takes a wildcard in name as the character that it is.
func matches(pattern, name string) bool { return canBeEqual(pattern, name, false) }

// overlap reports whether some name matches both patterns.
func overlap(a, b string) bool { return canBeEqual(a, b, true) }

// canBeEqual fills a table, row by row, of whether a[i:] and b[j:] can stand for the same text.
func canBeEqual(a, b string, wildB bool) bool {
	row, below := make([]bool, len(b)+1), make([]bool, len(b)+1)
	for i := len(a); i >= 0; i-- {
		row, below = below, row
		for j := len(b); j >= 0; j-- {
			moreA, moreB := i < len(a), j < len(b)
			switch {
			case moreA && a[i] == '*', moreB && wildB && b[j] == '*':
				row[j] = moreA && below[j] || moreB && row[j+1]
			case moreA && moreB:
				row[j] = (a[i] == b[j] || a[i] == '?' || wildB && b[j] == '?') && below[j+1]
			default:
				row[j] = !moreA && !moreB
			}
		}
	}
	return row[0]
}
