package experiment

import (
	"cmp"
	"context"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/numeral"
	"github.com/recheck/recheck/policy"
)

// This file keeps a mask from standing where the finding may be. A draft goes by names, and a simulated
// waiting time is named like a measured one. So a number is taken for a time only if it behaves as one.

// A Timing is one masked duration, in the published file and in ours.
type Timing struct {
	At        string `json:"at"`
	Published string `json:"published"`
	Ours      string `json:"ours"`
}

// A MaskDoubt says why a masked value may be a finding.
type MaskDoubt struct {
	// Order says that it is an order that was masked, and not a number.
	Order bool
	// Reason is a clause that can stand alone.
	Reason string
}

// A MaskTrial holds what is needed to judge the masks of a policy.
type MaskTrial struct {
	Policy *policy.Policy
	// Compare holds the first honest run against another side, under a policy. A side is an index into Sides.
	Compare func(ctx context.Context, other int, p *policy.Policy) (*compare.Report, error)
	// Honest and Slowed list the sides that are other honest runs, and runs that were held up. Published is the side of that name, or -1.
	Honest, Slowed []int
	Published      int
	// Lasted is how long the first honest run took.
	Lasted time.Duration
	// Text is the content of a lone file of text, or empty. If nothing in it is left to compare, its times are its findings.
	Text string
	// Code is what made it, if that is known.
	Code string
	// LastDay gives the latest in its data, as in 2024-05-10, or "".
	LastDay func() string
}

// HasClocks reports whether a policy masks a duration, so that a slowed run is needed to judge it.
func HasClocks(p *policy.Policy) bool { return slices.ContainsFunc(p.Vary, isClock) }

func isClock(rule policy.Vary) bool {
	return rule.As == policy.Duration || rule.As == policy.Number && rule.Rel == "" && rule.Abs == ""
}

// SlowedTrials returns the trials that show which numbers are times. A quick command gets two, since chance can pass one.
func SlowedTrials(honest *Run) []Trial {
	const leastWait, factor = time.Minute, 5
	trial := honest.Trial.For("held up again and again, to see which numbers are times")
	trial.Slow, trial.Timeout = true, leastWait+factor*honest.duration()
	if honest.duration() < QuickRun {
		return []Trial{trial, trial}
	}
	return []Trial{trial}
}

// Slow returns some runs that were held up. VetMasks needs them for a policy with clocks.
func (r *Repeats) Slow(ctx context.Context) ([]*Run, error) {
	if r.slowed != nil {
		return r.slowed, nil
	}
	for _, trial := range SlowedTrials(r.Runs[0]) {
		run, err := r.Runner.Run(ctx, r.Runs[0].partOf(trial, writesAny(r.About)))
		if err != nil {
			return nil, err
		}
		r.slowed = append(r.slowed, run)
	}
	return r.slowed, nil
}

// VetMasks judges the masks under which a file agrees with the published one.
func (r *Repeats) VetMasks(ctx context.Context, commit *Commit, e Expected, published Version, masked *policy.Policy) ([]Timing, *MaskDoubt, error) {
	honest, err := r.versions(ctx, r.Runs, e)
	if err != nil || honest == nil {
		return nil, nil, err
	}
	slowed, err := r.versions(ctx, r.slowed, e)
	if err != nil {
		return nil, nil, err
	}
	sides := slices.Concat(honest[1:min(len(honest), 2)], slowed, []Version{published})
	trial := MaskTrial{Policy: masked, Published: len(sides) - 1, Lasted: r.Runs[0].duration()}
	ancestry, _ := r.Runs[0].Lineage().Of(e.MadeAs) // Without a trace it is empty.
	trial.Code = WithoutComments(commit.TextOf(where(ancestry.Stored, commit.IsCode)))
	trial.LastDay = sync.OnceValue(func() string { return commit.LastDayIn(ancestry.Stored) })
	for i := range sides[:trial.Published] {
		if i == 0 && len(honest) > 1 {
			trial.Honest = append(trial.Honest, i)
		} else {
			trial.Slowed = append(trial.Slowed, i)
		}
	}
	if _, isText := Formats(published); isText {
		trial.Text = string(StartOf(published.Path(), 1<<20))
	}
	trial.Compare = func(ctx context.Context, other int, p *policy.Policy) (*compare.Report, error) {
		folder := r.Comparer.Folder
		if other == trial.Published {
			folder = cmp.Or(r.Comparer.AuthorsFolder(), folder)
		}
		return compare.RunPaths(ctx, side(honest[0], r.Comparer.Folder), side(sides[other], folder), p, compare.Options{Limits: r.Comparer.Limits})
	}
	timings, doubt, err := trial.VetClocks(ctx)
	if err == nil && doubt == nil {
		doubt, err = trial.vetOrder(ctx)
	}
	if err == nil && doubt == nil {
		doubt, err = trial.vetMoments(ctx, r.Runs[0].Began)
	}
	return timings, doubt, err
}

