// Package env is the seam between the runner and the places that a command's tools come from.
// The packages machine, locked and image are the providers.
package env

import (
	"context"

	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/store/cache"
)

// A Provider supplies the programs of one run of one claim.
type Provider interface {
	// Missing names what the claim needs and the provider cannot give. It is asked
	// first, so that nothing is fetched for a claim that cannot run.
	Missing(ctx context.Context) []string
	// Fetch puts in the cache all that Provide would download, and runs none of it.
	Fetch(ctx context.Context, site Site) error
	// Provide makes the environment, once the commit and the inputs are in place.
	// With an error it may return one all the same, to be recorded and released.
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
	// Locate finds the file that a manifest's path names, in the commit or among the hashed inputs.
	Locate func(path string) (string, error)
	// Mechanism confines the commands, and Grants say how the user widened it.
	Mechanism sandbox.Mechanism
	Grants    sandbox.Grants
	Cache     *cache.Cache
	Network   Network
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
	// Missing names the claim's needs that the environment turned out not to meet.
	Missing []string
	Record  Record
	// Release, if not nil, is called when the run is over.
	Release func()
}

// The values of Record.Kind.
const (
	KindMachine = "machine"
	KindLock    = "lock"
	KindImage   = "image"
)

// A Record says where a claim's tools came from. Its JSON keys are a promise.
type Record struct {
	Kind string `json:"kind"`
	// Digest is that of the lock or the image, as sha256:HEX, and Source is the manifest's name for it.
	Digest string `json:"digest,omitempty"`
	Source string `json:"source,omitempty"`
	// Name is the lock's environment that the manifest chose, if any.
	Name string `json:"name,omitempty"`
	// Python is the interpreter's version, and Packages has those of needs.packages, where they are known.
	Python   string            `json:"python,omitempty"`
	Packages map[string]string `json:"packages,omitempty"`
}
