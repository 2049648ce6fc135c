package review

import (
	"cmp"
	"context"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file finds whether the results that do not agree are steady.

// repeat runs the command again if a result does not agree as it is, since only a steady one says anything of the authors' file.
func (x *examiner) repeat(ctx context.Context, found *examination) error {
	if len(found.open()) == 0 || !found.finished() {
		return x.lookCloser(ctx, found, nil)
	}
	repeats := &experiment.Repeats{Runner: x.runner, Comparer: x.comparer, Store: x.store, Rel: x.relative(), Abs: x.abs, Runs: []*experiment.Run{found.counts}}
	unsettled := found.open()
	for _, r := range unsettled {
		repeats.About = append(repeats.About, r.MadeAs)
	}
	for _, more := range []func(context.Context) error{repeats.Again, repeats.Often} {
		before := len(repeats.Runs)
		if err := more(ctx); err != nil {
			return err
		}
		if len(repeats.Runs) > before {
			if err := each(ctx, found.open(), func(ctx context.Context, r *result) error { return x.explain(ctx, repeats, r) }); err != nil {
				return err
			}
		}
		if !slices.ContainsFunc(found.open(), func(r *result) bool { return r.Obstacle == nil }) {
			break
		}
	}
	if failed := repeats.Failed; failed != nil {
		found.stop(failed, "the command finished once, but when it was repeated it "+failed.Failure.Reason)
		for _, r := range found.open() {
			r.Obstacle = cmp.Or(r.Obstacle, found.seen.Unfinished)
		}
	}
	if err := x.vet(ctx, repeats, unsettled); err != nil {
		return err
	}
	if err := x.tryElsewhere(ctx, found, repeats); err != nil {
		return err
	}
	// More runs show the spread of unseeded numbers. One of them that fails only leaves fewer.
	if slices.ContainsFunc(unsettled, func(r *result) bool { return x.numbersVary(ctx, repeats, r) }) {
		if err := repeats.Often(ctx); err != nil {
			return err
		}
	}
	return x.lookCloser(ctx, found, repeats)
}

func (x *examiner) numbersVary(ctx context.Context, repeats *experiment.Repeats, r *result) bool {
	return r.Varies != nil && x.readRuns(ctx, repeats, r) != nil && r.Spread.Varying > 0
}

// vet doubts the masks under which a result came to agree, and looks for chance behind one that still differs.
func (x *examiner) vet(ctx context.Context, repeats *experiment.Repeats, results []*result) error {
	agreesByClock := func(r *result) bool { return !r.IsOpen() && r.Varies == nil && experiment.HasClocks(r.masked) }
	if slices.ContainsFunc(results, agreesByClock) {
		if _, err := repeats.Slow(ctx); err != nil {
			return err
		}
	}
	for _, r := range results {
		var err error
		switch {
		case r.Varies != nil || r.Unreadable != nil:
		case r.IsOpen():
			r.UnstableSource, err = repeats.UnstableSource(ctx, r.MadeAs)
		default:
			r.Timings, r.MaskDoubt, err = repeats.VetMasks(ctx, x.commit, r.Expected, r.Published, r.masked)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// tryElsewhere sees whether a result that would accuse the authors depends on the time zone or the processor, which a repository seldom records.
func (x *examiner) tryElsewhere(ctx context.Context, found *examination, repeats *experiment.Repeats) error {
	accusing := slices.DeleteFunc(found.open(), func(r *result) bool { return assess.Classify(&r.Evidence).Class != record.Different })
	accusing = slices.DeleteFunc(accusing, func(r *result) bool {
		if differsOnlyToday(r.Exact, found.counts.Began) {
			r.Obstacle = obstacle.Of(obstacle.Machine, "", "only where it gives the day of the run", "")
		}
		return r.Obstacle != nil
	})
	if len(accusing) == 0 {
		return nil
	}
	runs, err := repeats.AsElsewhere(ctx, x.commit)
	if err != nil {
		return err
	}
	nudged, err := repeats.WithOtherLastBits(ctx, x.commit, found.seen.Data)
	if err != nil {
		return err
	}
	for _, run := range append(runs, nudged...) {
		for _, r := range accusing {
			v, made, err := x.store.VersionIn(ctx, run, r.Expected)
			if err != nil {
				return err
			}
			if !made || v.SHA256 == r.Made.SHA256 {
				continue
			}
			if report, err := x.comparer.Runs(ctx, r.Made, v, cmp.Or(r.masked, r.plain)); err == nil && experiment.MovesFinding(report) && !isOnlyNoise(report) {
				r.Obstacle = obstacle.Of(obstacle.Machine, "TZ", "the code gives yet other content in another time zone or on another processor", "ask the authors for their zone, and set TZ in the command")
			}
		}
	}
	return ctx.Err()
}

var moment = lazyregexp.New(`(\d{4}-\d\d-\d\d)(?:[T ][\d:.]+)?`)

// differsOnlyToday reports whether two files are the same but for dates, of which ours are those of the run in some zone.
func differsOnlyToday(report *compare.Report, began time.Time) bool {
	return report.Omitted == 0 && !slices.ContainsFunc(report.Findings, func(f compare.Finding) bool {
		ours := moment().FindAllStringSubmatch(f.Candidate, -1)
		isOtherDay := func(found []string) bool {
			day, _ := time.Parse(time.DateOnly, found[1]) // What is no day is far from any run.
			return !experiment.IsDayOfRun(day, began, time.Now()) && !strings.Contains(f.Reference, found[0])
		}
		return ours == nil || slices.ContainsFunc(ours, isOtherDay) || moment().ReplaceAllString(f.Reference, "") != moment().ReplaceAllString(f.Candidate, "")
	})
}

// isOnlyNoise reports whether two runs differ only in numbers, and only as single precision may. That explains no real difference.
func isOnlyNoise(report *compare.Report) bool {
	return !slices.ContainsFunc(report.Findings, func(f compare.Finding) bool {
		ours, theirs := numeral.In(f.Reference), numeral.In(f.Candidate)
		return len(ours) == 0 || !slices.EqualFunc(ours, theirs, func(a, b numeral.Numeral) bool {
			return math.Abs(a.Value-b.Value) <= max(widestAdvice*a.Value, nextToNothing)
		})
	})
}
