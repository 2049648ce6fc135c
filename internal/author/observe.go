package author

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// observation is one run of the unchanged command, in folders of its own.
type observation struct {
	*trial
	began, ended time.Time
	// roots maps checkout and work to where they were.
	roots map[string]string
	// outputs is a copy of what it wrote. It is empty if the run failed, or left missing those in unmade.
	outputs string
	unmade  outputs
	// with holds a copy of each file that is compared beside them.
	with map[string]string
}

// observe runs the command twice, or for a policy three times.
func (a *author) observe(ctx context.Context) error {
	count := 2
	if len(a.outputs) > 0 {
		count = 3
	}
	status := func() func(string) { return a.stage(fmt.Sprintf("run %d of %d", len(a.runs)+1, count)) }
	if err := a.runFirst(ctx, status()); err != nil {
		return err
	}
	claimRunner := a.runner
	if holdsOwnPaths(a, a.runs[0]) {
		var remove func()
		claimRunner, remove = runElsewhere(ctx, a, status())
		defer func() {
			a.release()
			remove()
		}()
	}
	for len(a.runs) < count {
		o, err := a.runOnce(ctx, claimRunner, status())
		if err == nil {
			err = a.refuseFailed(o)
		}
		if err != nil {
			return err
		}
		a.runs = append(a.runs, o)
	}
	noteLocalFacts(a)
	return refuseCommitStamp(a)
}

// runFirst makes the first run, and again if that showed that the command needs a folder, or reads its own products.
func (a *author) runFirst(ctx context.Context, status func(string)) error {
	first, err := a.runOnce(ctx, a.runner, status)
	if err == nil {
		first, err = a.retryWithFolders(ctx, first, status)
	}
	if err == nil {
		err = a.refuseFailed(first)
	}
	if err != nil {
		return err
	}
	a.runs = []observation{first}
	if first.Files.Whole() {
		if err := a.refuseChanged(first.Files.Read); err != nil {
			return err
		}
	}
	products, err := a.findProducts(ctx)
	if err != nil || len(products.Removed()) == 0 {
		return err
	}
	stale := a.leaveOut(products)
	a.runs = nil
	afresh, err := a.runOnce(ctx, a.runner, status)
	if err == nil {
		afresh, err = a.retryWithFolders(ctx, afresh, status)
	}
	if err != nil {
		return err
	}
	err = cmp.Or(a.refuseStale(stale, first.trial, afresh.trial), a.refuseFailed(afresh))
	a.runs = []observation{afresh}
	return err
}

// release gives back the last run's folders, once it has noted what was read in them.
func (a *author) release() {
	if a.prepared == nil {
		return
	}
	reads, err := a.prepared.Reads()
	a.reads, a.untraced = append(a.reads, reads...), cmp.Or(a.untraced, err)
	a.prepared.Close()
	a.prepared = nil
}

// runOnce traces the first run by process, which shows what may be a product of the command.
func (a *author) runOnce(ctx context.Context, claimRunner *runner.Runner, status func(string)) (observation, error) {
	return a.runAs(ctx, claimRunner, experiment.Trial{}, len(a.runs) == 0, status)
}

func (a *author) runAs(ctx context.Context, claimRunner *runner.Runner, trial experiment.Trial, byProcess bool, status func(string)) (o observation, err error) {
	c, err := a.unfinished()
	if err != nil {
		return o, err
	}
	a.release()
	prepared, err := claimRunner.Prepare(ctx, c, status)
	if unready, ok := errors.AsType[*runner.ResultError](err); ok {
		return o, a.refuseUnready(unready.Result)
	} else if err != nil {
		return o, err
	}
	a.prepared = prepared
	try := prepared.Try
	if byProcess {
		try = prepared.Observe
	}
	o.roots = map[string]string{"checkout": prepared.Folder(claimpath.Checkout), "work": prepared.Folder(claimpath.Work)}
	if len(a.runs) > 0 {
		experiment.AwaitNextSecond(ctx, a.runs[0].ended)
	}
	status("running the command")
	o.began = time.Now()
	o.trial, err = a.run(ctx, prepared, try, trial)
	o.ended, o.unmade = time.Now(), a.outputs.missing(prepared)
	if err != nil || len(a.outputs) == 0 || len(o.unmade) > 0 || len(o.Misses) > 0 {
		return o, err
	}
	return o, a.keepOutputs(prepared, &o)
}

