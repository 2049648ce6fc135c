package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
)

func newListCommand(console *report.Console) *cobra.Command {
	var options selectionOptions
	cmd := &cobra.Command{
		Use:   "list [CLAIM... | URL[@REV] [ID...]]",
		Short: "Show claims: what each says, covers and needs",
		Long:  "Show claims without running anything.\n\n" + claimsHelp + urlHelp,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runList(cmd.Context(), console, options, args)
		},
	}
	options.register(cmd)
	return cmd
}

func runList(ctx context.Context, console *report.Console, options selectionOptions, names []string) error {
	chosen, err := options.choose(ctx, console, names)
	if err != nil {
		return err
	}
	defer chosen.origin.Close()
	report.List(console.Out, console.Style, chosen.claims)
	for _, skipped := range chosen.skipped {
		report.Run{Console: console}.Skipped(skipped.id, skipped.reason)
	}
	return nil
}
