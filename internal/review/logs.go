package review

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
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

// isFindingsLog reports whether a README or a manuscript sends its reader to a log, it is a few lines among the results, or it goes through the ids of the data.
func (x *examiner) isFindingsLog(name string, data []string) bool {
	const fewLines, someIDs = 20, 3
	words := map[string]bool{}
	for _, word := range anyCell().FindAllString(x.commit.Text(name), -1) {
		words[word] = strings.ContainsAny(word, "0123456789") && writtenNumber().FindString(word) != word
	}
	hasIDs := slices.ContainsFunc(x.commit.TablesAmong(data), func(table string) bool {
		return len(slices.DeleteFunc(slices.Clone(x.commit.Grid(table).Rows), func(row []string) bool { return !words[row[0]] || clockTime().MatchString(row[0]) })) >= someIDs
	})
	return hasIDs || x.commit.IsReported(name) || len(x.commit.SentencesOn(name)) > 0 || x.commit.IncludedBy(name) != "" || experiment.InResultFolder(name) && strings.Count(x.commit.Text(name), "\n") <= fewLines
}

func readLog(file string) string { return string(experiment.StartOf(file, mostLookedAt)) }

// logDiffers is false for a record that is no log, or that the run did not write.
func (x *examiner) logDiffers(ctx context.Context, found *examination, name string) (bool, error) {
	v := found.counts.Outputs[name]
	if experiment.KindOf(name) != experiment.Log || v.Tree == "" {
		return false, nil
	}
	published, made, hasFindings := readLog(x.commit.Path(name)), readLog(v.Path()), x.isFindingsLog(name, found.seen.Data)
	if differ := logsDiffer(published, made, hasFindings); differ || !hasFindings || found.survey == nil || !found.finished() {
		return differ, nil
	}
	// Words do not show that a time is the run's. One that is comes out otherwise when the run is held up.
	others := slices.DeleteFunc(timesIn(made, found.counts.Began), func(text string) bool { return strings.Contains(published, text) })
	if len(others) == 0 {
		return false, nil
	}
	repeats := &experiment.Repeats{Runner: x.runner, Runs: []*experiment.Run{found.counts}, About: []string{name}}
	slowed, err := repeats.Slow(ctx)
	for _, run := range slowed {
		if again := run.Outputs[name]; again.Tree != "" {
			steady := timesIn(readLog(again.Path()), run.Began)
			others = slices.DeleteFunc(others, func(text string) bool { return !slices.Contains(steady, text) })
		}
	}
	return len(others) > 0, err
}

var (
	// aboutVersions also has the times with which R ends a batch, which do not grow when it is held up.
	aboutVersions = lazyregexp.New(`(?im)^.*(?:version|\d\.\d+\.\d|\d ?[kmg]i?b\b).*$|^> proc\.time\(\)\s+user +system +elapsed\s+[\d. ]+\s*\z`)
	// anyTime is a date with any time of day, a time of day, or a decimal.
	anyTime = lazyregexp.New(`(\d{4}-\d\d-\d\d)(?:[T ][\d:]+(?:[.,]\d+)?)?|\d+:\d\d(?::\d\d)?(?:[.,]\d+)?|\d+\.\d+`)
)

// timesIn lists those of a log, but for the day of its run, and for a decimal with so few digits that two runs may share it by chance.
func timesIn(log string, began time.Time) (times []string) {
	for _, found := range anyTime().FindAllStringSubmatch(aboutVersions().ReplaceAllString(log, ""), -1) {
		day, err := time.Parse(time.DateOnly, found[1])
		isClock := strings.Contains(found[0], ":") && found[1] == ""
		if err == nil && !experiment.IsDayOfRun(day, began, time.Now()) || err != nil && !isClock && (numeral.Numeral{Text: found[0]}).Digits() > 1 {
			times = append(times, found[0])
		}
	}
	return times
}

// logsDiffer reports whether two logs hold other decimals or counts, times apart. Each run may have added to the published one, so its end counts.
func logsDiffer(published, made string, isReported bool) bool {
	numbers := func(text string, kind *regexp.Regexp) []string {
		if strings.HasPrefix(text, "This is ") && strings.Contains(text[:min(len(text), 40)], "TeX") {
			return nil // A typesetter's numbers are lengths.
		}
		if text = clockTime().ReplaceAllString(text, ""); kind == wholeText() {
			text = aboutThePlace().ReplaceAllString(text, "")
		}
		return kind.FindAllString(aboutTheRun().ReplaceAllString(text, ""), -1)
	}
	differ := func(kind *regexp.Regexp) bool {
		theirs, ours := numbers(published, kind), numbers(made, kind)
		return len(theirs) > 0 && (len(ours) == 0 || !slices.Equal(theirs[max(0, len(theirs)-len(ours)):], ours))
	}
	return differ(decimalText()) || differ(countText()) || isReported && differ(wholeText())
}
