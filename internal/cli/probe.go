package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/author/probe"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
)

type probeOptions struct {
	probe   probe.Options
	json    string
	verbose bool
	runner  runnerOptions
}

func newProbeCommand(console *report.Console) *cobra.Command {
	options := probeOptions{probe: probe.Options{Budget: 10 * time.Minute}}
	cmd := &cobra.Command{
		Use:   "probe CLAIM",
		Short: "List the changes to a claim's evidence that its check does not notice",
		Long: `Once the unchanged claim holds, remove each file of evidence, then change a value in it,
and rerun the command each time. A change is noticed if the command misses its expect or
the replay does not match. Pins do not count: they would notice anything.

Exit 0: every change was noticed. 1: one was not, a file was not probed in full, or the
unchanged claim does not hold. 2: bad usage or a bad manifest.`,
		Example: `  recheck probe table-2
  recheck probe table-2 --files 'data/**.csv' --values 5 --seed 7 --budget 2m`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 1 {
				if len(args) == 0 {
					return errors.New("probe takes one claim; 'recheck list' shows their ids")
				}
				return fmt.Errorf("probe takes one claim, not %d; quote the glob of --files, or see '%s --help'", len(args), cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return runProbe(cmd.Context(), console, options, args[0])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringArrayVar(&options.probe.Files, "files", nil, "probe the files that match this `glob`, instead of the pins and inputs; repeatable")
	flags.IntVar(&options.probe.Values, "values", 1, "change `n` values in each file, one at a time")
	flags.Uint64Var(&options.probe.Seed, "seed", 1, "the `number` that picks the values, and the order of the files")
	flags.Var(durationFlag{&options.probe.Budget}, "budget", "how long to spend on changes")
	flags.StringVar(&options.json, "json", "", "write the result as JSON to `file`, or - for standard output")
	flags.BoolVarP(&options.verbose, "verbose", "v", false, "show how each change was noticed")
	options.runner.register(cmd)
	return cmd
}

func runProbe(ctx context.Context, console *report.Console, options probeOptions, name string) error {
	if options.probe.Values < 1 {
		return fmt.Errorf("--values must be 1 or more, not %d", options.probe.Values)
	}
	finder := new(runner.Finder)
	path, err := oneManifest(ctx, finder, name)
	if err != nil {
		return err
	}
	c, err := finder.Load(ctx, path)
	if err != nil {
		return err
	}
	if err := checkOutput("--json", options.json, []string{path}); err != nil {
		return err
	}
	claimRunner, err := options.runner.newRunner()
	if err != nil {
		return err
	}
	announceSandbox(console, claimRunner)
	defer trimCache(console, claimRunner)

	printer := report.Probe{Console: console, Verbose: options.verbose}
	if options.json == standardOutput {
		printer.Console = console.OnErr()
	}
	task := console.Start(c.ID)
	options.probe.Status, options.probe.Finished = task.Status, printer.Trial
	result, err := probe.Run(ctx, claimRunner, c, options.probe)
	task.Done()
	if err != nil {
		return reportNotHeld(printer.Console, err, "the unchanged claim does not hold, so it cannot be probed")
	}
	printer.Summary(result)
	if err := writeOutput(console, options.json, func(w io.Writer) error { return report.ProbeJSON(w, result) }); err != nil {
		return failed(err)
	}
	if !result.OK {
		return errFailed
	}
	return nil
}
