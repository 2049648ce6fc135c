package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/text/version"
)

func newVersionCommand(console *report.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error {
			_, err := fmt.Fprintln(console.Out, "recheck", versionText())
			return err
		},
	}
}

func versionText() string {
	built := ""
	if commit, modified := version.Commit(); modified {
		built = fmt.Sprintf("commit %.12s with changes, ", commit)
	} else if commit != "" {
		built = fmt.Sprintf("commit %.12s, ", commit)
	}
	return fmt.Sprintf("%s (%s%s, %s/%s)", version.Number(), built, runtime.Version(), runtime.GOOS, runtime.GOARCH)
}
