package author

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// observation is one run of the unchanged command, in folders of its own.
type observation struct {
	*runner.Outcome
	// roots maps checkout and work to where they were.
	roots map[string]string
	// outputs is a copy of what it wrote, and is empty if it wrote nothing there.
	outputs string
	// with holds a copy of each file that is compared beside them.
	with map[string]string
}

// observe runs the command twice, or for a policy three times, and takes what stays the same.
func (a *author) observe(ctx context.Context) error {
	count := 2
	if a.outputs != "" {
		count = 3
	}
	claimRunner := a.runner
	for len(a.runs) < count {
		status := a.stage(fmt.Sprintf("run %d of %d", len(a.runs)+1, count))
		o, err := a.runOnce(ctx, claimRunner, status)
		if err == nil && len(a.runs) == 0 {
			o, err = a.retryWithFolder(ctx, o, status)
			if err == nil && holdsOwnPaths(a, o) {
				var remove func()
				claimRunner, o, remove = runElsewhere(ctx, a, o, status)
				defer remove()
			}
			awaitNextSecond(ctx)
		}
		if err == nil {
			err = a.refuseFailed(o)
		}
		if err != nil {
			return err
		}
		a.runs = append(a.runs, o)
	}
	a.takeExpectation()
	noteLocalFacts(a)
	return nil
}

// awaitNextSecond keeps a clock that the command reads from being equal by chance.
func awaitNextSecond(ctx context.Context) {
	select {
	case <-ctx.Done():
	case <-time.After(time.Until(time.Now().Truncate(time.Second).Add(time.Second))):
	}
}

func (a *author) runOnce(ctx context.Context, claimRunner *runner.Runner, status func(string)) (o observation, err error) {
	c, err := a.unfinished()
	if err != nil {
		return o, err
	}
	prepared, err := claimRunner.Prepare(ctx, c, status)
	if unready, ok := errors.AsType[*runner.ResultError](err); ok {
		return o, a.refuseUnready(unready.Result)
	} else if err != nil {
		return o, err
	}
	defer prepared.Close()
	o.roots = map[string]string{"checkout": prepared.Folder(claimpath.Checkout), "work": prepared.Folder(claimpath.Work)}
	status("running the command")
	o.Outcome, err = prepared.Try(ctx)
	if err != nil || a.outputs == "" {
		return o, err
	}
	if files, _ := prepared.Files(a.outputs); len(files) == 0 || len(o.Misses) > 0 {
		return o, nil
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
		o.with[name], err = copyInto(filepath.Join(folder, "with", name), prepared, file)
		if err != nil {
			return err
		}
	}
	o.outputs, err = copyInto(filepath.Join(folder, "outputs"), prepared, a.outputs)
	return err
}

// copyInto copies a file or folder of a run. The copy keeps its name, which decides its format.
func copyInto(folder string, prepared *runner.PreparedClaim, name string) (string, error) {
	original, err := prepared.Locate(name)
	if err != nil {
		return "", err
	}
	copied := filepath.Join(folder, path.Base(name))
	return copied, errors.Join(os.MkdirAll(folder, 0o777), snapshot.Copy(copied, original))
}

// retryWithFolder serves a command that expects the folder of its outputs to be there.
func (a *author) retryWithFolder(ctx context.Context, first observation, status func(string)) (observation, error) {
	if finished := first.Broken == nil; a.outputs == "" || first.outputs != "" || !finished {
		return first, nil
	}
	folder := a.outputs
	if info, err := os.Stat(a.inClone(folder)); err == nil && !info.IsDir() {
		folder = path.Dir(folder)
	}
	m := &a.manifest
	m.Command, m.Needs.Tools = inShell(makeFolder, folder, m.Command, m.Needs.Tools)
	second, err := a.runOnce(ctx, a.runner, status)
	if err == nil && second.outputs == "" && len(first.Misses) == 0 {
		return first, nil
	}
	return second, err
}

func (a *author) refuseFailed(o observation) error {
	if o.Broken == nil && len(o.Misses) == 0 {
		if a.outputs != "" && o.outputs == "" {
			return &Refusal{Reason: "the command wrote no file at " + a.Outputs, Next: "give --outputs the folder that it writes to"}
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
		if missed := a.missedFiles(o); len(missed) > 0 {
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
	switch reason := o.Broken.Reason; {
	case strings.HasPrefix(reason, "timed out"):
		return "give it longer with --timeout"
	case strings.HasSuffix(reason, "it is not executable"):
		return "put its interpreter first, as in python3 or sh; or make it executable and commit that"
	case strings.HasPrefix(reason, "could not start"):
		return "see that the program is installed, or committed under that name"
	case len(o.Refused) > 0:
		return "declare the hosts that it needs with --network HOST\n" + o.Broken.Next
	}
	return o.Broken.Next
}

func (a *author) takeExpectation() {
	var printed, local []string
	for _, o := range a.runs {
		printed = append(printed, o.Stdout)
		local = append(local, filepath.Base(filepath.Dir(o.roots["checkout"])))
	}
	if host := hostName(); host != "" {
		local = append(local, host)
	}
	if a.outputs != "" {
		local = append(local, a.head[:7]) // committing the reference will change it
	}
	lines := compareLines(printed, local, claimedFigures(a.Claim)...)
	a.stable = lines.stable
	expected := sample(lines.stable)
	a.manifest.Expect.StdoutContains = appendNew(slices.Clone(a.Expect), expected...)

	if len(lines.differing) > 0 {
		a.notef("what differs between runs is not checked, such as %q", clip(lines.differing[0], 80))
	}
	if len(lines.doubtful) > 0 {
		a.notef("what looks like a time or belongs to this machine is not checked, such as %q; --expect TEXT adds a text", clip(lines.doubtful[0], 80))
	}
	if len(expected) < len(lines.stable) {
		a.notef("the output is long, so only its start and end are expected; to check all of it, write it to a file under --outputs")
	}
}

// anchorExpectation comes after the search, which may add to the expected texts.
func (a *author) anchorExpectation() {
	var printed []string
	for _, o := range a.runs {
		printed = append(printed, newline.Replace(o.Stdout))
	}
	expect := &a.manifest.Expect
	for _, text := range expect.StdoutContains {
		if whole := anchored(text, printed); whole != text && slices.Contains(a.stable, text) {
			expect.StdoutAnchored = append(expect.StdoutAnchored, whole)
		}
	}
}
