// Package env is the seam between the runner and the places that a command's tools come from.
// Each package below it is one provider.
package env

import (
	"context"

	"github.com/recheck/recheck/internal/sandbox"
)

// A Provider supplies the programs of one run of one claim.
type Provider interface {
	// Missing names what the claim needs and the provider cannot give. It is asked
	// first, so that nothing is fetched for a claim that cannot run.
	Missing(ctx context.Context) []string
	// Provide makes the environment, once the commit and the inputs are in place.
	Provide(ctx context.Context, site Site) (*Environment, error)
}

// A Site is the run that an environment is made for. Its paths are absolute.
type Site struct {
	// Checkout holds the commit. Repo is {repo}, or empty if the claim does not use it.
	Checkout, Repo string
	// Scratch is the run's own folder, in which a provider may make one more.
	Scratch string
	// Private is a folder that the claim's commands cannot see.
	Private string
	// Confined says that commands run in a sandbox, which the user widened by Grants.
	Confined bool
	Grants   sandbox.Grants
	// Status tells the user what is being done.
	Status func(string)
}

// An Environment is what to mount, what to set and what to record, for a claim's commands to run.
type Environment struct {
	// Python is what {python} stands for.
	Python string
	// Tools are what the sandbox must show.
	Tools sandbox.Tools
	// Writable lists folders that commands may change. They are restored for each control.
	Writable []string
	// Activate changes the variables that a command starts from. The manifest's own come after it.
	Activate func(variables []string) []string
	// PythonPath lists folders that go at the end of PYTHONPATH, even if the manifest sets that.
	PythonPath []string
	// ReplacesEditable says that the commit's files stand in for what "pip install -e" installed.
	ReplacesEditable bool
	// Notes go into the result.
	Notes []string
}
