package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/redact"
)

// commandRuns are the runs of the paper's command, all in one prepared checkout.
type commandRuns struct {
	*reviewer
	prepared *runner.PreparedClaim
	manifest *manifest
}

// A finishedRun is a run that has ended, well or not.
type finishedRun struct {
	*runner.Outcome
	// written holds the files of the checkout that it wrote or removed, and present those that it left, with their sizes.
	written map[string]bool
	present map[string]int64
	// failure continues "the command", and is empty if that finished.
	failure   string
	startedAt time.Time
}

func (r *commandRuns) checkout() string { return r.prepared.Folder(claimpath.Checkout) }

func (r *commandRuns) resultNames() []string { return slices.Sorted(maps.Keys(r.results)) }

// run starts from the commit without the results known so far, makes any further edits, and logs the run in the dossier.
func (r *commandRuns) run(ctx context.Context, purpose string, edits ...runner.Edit) (*finishedRun, error) {
	number := len(r.record.Runs) + 1
	r.Stage(fmt.Sprintf("run %d: %s", number, purpose))
	run := &finishedRun{startedAt: time.Now(), written: map[string]bool{}, present: map[string]int64{}}
	// Which results there are to take away depends on the state, so that comes first.
	err := r.prepared.Restore()
	if err == nil {
		run.Outcome, err = r.prepared.Try(ctx, append(r.prepared.WithoutResults(r.resultNames()), edits...)...)
	}
	if err != nil {
		return nil, err
	}
	commandStart := time.Now().Add(-time.Duration(run.Seconds * float64(time.Second)))
	err = eachRegularFile(r.checkout(), func(name string, info fs.FileInfo) {
		run.present[name] = info.Size()
		// Where the trace has gaps, the files' times must do.
		if !run.Files.Whole() && info.ModTime().After(commandStart) {
			run.written[name] = true
		}
	})
	if err != nil {
		return nil, fmt.Errorf("cannot list what the command made: %w", err)
	}
	if run.Files != nil {
		for _, name := range slices.Concat(run.Files.Written, run.Files.Removed) {
			run.written[name] = true
		}
	}
	if run.Broken != nil {
		run.failure = run.Broken.Reason
	} else if len(run.Misses) > 0 {
		run.failure = fmt.Sprintf("failed with exit code %d", *run.ExitCode)
	}
	logged := CommandRun{Purpose: purpose, Failure: run.failure, Seconds: run.Seconds, Log: fmt.Sprintf("%s/run-%d.txt", logsFolder, number)}
	if run.failure != "" {
		logged.Tail = lastLines(cmp.Or(strings.TrimSpace(run.Stderr), run.Stdout))
	}
	r.record.Runs = append(r.record.Runs, logged)
	log := fmt.Sprintf("$ %s\n\n== standard output\n%s\n== standard error\n%s", ShellText(run.Command), run.Stdout, run.Stderr)
	return run, writeFile(r.staged.Path(logged.Log), []byte(redact.Credentials(log)))
}

