// Package review says which of a repository's published results follow from its code, though it has no manifest.
//
// It only puts the parts together. Package experiment makes the runs and says what they show, assess decides each
// class and the verdict, record is the outcome, and dossier stores it.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/review/assess"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/review/repair"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/redact"
	"github.com/recheck/recheck/internal/text/version"
)

// A Request is what the reviewer asked for.
type Request struct {
	// Source is a Git URL with an optional @REV, a clone, a folder or an archive.
	Source string
	// Dossier is empty for the default, which is named after the source.
	Dossier dossier.Dossier
	// Command, or else the file Plan, says how to run it. With neither, a plan is found in the repository.
	Command []string
	Plan    string
	// NoRepair leaves a step that fails as it is.
	NoRepair bool
	// Outputs are globs that name published results, beside those found by running. Given are globs of files that are none.
	Outputs, Given []string
	// Papers are the files of the manuscript. Without any, the repository's own are read.
	Papers []string
	// Rel and Abs are the tolerance, as decimal text, or empty.
	Rel, Abs string
	// At most one of Lock, Image and Solve chooses the environment. Add and AsOf are for Solve.
	Lock, Image string
	Solve       bool
	Add         []string
	AsOf        time.Time
	// Patch is a file of the reviewer's repairs.
	Patch string
	// Fresh is a folder of files that were made elsewhere. If it is set, nothing is run.
	Fresh string
	// Timeout bounds each run of the command.
	Timeout time.Duration
	// Status is told what is under way, and Stage of each long part as it begins.
	Status, Stage func(string)
	// Present adds the record and the report to the staged dossier, which holds all else by then.
	Present func(context.Context, *record.Review, dossier.Dossier) error
}

// A reviewer is one review in progress.
type reviewer struct {
	Request
	runner *runner.Runner
	paper  *paper
	// scratch is a folder that lasts as long as the review.
	scratch string
	// staged is the dossier as it is being written.
	staged dossier.Dossier
	record *record.Review
	// named and given are the files of Outputs and the authors' own list, and those of Given.
	named, given []string
	papers       *papers
	adviser      assess.Adviser
	plan         *plan.Plan
	repairs      *repair.Repairs
	// solved is the last lock that was made, and installed the last choice of packages that could be had.
	solved    solvedLock
	installed repair.Packages
	// anonymous takes the reviewer's own folders out of a text.
	anonymous func(string) string
}

// Run reviews a repository, and returns the review with its dossier. An error means that there is no review, and leaves an earlier one as it was.
func Run(ctx context.Context, claimRunner *runner.Runner, request Request) (*record.Review, dossier.Dossier, error) {
	if err := request.check(); err != nil {
		return nil, "", err
	}
	scratch, err := claimRunner.Cache.NewScratch()
	if err != nil {
		return nil, "", err
	}
	defer func() { _ = scratch.Remove() }() // the cache clears what is left
	r := &reviewer{Request: request, runner: claimRunner, scratch: scratch.Dir}
	r.anonymous = redact.Own(map[string]string{claimRunner.Cache.Dir(): "CACHE"})
	r.paper, err = openPaper(ctx, claimRunner, request.Source, scratch.Dir, request.Status)
	if err != nil {
		return nil, "", err
	}
	defer r.paper.Close()
	writer, err := r.openDossier(ctx)
	if err != nil {
		return nil, "", err
	}
	defer writer.Close()
	r.staged = writer.Staged
	if err := cmp.Or(r.review(ctx), ctx.Err()); err != nil {
		return nil, "", err
	}
	if writer.Earlier != nil {
		r.record.Apply(writer.Earlier.AllJudgements())
		r.record.Notes = append(r.record.Notes, r.record.Lapsed()...)
	}
	finished, err := r.record.Rewritten(r.anonymous)
	if err == nil {
		err = r.Present(ctx, finished, r.staged)
	}
	if err != nil {
		return nil, "", err
	}
	return finished, writer.Dossier, writer.Replace(ctx, finished)
}

// check refuses a request before any work is done.
func (r Request) check() error {
	if r.Rel != "" || r.Abs != "" {
		if _, err := decimal.NewTolerance(r.Abs, r.Rel); err != nil {
			return fmt.Errorf("--rel and --abs take a number of at least 0, such as 1e-9: %w", err)
		}
	}
	return r.RefuseInside("the dossier", string(cmp.Or(r.Dossier, r.defaultDossier(1))), "choose another folder with -o")
}

