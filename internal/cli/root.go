// Package cli is the command line, with a file for each command.
package cli

import (
	"context"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
)

// Main runs the command line and returns the exit code.
func Main(args []string, stdout, stderr io.Writer) int {
	ctx, stop := untilSignalled()
	defer stop()
	ctx, stdout = untilUnread(ctx, stdout)

	console := report.NewConsole(stdout, stderr)
	results := &checkedWriter{out: console.Out}
	console.Out = results
	root := NewRoot(console)
	root.SetArgs(args)
	guardLog(console, root)
	err := execute(ctx, root)
	releaseLog(console)
	return exitCode(ctx, console, results.outranks(err))
}

// execute turns a panic into an error, since a stack trace tells a user nothing. With RECHECK_DEBUG set it is let through.
func execute(ctx context.Context, root *cobra.Command) (err error) {
	defer func() {
		if os.Getenv("RECHECK_DEBUG") != "" {
			return
		}
		if fault := recover(); fault != nil {
			err = fmt.Errorf("internal error: %v; please report it, with the output of the same command under RECHECK_DEBUG=1", fault)
		}
	}()
	return root.ExecuteContext(ctx)
}

// NewRoot returns the tree of commands.
func NewRoot(console *report.Console) *cobra.Command {
	root := &cobra.Command{
		Use:   "recheck",
		Short: "Recheck a published claim, and show that the check could have failed",
		Long: `recheck runs a claim's command at its pinned commit, on verified inputs, and then
runs a control that must fail. Start with "recheck run" in a clone that has a recheck/ folder.`,
		Version:       versionText(),
		SilenceUsage:  true,
		SilenceErrors: true,
	}
	root.SetOut(console.Out)
	root.SetErr(console.Err)
	root.SetFlagErrorFunc(func(cmd *cobra.Command, err error) error {
		return fmt.Errorf("%w; see '%s --help'", err, cmd.CommandPath())
	})
	root.AddCommand(
		newListCommand(console),
		newLintCommand(console),
		newRunCommand(console),
		newSlurmJobCommand(),
		newCompareCommand(console),
		newDraftCommand(console),
		newLockCommand(console),
		newCacheCommand(console),
		newVerifyCommand(console),
		newVersionCommand(console),
	)
	root.AddCommand(newNewCommand(console), newPinCommand(console), newProbeCommand(console))
	root.AddCommand(newReviewCommand(console), newJudgeCommand(console))
	return root
}
