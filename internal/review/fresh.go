package review

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format/ipynb"
)

// takeFresh holds files that were made elsewhere against the repository's. There is no trace, so roles come from the code's text and the folders.
func (r *reviewer) takeFresh(ctx context.Context) error {
	folder, err := filepath.EvalSymlinks(r.Fresh)
	if err != nil {
		return fmt.Errorf("--fresh: %w", err)
	}
	fresh, err := experiment.OpenCommit(folder)
	if info, _ := os.Stat(folder); err != nil || !info.IsDir() {
		return errors.Join(fmt.Errorf("--fresh %s must be a folder that can be read", r.Fresh), err)
	}
	if own, err := os.Stat(localPath(r.Source)); err == nil {
		if fresh, err := os.Stat(folder); err == nil && os.SameFile(own, fresh) {
			return errors.New("--fresh names the repository itself, which can only agree with itself")
		}
	}
	// In a whole working tree, a result that the run left alone would pass for one that reproduced.
	isCode := func(name string) bool { return r.paper.IsScript(name) && !ipynb.IsNotebook(name) }
	if i := slices.IndexFunc(fresh.Names, isCode); i >= 0 && len(r.named) == 0 {
		return fmt.Errorf("--fresh %s also holds the repository's %s, so what a run made there cannot be told from what it was given; "+
			"name the results with --outputs", r.Fresh, fresh.Names[i])
	}
	r.notef("recheck did not see the run. It compared files that were made elsewhere, and cannot tell how, or whether they depend on the data.")
	x := r.newExaminer(nil, "")
	usage, made, err := x.sortFresh(ctx, fresh, slices.ContainsFunc(fresh.Names, isCode))
	if err != nil {
		return err
	}
	found, err := x.examineFiles(ctx, usage, made)
	if err != nil {
		return err
	}
	return r.conclude(ctx, found, nil)
}

// sortFresh tells what a run made from what it was given. A committed file that the code only reads, and that is unchanged, is data.
// In a whole working tree, only the named results count as made.
func (x *examiner) sortFresh(ctx context.Context, fresh *experiment.Commit, wholeTree bool) (experiment.Usage, *experiment.Run, error) {
	usage, made := experiment.Usage{Elsewhere: true}, &experiment.Run{Outputs: map[string]experiment.Version{}}
	mentions := experiment.MentionsIn(x.commit.TextOf(slices.DeleteFunc(slices.Clone(x.commit.Names), func(name string) bool { return !x.commit.IsScript(name) })))
	for _, name := range fresh.Names {
		isNamed, isCommitted := slices.Contains(x.named, name), x.commit.Has(name)
		if !isNamed && (experiment.IsLitter(name) || wholeTree && isCommitted) {
			continue
		}
		v, err := x.store.Keep(ctx, name, fresh.Path(name))
		if err != nil {
			return usage, nil, err
		}
		if isInput := mentions.OnlyReads(name) || experiment.InDataFolder(name) && !mentions.Writes(name); isCommitted && !isNamed && isInput {
			if stored, err := experiment.Measure(ctx, name, x.commit.Path(name)); err == nil && stored.SHA256 == v.SHA256 {
				usage.Read = append(usage.Read, name)
				continue
			}
		}
		made.Outputs[name], usage.Made = v, append(usage.Made, name)
		if isCommitted && !experiment.IsPlaceholder(name) {
			usage.Written = append(usage.Written, name)
		}
	}
	return usage, made, nil
}
