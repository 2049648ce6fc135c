// Package review says which of a repository's published results follow from its code, though it has no manifest.
//
// It has no engine of its own. The runner runs the command, the comparison holds each regenerated file against the
// committed one, and draft finds what differs between two honest runs.
package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/rule/glob"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/internal/text/redact"
	"github.com/recheck/recheck/internal/text/version"
)

// A Request is what the reviewer asked for.
type Request struct {
	// Source is a Git URL with an optional @REV, a clone, a folder or an archive.
	Source  string
	Dossier Dossier
	// Command is found in the repository if it is empty.
	Command []string
	// Outputs are globs that name published results, beside those found by running.
	Outputs []string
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
}

// A reviewer is one review in progress.
type reviewer struct {
	Request
	runner *runner.Runner
	paper  *paper
	record *Review
	// scratch is a folder that lasts as long as the review.
	scratch string
	// staged is the dossier as it is being written, and copies holds each run's results until they are compared.
	staged Dossier
	copies copies
	// results holds the names of the published results that are known so far.
	results map[string]bool
	seen    observations
	// absentPackages are those that --solve looked for in vain.
	absentPackages []string
}

// Run reviews a repository, and fills the dossier with all but review.json and the report, which the caller writes.
// An error means that there is no review, and leaves an earlier one as it was.
func Run(ctx context.Context, claimRunner *runner.Runner, request Request) (*Review, error) {
	earlier, err := request.check()
	if err != nil {
		return nil, err
	}
	scratch, err := claimRunner.Cache.NewScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = scratch.Remove() }() // the cache clears what is left
	r := &reviewer{Request: request, runner: claimRunner, scratch: scratch.Dir, copies: copies(scratch.Dir), results: map[string]bool{}}
	r.paper, err = openPaper(ctx, claimRunner, request.Source, scratch.Dir, request.Status)
	if err != nil {
		return nil, err
	}
	defer r.paper.Close()
	// It lies beside the dossier, so that moving it in copies nothing.
	staged, err := os.MkdirTemp(request.Dossier.Path(".."), ".recheck-review-")
	if err != nil {
		return nil, fmt.Errorf("cannot write the dossier: %w", err)
	}
	defer func() { _ = snapshot.Remove(staged) }() // after a success it is empty
	r.staged = Dossier(staged)
	if err := cmp.Or(r.review(ctx), ctx.Err()); err != nil {
		return nil, err
	}
	if earlier != nil {
		r.record.keepJudgements(earlier)
	}
	if err := request.Dossier.replaceWith(r.staged); err != nil {
		return nil, fmt.Errorf("cannot write the dossier: %w", err)
	}
	return r.record, request.Dossier.writeCodecheck(r.record, earlier)
}

// check refuses a request before any work is done, and returns the review that the dossier already holds.
func (r Request) check() (earlier *Review, err error) {
	if r.Rel != "" || r.Abs != "" {
		if _, err := decimal.NewTolerance(r.Abs, r.Rel); err != nil {
			return nil, fmt.Errorf("--rel and --abs take a number of at least 0, such as 1e-9: %w", err)
		}
	}
	for _, read := range []string{r.Source, r.Fresh} {
		if read != "" && !runner.IsURL(read) {
			if err := r.Dossier.refuseInside(read); err != nil {
				return nil, err
			}
		}
	}
	if err := os.MkdirAll(r.Dossier.Path(".."), 0o755); err != nil {
		return nil, fmt.Errorf("cannot write the dossier: %w", err)
	}
	return r.Dossier.earlier()
}

func (r *reviewer) review(ctx context.Context) error {
	r.record = &Review{
		Schema: Schema, Source: redact.Links(r.Source), Rel: r.Rel, Abs: r.Abs, Notes: r.paper.notes,
		Command: []string{}, Files: []*File{}, Given: []string{}, Runs: []CommandRun{},
		Version: version.Number(), Platform: runtime.GOOS + "/" + runtime.GOARCH,
	}
	if r.paper.isGit {
		r.record.Commit = r.paper.Commit()
	}
	if err := r.findNamedResults(); err != nil {
		return err
	}
	regenerate := r.regenerate
	if r.Fresh != "" {
		regenerate = r.takeFresh
	}
	if err := regenerate(ctx); err != nil {
		return err
	}
	slices.SortFunc(r.record.Files, func(a, b *File) int { return strings.Compare(a.File, b.File) })
	r.record.Verdict, r.record.Reason = decide(r.record.Files, r.seen)
	r.record.Next = append(r.record.Next, adviseOnFiles(r.record, r.seen)...)
	r.record.FinishedAt = time.Now().UTC().Truncate(time.Second)
	return nil
}