var assignment = lazyregexp.New(`^\w+=\S*$`)

func (a *author) refuseUnready(result *runner.Result) error {
	refusal := &Refusal{Reason: "the command was not run: " + result.Reason, Next: result.Next}
	switch {
	case len(result.Setup) > 0:
		refusal.Step = result.Setup[0]
	case assignment().MatchString(a.Command[0]):
		refusal.Next = "no shell reads the command, so set the variable before the --, as --env " + a.Command[0]
	case len(a.Command) == 1 && strings.Contains(a.Command[0], " "):
		refusal.Next = "give the command as separate words, or as sh -c '...'"
	}
	if lock := a.manifest.Environment.Lock; lock != "" && a.Lock == "" {
		refusal.Details = []string{"its tools come from the repository's lock, " + lock + "; --no-lock uses this machine's"}
	}
	return refusal
}

func (a *author) keepOutputs(prepared *runner.PreparedClaim, o *observation) (err error) {
	folder, err := os.MkdirTemp(a.scratch.Dir, "run")
	if err != nil {
		return err
	}
	o.with = map[string]string{}
	for name, file := range a.with {
		if files, _ := prepared.Files(file); len(files) != 1 || files[0] != file {
			return &Refusal{Reason: fmt.Sprintf("--with %s: %s is no file after the command", name, file)}
		}
		o.with[name], err = outputs{file}.copyInto(filepath.Join(folder, "with", name), prepared)
		if err != nil {
			return err
		}
	}
	o.outputs, err = a.outputs.copyInto(filepath.Join(folder, "outputs"), prepared)
	return err
}

// retryWithFolders serves a command that expects the folders of its outputs to be there.
func (a *author) retryWithFolders(ctx context.Context, first observation, status func(string)) (observation, error) {
	folders := a.foldersFor()
	if first.outputs != "" || len(folders) == 0 || first.ExitCode == nil {
		return first, nil
	}
	m := &a.manifest
	m.Command, m.Needs.Tools = inFolders(folders, m.Command, m.Needs.Tools)
	second, err := a.runOnce(ctx, a.runner, status)
	if err == nil && second.outputs == "" && len(first.Misses) == 0 && len(second.unmade) >= len(first.unmade) {
		return first, nil
	}
	return second, err
}

func (a *author) refuseFailed(o observation) error {
	if o.Broken == nil && len(o.Misses) == 0 {
		if len(o.unmade) > 0 {
			return &Refusal{Reason: "the command wrote no file at " + o.unmade.String(), Next: "give --outputs the folder that it writes to"}
		}
		return nil
	}
	refusal := &Refusal{Reason: "the command did not print what --expect asks for", Step: &o.Step}
	switch {
	case o.Broken != nil:
		o.Misses = nil // they would repeat the reason
		refusal.Reason, refusal.Next = "the command "+o.Broken.Reason, adviceForBroken(o)
	case len(a.runs) > 0:
		refusal.Reason = "the command ends differently from one run to the next"
		refusal.Next = "fix its seeds, and see that it keeps no state outside its folders"
	case *o.ExitCode != a.ExitCode:
		refusal.Reason = fmt.Sprintf("the command failed at commit %.12s, with exit code %d", a.head, *o.ExitCode)
		refusal.Next = fmt.Sprintf("mend it; or, if that exit code is the claim, record it with --exit-code %d", *o.ExitCode)
		if missed := a.missedFiles(o.trial); len(missed) > 0 {
			refusal.Reason += ", and seems to need what is not committed: " + a.list(missed)
			refusal.Next = "commit what it reads; otherwise " + refusal.Next
		} else if left := a.leftOut(); len(left) > 0 {
			refusal.Details = []string{"it ran without what is not committed: " + a.list(left)}
		}
	}
	return refusal
}

// adviceForBroken speaks of new's flags, where the runner's advice is about a manifest.
func adviceForBroken(o observation) string {
	switch kind := o.Broken.Kind; {
	case kind == obstacle.TimedOut:
		return "give it longer with --timeout"
	case kind == obstacle.NotExecutable:
		return "put its interpreter first, as in python3 or sh; or make it executable and commit that"
	case kind == obstacle.NotStarted:
		return "see that the program is installed, or committed under that name"
	case len(o.Refused) > 0:
		return "declare the hosts that it needs with --network HOST\n" + o.Broken.Next
	}
	return o.Broken.Next
}