// A clockReading is one masked number in the first honest run, and in another side.
type clockReading struct {
	// series is the same for the rows of one column. Context is the text around the number.
	at, series, context string
	ours, theirs        float64
	texts               [2]string
}

var (
	// notATime is a date, a time of day or a digest, which other rules mask.
	notATime = lazyregexp.New(`\d{4}[-/]\d\d[-/]\d\d(?:[T ][\d:.,+Z-]*)?|\b(?:0[1-9]|[12]\d):\d\d:\d\d(?:[.,]\d+)?|\b[0-9a-f-]*[a-df][0-9a-f-]{7,}\b`)
	number   = lazyregexp.New(`\d+(?:\.\d+)?(?:[eE][-+]?\d+)?`)
	fraction = lazyregexp.New(`\d\.\d`)
)

// readings finds the masked durations that differ from those of a side, by comparing without their masks.
func (t MaskTrial) readings(ctx context.Context, other int) (found []clockReading, err error) {
	bare := *t.Policy
	bare.Vary = slices.DeleteFunc(slices.Clone(bare.Vary), isClock)
	report, err := t.Compare(ctx, other, &bare)
	if err != nil {
		return nil, err
	}
	for _, f := range report.Findings {
		ours, theirs := number().FindAllString(notATime().ReplaceAllString(f.Reference, ""), -1), number().FindAllString(notATime().ReplaceAllString(f.Candidate, ""), -1)
		at := strings.TrimSpace(f.At)
		if f.Line > 0 && !strings.HasPrefix(at, "$") {
			at = strings.TrimSpace(fmt.Sprintf("line %d %s", f.Line, f.At))
		}
		for i := range min(len(ours), len(theirs)) {
			r := clockReading{at: at, series: fmt.Sprint(f.File, ShapeOf(f.At+f.Reference), i), context: f.At + " " + f.Reference, texts: [2]string{ours[i], theirs[i]}}
			r.ours, _ = strconv.ParseFloat(ours[i], 64) // It is a number.
			r.theirs, _ = strconv.ParseFloat(theirs[i], 64)
			if r.ours != r.theirs && f.Follows == "" {
				found = append(found, r)
			}
		}
	}
	return found, nil
}

// growth returns, for each series, how many times as large its numbers are in a side.
func growth(readings []clockReading) map[string]float64 {
	ours, theirs := map[string]float64{}, map[string]float64{}
	for _, r := range readings {
		ours[r.series], theirs[r.series] = ours[r.series]+r.ours, theirs[r.series]+r.theirs
	}
	for series := range theirs {
		theirs[series] /= ours[series]
	}
	return theirs
}

// VetClocks returns the masked durations beside the published ones, and a doubt if one of them may be a finding.
func (t MaskTrial) VetClocks(ctx context.Context) (timings []Timing, doubt *MaskDoubt, err error) {
	if !HasClocks(t.Policy) {
		return nil, nil, nil
	}
	bySide := map[int][]clockReading{}
	for _, side := range slices.Concat(t.Honest, t.Slowed, []int{t.Published}) {
		if side < 0 {
			continue
		}
		bySide[side], err = t.readings(ctx, side)
		if err != nil {
			return nil, nil, err
		}
	}
	judged := bySide[t.Published]
	if t.Published < 0 && len(t.Honest) > 0 {
		judged = bySide[t.Honest[0]]
	}
	for _, r := range judged {
		timings = append(timings, Timing{At: r.at, Published: r.texts[1], Ours: r.texts[0]})
	}
	for _, r := range judged {
		if why := t.whyNoClock(r, bySide); why != "" {
			return timings, &MaskDoubt{Reason: fmt.Sprintf("%s is %s here and %s there. It varies from run to run, and may be a finding: %s", r.at, r.texts[0], r.texts[1], why)}, nil
		}
	}
	if t.Published >= 0 && t.areTheFindings(judged) {
		r := judged[0]
		return timings, &MaskDoubt{Reason: fmt.Sprintf("its findings are measured times, which no other machine gives again: %s is %s here and %s there", r.at, r.texts[0], r.texts[1])}, nil
	}
	return timings, nil, nil
}

var (
	rate   = lazyregexp.New(`(?i)/s\b|per[_ ]?sec|throughput|\bfps\b`)
	sleeps = lazyregexp.New(`sleep\b`)
	// addsToClock is the difference of two readings of a clock, perhaps in another unit, and then a plus.
	addsToClock = lazyregexp.New(`(?:time|counter|monotonic)\(\) *- *\w+\)*(?: *\* *[\d.e]+)? *\+ *\w`)
	// finerUnits are those in which a second is a larger number.
	finerUnits = []struct {
		word      func() *regexp.Regexp
		perSecond float64
	}{
		{lazyregexp.New(`(?i)(?:^|[^a-z])(?:ns|nsec)(?:$|[^a-z])|nano|\dNs`), 1e9},
		{lazyregexp.New(`(?i)(?:^|[^a-z])(?:us|usec)(?:$|[^a-z])|µs|micro`), 1e6},
		{lazyregexp.New(`(?i:(?:^|[^a-z])(?:ms|msec)(?:$|[^a-z])|milli)|[a-z]Ms`), 1e3},
	}
)

