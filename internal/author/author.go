// Package author writes a claim's manifest from a command.
//
// It runs the command at the clone's HEAD, takes what stays the same as the expectation,
// and searches the evidence for a change that the command notices. It writes nothing
// until the finished manifest has passed a real recheck.
package author

import (
	"context"
	"fmt"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/author/draft"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/source"
)

// Request says what to claim. Paths and the command are as typed in the working folder.
type Request struct {
	ID      string
	Claim   string
	Command []string
	// Evidence holds files or folders. Without any, the evidence is searched for.
	Evidence []string
	// Outputs is where the command writes what a replay should compare, if anywhere.
	Outputs string
	// With maps NAME to a file outside Outputs that the replay compares as @NAME.
	With map[string]string
	// ExitCode is the one that the command must end with.
	ExitCode int
	// Expect holds more texts that the command must print.
	Expect  []string
	Env     map[string]string
	Network []string

	// Where, Covers and DoesNotCover get a default if they are empty.
	Level, Where, Covers, DoesNotCover string

	// Timeout applies to each of the first runs.
	Timeout time.Duration
	// Budget limits the search for evidence, and that for a control. Zero suits it to the command.
	Budget time.Duration
	Status func(string)
}

// Result is a claim that was written.
type Result struct {
	Manifest *claim.Manifest
	// Written lists the new files and folders, as the user would type them. The manifest is first.
	Written []string
	// Evidence lists the pinned files. Found says that recheck chose them.
	Evidence []string
	Found    bool
	// Draft is the policy of the outputs, if there are any.
	Draft *draft.Proposal
	Notes []string
}

// Refusal says why a command that could be tried makes no claim.
type Refusal struct {
	Reason string
	// Details holds a line for each file or cause, and Next what to do about it.
	Details []string
	Next    string
	// Step is the run that failed, and Draft the policy that left differences, if either is the reason.
	Step  *runner.Step
	Draft *draft.Proposal
}

func (r *Refusal) Error() string { return r.Reason }

// A project is the user's clone, seen from the folder in which the command was typed, and the manifest that is growing in it.
type project struct {
	Request
	runner   *runner.Runner
	clone    *source.Clone
	scratch  *cache.Scratch
	manifest manifest
	result   Result

	// head is the commit, and here the working folder's name in the clone.
	head, here string
	// outputs and with are those of the Request, as the manifest names them.
	outputs string
	with    map[string]string
	survey  survey
	// pending maps what must be committed with the manifest to where it lies meanwhile.
	pending map[string]string
}

// An author runs the command in a project, and writes down what it sees as a claim.
type author struct {
	project
	runs []observation
	// stable holds all that every run printed. The expectation is a part of it.
	stable []string
}

// Write writes recheck/ID.json in the clone around the working folder. A *Refusal or a
// *runner.ResultError says that the command makes no claim; any other error, that it was not tried.
func Write(ctx context.Context, claimRunner *runner.Runner, request Request) (_ *Result, err error) {
	a := &author{project: project{Request: request, runner: claimRunner, pending: map[string]string{}}}
	a.clone, err = source.FindClone(ctx, ".")
	if err != nil {
		return nil, fmt.Errorf("%w; a claim is about a commit, so commit the script and its data first", err)
	}
	a.scratch, err = claimRunner.Cache.NewScratch()
	if err != nil {
		return nil, err
	}
	defer func() { _ = a.scratch.Remove() }() // a later run removes what is left
	for _, stage := range []func(context.Context) error{
		a.start, a.surveyCommit, a.observe, a.draftReplay, a.search, a.prove, a.save,
	} {
		if err := stage(ctx); err != nil {
			return nil, err
		}
	}
	return &a.result, nil
}

// start fills in all of the manifest that needs no run.
func (a *author) start(ctx context.Context) (err error) {
	if err := a.checkID(); err != nil {
		return err
	}
	a.head, err = a.clone.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	a.here, err = a.clone.Name(".")
	if err != nil {
		return err
	}
	if err := a.nameOutputs(); err != nil {
		return err
	}
	a.manifest = a.firstManifest()
	return a.refuseToOverwrite()
}

func (p *project) notef(format string, args ...any) {
	p.result.Notes = append(p.result.Notes, fmt.Sprintf(format, args...))
}

// stage returns a status function that says which part of the work is under way.
func (a *author) stage(name string) func(string) {
	return func(status string) { a.Status(name + ": " + status) }
}

// prove rechecks the very bytes that will be written.
func (a *author) prove(ctx context.Context) error {
	a.anchorExpectation()
	noteUnprintedNumbers(a)
	a.describe()
	if a.outputs != "" {
		// No commit holds the reference yet, so none can be named.
		a.manifest.Commit = "HEAD"
	}
	if err := a.stageManifest(); err != nil {
		return err
	}
	c, err := a.read(a.manifest)
	if err != nil {
		return err
	}
	result := a.runner.Check(ctx, c, a.stage("rechecking the new claim"))
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if !result.OK {
		result.Next = "the claim did not pass its first recheck; see that the command gives one result on every run, and leaves its evidence as it is"
		return &runner.ResultError{Result: result}
	}
	a.result.Manifest = c.Manifest
	return nil
}
