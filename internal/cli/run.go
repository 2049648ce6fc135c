package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/slurm"
)

type runOptions struct {
	selection selectionOptions
	json      string
	verbose   bool
	jobs      int
	keep      string
	runner    runnerOptions
	backend   backendOptions
	ci        ciOptions
	publish   publishOptions
}

func newRunCommand(console *report.Console) *cobra.Command {
	var options runOptions
	cmd := &cobra.Command{
		Use:   "run [CLAIM... | URL[@REV] [ID...]]",
		Short: "Recheck claims",
		Long: `Check out each claim's commit, verify its inputs, run its command, and then run its
controls, which must fail.

` + claimsHelp + urlHelp + `

Exit 0: at least one claim ran, and all passed. 1: otherwise. 2: bad usage or
a bad manifest, and nothing ran. With --shard or --changed-since, having
nothing to run exits 0.`,
		Example: `  recheck run
  recheck run table-2 --keep out -v
  recheck run --ci --jobs 4 --json results.json
  recheck run --on slurm --sbatch=--partition=gpu
  recheck run --receipts receipts --sign ~/.ssh/id_ed25519 --html report.html`,
		RunE: func(cmd *cobra.Command, args []string) error {
			if !cmd.Flags().Changed("jobs") {
				options.jobs = options.backend.defaultJobs()
			}
			putOffCollection()
			return runRun(cmd.Context(), console, options, args)
		},
	}
	options.selection.register(cmd)
	options.backend.register(cmd)
	flags := cmd.Flags()
	flags.StringVar(&options.json, "json", "", "write the results as JSON to `file`, or - for standard output")
	flags.BoolVarP(&options.verbose, "verbose", "v", false, "show every step's output")
	flags.IntVarP(&options.jobs, "jobs", "j", 0, fmt.Sprintf("recheck up to `n` claims side by side (default 1, or %d on Slurm)", slurm.DefaultJobs))
	flags.StringVar(&options.keep, "keep", "", "keep each run's files and output under `dir`")
	options.runner.register(cmd)
	options.ci.register(cmd)
	options.publish.register(cmd)
	return cmd
}

func runRun(ctx context.Context, console *report.Console, options runOptions, names []string) error {
	if options.jobs < 1 {
		return fmt.Errorf("--jobs must be 1 or more, not %d", options.jobs)
	}
	options.selection.offline = options.runner.Offline
	if err := options.backend.check(); err != nil {
		return err
	}
	chosen, err := options.selection.choose(ctx, console, names)
	if err != nil {
		return err
	}
	defer chosen.origin.Close()
	manifests := chosen.paths()
	if err := options.ci.apply(ctx, console, chosen); err != nil {
		return err
	}
	if err := options.publish.prepare(chosen, manifests, options.json); err != nil {
		return err
	}
	options.runner.sandbox.stranger = chosen.origin != nil
	claimRunner, err := options.newRunner()
	if err != nil {
		return err
	}
	check, end, err := options.backend.open(ctx, console, claimRunner, chosen.claims)
	if err != nil {
		return err
	}
	defer end()

	printer := report.Run{Console: console, Verbose: options.verbose}
	if options.json == standardOutput {
		printer.Console = console.OnErr()
	}
	for _, skipped := range chosen.skipped {
		printer.Skipped(skipped.id, skipped.reason)
	}
	results := runner.All(ctx, chosen.claims, options.jobs, check, printer)
	trimCache(console, claimRunner)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if len(results) == 0 {
		console.Warn("no claim was selected, so nothing was rechecked")
	}
	published := options.publish.publish(console, printer.Console.Out, chosen, results)
	printer.Summary(results)

	written := writeOutput(console, options.json, func(w io.Writer) error { return report.JSON(w, results) })
	if err := errors.Join(published, written); err != nil {
		return failed(err)
	}
	if len(results) == 0 && options.ci.mayBeEmpty() {
		return nil
	}
	return allPassed(results)
}

func (o runOptions) newRunner() (*runner.Runner, error) {
	if o.keep != "" {
		if err := os.MkdirAll(o.keep, 0o755); err != nil {
			return nil, fmt.Errorf("--keep: %w", err)
		}
	}
	claimRunner, err := o.runner.newRunner()
	if err == nil {
		claimRunner.Keep = o.keep
	}
	return claimRunner, err
}

func allPassed(results []*runner.Result) error {
	for _, result := range results {
		if !result.OK {
			return errFailed
		}
	}
	if len(results) == 0 {
		return errFailed
	}
	return nil
}