// whyNoClock returns "" for a number that fits in the run's own time, and grows when the run is held up.
func (t MaskTrial) whyNoClock(r clockReading, bySide map[int][]clockReading) string {
	const clearly, far, cores = 1.4, 3, 64 // A processor time counts each core.
	isRate, limit := rate().MatchString(r.context), t.Lasted.Seconds()
	for _, unit := range finerUnits {
		if unit.word().MatchString(r.context) {
			limit *= unit.perSecond
			break
		}
	}
	if strings.Contains(strings.ToLower(r.context), "cpu") {
		limit *= cores
	}
	if !isRate && r.ours > limit+0.01 {
		return fmt.Sprintf("it is more than the whole run took, %.2f s", t.Lasted.Seconds())
	}
	if addsToClock().MatchString(t.Code) {
		return "the code adds something to a time that it measures"
	}
	// A run that is held up sleeps no longer, so only chance could make such a time grow.
	if sleeps().MatchString(t.Code) && r.ours > clearly*r.theirs {
		return "the code sleeps, which no machine does faster"
	}
	if (sleeps().MatchString(t.Code) || limitsTime().MatchString(t.Code)) && r.theirs > far*r.ours {
		return "the code sleeps or has a time limit, and the published one is much longer"
	}
	if t.isSteady(r, bySide) {
		return "it is the same in each run here, unlike others in its column"
	}
	of := func(side int) float64 {
		times := cmp.Or(growth(bySide[side])[r.series], 1)
		if isRate {
			return 1 / times
		}
		return times
	}
	most := 1.0
	for _, side := range t.Honest {
		most = max(most, of(side))
	}
	if len(t.Slowed) == 0 || slices.ContainsFunc(t.Slowed, func(side int) bool { return of(side) < clearly*most }) {
		return "it does not grow when the run is held up, as a measured time would"
	}
	return ""
}

// isSteady reports whether a number has three digits, and no other run here gave other ones.
func (t MaskTrial) isSteady(r clockReading, bySide map[int][]clockReading) bool {
	const enoughDigits = 3
	return len(t.Slowed) > 0 && (numeral.Numeral{Text: r.texts[0]}).Digits() >= enoughDigits && !slices.ContainsFunc(slices.Concat(t.Honest, t.Slowed), func(side int) bool {
		return slices.ContainsFunc(bySide[side], func(other clockReading) bool { return other.at == r.at && other.ours == r.ours })
	})
}

// areTheFindings reports whether a file holds little but its times, has them in another order of size than ours, or has one that no slower machine explains.
func (t MaskTrial) areTheFindings(readings []clockReading) bool {
	const far, unlike, tick = 3, 100, 0.01
	for _, a := range readings {
		if a.theirs > unlike*max(a.ours, tick) || slices.ContainsFunc(readings, func(b clockReading) bool {
			return a.series == b.series && a.ours > far*b.ours && b.theirs > far*a.theirs || a.ours >= b.ours && b.ours > tick/2 && b.theirs > far*far*a.theirs
		}) {
			return true
		}
	}
	if t.Text == "" || len(readings) == 0 {
		return false
	}
	numbers := number().FindAllString(notATime().ReplaceAllString(t.Text, ""), -1)
	left := slices.DeleteFunc(numbers, func(text string) bool {
		return slices.ContainsFunc(readings, func(r clockReading) bool { return r.texts[1] == text })
	})
	// Beside several times, whole numbers are only their sizes and labels.
	return len(left) == 0 || len(readings) > 1 && !slices.ContainsFunc(left, fraction().MatchString)
}

// vetOrder doubts an order that varies, unless the rows that move hold values of their own. A bare list may be a ranking.
func (t MaskTrial) vetOrder(ctx context.Context) (*MaskDoubt, error) {
	if len(t.Policy.Unordered) == 0 {
		return nil, nil
	}
	ordered := *t.Policy
	ordered.Unordered = nil
	report, err := t.Compare(ctx, t.Published, &ordered)
	if err != nil || report.Verdict == compare.Match {
		return nil, err
	}
	for _, f := range report.Findings {
		isField := f.At != "" && !strings.HasSuffix(f.At, "]")
		if isField && number().MatchString(f.Reference) || holdsOwnValue().MatchString(f.Reference) {
			return nil, nil
		}
	}
	return &MaskDoubt{Order: true, Reason: "its items come in another order in each run, and that order may be the finding"}, nil
}

// holdsOwnValue matches a row with a number that stands apart from its name.
var holdsOwnValue = lazyregexp.New(`[,;:\t =]\s*"?-?\d|\d"?[,;\t ]`)
