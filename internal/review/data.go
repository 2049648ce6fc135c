package review

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"fmt"
	"io"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment/mutation"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/plural"
)

// A dataChange is one way to alter the data, for one run.
type dataChange struct {
	// what continues "with".
	what  string
	edits []runner.Edit
	// control is the same change as a manifest declares it, if it can be one.
	control *mutate
}

// slowRun is the time past which a review is content with one result that moved.
const slowRun = 60.0

// changeData changes values in the data that the command read, and sees which results move.
func (r *commandRuns) changeData(ctx context.Context, first *finishedRun, c *classifier) error {
	steady := slices.DeleteFunc(r.record.Results(), func(f *File) bool { return !f.Class.Reproduced() && f.Class != Different })
	if r.seen.failure != "" || len(steady) == 0 {
		return nil
	}
	if len(r.record.Given) == 0 {
		r.notef("The command read no committed data, so none was changed to see the results move.")
		return nil
	}
	if err := r.prepared.Restore(); err != nil {
		return err
	}
	together, alone := r.planChanges(first)
	hasMoved := func(f *File) bool { return f.Moved != nil && *f.Moved }
	// A result is said not to move only if the command bore a change to all the data, and the review did not stop early.
	finished, thorough := 0, false
	for i, change := range slices.Concat(together, alone) {
		moved := r.record.Count(hasMoved)
		allAgree := r.record.Count(func(f *File) bool { return f.Class.Reproduced() }) == len(r.record.Results())
		if moved == len(steady) || moved > 0 && (first.Seconds > slowRun || i >= len(together)) || finished > 0 && !allAgree {
			thorough = thorough && i >= len(together)
			break
		}
		ok, err := r.tryChange(ctx, change, steady, c)
		if err != nil {
			return err
		}
		if ok {
			finished, thorough = finished+1, thorough || i < len(together)
		}
		if moved == 0 && r.record.Count(hasMoved) > 0 && change.control != nil {
			r.manifest.setControl(change)
		}
	}
	if !thorough {
		forgetUnmoved(steady)
	}
	switch {
	case r.record.Count(hasMoved) > 0:
	case len(together) == 0:
		r.seen.dataIgnored = "no value could be changed in the data that the command read"
	case finished == 0:
		r.seen.dataIgnored = "the command failed whenever its data were changed, so no result was seen to depend on them"
	default:
		r.seen.dataIgnored = "no change to the data that the command read moved any of them"
	}
	return nil
}

func forgetUnmoved(files []*File) {
	for _, f := range files {
		if f.Moved != nil && !*f.Moved {
			f.Moved = nil
		}
	}
}

// tryChange reports whether the command finished. One that failed shows nothing, since it may have left anything.
func (r *commandRuns) tryChange(ctx context.Context, change dataChange, steady []*File, c *classifier) (finished bool, err error) {
	run, err := r.run(ctx, "with "+change.what, change.edits...)
	if err != nil || run.failure != "" {
		return false, err
	}
	if err := cmp.Or(r.copies.forget(changedRun), r.keepResults(run, changedRun)); err != nil {
		return false, err
	}
	for _, f := range steady {
		if f.Moved != nil && *f.Moved || !r.copies.has(changedRun, f.File) {
			continue
		}
		report, err := c.compare(ctx, f.File, firstRun, changedRun, c.policies[f.File])
		f.Moved = new(err == nil && report.Verdict == compare.Drift)
	}
	return true, ctx.Err()
}

// planChanges lists changes to all files at once, which take few runs, from the smallest to the largest.
// Those to one file at a time follow, for a command that cannot bear a change to one of the others.
func (r *commandRuns) planChanges(first *finishedRun) (together, alone []dataChange) {
	const mostFiles, mostAlone, choices = 200, 4, 40
	names := slices.Clone(r.record.Given)
	slices.SortStableFunc(names, func(a, b string) int { return cmp.Compare(r.paper.sizes[b], r.paper.sizes[a]) })
	var small, other, halved []dataChange
	for _, name := range names[:min(len(names), mostFiles)] {
		file, err := mutation.Open(filepath.Join(r.checkout(), name))
		if err != nil {
			continue // It holds no value that can be changed.
		}
		if changes := file.Candidates(first.Stdout, choices); len(changes) > 0 {
			small = append(small, valueChange(name, changes[0]))
			other = append(other, valueChange(name, changes[min(len(changes)-1, 1)]))
		}
		if compression, _ := tree.CompressionOf(name); compression == tree.Uncompressed && isLines(filepath.Join(r.checkout(), name)) {
			halved = append(halved, dataChange{what: "the second half of " + name + " dropped", edits: []runner.Edit{
				{File: claimpath.Checkout + "/" + name, Rewrite: dropSecondHalf(r.paper.sizes[name])},
			}})
		}
	}
	for _, each := range []struct {
		changes []dataChange
		what    string
	}{{small, "a value changed in each of %s"}, {other, "another value changed in each of %s"}, {halved, "the second half dropped from each of %s"}} {
		if len(each.changes) == 0 {
			continue
		}
		all := each.changes[0]
		if len(each.changes) > 1 {
			all = dataChange{what: fmt.Sprintf(each.what, plural.Count(len(each.changes), "file"))}
			for _, change := range each.changes {
				all.edits = append(all.edits, change.edits...)
			}
		}
		together = append(together, all)
	}
	if len(small) > 1 {
		alone = small[:min(len(small), mostAlone)]
	}
	return together, alone
}

func valueChange(name string, change mutation.Change) dataChange {
	c := dataChange{
		what:  fmt.Sprintf("%s changed (%s)", name, change),
		edits: []runner.Edit{{File: claimpath.Checkout + "/" + name, Rewrite: change.Apply}},
	}
	if m, err := change.Mutation(name); err == nil {
		c.control = &mutate{File: m.File, At: m.At, Find: m.Find, Replace: m.Replace}
	}
	return c
}

// isLines reports whether a file is text with a record on each line, so that its first half is a file of the same kind.
func isLines(path string) bool {
	start := startOf(path, 4<<10)
	return bytes.IndexByte(start, 0) < 0 && bytes.Count(start, []byte("\n")) > 1 && bytes.IndexAny(bytes.TrimSpace(start), "{[<") != 0
}

func dropSecondHalf(size int64) tree.Rewrite {
	return func(changed io.Writer, original io.Reader) error {
		lines := bufio.NewReader(original)
		if _, err := io.Copy(changed, io.LimitReader(lines, size/2)); err != nil {
			return err
		}
		rest, _ := lines.ReadBytes('\n') // The last line may have no end.
		_, err := changed.Write(rest)
		return err
	}
}
