package source

import (
	"cmp"
	"context"
	"errors"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/store/cache"
)

// This file fetches the last commits before one, and tells what each changed. No checkout sees them, and the cache does not keep them.

// longestEarlier bounds the earlier form of a file that can be read.
const longestEarlier = 1 << 20

// ErrNoHistoryOffline means that the user chose to do without.
var ErrNoHistoryOffline = errors.New("--offline forbids fetching it")

// A History follows a commit's first parents.
type History struct {
	// Revisions has the latest first.
	Revisions []Revision

	scratch *cache.Scratch
}

// A Revision is what one commit changed.
type Revision struct {
	Commit string
	Time   time.Time
	// Before has the id of each file's content before the commit, or "" if it was not there.
	// A file that was later moved, and not changed in that move, has the name that it has in the end.
	Before map[string]string
}

// HasParent reports whether a commit has any history, be that at hand or not.
func (c *Clone) HasParent(ctx context.Context, commit string) bool {
	stored, _ := ask(ctx, c.Top, nil, "cat-file", "commit", commit) // One that cannot be read has none to fetch.
	header, _, _ := strings.Cut(stored, "\n\n")
	return strings.Contains(header, "\nparent ")
}

// FetchHistory gets some commits, up to that of r. Close the result when it is done with.
func FetchHistory(ctx context.Context, c *cache.Cache, r Request, commits int) (_ *History, err error) {
	if err := r.vet(r.Repository); err != nil {
		return nil, err
	}
	if r.Offline {
		return nil, ErrNoHistoryOffline
	}
	h := &History{}
	if h.scratch, err = c.NewScratch(); err != nil {
		return nil, err
	}
	defer func() {
		if err != nil {
			h.Close()
		}
	}()
	width := len(r.Commit) / 2
	rm, err := newRemote(ctx, h.scratch.Dir, r.Repository, width, r)
	if err != nil {
		return nil, err
	}
	if err := rm.fetchCommit(ctx, r.Commit, "--depth="+strconv.Itoa(commits+1), "--filter=blob:limit="+strconv.Itoa(longestEarlier)); err != nil {
		return nil, err
	}
	// Without its note of the remote, git asks nobody for what the filter left out.
	if err := rm.write(map[string]string{"config": formatConfig(width) + "\tbare = true\n"}); err != nil {
		return nil, err
	}
	log, err := h.ask(ctx, "log", "-"+strconv.Itoa(commits), "--first-parent", "-m", "--root", "--raw", "-z", "--no-abbrev", "--no-show-signature", "-M100%", "--format=%H %cI", r.Commit, "--")
	h.Revisions = parseRevisions(log)
	return h, err
}

func (h *History) ask(ctx context.Context, args ...string) (string, error) {
	return ask(ctx, "", nil, append([]string{"--git-dir", h.scratch.Dir}, args...)...)
}

// parseRevisions reads git log --raw -z, in which a change is ":MODE MODE OLD NEW STATUS" and one name, or two for a move.
func parseRevisions(log string) (revisions []Revision) {
	fields, lastName := strings.Split(log, "\x00"), map[string]string{}
	for i := 0; i+1 < len(fields); i++ {
		change := strings.Fields(fields[i])
		switch {
		case len(change) == 2:
			committed, _ := time.Parse(time.RFC3339, change[1]) // One that Git cannot spell is unknown.
			revisions = append(revisions, Revision{change[0], committed, map[string]string{}})
		case len(change) != 5 || len(revisions) == 0:
		case change[4][0] == 'R' && i+2 < len(fields):
			lastName[fields[i+1]] = cmp.Or(lastName[fields[i+2]], fields[i+2])
			i += 2
		default:
			i++
			if change[4] == "A" {
				change[2] = ""
			}
			if change[2] != change[3] {
				revisions[len(revisions)-1].Before[cmp.Or(lastName[fields[i]], fields[i])] = change[2]
			}
		}
	}
	return revisions
}

// Read returns an earlier content by its id, or nil if that is long.
func (h *History) Read(ctx context.Context, id string) []byte {
	said, _ := h.ask(ctx, "cat-file", "-s", id) // The filter has left a long one out.
	if size, err := strconv.Atoi(strings.TrimSpace(said)); err != nil || size > longestEarlier {
		return nil
	}
	stored, _ := h.ask(ctx, "cat-file", "blob", id) // It is there.
	return []byte(stored)
}

// Close removes what was fetched. What it cannot remove, a later run does.
func (h *History) Close() { _ = h.scratch.Remove() }
