package cli

import (
	"bytes"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/text/plural"
)

type draftOptions struct {
	trees       []string
	roots, with []string
	output      string
	rel, abs    string
	verbose     bool
	limits      compare.Limits
}

func newDraftCommand(console *report.Console) *cobra.Command {
	var options draftOptions
	cmd := &cobra.Command{
		Use:   "draft REFERENCE OTHER...",
		Short: "Propose the tightest policy under which honest runs match",
		Long: `Propose a policy from two or more honest runs, for you to review. It explains
times, ids, folders, order and digests, and how a file was written, and never a
result: it leaves no file uncompared, and writes a tolerance only with your own
--rel or --abs. The proposal is checked with the real comparison, and what that
still finds is listed.

Give each --root and --with once for every run, in the order of the runs.

Exit 0: the runs match under the draft. 1: differences are left. 2: the runs could not be read.`,
		Example: `  recheck draft a/out b/out c/out -o policy.json
  recheck draft a/out b/out --rel 1e-9
  recheck draft a/out b/out --root work="$PWD/a" --root work="$PWD/b" \
      --with log=a/run.log --with log=b/run.log`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) < 2 {
				return fmt.Errorf("draft takes at least two runs, to see what varies; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			options.trees = args
			return runDraft(cmd.Context(), console, options)
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.VarP(fileFlag{&options.output}, "output", "o", "write the policy here instead of to standard output")
	flags.StringArrayVar(&options.roots, "root", nil, "where a run was made, as `NAME=PATH`; once for each run")
	flags.StringArrayVar(&options.with, "with", nil, "a run's file for @NAME, as `NAME=FILE`; once for each run")
	flags.StringVar(&options.rel, "rel", "", "let numbers differ by this `share` of the reference, such as 1e-9, in the files that need it")
	flags.StringVar(&options.abs, "abs", "", "let numbers differ by this `amount`, in the files that need it")
	flags.BoolVarP(&options.verbose, "verbose", "v", false, "list every difference and place")
	addLimitFlags(cmd, &options.limits)
	return cmd
}

func runDraft(ctx context.Context, console *report.Console, options draftOptions) error {
	runs, err := options.runs()
	if err != nil {
		return err
	}
	toFile := options.output != "" && options.output != "-"
	if toFile {
		if err := refuseInsideRuns(options.output, runs); err != nil {
			return err
		}
	}
	task := console.Start("draft")
	proposal, err := draft.Propose(ctx, runs, draft.Options{Rel: options.rel, Abs: options.abs, Limits: options.limits, Progress: task.Status})
	task.Done()
	if err != nil {
		return withLimitHint(err)
	}
	text, err := proposal.Policy.MarshalJSON()
	if err != nil {
		return err
	}
	summary, out := report.DraftText{Runs: options.trees, Verbose: options.verbose}, console.Err
	if toFile {
		summary.Style, summary.Output, out = console.Style, options.output, console.Out
		err = savePolicy(console, options.output, text)
	} else {
		_, err = console.JSONOut().Write(text)
	}
	if err != nil {
		return fmt.Errorf("cannot write the policy: %w", err)
	}
	if err := summary.Write(out, proposal); err != nil || len(proposal.Unexplained) == 0 {
		return err
	}
	return errFailed
}

func (o draftOptions) runs() ([]compare.Paths, error) {
	roots, err := dealOut("root", "PATH", o.roots, len(o.trees))
	if err != nil {
		return nil, err
	}
	with, err := dealOut("with", "FILE", o.with, len(o.trees))
	if err != nil {
		return nil, err
	}
	runs := make([]compare.Paths, len(o.trees))
	for i, tree := range o.trees {
		runs[i] = compare.Paths{Tree: tree, Roots: roots[i], With: with[i]}
	}
	return runs, nil
}

// dealOut gives the first value of each name to the first run, and so on.
func dealOut(flag, noun string, pairs []string, runs int) ([]map[string]string, error) {
	dealt, given := make([]map[string]string, max(runs, len(pairs))), map[string]int{}
	var names []string
	for _, pair := range pairs {
		name, _, _ := strings.Cut(strings.TrimPrefix(pair, "@"), "=")
		if err := (namedFlag{&dealt[given[name]], noun}).Set(pair); err != nil {
			return nil, fmt.Errorf("--%s %q: %w", flag, pair, err)
		}
		given[name]++
		names = append(names, name)
	}
	for _, name := range names {
		if given[name] != runs {
			return nil, fmt.Errorf("--%s %s is given %s for %d runs; give it once for each run, in their order",
				flag, name, plural.Count(given[name], "time"), runs)
		}
	}
	return dealt, nil
}

// refuseInsideRuns keeps the policy from changing the evidence that it describes.
func refuseInsideRuns(output string, runs []compare.Paths) error {
	folder, err := filepath.EvalSymlinks(filepath.Dir(output))
	if err == nil {
		folder, err = filepath.Abs(folder)
	}
	if err != nil {
		return fmt.Errorf("cannot write the policy: %w", err)
	}
	for _, run := range runs {
		if err := checkOutput("--output", output, compareOptions{reference: run}.inputs()); err != nil {
			return err
		}
		inside := false
		top, err := os.Stat(run.Tree)
		for at, below := folder, ""; err == nil && at != below; at, below = filepath.Dir(at), at {
			stat, err := os.Stat(at)
			inside = inside || err == nil && os.SameFile(stat, top)
		}
		if inside {
			return fmt.Errorf("writing %q would change the run %q; put the policy outside it", output, run.Tree)
		}
	}
	return nil
}

// savePolicy keeps what the file held, which may have been edited by hand.
func savePolicy(console *report.Console, path string, text []byte) error {
	if stat, err := os.Stat(path); err == nil && stat.Mode().IsRegular() && stat.Size() > 0 {
		earlier, err := os.ReadFile(path)
		if err != nil || bytes.Equal(earlier, text) {
			return err
		}
		backup := path + ".bak"
		for n := 2; ; n++ {
			if _, err := os.Lstat(backup); err != nil {
				break
			}
			backup = fmt.Sprintf("%s.bak%d", path, n)
		}
		if err := os.WriteFile(backup, earlier, stat.Mode().Perm()); err != nil {
			return err
		}
		console.Warn(fmt.Sprintf("the earlier %s is kept as %s", path, backup))
	}
	return os.WriteFile(path, text, 0o666)
}
