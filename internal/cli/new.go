package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/author"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/runner"
)

type newOptions struct {
	request      author.Request
	env, results []string
	runner       runnerOptions
}

func newNewCommand(console *report.Console) *cobra.Command {
	options := newOptions{request: author.Request{Timeout: time.Hour}}
	request := &options.request
	cmd := &cobra.Command{
		Use:   "new ID --claim TEXT [flags] -- COMMAND...",
		Short: "Write a claim from a command",
		Long: `Run a command twice at the current commit, and write recheck/ID.json. Each number of the
claim that the command prints becomes a result. It also expects the exit code and all of
standard output, pins the data that the command read, and has as its control a small
change to that data that moves a result. Nothing is written until the new claim has
passed a recheck, and nothing is ever overwritten.

No shell reads the command. For a pipe or a redirection, give it as sh -c '...'.

Exit 0: written. 1: the command fails or is not repeatable, its outputs differ from the
committed ones, or its check cannot fail. 2: bad usage, or files that are not committed.`,
		Example: `  recheck new mean-score --claim "The mean score is 0.87." -- python3 mean.py scores.csv
  recheck new fit --claim "The fit is good." --result 'r2=^R2 = (\S+)$' -- Rscript fit.R
  recheck new numbers --paper paper/main.tex -- Rscript analysis.R
  recheck new tables --claim "The tables follow from the data." \
      --outputs tables --outputs figures --rel 1e-9 -- python3 tables.py`,
		Args: func(cmd *cobra.Command, args []string) error {
			if cmd.ArgsLenAtDash() != 1 || len(args) < 2 {
				return errors.New("new takes an id, then --, then the command, as in: recheck new my-claim --claim TEXT -- python3 check.py")
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			request.ID, request.Command = args[0], args[1:]
			return runNew(cmd.Context(), console, options)
		},
	}
	cmd.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		if len(cmd.Flags().Args()) > 1 {
			return fmt.Errorf("%w; put -- before the command, so that its flags stay its own", err)
		}
		return cmd.Parent().FlagErrorFunc()(cmd, err)
	})
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.StringVar(&request.Claim, "claim", "", "the `text` of what is claimed (required, unless --paper is given)")
	flags.StringArrayVar(&request.Papers, "paper", nil, "a committed `file` of the paper; each of its numbers that the command gives becomes a result; repeatable")
	flags.StringArrayVar(&options.results, "result", nil, "a value in the output, as `NAME=PATTERN` with the value in parentheses; repeatable")
	flags.StringArrayVar(&request.Evidence, "evidence", nil, "a committed `file` or folder that the command checks; repeatable (default: the data that it reads)")
	flags.StringArrayVar(&request.Outputs, "outputs", nil, "compare what the command writes to this folder or file `path`, and draft a policy; repeatable")
	flags.StringVar(&request.Rel, "rel", "", "with --outputs, numbers may differ by this `fraction` of the reference")
	flags.StringVar(&request.Abs, "abs", "", "with --outputs, numbers may differ by this `amount`")
	flags.Var(namedFlag{&request.With, "FILE"}, "with", "with --outputs, also compare this file as @NAME; repeatable")
	flags.IntVar(&request.ExitCode, "exit-code", 0, "record a failing run, which must end with this `code`")
	flags.StringArrayVar(&request.Expect, "expect", nil, "also expect this `text` in the output; repeatable")
	flags.StringArrayVar(&options.env, "env", nil, "set a variable for the command, as `NAME=VALUE`; repeatable")
	flags.StringArrayVar(&request.Network, "network", nil, "a `host` that the command needs; repeatable")
	flags.StringVar(&request.Lock, "lock", "", "take the command's tools from this committed lock `file` (default: the repository's, if it has one)")
	flags.StringVar(&request.Image, "image", "", "take them from the container image of this `name`, which is pinned by its digest")
	flags.BoolVar(&request.NoLock, "no-lock", false, "take them from this machine, though the repository has a lock")
	cmd.MarkFlagsMutuallyExclusive("lock", "image", "no-lock")
	flags.StringVar(&request.Where, "where", "", "the `place` where the claim is published; a committed file is held to its words")
	flags.StringVar(&request.Covers, "covers", "", "the `text` of what the recheck reaches")
	flags.StringVar(&request.DoesNotCover, "does-not-cover", "", "the `text` of what it cannot reach")
	flags.StringVar(&request.Level, "level", "recomputation", "the claim's `level`: integrity, recomputation, re-execution or replication")
	flags.Var(durationFlag{&request.Timeout}, "timeout", "how long the command may take")
	flags.Var(durationFlag{&request.Budget}, "budget", "how long to search for evidence, and for a control (default 2m, or 20 runs)")
	options.runner.register(cmd)
	return cmd
}

func runNew(ctx context.Context, console *report.Console, options newOptions) error {
	request := options.request
	if strings.TrimSpace(request.Claim) == "" && len(request.Papers) > 0 {
		request.Claim = "The command gives the numbers that the paper prints."
	}
	if strings.TrimSpace(request.Claim) == "" {
		return errors.New(`--claim is missing; say what the command shows, as in --claim "The mean score is 0.87."`)
	}
	if len(request.With) > 0 && len(request.Outputs) == 0 {
		return errors.New("--with adds a file to the replay, so it needs --outputs")
	}
	if request.Rel+request.Abs != "" && len(request.Outputs) == 0 {
		return errors.New("--rel and --abs bound the numbers in the outputs, so they need --outputs; a result agrees to the digits that --claim gives it")
	}
	for flag, bound := range map[string]string{"--rel": request.Rel, "--abs": request.Abs} {
		if bound != "" && (!decimal.Valid([]byte(bound)) || decimal.Negative([]byte(bound))) {
			return fmt.Errorf("%s %q must be a number that is not negative, such as 1e-9", flag, bound)
		}
	}
	for _, result := range options.results {
		name, pattern, ok := strings.Cut(result, "=")
		if !ok || strings.TrimSpace(name) == "" || strings.ContainsAny(name, `^\`) {
			return fmt.Errorf(`--result %q must be NAME=PATTERN, as in 'mean=^mean (\S+)$'`, result)
		}
		request.Results = append(request.Results, author.NamedPattern{Name: name, Pattern: pattern})
	}
	request.Env = map[string]string{}
	for _, variable := range options.env {
		name, value, ok := strings.Cut(variable, "=")
		if !ok {
			return fmt.Errorf("--env %q must be NAME=VALUE", variable)
		}
		request.Env[name] = value
	}
	claimRunner, err := options.runner.newRunner()
	if err != nil {
		return err
	}
	announceSandbox(console, claimRunner)
	defer trimCache(console, claimRunner)

	task := console.Start(request.ID)
	request.Status = task.Status
	result, err := author.Write(ctx, claimRunner, request)
	task.Done()
	if refusal, ok := errors.AsType[*author.Refusal](err); ok && ctx.Err() == nil {
		report.RefusedClaim(console.Out, console.Style, refusal)
		return errFailed
	}
	if err != nil {
		return reportNotHeld(console, err, "nothing was written")
	}
	report.NewClaim(console.Out, console.Style, result)
	return nil
}

// reportNotHeld shows a recheck that had to pass and did not, and returns any other error as it is.
func reportNotHeld(console *report.Console, err error, consequence string) error {
	notHeld, ok := errors.AsType[*runner.ResultError](err)
	if !ok {
		return err
	}
	report.Run{Console: console}.Finished(notHeld.Result)
	return failed(errors.New(consequence))
}
