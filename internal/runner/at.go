package runner

import (
	"context"
	"fmt"
	"strings"
)

// MoveTo makes the claim check commit, a full SHA, in place of the manifest's.
func (c *Claim) MoveTo(commit string) {
	if c.At == "" {
		c.pinnedCommit = c.Commit
	}
	manifest := *c.Manifest
	manifest.Commit = commit
	c.Manifest, c.At = &manifest, commit
}

// ResolveAt returns the commit that rev names for the claim. A full SHA stands for
// itself, since it may have to be fetched. Any other name is the clone's.
func (c *Claim) ResolveAt(ctx context.Context, rev string) (string, error) {
	const advice = "give a full SHA of 40 hex digits"
	sha := strings.ToLower(rev)
	switch {
	case (len(sha) == 40 || len(sha) == 64) && strings.Trim(sha, "0123456789abcdef") == "":
		return sha, nil
	case c.Clone == nil:
		return "", fmt.Errorf("%q cannot be looked up for %s, which is in no clone; %s", rev, c.ID, advice)
	case c.Repository != "." && !c.Clone.IsOf(ctx, c.Repository, c.Commit):
		return "", fmt.Errorf("%q would name a commit of this clone, but %s is about another repository; %s", rev, c.ID, advice)
	}
	return c.Clone.Resolve(ctx, rev)
}
