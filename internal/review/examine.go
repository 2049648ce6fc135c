package review

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/audit"
	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/policy"
)

// This file is the order of a review's experiments. It needs only an experiment.Runner, and writes no dossier.

// An examiner gathers the evidence on one paper.
type examiner struct {
	runner   experiment.Runner
	commit   *experiment.Commit
	store    experiment.Store
	comparer *experiment.Comparer
	// rel and abs are the reviewer's tolerance, if there is one.
	rel, abs     string
	named, given []string
	// guessed, if not nil, says why an output may differ only because of what recheck chose.
	guessed func(run *experiment.Run, madeAs string) *obstacle.Error
	// onMachine says that the tools are this machine's, and not those of the results' day.
	onMachine bool
	// resultsDay returns when the results were last committed, if that is known.
	resultsDay func() time.Time
	// earlier returns the paper as it was before the last changes to some files.
	earlier func(ctx context.Context, names []string) (_ []audit.Earlier, isKnown bool)
	papers  *papers
	status  func(string)
}

// An examination is all that was found.
type examination struct {
	account *experiment.Account
	// survey is nil if nothing was run. Counts is the run that counts, or else holds the files that were made elsewhere.
	survey  *experiment.Surveyed
	counts  *experiment.Run
	results []*result
	paperEvidence
	seen assess.Observations
	// question is the one that was asked of the data, and audit is nil unless all else was in order.
	question experiment.Sensitivity
	audit    *audit.Audit
	// lastDay gives the latest in the data that were read.
	lastDay func() string
	// failed is the run that did not finish, if one did not.
	failed *experiment.Run
	// authorsFolder is where the published files seem to have been made, if they say.
	authorsFolder string
}

// A result is the evidence on one published file, and the policies that it was compared under.
type result struct {
	assess.Evidence
	// plain compares it exactly. Masked adds what may differ between honest runs, and any tolerance that it needed.
	plain, masked *policy.Policy
}

// examine compares what the run that counts made, and sees whether that is steady and depends on the data.
func (x *examiner) examine(ctx context.Context, survey *experiment.Surveyed) (*examination, error) {
	found := &examination{account: survey.Account, survey: survey, counts: survey.Counts}
	found.seen = assess.Observations{Failed: survey.Failed, Data: survey.With(experiment.Data), UnreadData: survey.UnreadData(x.commit)}
	found.lastDay = sync.OnceValue(func() string { return x.commit.LastDayIn(found.seen.Data) })
	if failure := survey.Counts.Failure; failure != nil {
		found.stop(survey.Counts, "the command "+failure.Reason)
	}
	for _, step := range []func(context.Context, *examination) error{
		x.pairShown, x.compareAll, x.findCopies, x.findObstacles, x.repeat, x.findUnseen, x.lookAtFigures, x.changeData, x.readPaper,
		x.auditFiles, x.findPastedTables, x.findTyped, x.runLeftOut,
	} {
		if err := cmp.Or(ctx.Err(), step(ctx, found)); err != nil {
			return nil, err
		}
	}
	found.authorsFolder = x.comparer.AuthorsFolder()
	return found, nil
}

// examineFiles is examine for files that no run here has made.
func (x *examiner) examineFiles(ctx context.Context, usage experiment.Usage, made *experiment.Run) (*examination, error) {
	usage.Named, usage.Given = x.named, x.given
	found := &examination{account: experiment.Assign(x.commit, usage), counts: made}
	found.lastDay = sync.OnceValue(func() string { return x.commit.LastDayIn(found.account.With(experiment.Data)) })
	for _, step := range []func(context.Context, *examination) error{x.compareAll, x.findUnseen, x.lookAtFigures, x.readPaper} {
		if err := step(ctx, found); err != nil {
			return nil, err
		}
	}
	return found, nil
}

func (e *examination) stop(run *experiment.Run, reason string) {
	e.failed, e.seen.Unfinished = run, obstacle.Of(run.Failure.Kind, run.Failure.Subject, reason, "")
}

// open returns the results that were compared, and do not agree so far.
func (e *examination) open() []*result {
	return slices.DeleteFunc(slices.Clone(e.results), func(r *result) bool { return !r.IsOpen() || r.CopyOf != "" || r.Varies != nil })
}

// findCopies finds the results that are only copies of another committed file, which nothing regenerated.
func (x *examiner) findCopies(ctx context.Context, found *examination) error {
	sizes, sources := map[int64]bool{}, map[string]string{}
	for _, r := range found.results {
		sizes[r.Made.Size] = r.Made.Size > 0
	}
	for _, name := range x.commit.Names {
		if role := found.account.Roles[name]; found.counts.Made(name) || role == experiment.Leftover ||
			found.counts.Files.Whole() && !found.counts.Files.HasRead(name) || !sizes[experiment.SizeOf(x.commit.Path(name))] {
			continue
		}
		stored, err := experiment.Measure(ctx, name, x.commit.Path(name))
		if err != nil {
			return err
		}
		sources[stored.SHA256] = name
	}
	for _, r := range found.results {
		// An intermediate file may well be its data over again, when they needed no cleaning.
		if found.account.Roles[r.Name] != experiment.Product || found.account.Roles[sources[r.Made.SHA256]] != experiment.Data {
			r.CopyOf = sources[r.Made.SHA256]
		}
	}
	return nil
}

