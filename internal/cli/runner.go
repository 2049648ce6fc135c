package cli

import (
	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/run"
)

// runnerOptions are the flags of every command that runs a claim's steps.
type runnerOptions struct {
	offline     bool
	python      string
	ignoreNeeds bool
	sandbox     sandboxOptions
}

func (o *runnerOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.offline, "offline", false, "fetch nothing: use only the clone and the cache")
	flags.StringVar(&o.python, "python", "", "the interpreter's `path`, for {python}")
	flags.BoolVar(&o.ignoreNeeds, "ignore-needs", false, "run even where a claim's needs are not met")
	o.sandbox.register(cmd)
}

func (o runnerOptions) newRunner(_ *report.Console) (*run.Runner, error) {
	sandboxing, err := o.sandbox.choice()
	if err != nil {
		return nil, err
	}
	store, err := openCache()
	if err != nil {
		return nil, failed(err)
	}
	return &run.Runner{Cache: store, Options: run.Options{Python: o.python, Offline: o.offline, IgnoreNeeds: o.ignoreNeeds, Sandbox: sandboxing}}, nil
}

func trimCache(console *report.Console, runner *run.Runner) {
	if err := runner.Cache.Trim(); err != nil {
		console.Warn("cannot trim the cache: " + err.Error())
	}
}
