package source

import (
	"context"
	"strings"
	"time"
)

// LastChange returns when a file that one of Git's pathspecs names was last committed, up to a commit. It is zero if none was.
// In a shallow history it may be later than the truth.
func (c *Clone) LastChange(ctx context.Context, commit string, pathspecs []string) (time.Time, error) {
	args := append([]string{"log", "-1", "--no-show-signature", "--no-renames", "--no-patch", "--format=%cI", commit, "--"}, pathspecs...)
	said, err := ask(ctx, c.Top, nil, args...)
	if said = strings.TrimSpace(said); err != nil || said == "" {
		return time.Time{}, err
	}
	return time.Parse(time.RFC3339, said)
}
