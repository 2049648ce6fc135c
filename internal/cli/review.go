package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/review"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
)

type reviewOptions struct {
	review.Request
	dossier, asOf, json, sign string
	dryRun                    bool
	runner                    runnerOptions
}

func newReviewCommand(console *report.Console) *cobra.Command {
	var options reviewOptions
	cmd := &cobra.Command{
		Use:   "review SOURCE [flags] [-- COMMAND...]",
		Short: "Say which of a repository's published results follow from its code",
		Long: `Run a repository's code without its published results, compare what it makes with what the
authors committed, and see whether that moves with the data. The repository needs no manifest.

SOURCE is a Git URL with an optional @REV, a clone, a folder or an archive. It is only read.
Without a COMMAND, recheck makes a plan from the README, a build file or the scripts, and repairs
what keeps it from running. The dossier has a report for the editor, and all that it rests on.

Exit 0: every result reproduced. 1: otherwise. 2: bad usage, and nothing was reviewed.`,
		Example: `  recheck review https://example.org/paper.git --solve
  recheck review paper.zip --patch paths.patch -- Rscript analysis.R
  recheck review paper --fresh results-from-the-cluster`,
		Args: func(cmd *cobra.Command, args []string) error {
			if dash := cmd.ArgsLenAtDash(); dash != 1 && (dash >= 0 || len(args) != 1) {
				return fmt.Errorf("review takes one SOURCE, and then any command after --; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			options.Source, options.Command = args[0], args[1:]
			return runReview(cmd.Context(), console, options)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVarP(&options.dossier, "output", "o", "", "write the dossier in `dir` (default review-NAME)")
	flags.StringVar(&options.Plan, "plan", "", "run the steps in `file`, such as a dossier's plan.json")
	flags.BoolVar(&options.dryRun, "dry-run", false, "only print the plan")
	flags.BoolVar(&options.NoRepair, "no-repair", false, "change nothing to make a step run")
	flags.StringArrayVar(&options.Outputs, "outputs", nil, "count the committed files of a `glob` as published results")
	flags.StringArrayVar(&options.Given, "given", nil, "take the committed files of a `glob` as given, and not as results")
	flags.StringArrayVar(&options.Papers, "paper", nil, "trace the numbers of the manuscript in `file` to the code")
	flags.StringVar(&options.Rel, "rel", "", "numbers within this `share` of the published ones are close; 0 asks for all digits (default "+record.DefaultRel+")")
	flags.StringVar(&options.Abs, "abs", "", "numbers within this `distance` of the published ones are close")
	flags.StringVar(&options.Lock, "lock", "", "run in the environment of a lock `file` (default the repository's own)")
	flags.StringVar(&options.Image, "image", "", "run in the OCI image of this `name`")
	flags.BoolVar(&options.Solve, "solve", false, "run in an environment solved as of the results' day")
	flags.StringArrayVar(&options.Add, "add", nil, "with --solve, also install this `package`")
	flags.StringVar(&options.asOf, "as-of", "", "with --solve, take the packages of this `date`")
	flags.StringVar(&options.Patch, "patch", "", "apply the repairs in `file` first; the report shows them")
	flags.StringVar(&options.Fresh, "fresh", "", "run nothing, and compare the files in `dir`, made elsewhere")
	flags.DurationVar(&options.Timeout, "timeout", 2*time.Hour, "end a run of the command after this `time`")
	flags.StringVar(&options.json, "json", "", "also write the review as JSON to `file`, or - for standard output")
	flags.StringVar(&options.sign, "sign", "", "sign review.json with the SSH `key`")
	options.runner.register(cmd)
	flags.Lookup("sandbox").Usage = "confine commands: `mode` is auto, require or off (default $" + sandboxVariable + ", else require)"
	cmd.MarkFlagsMutuallyExclusive("lock", "image", "solve", "fresh")
	for _, ofRuns := range []string{"patch", "plan", "dry-run"} {
		cmd.MarkFlagsMutuallyExclusive(ofRuns, "fresh")
	}
	return cmd
}

// settle fills in the request, and refuses flags that do not go together.
func (o *reviewOptions) settle() (err error) {
	switch {
	case !o.Solve && (len(o.Add) > 0 || o.asOf != ""):
		return errors.New("--add and --as-of are for an environment that is solved; add --solve")
	case o.Fresh != "" && len(o.Command) > 0:
		return errors.New("--fresh runs nothing, so it takes no command")
	case o.Plan != "" && len(o.Command) > 0:
		return errors.New("--plan has the steps, so it takes no command")
	case o.Timeout <= 0:
		return errors.New("--timeout must be more than 0, as in 90m")
	case o.asOf != "":
		o.AsOf, err = time.Parse(time.DateOnly, o.asOf)
		if err != nil {
			return fmt.Errorf("--as-of %q is no date; write it as 2020-09-02", o.asOf)
		}
	}
	o.Dossier = dossier.Dossier(o.dossier)
	if o.json != "" && o.json != standardOutput {
		if err := o.RefuseInside("--json", o.json, "choose another file"); err != nil {
			return err
		}
	}
	o.runner.sandbox.stranger = true
	return checkOutput("--json", o.json, slices.DeleteFunc(append([]string{o.Source, o.Patch, o.Lock, o.Plan, o.sign}, o.Papers...), func(path string) bool { return path == "" }))
}

func runReview(ctx context.Context, console *report.Console, options reviewOptions) error {
	if err := options.settle(); err != nil {
		return err
	}
	key, err := loadSigningKey(options.sign)
	if err != nil {
		return err
	}
	claimRunner, err := options.runner.newRunner()
	if err != nil {
		return err
	}
	defer trimCache(console, claimRunner)
	if options.dryRun {
		return printPlan(ctx, console, claimRunner, options.Request)
	}
	announceSandbox(console, claimRunner)
	task := console.Start("review")
	options.Status, options.Stage = task.Status, lastingStatus(console, task)
	options.Present = func(ctx context.Context, r *record.Review, staged dossier.Dossier) error {
		return present(ctx, r, staged, staged, key)
	}
	defer leavePromptly(ctx, console)()
	result, written, err := review.Run(ctx, claimRunner, options.Request)
	task.Done()
	if err != nil {
		return err
	}
	out := console
	if options.json == standardOutput {
		out = console.OnErr()
	}
	err = errors.Join(
		report.Review(out.Out, out.Style, result, written),
		writeOutput(console, options.json, func(w io.Writer) error { return report.JSON(w, result) }),
	)
	switch {
	case err != nil:
		return failed(err)
	case result.Verdict != verdict.Match:
		return errFailed
	}
	return nil
}

// printPlan prints what --plan takes back.
func printPlan(ctx context.Context, console *report.Console, claimRunner *runner.Runner, request review.Request) error {
	task := console.Start("review")
	request.Status = task.Status
	found, err := review.FindPlan(ctx, claimRunner, request)
	task.Done()
	if err != nil {
		return err
	}
	text, err := found.Bytes()
	if err == nil {
		_, err = console.Out.Write(text)
	}
	return err
}

// lastingStatus also prints a line that stays, since a review may take hours and is often logged.
func lastingStatus(console *report.Console, task *report.Task) func(string) {
	return func(status string) {
		task.Status(status)
		fmt.Fprintln(console.Err, report.Line(status))
	}
}

func loadSigningKey(path string) (*receipt.Key, error) {
	if path == "" {
		return nil, nil
	}
	key, err := receipt.LoadKey(path)
	if err != nil {
		return nil, fmt.Errorf("--sign: %w", err)
	}
	return key, nil
}
