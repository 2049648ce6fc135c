package review

import (
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/plural"
)

// observations are what a review's verdict rests on, beside the classes of its files.
type observations struct {
	// failure says why the command did not finish, if it did not.
	failure string
	// dataIgnored says why no change to the data was seen to move a result, though data were read.
	dataIgnored string
}

// decide gives a review's verdict. A command that failed may have left a result half made, so it never gives DRIFT.
func decide(files []*File, seen observations) (_ verdict.Verdict, reason string) {
	count := map[Class]int{}
	for _, f := range files {
		count[f.Class]++
	}
	counted := func(class Class) string { return plural.Count(count[class], "result") }
	switch {
	case seen.failure != "":
		return verdict.Unverifiable, seen.failure
	case count[Different] > 0:
		return verdict.Drift, "the code gives other content for " + counted(Different)
	case count[Missing] > 0:
		return verdict.Unverifiable, "the command did not regenerate " + counted(Missing)
	case count[Unstable] > 0:
		return verdict.Unverifiable, "two runs of the command disagree on " + counted(Unstable)
	case count[Unchecked] > 0:
		return verdict.Unverifiable, counted(Unchecked) + " could not be compared"
	case count[Identical]+count[Same]+count[Close] == 0:
		return verdict.Unverifiable, "no committed file was found to be a result"
	case seen.dataIgnored != "":
		return verdict.Unproven, "every result agrees, but " + seen.dataIgnored
	}
	return verdict.Match, ""
}
