package experiment

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the texts that quote what a command once printed.

var (
	anyNumber  = lazyregexp.New(`[-+]?\d[\d.,e+-]*`)
	fractional = lazyregexp.New(`\d*\.\d+`)
	aWord      = lazyregexp.New(`\pL{2}`)
	// echoedCode is a line that a saved session of R, Python or Stata repeats after its prompt.
	echoedCode = lazyregexp.New(`^(?:>|>>>|\+|\.) `)
)

// isOldPrintout reports whether most lines of a text, or several of a log, are lines that the run printed, but for their numbers, and some of those differ.
func (a *accountant) isOldPrintout(name string) bool {
	if a.usage.Printed == "" || !slices.Contains([]string{".txt", ".out", ".log", ".rout", ".json", ".csv", ".tsv", ".dat", ".md", ".tex", ""}, strings.ToLower(path.Ext(name))) {
		return false
	}
	lines, alike, other := a.likePrinted(a.commit.Text(name))
	return len(other) > 0 && (2*alike >= lines || len(other) > 2 && KindOf(name) == Log)
}

// likePrinted counts the lines of a text that have words, and those that the run printed but for their numbers. Other lists those whose numbers differ.
func (a *accountant) likePrinted(text string) (lines, alike int, other []string) {
	if a.printed == nil {
		a.printed, a.printedShapes = set{}, set{}
		for line := range strings.Lines(a.usage.Printed) {
			line = strings.Join(strings.Fields(line), " ")
			a.printed[line], a.printedShapes[anyNumber().ReplaceAllString(line, "#")] = true, true
		}
	}
	for line := range strings.Lines(text) {
		if line = strings.Join(strings.Fields(line), " "); !aWord().MatchString(line) || echoedCode().MatchString(line) {
			continue
		}
		if lines++; a.printedShapes[anyNumber().ReplaceAllString(line, "#")] {
			alike++
			if !a.printed[line] && !aboutTime().MatchString(line) {
				other = append(other, line)
			}
		}
	}
	return lines, alike, other
}

var aboutTime = lazyregexp.New(`(?i)time|elapsed|took|\bsec|version|\d:\d\d|\d ?m?s\b|\d{4}-\d\d-\d\d`)