func (r *reviewer) review(ctx context.Context) (err error) {
	r.record = &record.Review{
		Schema: record.Schema, Source: redact.Links(r.Source), Commit: r.paper.commit, SourceID: r.paper.id, Rel: cmp.Or(r.Rel, record.DefaultRel), Abs: r.Abs, Notes: r.paper.notes,
		Command: []string{}, Files: []*record.File{}, Given: []string{}, Runs: []record.CommandRun{},
		Version: version.Number(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
	if err := r.findNamedFiles(); err != nil {
		return err
	}
	if r.papers, err = r.openPapers(ctx); err != nil {
		return err
	}
	regenerate := r.regenerate
	if r.Fresh != "" {
		regenerate = r.takeFresh
	}
	err = regenerate(ctx)
	r.record.FinishedAt = time.Now().UTC().Truncate(time.Second)
	return err
}

func (r *reviewer) notef(format string, args ...any) {
	r.record.Notes = append(r.record.Notes, fmt.Sprintf(format, args...))
}

// findNamedFiles finds the results that --outputs and the authors' codecheck.yml name, and the files of --given.
func (r *reviewer) findNamedFiles() (err error) {
	r.given, err = matching(r.paper.Commit, "--given", r.Given)
	if err != nil {
		return err
	}
	r.named, err = matching(r.paper.Commit, "--outputs", r.Outputs)
	if err == nil && r.paper.Has(dossier.CodecheckFile) {
		var listed []dossier.CodecheckItem
		listed, err = dossier.ListedByAuthors(r.paper.Path(dossier.CodecheckFile))
		for _, item := range listed {
			r.named = append(r.named, item.File)
		}
	}
	r.named = slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(r.named))), func(name string) bool { return slices.Contains(r.given, name) })
	return err
}

// matching lists the committed files of a flag's globs. A folder stands for the files in it, but for those that only keep it or explain it.
func matching(commit *experiment.Commit, flag string, globs []string) (names []string, err error) {
	for _, typed := range globs {
		pattern, before := path.Clean(filepath.ToSlash(typed)), len(names)
		for _, name := range commit.Names {
			isBystander := experiment.IsLitter(strings.TrimPrefix(name, pattern)) || experiment.IsPlaceholder(name)
			if pattern == name || (glob.Match(pattern, name) || glob.Match(pattern+"/**", name)) && !isBystander {
				names = append(names, name)
			}
		}
		if len(names) == before {
			return nil, fmt.Errorf("%s %q names no committed file; paths start at the repository's top, * stays within a folder, and ** does not", flag, typed)
		}
	}
	return names, nil
}

// regenerate gets the plan to run, and has it examined.
func (r *reviewer) regenerate(ctx context.Context) (err error) {
	if r.plan, err = r.choosePlan(r.paper.Commit); err != nil {
		return err
	}
	r.repairs = repair.New(r.paper.Commit, r.plan, r.Solve)
	runs := &loggedRuns{reviewer: r}
	a, err := r.getRunning(ctx, runs)
	if unready, ok := errors.AsType[*runner.ResultError](err); ok {
		return r.recordUnready(ctx, unready.Result)
	} else if err != nil {
		return err
	}
	defer a.prepared.Close()
	described := a.prepared.Described()
	r.record.Environment, r.record.Confinement, r.record.Notes = described.Environment, described.Confinement, append(r.record.Notes, described.Notes...)
	survey, err := a.survey.Finish(ctx, a.first)
	if err != nil {
		return err
	}
	x := r.newExaminer(runs, a.prepared.SeenCheckout())
	x.guessed, x.onMachine = r.doubt, r.adviser.OnMachine
	found, err := x.examine(ctx, survey)
	if err != nil {
		return err
	}
	if err := r.recordPlan(found.counts); err != nil {
		return err
	}
	if err := r.conclude(ctx, found, runs); err != nil {
		return err
	}
	return r.writeClaim(a.manifest, found)
}

func (r *reviewer) newExaminer(runs experiment.Runner, folder string) *examiner {
	return &examiner{
		runner: runs, commit: r.paper.Commit, store: experiment.Store(filepath.Join(r.scratch, "versions")),
		comparer: &experiment.Comparer{Limits: r.runner.Limits, Folder: folder, Commit: r.paper.commit},
		rel:      r.Rel, abs: r.Abs, named: r.named, given: r.given, papers: r.papers, resultsDay: r.resultsDay, earlier: r.earlier, status: r.Status,
	}
}

// recordUnready ends a review whose command could not be started, as when the environment cannot be built.
func (r *reviewer) recordUnready(ctx context.Context, result *runner.Result) error {
	r.record.Environment, r.record.Confinement = result.Environment, result.Confinement
	unready := obstacle.New(result.Reason, result.Next)
	if r.Patch != "" && len(result.Setup) == 1 {
		unready = obstacle.New("the patch does not apply: "+strings.TrimSpace(result.Setup[0].Stderr), patchAdvice)
	}
	if err := cmp.Or(snapshot.Remove(r.staged.Path(dossier.ClaimFolder)), r.recordPlan(nil)); err != nil {
		return err
	}
	found, err := r.newExaminer(nil, "").examineFiles(ctx, experiment.Usage{}, &experiment.Run{})
	if err != nil {
		return err
	}
	found.seen.Unfinished, r.record.Next = unready, strings.FieldsFunc(unready.Next, func(r rune) bool { return r == '\n' })
	return r.conclude(ctx, found, nil)
}
