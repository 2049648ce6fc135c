package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"sync"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/store/source"
)

// A workspace is the folders of one run, with the claim's commit checked out in them.
type workspace struct {
	folders
	revision
	commit   *source.Commit
	scratch  *cache.Scratch
	checkout *source.Checkout
	files    *fileWatch
	origins  inputOrigins
	// releaseEnvironment, if not nil, lets the cache trim the run's lock or image.
	releaseEnvironment func()
	// startedAt is when the clock of Result.WallSeconds started.
	startedAt time.Time
}

// checkOut makes a run's folders, with the commit's stored bytes in {checkout}.
// It returns a workspace even with an error, to say how far it came and to be removed.
func (r *Runner) checkOut(ctx context.Context, c *Claim, status func(string)) (w *workspace, err error) {
	w = &workspace{startedAt: time.Now()}
	w.revision, err = findRevision(ctx, c)
	if err != nil {
		return w, err
	}
	status("finding the commit")
	w.commit, err = source.Fetch(ctx, r.Cache, r.sourceRequest(c, w.sha, status))
	if err != nil {
		return w, err
	}
	if err := w.makeFolders(r.Cache); err != nil {
		return w, err
	}
	status("checking out " + w.sha[:12])
	w.checkout, err = w.commit.Checkout(ctx, w.checkoutDir)
	if err != nil {
		return w, err
	}
	w.notes = append(w.notes, w.checkout.Notices...)
	w.files = watchFiles(c, w)
	if err := r.fillLFS(ctx, c, w, status); err != nil {
		return w, err
	}
	// {repo} is a copy if recheck must change or watch files in it. Every step
	// then gets the copy, so that a control runs at the same paths as the command.
	switch {
	case anyContains(c.paths(), claimpath.Repo):
		err = w.copyRepo(c.Clone, r.Cache, status)
	case c.usesRepo():
		w.repo = c.Clone.Top
	}
	if err != nil {
		return w, err
	}
	return w, w.placePending(c.Pending)
}

func (r *Runner) sourceRequest(c *Claim, sha string, status func(string)) source.Request {
	return c.Origin.request(source.Request{Repository: c.repository(), Commit: sha, Clone: c.Clone, Offline: r.Offline, Progress: status})
}

func (w *workspace) makeFolders(store *cache.Cache) (err error) {
	w.scratch, err = store.NewScratch()
	if err != nil {
		return err
	}
	in := func(name string) string { return filepath.Join(w.scratch.Dir, name) }
	w.folders = folders{checkoutDir: in("checkout"), inputs: in("inputs"), work: in("work"), private: in("private")}
	w.own = []string{w.checkoutDir, w.inputs, w.work}
	return errors.Join(os.Mkdir(w.inputs, 0o755), os.Mkdir(w.work, 0o755), os.Mkdir(w.private, 0o700))
}

func (w *workspace) copyRepo(clone *source.Clone, store *cache.Cache, status func(string)) error {
	status("copying the working tree")
	w.repo = filepath.Join(w.scratch.Dir, "repo")
	w.own = append(w.own, w.repo)
	if err := snapshot.Copy(w.repo, clone.Top, store.Root()); err != nil {
		return fmt.Errorf("cannot copy the working tree for {repo}: %w", err)
	}
	return nil
}

// placePending adds to the checkout what the claim's author is about to commit.
func (w *workspace) placePending(pending map[string]string) error {
	for name, from := range pending {
		to, err := w.locate(name)
		if err != nil {
			return err
		}
		if err := errors.Join(snapshot.Remove(to.file), os.MkdirAll(filepath.Dir(to.file), 0o755)); err != nil {
			return err
		}
		if err := snapshot.Copy(to.file, from); err != nil {
			return err
		}
	}
	return nil
}

// committed returns the commit's files, with some more names.
func (w *workspace) committed(more ...string) *experiment.Commit {
	return experiment.NewCommit(w.checkoutDir, append(w.checkout.Snapshot.Files(), more...))
}

// locateCommitted finds a file of the commit or a hashed input. It holds only before setup.
func (w *workspace) locateCommitted(text string) (location, error) {
	found, err := w.locate(text)
	if err != nil {
		return found, err
	}
	inCommit := isInside(found.file, w.checkoutDir) && !isInside(found.file, filepath.Join(w.checkoutDir, ".git"))
	if !exists(found.file) || (!inCommit && !isInside(found.file, w.inputs)) {
		return found, fmt.Errorf("%s is neither a file of commit %.12s nor a hashed input; if it is new, commit it", text, w.sha)
	}
	return found, nil
}

// remove gives back all that the workspace holds.
func (w *workspace) remove() (err error) {
	if w.releaseEnvironment != nil {
		w.releaseEnvironment()
	}
	if w.files != nil {
		var closing sync.WaitGroup
		closing.Go(w.files.watcher.Close)
		defer closing.Wait()
	}
	if w.checkout != nil {
		err = w.checkout.Release()
	}
	w.origins.release()
	if w.commit != nil {
		w.commit.Close()
	}
	if w.scratch != nil {
		err = errors.Join(err, w.scratch.Remove())
	}
	return err
}
