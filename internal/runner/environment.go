package runner

import (
	"context"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/env"
	"github.com/recheck/recheck/internal/env/image"
	"github.com/recheck/recheck/internal/env/locked"
	"github.com/recheck/recheck/internal/env/machine"
	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/sandbox"
)

// providerFor chooses where a claim's tools come from.
func (r *Runner) providerFor(c *Claim) env.Provider {
	usesPython := c.uses(claimpath.Python)
	if c.Environment.Lock != "" {
		return &locked.Provider{Claim: c.Manifest, Python: r.Python, UsesPython: usesPython}
	}
	if c.Environment.Image != "" {
		return &image.Provider{Claim: c.Manifest, UsesPython: usesPython}
	}
	return &machine.Provider{
		Claim: c.Manifest, Clone: c.Clone, Python: r.Python,
		UsesPython: usesPython, InstallInPlace: r.Sandbox.Mode == sandbox.Off,
	}
}

// site describes a run to its provider, short of the sandbox.
func (r *Runner) site(c *Claim, w *workspace, status func(string)) env.Site {
	return env.Site{
		Checkout: w.checkoutDir, Repo: w.repo, Scratch: w.scratch.Dir, Private: w.private,
		Locate: func(path string) (string, error) {
			found, err := w.locateCommitted(path)
			return found.file, err
		},
		Grants: r.Sandbox.Grants, Cache: r.Cache, Network: r.network(c), Status: status,
	}
}

// network is the way to a claim's packages, which has the same limits as the way to its inputs.
func (r *Runner) network(c *Claim) env.Network {
	if c.OwnLock && !c.LFS {
		return env.Network{Offline: r.Offline}
	}
	return env.Network{Offline: r.Offline, Dial: r.inputFetcher(c, nil).dialer()}
}

// provide has the provider make the environment, and puts what it says of it in the result.
func (r *Runner) provide(ctx context.Context, provider env.Provider, site env.Site, w *workspace, result *Result) (*env.Environment, error) {
	site.Mechanism = r.Mechanism(ctx)
	environment, err := provider.Provide(ctx, site)
	if environment == nil {
		return nil, err
	}
	w.releaseEnvironment = environment.Release
	result.Environment, result.Notes = &environment.Record, append(result.Notes, environment.Notes...)
	if err != nil {
		return nil, err
	}
	notes, err := reportMissing(environment.Missing, r.IgnoreNeeds)
	result.Notes = append(result.Notes, notes...)
	return environment, err
}

// prefetchEnvironment downloads the packages or layers of a claim at a commit into the cache, and runs nothing.
func (r *Runner) prefetchEnvironment(ctx context.Context, c *Claim, commit string, status func(string)) error {
	if c.Environment == (claim.Environment{}) && !c.LFS {
		return nil
	}
	fixed, manifest := *c, *c.Manifest
	fixed.Manifest, manifest.Commit = &manifest, commit
	laid, err := r.Lay(ctx, &fixed, claimpath.Accepted(c.Environment.Lock).Folder == claimpath.Inputs, status)
	if err != nil {
		return err
	}
	defer laid.Close()
	return laid.run.provider.Fetch(ctx, r.site(c, laid.run.workspace, status))
}
