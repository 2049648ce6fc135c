package review

import (
	"regexp"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/timewords"
)

// This file tells whether a log, which is otherwise only a record, holds other findings than the published one.

var (
	// aboutTheRun is a line of a log that gives a time, a rate, a size or a version.
	aboutTheRun = lazyregexp.New(`(?im)^.*(?:` + timewords.Pattern(timewords.Labels, timewords.Seconds, timewords.Units) + `|version|\d ?(?:ms|s|min|[kmg]i?b|it/s|pt)\b|\d\.\d+\.\d).*$`)
	// clockTime is a date, a time of day, or the times with which R ends a batch.
	clockTime = lazyregexp.New(`\d{4}-\d\d-\d\d|\d+:\d\d(?::\d\d)?(?:[.,]\d+)?|user +system +elapsed\s+[\d. ]+`)
	// countText is a whole number that stands as a finding does: after a label, or as a part of a total.
	countText = lazyregexp.New(`(?i)\b(\d+) (?:of|out of) \d+\b|\bn ?[=:] ?(\d+)\b`)
	// wholeText is any whole number or word. It counts in a log of findings.
	wholeText = lazyregexp.New(`\b\d+\b|\pL+`)
	// aboutThePlace is a path, a date in words, or a line on the machine.
	aboutThePlace = lazyregexp.New(`(?im)\S*[/\\]\pL\S*|^.*\b(?:(?:mon|tue|wed|thu|fri|sat|sun) .*\d{4}|host\w*|user|platform|pid|warning)\b.*$`)
	decimalText   = lazyregexp.New(`-?\d+\.\d+(?:[eE][-+]?\d+)?`)
)

// isFindingsLog reports whether a README or a manuscript sends its reader to a log, or it is a few lines among the results.
func (x *examiner) isFindingsLog(name string) bool {
	const fewLines = 20
	return x.commit.IsReported(name) || len(x.commit.SentencesOn(name)) > 0 || x.commit.IncludedBy(name) != "" || experiment.InResultFolder(name) && strings.Count(x.commit.Text(name), "\n") <= fewLines
}

// logsDiffer reports whether two logs hold other decimals or counts, times apart. Each run may have added to the published one, so its end counts.
func logsDiffer(published, made string, isReported bool) bool {
	numbers := func(path string, kind *regexp.Regexp) []string {
		text := string(experiment.StartOf(path, 16<<20))
		if strings.HasPrefix(text, "This is ") && strings.Contains(text[:min(len(text), 40)], "TeX") {
			return nil // A typesetter's numbers are lengths.
		}
		if kind == wholeText() {
			text = aboutThePlace().ReplaceAllString(text, "")
		}
		return kind.FindAllString(aboutTheRun().ReplaceAllString(clockTime().ReplaceAllString(text, ""), ""), -1)
	}
	differ := func(kind *regexp.Regexp) bool {
		theirs, ours := numbers(published, kind), numbers(made, kind)
		return len(theirs) > 0 && (len(ours) == 0 || !slices.Equal(theirs[max(0, len(theirs)-len(ours)):], ours))
	}
	return differ(decimalText()) || differ(countText()) || isReported && differ(wholeText())
}