func lastLines(text string) string {
	const most = 15
	lines := strings.Split(strings.TrimSpace(colourCode().ReplaceAllString(text, "")), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}

var colourCode = lazyregexp.New("\x1b\\[[0-9;]*m")

// findResults runs the command until it has started without every committed file that it writes, and returns that run.
func (r *commandRuns) findResults(ctx context.Context) (*finishedRun, error) {
	const mostRuns = 3
	run, err := r.runForced(ctx)
	if err != nil {
		return nil, err
	}
	r.prepared.UseCommand(r.manifest.Command, r.manifest.variables())
	// A forced run is not the command as it was given, so it only finds the results.
	again := r.addResults(run) || r.isForced() && len(r.results) > 0
	for n := 0; again; n++ {
		run, err = r.run(ctx, "without the published results")
		if err != nil {
			return nil, err
		}
		before := maps.Clone(r.results)
		again = r.addResults(run)
		if again && n == mostRuns {
			// This run started with those that it added, so it did not regenerate them.
			maps.DeleteFunc(run.written, func(name string, _ bool) bool { return r.paper.has(name) && !before[name] })
			break
		}
	}
	return run, nil
}

// isForced reports whether the repository has a build tool's file, so that the first run was told to make everything.
func (r *commandRuns) isForced() bool {
	return slices.ContainsFunc(r.paper.names(), func(name string) bool { return isAmong(name, []string{".mk"}, codeNames) })
}

// runForced keeps a build tool from taking a committed result as up to date. It tells make and
// Snakemake to make everything. If that fails, as when a rule downloads what is committed, it only makes the code newest.
func (r *commandRuns) runForced(ctx context.Context) (*finishedRun, error) {
	const purpose = "to find the results"
	var edits []runner.Edit
	for _, name := range r.paper.names() {
		if _, err := os.Lstat(filepath.Join(r.checkout(), name)); err == nil && isCode(name) && !r.results[name] {
			edits = append(edits, runner.Edit{File: claimpath.Checkout + "/" + name, Rewrite: func(to io.Writer, from io.Reader) error {
				_, err := io.Copy(to, from)
				return err
			}})
		}
	}
	command, variables := r.manifest.Command, r.manifest.variables()
	variables["MAKEFLAGS"] = new("kB")
	if path.Base(command[0]) == "snakemake" {
		command = slices.Concat(command[:1], []string{"--forceall", "--keep-going"}, command[1:])
	}
	r.prepared.UseCommand(command, variables)
	run, err := r.run(ctx, purpose, edits...)
	if err != nil || run.failure == "" || len(run.Refused) == 0 || !r.isForced() {
		return run, err
	}
	r.notef("Told to make everything, the command tried to download. So only what depends on its code was made again.")
	r.prepared.UseCommand(r.manifest.Command, r.manifest.variables())
	return r.run(ctx, purpose+", with the code made newest", edits...)
}

// addResults counts each committed file that a run wrote as a result, and reports whether any is a new one.
func (r *commandRuns) addResults(run *finishedRun) (added bool) {
	for name := range run.written {
		if r.paper.has(name) && !r.results[name] && !isLitter(name) {
			r.results[name], added = true, true
		}
	}
	return added
}

// keepResults copies those results that a run made itself.
func (r *commandRuns) keepResults(run *finishedRun, kind copyKind) error {
	for name := range r.results {
		if _, isRegular := run.present[name]; isRegular && run.written[name] {
			if err := r.copies.keep(kind, name, filepath.Join(r.checkout(), name)); err != nil {
				return err
			}
		}
	}
	return nil
}

// keepFirst saves what the run that counts has made and read. It returns why a result that is there does not count as regenerated.
func (r *commandRuns) keepFirst(run *finishedRun) (notCounted map[string]string, err error) {
	if run.failure != "" {
		r.seen.failure, r.record.Next = "the command "+run.failure, r.adviseOnFailure(run)
		r.notef("The command did not finish, so there may be published results that it never reached and that are not listed.")
	}
	var others []string
	for _, name := range slices.Sorted(maps.Keys(run.present)) {
		if !r.paper.has(name) && !r.results[name] && run.written[name] {
			others = append(others, name)
		}
	}
	if err := cmp.Or(r.keepResults(run, firstRun), r.keepNew(r.checkout(), others, run.present)); err != nil {
		return nil, err
	}
	if !run.Files.Whole() {
		r.notef("What the command read could not be seen in full, so every committed file of data counts as read.")
	}
	for _, name := range r.paper.names() {
		if r.wasRead(run, name) && isData(name) {
			r.record.Given = append(r.record.Given, name)
		}
	}
	return r.findCopies(run)
}

// wasRead reports whether a run may have read a committed file that is no result.
func (r *commandRuns) wasRead(run *finishedRun, name string) bool {
	if r.results[name] || !run.Files.Whole() {
		return !r.results[name]
	}
	_, found := slices.BinarySearch(run.Files.Read, name)
	return found
}

// findCopies finds the results that are only copies of another committed file, which nothing regenerated.
func (r *commandRuns) findCopies(run *finishedRun) (map[string]string, error) {
	bySize := map[int64][]string{}
	for _, name := range r.paper.names() {
		if !r.results[name] && r.paper.sizes[name] > 0 {
			bySize[r.paper.sizes[name]] = append(bySize[r.paper.sizes[name]], name)
		}
	}
	copied := map[string]string{}
	for name := range r.results {
		for _, other := range bySize[run.present[name]] {
			// A file can be linked into place without being opened.
			if !r.wasRead(run, other) && !sameFile(filepath.Join(r.checkout(), name), filepath.Join(r.checkout(), other)) {
				continue
			}
			made, err := digestOf(r.copies.path(firstRun, name))
			committed, otherErr := digestOf(r.paper.path(other))
			if err := errors.Join(err, otherErr); err != nil {
				return nil, err
			}
			if made == committed {
				copied[name] = "it is a copy of the committed " + other + ", which nothing regenerated"
			}
		}
	}
	return copied, nil
}

func sameFile(a, b string) bool {
	first, err := os.Stat(a)
	second, otherErr := os.Stat(b)
	return err == nil && otherErr == nil && os.SameFile(first, second)
}

// runAgain repeats the run that counts, to see what differs between two honest runs. It reports whether it has their results.
func (r *commandRuns) runAgain(ctx context.Context, first *finishedRun) (bool, error) {
	if !slices.ContainsFunc(r.resultNames(), func(name string) bool { return r.copies.has(firstRun, name) }) {
		return false, nil
	}
	if r.anyDiffersInBytes() {
		// A time that is written to the second must differ between the runs, to be known for one.
		select {
		case <-time.After(time.Until(first.startedAt.Add(1100 * time.Millisecond))):
		case <-ctx.Done():
			return false, ctx.Err()
		}
	}
	second, err := r.run(ctx, "the same again, to see what varies")
	switch {
	case err != nil:
		return false, err
	case second.failure != "" && first.failure == "":
		r.seen.failure, r.record.Next = "the command finished once, but the second time it "+second.failure, r.adviseOnFailure(second)
		return false, nil
	}
	return true, r.keepResults(second, secondRun)
}

func (r *commandRuns) anyDiffersInBytes() bool {
	return slices.ContainsFunc(r.resultNames(), func(name string) bool {
		made, _ := digestOf(r.copies.path(firstRun, name)) // Classifying it meets any error again.
		committed, _ := digestOf(r.paper.path(name))
		return made != "" && made != committed
	})
}