func (r *reviewer) notef(format string, args ...any) {
	r.record.Notes = append(r.record.Notes, fmt.Sprintf(format, args...))
}

// findNamedResults adds the results that --outputs and the authors' codecheck.yml name.
func (r *reviewer) findNamedResults() error {
	for _, typed := range r.Outputs {
		pattern, named := path.Clean(filepath.ToSlash(typed)), false
		for name := range r.paper.sizes {
			if glob.Match(pattern, name) || glob.Match(pattern+"/**", name) && !isLitter(strings.TrimPrefix(name, pattern)) {
				r.results[name], named = true, true
			}
		}
		if !named {
			return fmt.Errorf("--outputs %q names no committed file; paths start at the repository's top, * stays within a folder, and ** does not", typed)
		}
	}
	listed, err := listedByAuthors(r.paper)
	if err != nil {
		return err
	}
	for _, name := range listed {
		r.results[name] = true
	}
	return nil
}

// regenerate runs the command, compares what it made, and sees whether that depends on the data.
func (r *reviewer) regenerate(ctx context.Context) error {
	m, err := r.newManifest(ctx)
	if err != nil {
		return err
	}
	r.record.Command = m.Command
	runnable := r.paper.Claim(m.forRunner(), r.staged.Path(ClaimFolder))
	runnable.OwnLock = strings.HasPrefix(runnable.Environment.Lock, claimpath.Inputs)
	if m.Environment != nil {
		r.Stage("installing the environment, unless it is cached")
	}
	prepared, err := r.runner.Prepare(ctx, runnable, r.Status)
	if unready, ok := errors.AsType[*runner.ResultError](err); ok {
		return r.recordUnready(ctx, unready.Result)
	} else if err != nil {
		return err
	}
	defer prepared.Close()
	r.record.Environment, r.record.Confinement = prepared.Described().Environment, prepared.Described().Confinement
	r.record.Notes = append(r.record.Notes, prepared.Described().Notes...)
	runs := &commandRuns{reviewer: r, prepared: prepared, manifest: m}
	first, err := runs.findResults(ctx)
	if err != nil {
		return err
	}
	c := r.newClassifier(prepared.Folder(claimpath.Checkout))
	c.notCounted, err = runs.keepFirst(first)
	if err != nil {
		return err
	}
	c.hasSecond, err = runs.runAgain(ctx, first)
	if err != nil {
		return err
	}
	if err := r.classify(ctx, c); err != nil {
		return err
	}
	if err := runs.changeData(ctx, first, c); err != nil {
		return err
	}
	return r.writeClaim(m, c)
}

// recordUnready ends a review whose command could not be started, as when the environment cannot be built.
func (r *reviewer) recordUnready(ctx context.Context, result *runner.Result) error {
	r.seen.failure, r.record.Environment, r.record.Confinement = result.Reason, result.Environment, result.Confinement
	r.record.Next = strings.FieldsFunc(result.Next, func(r rune) bool { return r == '\n' })
	if r.Patch != "" && len(result.Setup) > 0 {
		r.seen.failure = "the patch does not apply: " + strings.TrimSpace(result.Setup[0].Stderr)
		r.record.Next = []string{patchAdvice}
	}
	if err := snapshot.Remove(r.staged.Path(ClaimFolder)); err != nil {
		return err
	}
	return r.classify(ctx, r.newClassifier(""))
}

// keepNew puts the files that nothing committed stands for into the dossier, up to a limit.
func (r *reviewer) keepNew(folder string, names []string, sizes map[string]int64) error {
	const mostFiles, mostBytes = 500, 256 << 20
	names = slices.DeleteFunc(names, isLitter)
	var kept, size int64
	for _, name := range names {
		if kept == mostFiles || size+sizes[name] > mostBytes {
			continue
		}
		kept, size = kept+1, size+sizes[name]
		if err := copyFile(r.staged.Output(name), filepath.Join(folder, name)); err != nil {
			return err
		}
		digest, err := digestOf(r.staged.Output(name))
		if err != nil {
			return err
		}
		r.record.Files = append(r.record.Files, &File{File: name, Class: New, SHA256: digest})
	}
	if left := len(names) - int(kept); left > 0 {
		r.notef("%s that nothing committed stands for are left out, to keep the dossier small.", plural.Count(left, "more new file"))
	}
	return nil
}
