package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/text/plural"
	"github.com/recheck/recheck/policy"
)

type compareOptions struct {
	reference, candidate compare.Paths
	policy               string
	controls             bool
	json                 string
	verbose              bool
	limits               compare.Limits
	reports              reportOptions
}

func newCompareCommand(console *report.Console) *cobra.Command {
	var options compareOptions
	cmd := &cobra.Command{
		Use:   "compare REFERENCE CANDIDATE",
		Short: "Hold a fresh run's outputs against reviewed ones",
		Long: `Compare two runs under a policy that declares every difference they may have.
Without a policy, only layout and compression may differ.

A side is a folder, a single file, or a tar, tar.gz, tar.zst or zip archive.
ARCHIVE//inner/path names a folder or file inside one.

Exit 0: MATCH. 1: DRIFT, INVALID or UNPROVEN. 2: the sides could not be compared.`,
		Example: `  recheck compare reviewed/ fresh/
  recheck compare reviewed.tar.gz//out run/out --policy policy.json --controls \
      --ref-root work=/home/maker/run --root work="$PWD/run" \
      --ref-with log=reviewed.tar.gz//run.log --with log=run.log`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 3 && strings.HasSuffix(args[2], ".json") {
				return fmt.Errorf("compare takes a reference and a candidate, not 3 arguments; give a policy as --policy %s", args[2])
			}
			if len(args) != 2 {
				return fmt.Errorf("compare takes a reference and a candidate, not %s; see '%s --help'",
					plural.Count(len(args), "argument"), cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			options.reference.Tree, options.candidate.Tree = args[0], args[1]
			return runCompare(cmd.Context(), console, options)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.Var(fileFlag{&options.policy}, "policy", "the recheck.policy/v1 file that says what may differ")
	flags.BoolVar(&options.controls, "controls", false, "show that the comparison can fail, on altered copies of the reference")
	flags.Var(fileFlag{&options.json}, "json", "write the report as JSON; - is standard output")
	flags.Var(namedFlag{&options.reference.Roots, "PATH"}, "ref-root", "where the reference ran; repeatable")
	flags.Var(namedFlag{&options.candidate.Roots, "PATH"}, "root", "where the candidate ran; repeatable")
	flags.Var(namedFlag{&options.reference.With, "FILE"}, "ref-with", "the reference's file for @NAME; repeatable")
	flags.Var(namedFlag{&options.candidate.With, "FILE"}, "with", "the candidate's file for @NAME; repeatable")
	flags.BoolVarP(&options.verbose, "verbose", "v", false, "list every finding, member and control")
	options.reports.register(cmd)
	addLimitFlags(cmd, &options.limits)
	return cmd
}

func runCompare(ctx context.Context, console *report.Console, options compareOptions) error {
	if err := options.checkOutputs(); err != nil {
		return err
	}
	result, err := options.compare(ctx, console)
	if ctx.Err() != nil {
		return ctx.Err()
	}
	if err != nil {
		// No earlier MATCH may be left standing in the reports.
		return errors.Join(err, options.publish(console, nil, err))
	}
	if options.json != standardOutput {
		text := report.ComparisonText{Style: console.Style, Verbose: options.verbose}
		if err := text.Write(console.Out, result); err != nil {
			return err
		}
	}
	written := writeOutput(console, options.json, func(w io.Writer) error { return report.JSON(w, result) })
	if err := errors.Join(written, options.publish(console, result, nil)); err != nil {
		return err
	}
	if result.Verdict != compare.Match {
		return errFailed
	}
	return nil
}

func (o compareOptions) compare(ctx context.Context, console *report.Console) (*compare.Report, error) {
	var p *policy.Policy
	if o.policy != "" {
		var err error
		p, err = policy.Load(o.policy)
		if err != nil {
			return nil, err
		}
	}
	task := console.Start("compare")
	defer task.Done()
	result, err := compare.RunPaths(ctx, o.reference, o.candidate, p, compare.Options{
		Limits:   o.limits,
		Controls: o.controls,
		Progress: report.ComparisonProgress(task),
	})
	err = withLimitHint(err)
	if missing, ok := errors.AsType[*engine.NotGivenError](err); ok {
		err = fmt.Errorf("%w; %s", err, howToGive(missing))
	}
	return result, err
}

func howToGive(missing *engine.NotGivenError) string {
	if missing.Rule == "" {
		return fmt.Sprintf("give each side's with --ref-with %[1]s=FILE and --with %[1]s=FILE", strings.TrimPrefix(missing.Name, "@"))
	}
	return fmt.Sprintf("say where each side was made with --ref-root %[1]s=PATH and --root %[1]s=PATH", missing.Name)
}

// inputs lists the files that a report must not replace.
func (o compareOptions) inputs() []string {
	paths := []string{o.policy, o.reference.Tree, o.candidate.Tree}
	paths = slices.AppendSeq(paths, maps.Values(o.reference.With))
	paths = slices.AppendSeq(paths, maps.Values(o.candidate.With))
	for _, path := range paths {
		if archive, _, inside := tree.Split(path); inside {
			paths = append(paths, archive)
		}
	}
	return paths
}
