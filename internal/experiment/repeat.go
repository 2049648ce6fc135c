package experiment

import (
	"context"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/policy"
)

// This file finds what varies between honest runs. Only a file that is steady says anything about the published one.

// Repeats holds the honest runs of one trial. Runs are added by one goroutine, and then any number may ask about them.
type Repeats struct {
	Runner   Runner
	Comparer *Comparer
	Store    Store
	// Rel and Abs are the user's tolerance, as decimal text, or empty.
	Rel, Abs string
	// Runs starts with the run that counts.
	Runs []*Run
	// About lists the outputs in question, if not all are. Only the steps behind them then run again.
	About []string
	// Failed is a repeat that failed, though the first run did not.
	Failed *Run
	// slowed holds the runs that were held up, to see which numbers are times.
	slowed []*Run
}

// QuickRun is the time below which a run is repeated often.
const QuickRun = time.Second

// mostRuns is how many honest runs of a quick command are made. A coin comes down alike so often once in 500 times.
const mostRuns = 10

// Again makes sure that there is a second run.
func (r *Repeats) Again(ctx context.Context) error { return r.upTo(ctx, 2) }

// Often repeats a quick command many times, since unseeded code may have only a few outcomes.
func (r *Repeats) Often(ctx context.Context) error {
	if r.Runs[0].duration() >= QuickRun {
		return r.Again(ctx)
	}
	return r.upTo(ctx, mostRuns)
}

func (r *Repeats) upTo(ctx context.Context, count int) error {
	first := r.Runs[0]
	for len(r.Runs) < count && r.Failed == nil {
		AwaitNextSecond(ctx, first.Began.Add(first.duration()))
		trial := first.partOf(first.Trial.For("the same again, to see what varies"), writesAny(r.About))
		run, err := r.Runner.Run(ctx, trial)
		switch {
		case err != nil:
			return err
		case len(trial.Steps) < len(first.Trial.Steps) && (run.Failure != nil || len(where(r.About, run.Made)) < len(r.About)):
			r.About = nil // A step that was left out prepared for the others, unseen.
		case run.Failure != nil && first.Failure == nil:
			r.Failed = run
		default:
			r.Runs = append(r.Runs, run)
		}
	}
	return nil
}

var (
	// mayFeelZone is code that may turn a moment into a day or an hour.
	mayFeelZone = lazyregexp.New(`(?i)time|date|posix|\bhours?\b|\bdays?\b|%\(`)
	// mayFeelProcessor is code that multiplies matrices.
	mayFeelProcessor = lazyregexp.New(`\w @ \w|\.dot\(|%\*%|matmul`)
)

// zones has one that is half a day from UTC, and then one for each other calendar by which clocks have been changed in this century.
var zones = strings.Fields(`Pacific/Auckland Europe/Berlin America/New_York Australia/Sydney America/Santiago America/Sao_Paulo
	America/Mexico_City America/Asuncion Asia/Jerusalem Asia/Tehran Asia/Amman Africa/Cairo Africa/Casablanca`)

// AsElsewhere repeats the first run in another zone, and with OpenBLAS's code for an old processor. It goes on to further zones for half a minute.
// It leaves out a run that fails, and makes none of a command that is slow or has no use for either.
func (r *Repeats) AsElsewhere(ctx context.Context, commit *Commit) (runs []*Run, err error) {
	const budget = 30 * time.Second
	first := r.Runs[0]
	code, count := WithoutComments(commit.CodeOf(first)), 1
	switch feelsZone := mayFeelZone().MatchString(code); {
	case first.duration() > slowRun, !feelsZone && !mayFeelProcessor().MatchString(code):
		return nil, nil
	case feelsZone:
		count = min(len(zones), max(1, int(budget/max(time.Second, first.duration()))))
	}
	for _, zone := range zones[:count] {
		trial := first.partOf(first.Trial.For("in the time zone "+zone+", and as on another processor"), writesAny(r.About))
		trial.Env = map[string]string{}
		maps.Copy(trial.Env, first.Trial.Env)
		trial.Env["TZ"], trial.Env["OPENBLAS_CORETYPE"] = zone, "Prescott"
		run, err := r.Runner.Run(ctx, trial)
		if err != nil {
			return nil, err
		}
		if run.Failure == nil {
			runs = append(runs, run)
		}
	}
	return runs, nil
}

// AwaitNextSecond keeps a clock that two runs read to the second from being equal by chance.
func AwaitNextSecond(ctx context.Context, ended time.Time) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(ended.Truncate(time.Second).Add(time.Second))):
	}
}

// VersionIn returns what a run made of an expected file, under the published name.
func (s Store) VersionIn(ctx context.Context, run *Run, e Expected) (v Version, made bool, err error) {
	v, made = run.Outputs[e.MadeAs]
	if !made { // Its name may hold the time of day.
		for _, name := range slices.Sorted(maps.Keys(run.Outputs)) {
			if e.MadeAs != e.Name && GlobOf(name) == GlobOf(e.MadeAs) {
				v, made = run.Outputs[name], true
			}
		}
	}
	if !made || v.Tree == "" || v.Name == e.Name {
		return v, made && v.Tree != "", nil
	}
	v, err = s.Keep(ctx, e.Name, v.Path())
	return v, true, err
}

