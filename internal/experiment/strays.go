package experiment

import (
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file finds the published results that only what a run made can point to: those that the code once wrote
// in another place or form, and what it once printed.

// whyStray says why a file that no code names as an output is a result all the same, or returns "".
func (a *accountant) whyStray(name string, madeShapes, newStems set) string {
	switch {
	case IsAside(name) || describesData().MatchString(baseOf(name)):
	case madeShapes[shapeOf(name)]:
		return "it is one of a series, of which the command made others"
	case newStems[stemOf(name)] && !a.holdsData(path.Dir(name)) || newStems[stemOf(name)] && path.Dir(name) == ".":
		return "the command made a new file of that name in another format"
	case a.isOldPrintout(name):
		return "it is what the command once printed, and it now prints other numbers"
	}
	return ""
}

func stemOf(name string) string {
	return strings.TrimSuffix(strings.ToLower(name), path.Ext(baseOf(name)))
}

var (
	anyNumber = lazyregexp.New(`[-+]?\d[\d.,e+-]*`)
	aWord     = lazyregexp.New(`\pL{2}`)
)

// isOldPrintout reports whether most lines of a text are lines that the run printed, but for their numbers, and some of those differ.
func (a *accountant) isOldPrintout(name string) bool {
	if a.usage.Printed == "" || !slices.Contains([]string{".txt", ".out", ".log", ".rout"}, strings.ToLower(path.Ext(name))) {
		return false
	}
	if a.printed == nil {
		a.printed, a.printedShapes = set{}, set{}
		for line := range strings.Lines(a.usage.Printed) {
			line = strings.Join(strings.Fields(line), " ")
			a.printed[line], a.printedShapes[anyNumber().ReplaceAllString(line, "#")] = true, true
		}
	}
	lines, alike, other := 0, 0, 0
	for line := range strings.Lines(a.commit.Text(name)) {
		if line = strings.Join(strings.Fields(line), " "); !aWord().MatchString(line) {
			continue
		}
		if lines++; a.printedShapes[anyNumber().ReplaceAllString(line, "#")] {
			alike++
			if !a.printed[line] && !aboutTime().MatchString(line) {
				other++
			}
		}
	}
	return other > 0 && 2*alike >= lines
}

var aboutTime = lazyregexp.New(`(?i)time|elapsed|took|\bsec|version|\d:\d\d|\d ?m?s\b|\d{4}-\d\d-\d\d`)

// whyStoredCopy tells of a file that the command read as data, while it made another of that name with other content, and not from it.
func (a *accountant) whyStoredCopy(name string) string {
	for _, made := range a.usage.Made {
		if a.usage.Run == nil || baseOf(made) != baseOf(name) || made == name || a.commit.Has(made) || shapeOf(made) == shapeOf(name) {
			continue
		}
		ancestry, traced := a.usage.Run.Lineage().Of(made)
		isNamesake := func(other string) bool { return baseOf(other) == baseOf(name) }
		if traced && !slices.ContainsFunc(ancestry.Stored, isNamesake) && a.commit.Text(name) != string(StartOf(a.usage.Run.Outputs[made].Path(), 1<<20)) {
			return "the command reads it, though it makes " + made + " with other content"
		}
	}
	return ""
}

var asideFolder = lazyregexp.New(`(?i)(?:^|/)(?:_?old(?:[-_]\w*)?|_?archived?|deprecated|obsolete|backups?|unused|attic|scratch|templates?|v?env|site-packages|man|vignettes)/`)

// IsAside reports whether a file lies where authors put what is no part of the analysis.
func IsAside(name string) bool {
	return IsLitter(name) || IsTest(name) || asideFolder().MatchString(name)
}
