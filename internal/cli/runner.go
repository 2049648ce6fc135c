package cli

import (
	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/sandbox/process"
)

// runnerOptions are the flags of every command that runs a claim's steps.
type runnerOptions struct {
	runner.Options
	sandbox sandboxOptions
}

func (o *runnerOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.BoolVar(&o.Offline, "offline", false, "fetch nothing: use only the clone and the cache")
	flags.StringVar(&o.Python, "python", "", "the interpreter's `path`, for {python}")
	flags.BoolVar(&o.IgnoreNeeds, "ignore-needs", false, "run even where a claim's needs are not met")
	addLimitFlags(cmd, &o.Limits)
	o.sandbox.register(cmd)
}

func (o runnerOptions) newRunner() (_ *runner.Runner, err error) {
	o.Sandbox, err = o.sandbox.choice()
	if err != nil {
		return nil, err
	}
	if err := process.CheckRoom(); err != nil {
		return nil, err
	}
	store, err := openCache()
	if err != nil {
		return nil, failed(err)
	}
	return &runner.Runner{Cache: store, Options: o.Options}, nil
}

func trimCache(console *report.Console, claimRunner *runner.Runner) {
	if err := claimRunner.Cache.Trim(); err != nil {
		console.Warn("cannot trim the cache: " + err.Error())
	}
}
