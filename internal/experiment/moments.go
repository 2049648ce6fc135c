package experiment

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/policy"
)

// This file keeps a mask from standing on a date that the code works out from the clock, such as a forecast.

var isoDay = lazyregexp.New(`\d{4}-\d\d-\d\d`)

// LastDayIn returns the latest day that the tables among some files give and that has passed, as in 2024-05-10, or "".
func (c *Commit) LastDayIn(names []string) (last string) {
	today := time.Now().Format(time.DateOnly)
	for _, day := range isoDay().FindAllString(c.TextOf(c.TablesAmong(names)), -1) {
		if day < today {
			last = max(last, day)
		}
	}
	return last
}

// IsDayOfRun reports whether a run fell on a day in some time zone.
func IsDayOfRun(day, began, ended time.Time) bool {
	// A day starts up to 14 hours before it does in UTC, and ends up to 36 hours after that.
	const earliest, latest = 14 * time.Hour, 36 * time.Hour
	return ended.After(day.Add(-earliest)) && began.Before(day.Add(latest))
}

var (
	setsZone   = lazyregexp.New(`(?i)\btz\b|_tz\b|zone|pytz|timedelta\(hours`)
	readsClock = lazyregexp.New(`Sys\.time\(|now\(|\bdate\(\)|\bdate ["'+]|\(date\)|time\.strftime\(`)
	isoMoment  = lazyregexp.New(`(\d{4}-\d\d-\d\d)[T ](\d\d:\d\d)`)
)

// KeepsOwnTime reports whether some code may read the clock in another zone than UTC.
func KeepsOwnTime(code string) bool {
	return setsZone().MatchString(code) && readsClock().MatchString(code)
}

// IsMomentOfRun reports whether the minute from some moment on falls in a run or, with anyZone, does so in some time zone.
func IsMomentOfRun(moment, began, ended time.Time, anyZone bool) bool {
	end := moment.Add(time.Minute)
	if anyZone { // Zones are whole half hours apart.
		end = began.Add((end.Sub(began)%(time.Hour/2) + time.Hour/2) % (time.Hour / 2))
	}
	return end.After(began) && end.Add(-time.Minute).Before(ended)
}

// WhyTooEarly tells of a published day that is before the last of the data, or returns "". No run is older than its data.
func WhyTooEarly(published string, lastDay func() string) string {
	if published == "" || published >= lastDay() {
		return ""
	}
	return "the published one gives " + published + ", and the data go on to " + lastDay() + ", so that is a finding or it is older than they are"
}

// vetMoments doubts a masked timestamp of ours that is not of the run, and a published one from before the data's end.
func (t MaskTrial) vetMoments(ctx context.Context, began time.Time) (*MaskDoubt, error) {
	bare := *t.Policy
	bare.Vary = slices.DeleteFunc(slices.Clone(bare.Vary), func(rule policy.Vary) bool { return rule.As == policy.Timestamp })
	if len(bare.Vary) == len(t.Policy.Vary) {
		return nil, nil
	}
	report, err := t.Compare(ctx, t.Published, &bare)
	if err != nil {
		return nil, err
	}
	for _, f := range report.Findings {
		theirs := isoDay().FindString(f.Candidate)
		if why := WhyTooEarly(theirs, t.LastDay); why != "" && !strings.Contains(f.Reference, theirs) {
			return &MaskDoubt{Reason: why}, nil
		}
		for _, text := range isoDay().FindAllString(f.Reference, -1) {
			day, err := time.Parse(time.DateOnly, text)
			if err == nil && !IsDayOfRun(day, began, time.Now()) && !slices.Contains(isoDay().FindAllString(f.Candidate, -1), text) {
				return &MaskDoubt{Reason: fmt.Sprintf("it gives %s, which moves with the clock and is not the day of the run, so it may be a finding", text)}, nil
			}
		}
		for _, found := range isoMoment().FindAllStringSubmatch(f.Reference, -1) {
			moment, err := time.Parse("2006-01-0215:04", found[1]+found[2])
			if err == nil && !IsMomentOfRun(moment, began, time.Now(), KeepsOwnTime(t.Code)) && !strings.Contains(f.Candidate, found[2]) {
				return &MaskDoubt{Reason: "it gives " + found[0] + ", which is not the run's time, so it may be a finding"}, nil
			}
		}
	}
	return nil, nil
}
