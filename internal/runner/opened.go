package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/lfspointer"
	"github.com/recheck/recheck/internal/runner/reads"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox/trace"
)

// A fileWatch traces the steps of a run, and holds what each opened against the commit and the manifest.
type fileWatch struct {
	workspace *workspace
	watcher   *trace.Watcher
	// pending names what the author is about to commit.
	pending []string
	// allowed is nil if the manifest has no reads.
	allowed *reads.List
	// traces holds those of all steps so far.
	traces []*trace.Files
}

// watchFiles needs the checkout as it is committed, since it follows the symlinks in reads.
// It leaves {repo} out: no commit holds its files, and steps may see them through an overlay.
func watchFiles(c *Claim, w *workspace) *fileWatch {
	watch := &fileWatch{workspace: w, pending: slices.Collect(maps.Keys(c.Pending)), watcher: trace.NewWatcher(
		trace.Root{Dir: w.checkoutDir, Name: ".", Folders: w.checkout.Snapshot.Folders()},
		trace.Root{Dir: w.inputs, Name: claimpath.Inputs},
		trace.Root{Dir: w.work, Name: claimpath.Work},
	)}
	if c.Reads != nil {
		watch.allowed = reads.Parse(c.Reads)
		watch.allowed.Follow(func(name string) string { return cmp.Or(watch.tracedName(name), name) })
	}
	return watch
}

// tracedName returns what a trace calls the file at a manifest's path, or "" if that is not traced.
func (w *fileWatch) tracedName(text string) string {
	found, err := w.workspace.locate(text)
	if err != nil {
		return ""
	}
	for prefix, folder := range map[string]string{".": w.workspace.checkoutDir, claimpath.Inputs: w.workspace.inputs, claimpath.Work: w.workspace.work} {
		if below, err := filepath.Rel(folder, found.file); err == nil && filepath.IsLocal(below) {
			return path.Join(prefix, filepath.ToSlash(below))
		}
	}
	return ""
}

// start begins the trace of a step. Its end returns the trace, and what follows from it.
func (w *fileWatch) start(c *Claim) (end func() (*trace.Files, verdict.Opened)) {
	endTrace := w.watcher.Start()
	return func() (*trace.Files, verdict.Opened) {
		files := endTrace()
		w.traces = append(w.traces, files)
		return files, verdict.Opened{
			Undeclared: w.undeclared(files), Pointers: w.pointersRead(files), ReferencePointer: w.referencePointer(c),
			CutHistory: slices.ContainsFunc(files.Git, isShallowList), Mutated: w.mutatedFilesUsed(c, files),
		}
	}
}

// isShallowList knows the file in which Git looks up where a history was cut, whenever it parses a commit.
func isShallowList(name string) bool { return strings.HasSuffix("/"+name, "/.git/shallow") }

func (w *fileWatch) isCommitted(name string) bool {
	return w.workspace.checkout.Snapshot.Has(name) ||
		slices.ContainsFunc(w.pending, func(pending string) bool { return claimpath.Within(name, pending) })
}

func (w *fileWatch) undeclared(files *trace.Files) (names []string) {
	if w.allowed == nil {
		return nil
	}
	for _, name := range files.Opened {
		if !w.allowed.Has(name) && w.isCommitted(name) {
			names = append(names, name)
		}
	}
	return names
}

// pointersRead leaves out a pointer that has been replaced, as by a setup that downloads its content.
func (w *fileWatch) pointersRead(files *trace.Files) (names []string) {
	for _, name := range w.workspace.checkout.Pointers {
		if files.HasRead(name) && w.isStillPointer(name) {
			names = append(names, name)
		}
	}
	return names
}

func (w *fileWatch) isStillPointer(name string) bool {
	return lfspointer.IsAt(filepath.Join(w.workspace.checkoutDir, filepath.FromSlash(name)))
}

// referencePointer returns a Git LFS pointer that recheck itself opened, as part of the replay's reference.
func (w *fileWatch) referencePointer(c *Claim) string {
	if c.Replay == nil || c.LFS {
		return ""
	}
	texts := slices.AppendSeq(slices.Concat([]string{c.Replay.Reference.Tree}, c.Replay.Reference.Trees, c.Replay.Regenerate), maps.Values(c.Replay.Reference.With))
	for _, reference := range inCheckout(slices.DeleteFunc(texts, func(text string) bool { return text == "" })) {
		for _, name := range w.workspace.checkout.Pointers {
			if claimpath.Within(name, reference) {
				return name
			}
		}
	}
	return ""
}

func (w *fileWatch) mutatedFilesUsed(c *Claim, files *trace.Files) map[string]bool {
	used := map[string]bool{}
	for _, control := range c.Controls {
		if control.Mutate == nil {
			continue
		}
		if name := w.tracedName(control.Mutate.File); name != "" {
			used[control.Mutate.File] = files.HasWritten(name) || files.HasOpened(name)
		}
	}
	return used
}

// untraced says why the trace of some step is incomplete, or returns "".
func (w *fileWatch) untraced() string {
	for _, files := range w.traces {
		if !files.Whole() {
			return files.Incomplete
		}
	}
	return ""
}

// Reads returns the value for the manifest's "reads": the committed files that setup and every run so far
// have opened. An error says why no list can be given.
func (p *PreparedClaim) Reads() ([]string, error) {
	w := p.run.workspace.files
	if p.run.claim.usesRepo() {
		return nil, errors.New("the claim uses {repo}, and what it opens there is not traced")
	}
	if why := w.untraced(); why != "" {
		return nil, fmt.Errorf("what the claim opens is not known: %s", why)
	}
	seen := reads.Seen{Opened: map[string]bool{}, Listed: map[string]bool{}}
	addCommitted := func(set map[string]bool, names []string) {
		for _, name := range names {
			if w.isCommitted(name) {
				set[name] = true
			}
		}
	}
	for _, files := range w.traces {
		addCommitted(seen.Opened, files.Opened)
		addCommitted(seen.Listed, files.Listed)
		seen.History = seen.History || len(files.Git) > 0
	}
	committed := slices.DeleteFunc(w.workspace.checkout.Snapshot.Files(), func(name string) bool { return strings.Contains("/"+name, "/.git/") })
	return reads.Write(seen, committed), nil
}

// RunForReads rechecks a claim without holding it to its reads, and returns the result with the list for what it opened.
// If the claim does not pass, the list covers only the steps that ran.
func (r *Runner) RunForReads(ctx context.Context, c *Claim, status func(string)) (*Result, []string, error) {
	free, manifest := *c, *c.Manifest
	free.Manifest, manifest.Reads = &manifest, nil
	run := r.newRun(&free, status)
	defer run.close()
	run.advance(ctx, slices.Concat(run.preparation(), run.checks(), []stage{run.runControls, run.seekStored})...)
	result := run.conclude(ctx)
	if result.Verdict == verdict.Unverifiable || result.Main == nil {
		return result, nil, &ResultError{result}
	}
	entries, err := (&PreparedClaim{run}).Reads()
	return result, entries, err
}

// describeTrace says if a trace is incomplete. It adds a note only where that is news, or the manifest has reads.
func (r *Result) describeTrace(seen *verdict.Observations) {
	r.Untraced = verdict.Untraced(seen)
	switch {
	case r.Untraced == "":
	case trace.Supported:
		r.notef("not all the files that the claim opened are known: %s", r.Untraced)
	case seen.Claim.Reads != nil:
		r.notef(`its "reads" was not checked: %s`, r.Untraced)
	}
}
