package review

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"

	"github.com/recheck/recheck/internal/format/ipynb"
)

// takeFresh holds files that were made elsewhere against the repository's at the same paths.
func (r *reviewer) takeFresh(ctx context.Context) error {
	folder, err := filepath.EvalSymlinks(r.Fresh)
	if err != nil {
		return fmt.Errorf("--fresh: %w", err)
	}
	given, err := regularFiles(folder)
	if info, _ := os.Stat(folder); err != nil || !info.IsDir() {
		return errors.Join(fmt.Errorf("--fresh %s must be a folder that can be read", r.Fresh), err)
	}
	if own, err := os.Stat(r.Source); err == nil {
		if fresh, err := os.Stat(folder); err == nil && os.SameFile(own, fresh) {
			return errors.New("--fresh names the repository itself, which can only agree with itself")
		}
	}
	r.notef("recheck did not see the run. It compared files that were made elsewhere, and cannot tell how, or whether they depend on the data.")
	names, named := slices.Sorted(maps.Keys(given)), len(r.results) > 0
	// In a whole working tree, the data would pass for results that reproduced.
	if i := slices.IndexFunc(names, func(name string) bool { return r.paper.has(name) && isCode(name) && !ipynb.IsNotebook(name) }); i >= 0 && !named {
		return fmt.Errorf("--fresh %s also holds the repository's %s, so what a run made there cannot be told from what it was given; "+
			"name the results with --outputs", r.Fresh, names[i])
	}
	var others []string
	for _, name := range names {
		if r.results[name] || !named && r.paper.has(name) && !isLitter(name) {
			r.results[name] = true
			err = errors.Join(err, r.copies.keep(firstRun, name, filepath.Join(folder, name)))
		} else if !r.paper.has(name) {
			others = append(others, name)
		}
	}
	if err := cmp.Or(err, r.keepNew(folder, others, given)); err != nil {
		return err
	}
	return r.classify(ctx, r.newClassifier(""))
}
