package runner

import (
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/store/lfs"
)

// fillLFS puts the content of the commit's Git LFS files in the checkout, if the claim asks for it.
func (r *Runner) fillLFS(ctx context.Context, c *Claim, w *workspace, status func(string)) error {
	if !c.LFS {
		return nil
	}
	request := lfs.Request{
		Checkout: w.checkoutDir, Pointers: w.checkout.Pointers, Repository: r.sourceRequest(c, w.sha, status).Repository,
		Client: r.network(c).Client(), Offline: r.Offline, LogIn: c.Origin == nil, Status: status,
	}
	defer request.Client.CloseIdleConnections()
	if c.Clone != nil && c.Origin == nil {
		request.Clone = c.Clone.Top
	}
	if request.Repository == "." {
		request.Repository = request.Clone
	}
	left, err := lfs.Fill(ctx, r.Cache, request)
	// The checkout's own notice is of the pointers that are now gone.
	w.notes = slices.DeleteFunc(w.notes, func(note string) bool { return strings.Contains(note, "Git LFS pointer") })
	for _, name := range left {
		w.notes = append(w.notes, fmt.Sprintf("%q is a Git LFS pointer in a submodule, and stays one", name))
	}
	return err
}
