package runner

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/files/snapshot"
	"github.com/recheck/recheck/internal/store/source"
)

// checkOut makes the run's folders, with the commit's stored bytes in {checkout}.
func (s *session) checkOut(ctx context.Context) error {
	s.checkoutAt = time.Now()
	if err := s.fetchCommit(ctx); err != nil {
		return err
	}
	return s.placeSource(ctx)
}

func (s *session) placeSource(ctx context.Context) (err error) {
	if err := s.makeFolders(); err != nil {
		return err
	}
	s.status("checking out " + s.result.Commit[:12])
	s.checkout, err = s.commit.Checkout(ctx, s.folders.checkout)
	if err != nil {
		return err
	}
	s.result.Notes = append(s.result.Notes, s.checkout.Notices...)
	return s.placeRepo()
}

func (c *Claim) usesRepo() bool { return c.Cwd == "repo" || c.uses(claimpath.Repo) }

// checkClone fails if the claim needs a clone and has none.
func (c *Claim) checkClone() error {
	if c.Clone == nil && (c.Repository == "." || c.usesRepo() || errors.Is(c.NoClone, source.ErrNoGit)) {
		return fmt.Errorf("the claim needs the clone that holds its manifest: %w", c.NoClone)
	}
	return nil
}

// fetchCommit settles which commit is meant, and makes it available.
func (s *session) fetchCommit(ctx context.Context) (err error) {
	c := s.claim
	if err := c.checkClone(); err != nil {
		return err
	}
	if c.usesRepo() {
		err = s.describeClone(ctx)
	} else if c.Commit == "HEAD" {
		err = s.resolveHead(ctx)
	}
	if err != nil {
		return err
	}
	s.status("finding the commit")
	s.commit, err = source.Fetch(ctx, s.runner.Cache, s.sourceRequest())
	return err
}

func (s *session) sourceRequest() source.Request {
	c := s.claim
	return c.Origin.request(source.Request{
		Repository: c.Repository,
		Commit:     s.result.Commit,
		Clone:      c.Clone,
		Offline:    s.runner.Offline,
		Progress:   s.status,
	})
}

// describeClone records what is not pinned: the clone's HEAD, and whether it is dirty.
func (s *session) describeClone(ctx context.Context) error {
	head, err := s.claim.Clone.Resolve(ctx, "HEAD")
	if err != nil && s.claim.Commit == "HEAD" {
		return err
	}
	dirty, err := s.claim.Clone.Dirty(ctx)
	if err == nil && !dirty && s.claim.usesRepo() {
		dirty, err = s.claim.Clone.HidesChanges(ctx)
	}
	if err != nil {
		return err
	}
	if s.claim.usesRepo() {
		s.result.Repo = &RepoState{Head: head, Dirty: dirty}
	}
	if s.claim.Commit == "HEAD" {
		s.result.Commit = head
		if dirty {
			s.result.notef(uncommittedNote, head)
		}
	}
	return nil
}

const uncommittedNote = "the clone has uncommitted changes, which are not in the checkout of HEAD (%.12s)"

// resolveHead is describeClone for a claim that runs nothing from the working tree.
// No verdict then depends on git status, so that runs beside the claim.
func (s *session) resolveHead(ctx context.Context) error {
	head, err := s.claim.Clone.Resolve(ctx, "HEAD")
	if err != nil {
		return err
	}
	s.result.Commit = head
	notes := make(chan string, 1)
	s.lateNotes = notes
	go func() {
		defer close(notes)
		if dirty, err := s.claim.Clone.Dirty(ctx); dirty {
			notes <- fmt.Sprintf(uncommittedNote, head)
		} else if err != nil && ctx.Err() == nil {
			notes <- err.Error()
		}
	}()
	return nil
}

func (s *session) makeFolders() (err error) {
	s.scratch, err = s.runner.Cache.NewScratch()
	if err != nil {
		return err
	}
	in := func(name string) string { return filepath.Join(s.scratch.Dir, name) }
	f := folders{checkout: in("checkout"), inputs: in("inputs"), work: in("work"), private: in("private")}
	f.own = []string{f.checkout, f.inputs, f.work}
	s.folders = f
	return errors.Join(os.Mkdir(f.inputs, 0o755), os.Mkdir(f.work, 0o755), os.Mkdir(f.private, 0o700))
}

// placeRepo makes {repo} a copy if recheck must change or watch files in it. Every step
// then gets the copy, so that a control runs at the same paths as the command.
func (s *session) placeRepo() error {
	if !s.claim.usesRepo() {
		return nil
	}
	if !anyContains(s.claim.paths(), claimpath.Repo) {
		s.folders.repo = s.claim.Clone.Top
		return nil
	}
	return s.copyRepo()
}

func (s *session) copyRepo() error {
	s.status("copying the working tree")
	s.folders.repo = filepath.Join(s.scratch.Dir, "repo")
	s.folders.own = append(s.folders.own, s.folders.repo)
	if err := snapshot.Copy(s.folders.repo, s.claim.Clone.Top, s.runner.Cache.Root()); err != nil {
		return fmt.Errorf("cannot copy the working tree for {repo}: %w", err)
	}
	return nil
}