// findObstacles says what was in the way of each result that differs, and whether a failure is behind one that agrees.
func (x *examiner) findObstacles(ctx context.Context, found *examination) error {
	obstacles, otherVersion := experiment.ObstaclesOf(x.commit, found.counts), x.otherVersions(ctx, found.counts)
	for _, r := range found.results {
		if r.MadeAs == "" {
			continue
		}
		unproven := found.unprovenProduct(r.MadeAs)
		found.seen.Tainted = cmp.Or(found.seen.Tainted, obstacles.Failure(r.MadeAs), unproven, found.doubtfulData(r.MadeAs))
		if !r.IsOpen() {
			continue
		}
		r.Obstacle = cmp.Or(obstacles.Hindrance(r.MadeAs), found.survey.Doubt(x.commit, r.MadeAs), unproven, x.leftToFailedScript(found, r.MadeAs))
		if r.OnlyByName {
			r.Obstacle = cmp.Or(r.Obstacle, obstacle.Of(obstacle.Guessed, "", "only its name pairs it with "+r.MadeAs+", so it may be of another version of the work", ""))
		}
		if isShown(r.MadeAs) {
			r.Obstacle = cmp.Or(r.Obstacle, obstacle.Of(obstacle.Guessed, "", "the code only shows it, and recheck paired the two by their looks", ""))
		}
		r.Obstacle = cmp.Or(r.Obstacle, x.ofThisMachine(found, r), otherVersion(r.MadeAs))
		if x.guessed != nil {
			r.Obstacle = cmp.Or(r.Obstacle, x.guessed(found.counts, r.MadeAs))
		}
		if unfinished := found.seen.Unfinished; r.Obstacle == nil && unfinished != nil {
			r.Obstacle = obstacle.Of(unfinished.Kind, unfinished.Subject, "the command failed, so it may be half made", "")
		}
	}
	return nil
}

// wouldMatch reports whether all that was seen so far is in order.
func (e *examination) wouldMatch() bool {
	var files []*record.File
	for _, r := range e.results {
		files = append(files, assess.Classify(&r.Evidence))
	}
	decided, _ := assess.Decide(files, e.seen)
	return decided == verdict.Match
}

// runLeftOut tries the scripts that the command did not start, if all else is in order.
func (x *examiner) runLeftOut(ctx context.Context, found *examination) error {
	if !found.wouldMatch() {
		return nil
	}
	name, why, err := found.survey.FindLeftOutWork(ctx, x.runner, x.commit, plan.LeftOut(x.commit, found.counts))
	if why != "" {
		found.seen.Tainted = obstacle.Of(obstacle.Withheld, name, why, "run that script too; if the file is not its work, say so with --given")
	}
	return err
}

// doubtfulData tells of a file behind an output, which was taken as given and may be the code's own old work.
func (e *examination) doubtfulData(madeAs string) *obstacle.Error {
	ancestry, traced := e.counts.Lineage().Of(madeAs)
	for _, name := range slices.Sorted(maps.Keys(e.account.Doubts)) {
		if !traced || slices.Contains(ancestry.Stored, name) || e.counts.Made(name) {
			return obstacle.Of(obstacle.Withheld, name, e.account.Doubts[name], "ask the authors where that file comes from; if it is raw data, say so with --given")
		}
	}
	return nil
}

// unprovenProduct tells of a stored file behind an output, which the command would make anew and here cannot.
func (e *examination) unprovenProduct(madeAs string) *obstacle.Error {
	ancestry, traced := e.counts.Lineage().Of(madeAs)
	for _, name := range slices.Sorted(maps.Keys(e.survey.Products.Unproven)) {
		if cause := e.survey.Products.Unproven[name]; !traced || slices.Contains(ancestry.Stored, name) {
			return obstacle.Of(cause.Kind, cause.Subject, "the stored "+name+" could not be made anew: "+cause.Reason, cause.Next)
		}
	}
	return nil
}

// leftToFailedScript tells of a script that failed, and that might have changed an output or a file behind it.
func (x *examiner) leftToFailedScript(found *examination, madeAs string) *obstacle.Error {
	ancestry, _ := found.counts.Lineage().Of(madeAs)
	for _, failed := range found.seen.Failed {
		mentions := experiment.MentionsIn(x.commit.Text(failed.Script))
		if slices.ContainsFunc(slices.Concat([]string{madeAs}, ancestry.Made, ancestry.Stored), mentions.Writes) {
			return failed.Cause
		}
	}
	return nil
}

// finished reports whether the run that counts came to its end.
func (e *examination) finished() bool { return e.seen.Unfinished == nil }
