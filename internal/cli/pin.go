package cli

import (
	"context"
	"errors"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/author/repin"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
)

type pinOptions struct {
	request repin.Request
	runner  runnerOptions
}

func newPinCommand(console *report.Console) *cobra.Command {
	var options pinOptions
	cmd := &cobra.Command{
		Use:   "pin CLAIM [PATH...]",
		Short: "Add or refresh a claim's pins and its commit",
		Long: `Move a claim to the clone's current commit, refresh its pins, and add one for each PATH.
Digests are of the bytes that the commit stores, not of the working tree. The rest of the
manifest stays as it is, and nothing is run.

With --reads the claim is also run, and "reads" becomes the committed files that it opened.

A PATH is a file, a folder, ARCHIVE//inner/path, or a path under {inputs}.

Exit 0: the pins hold. 1: the commit does not fit the manifest, or with --reads the claim
could not be run. 2: bad usage or a bad manifest. After 1 or 2 the file is unchanged.`,
		Example: `  recheck pin table-2
  recheck pin table-2 data/scores.csv audit.tar.gz//receipts
  recheck pin --reads table-2`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("pin takes a claim, and any paths to add; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			options.request.Paths = args[1:]
			return runPin(cmd.Context(), console, options, args[0])
		},
	}
	flags := cmd.Flags()
	flags.StringVar(&options.request.Commit, "commit", "", "move to this `revision` instead")
	flags.BoolVarP(&options.request.DryRun, "dry-run", "n", false, "show what would change, and write nothing")
	flags.BoolVar(&options.request.Reads, "reads", false, "run the claim, and list the committed files that it opens")
	options.runner.register(cmd)
	return cmd
}

func runPin(ctx context.Context, console *report.Console, options pinOptions, name string) (err error) {
	request := options.request
	request.Manifest, err = oneManifest(ctx, new(runner.Finder), name)
	if err != nil {
		return err
	}
	claimRunner, err := options.runner.newRunner()
	if err != nil {
		return err
	}
	defer trimCache(console, claimRunner)

	task := console.Start("pin")
	request.Status = task.Status
	result, err := repin.Pin(ctx, claimRunner, request)
	task.Done()
	if errors.As(err, new(*runner.PinsError)) {
		return failed(fmt.Errorf("%w\n%s is unchanged", err, request.Manifest))
	}
	if err != nil {
		return err
	}
	report.Pinned(console.Out, console.Style, request.Manifest, result, request.DryRun)
	return nil
}

func oneManifest(ctx context.Context, finder *runner.Finder, name string) (string, error) {
	paths, err := finder.Paths(ctx, []string{name})
	if err != nil {
		return "", err
	}
	if len(paths) != 1 {
		return "", fmt.Errorf("%q holds %d claims; name one of them", name, len(paths))
	}
	return paths[0], nil
}
