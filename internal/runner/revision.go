package runner

import (
	"context"
	"errors"
	"fmt"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/store/source"
)

// A revision is the commit that a run checks, and what is not pinned about it.
type revision struct {
	// sha is the manifest's own words until a commit is found.
	sha string
	// repoState describes the clone, if the claim uses {repo}.
	repoState *RepoState
	notes     []string
	// late, if set, brings the note of a git status that runs beside the claim.
	late <-chan string
}

func (c *Claim) usesRepo() bool { return c.Cwd == "repo" || c.uses(claimpath.Repo) }

// checkClone fails if the claim needs a clone and has none.
func (c *Claim) checkClone() error {
	if c.Clone == nil && (c.Repository == "." || c.usesRepo() || errors.Is(c.NoClone, source.ErrNoGit)) {
		return fmt.Errorf("the claim needs the clone that holds its manifest: %w", c.NoClone)
	}
	return nil
}

// findRevision settles which commit a claim means.
func findRevision(ctx context.Context, c *Claim) (revision, error) {
	switch err := c.checkClone(); {
	case err == nil && c.usesRepo():
		return describeClone(ctx, c)
	case err == nil && c.Commit == "HEAD":
		return resolveHead(ctx, c.Clone)
	default:
		return revision{sha: c.Commit}, err
	}
}

const uncommittedNote = "the clone has uncommitted changes, which are not in the checkout of HEAD (%.12s)"

// describeClone records what is not pinned: the clone's HEAD, and whether it is dirty.
func describeClone(ctx context.Context, c *Claim) (revision, error) {
	rev := revision{sha: c.Commit}
	head, err := c.Clone.Resolve(ctx, "HEAD")
	if err != nil && c.Commit == "HEAD" {
		return rev, err
	}
	dirty, err := c.Clone.Dirty(ctx)
	if err == nil && !dirty && c.usesRepo() {
		dirty, err = c.Clone.HidesChanges(ctx)
	}
	if err != nil {
		return rev, err
	}
	if c.usesRepo() {
		rev.repoState = &RepoState{Head: head, Dirty: dirty}
	}
	if c.Commit == "HEAD" {
		rev.sha = head
		if dirty {
			rev.notes = []string{fmt.Sprintf(uncommittedNote, head)}
		}
	}
	return rev, nil
}

// resolveHead is describeClone for a claim that runs nothing from the working tree.
// No verdict then depends on git status, so that runs beside the claim.
func resolveHead(ctx context.Context, clone *source.Clone) (revision, error) {
	head, err := clone.Resolve(ctx, "HEAD")
	if err != nil {
		return revision{sha: "HEAD"}, err
	}
	late := make(chan string, 1)
	go func() {
		defer close(late)
		if dirty, err := clone.Dirty(ctx); dirty {
			late <- fmt.Sprintf(uncommittedNote, head)
		} else if err != nil && ctx.Err() == nil {
			late <- err.Error()
		}
	}()
	return revision{sha: head, late: late}, nil
}

// lateNotes waits for the git status that runs beside the claim, if there is one.
func (r revision) lateNotes() (notes []string) {
	if r.late != nil {
		for note := range r.late {
			notes = append(notes, note)
		}
	}
	return notes
}