// Steadiness says how the honest runs of one file stand to each other.
type Steadiness struct {
	// Policy is the one under which they agree: the plain one, with masks for times, ids and the run's folder.
	Policy *policy.Policy
	// Varies says how two of them differ, if there is no such policy.
	Varies *compare.Report
}

// versions returns the distinct contents of a file in some runs, or nil if one of them did not make it.
func (r *Repeats) versions(ctx context.Context, runs []*Run, e Expected) (distinct []Version, err error) {
	for _, run := range runs {
		v, made, err := r.Store.VersionIn(ctx, run, e)
		if err != nil || !made {
			return nil, err
		}
		if !slices.Contains(distinct, v) {
			distinct = append(distinct, v)
		}
	}
	return distinct, nil
}

// Explain holds the runs so far against each other. The published version, if any, only shows where the authors' folder was.
func (r *Repeats) Explain(ctx context.Context, e Expected, published Version, plain *policy.Policy) (Steadiness, error) {
	versions, err := r.versions(ctx, r.Runs, e)
	switch {
	case err != nil:
		return Steadiness{}, err
	case versions == nil:
		return Steadiness{plain, &compare.Report{Findings: []compare.Finding{{File: e.Name, Message: "one of them did not make it"}}}}, nil
	}
	varies, err := r.firstDifference(ctx, versions, plain)
	if namesFolder := r.Comparer.namesFolder(published, versions[0]); err != nil || varies == nil && !namesFolder {
		return Steadiness{Policy: plain}, err
	}
	masked, err := r.draft(ctx, versions, plain)
	if masked == nil {
		return Steadiness{plain, varies}, err
	}
	left, err := r.firstDifference(ctx, versions, masked)
	switch {
	case err == nil && left == nil:
		return Steadiness{Policy: masked}, nil
	case err == nil && varies != nil && left.Verdict == compare.Drift:
		varies = left
	}
	return Steadiness{plain, varies}, ctx.Err()
}

// draft proposes masks, or returns nil if it cannot read the versions.
func (r *Repeats) draft(ctx context.Context, versions []Version, plain *policy.Policy) (*policy.Policy, error) {
	const enough = 3
	if len(versions) == 1 { // Only the folder is to be masked, and a draft needs two trees.
		twin, err := Store(versions[0].Tree+"-twin").Keep(ctx, versions[0].Name, versions[0].Path())
		if err != nil {
			return nil, err
		}
		versions = append(versions, twin)
	}
	var runs []compare.Paths
	for _, v := range versions[:min(len(versions), enough)] {
		runs = append(runs, side(v, r.Comparer.Folder))
	}
	proposal, err := draft.Propose(ctx, runs, draft.Options{Limits: r.Comparer.Limits, Formats: plain.Formats, Rel: r.Rel, Abs: r.Abs})
	if err != nil {
		return nil, ctx.Err()
	}
	if len(plain.Vary) > 0 { // They mask the stamps of a document, which a second rule must leave alone.
		drafted := slices.DeleteFunc(proposal.Policy.Vary, func(rule policy.Vary) bool {
			return slices.ContainsFunc(rule.At, func(at string) bool { return strings.Contains(at, ".stamps") })
		})
		proposal.Policy.Vary = slices.Concat(plain.Vary, drafted)
	}
	return proposal.Policy, nil
}

// firstDifference returns how some version differs from the first, or nil if none does.
func (r *Repeats) firstDifference(ctx context.Context, versions []Version, p *policy.Policy) (*compare.Report, error) {
	for _, other := range versions[1:] {
		if report, err := r.Comparer.Runs(ctx, versions[0], other, p); err != nil || report.Verdict != compare.Match {
			return report, err
		}
	}
	return nil, nil
}

// UnstableSource returns a file that varies between the runs, and that an output follows from or was written beside by the
// same process. If that output differs from the published one, chance may be why.
func (r *Repeats) UnstableSource(ctx context.Context, madeAs string) (string, error) {
	const mostTried = 20
	first := r.Runs[0]
	ancestry, _ := first.Lineage().Of(madeAs)
	tried := 0
	for _, name := range r.varying() {
		isRelated := slices.Contains(ancestry.Made, name) || slices.ContainsFunc(first.Lineage().writersOf(name), func(writer int) bool {
			return slices.Contains(ancestry.Writers, writer) && !isShell(&first.Processes.All[writer])
		})
		if name == madeAs || !isRelated || tried == mostTried {
			continue
		}
		tried++
		formats, isText := Formats(first.Outputs[name])
		if formats[0] == policy.Bytes && !isText && !slices.Contains(ancestry.Made, name) {
			continue // Its bytes may hold the time of its making.
		}
		steadiness, err := r.Explain(ctx, Expected{Name: name, MadeAs: name}, Version{}, Plain(name, formats[0]))
		if err == nil && steadiness.Varies != nil {
			return name, nil
		}
	}
	return "", ctx.Err()
}

// varying lists the outputs whose bytes are not the same in every run, but for those that only tell of a run.
func (r *Repeats) varying() []string {
	first := r.Runs[0].Outputs
	return where(slices.Sorted(maps.Keys(first)), func(name string) bool {
		return first[name].Tree != "" && !IsLitter(name) && !isToolsOwn(name) && KindOf(name) != Log &&
			slices.ContainsFunc(r.Runs[1:], func(run *Run) bool { return run.Made(name) && run.Outputs[name] != first[name] })
	})
}
