package cli

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/review/dossier"
)

type judgeOptions struct {
	reproduced, notReproduced bool
	why, sign                 string
}

func newJudgeCommand(console *report.Console) *cobra.Command {
	var options judgeOptions
	cmd := &cobra.Command{
		Use:   "judge DOSSIER FILE (--reproduced | --not-reproduced) --why TEXT",
		Short: "Record your own judgement of a result in a review",
		Long: `Figures often differ in fonts or jitter and still show the same finding. Only a person can say so.
The report counts your judgement apart, and it changes no class and no verdict. It holds
for as long as the published and the regenerated file are unchanged.`,
		Example: `  recheck judge review-paper figures/fig2.png --reproduced --why "Only the font differs."`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) != 2 {
				return fmt.Errorf("judge takes a dossier and one of its files; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return runJudge(cmd.Context(), console, options, dossier.Dossier(args[0]), args[1])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&options.reproduced, "reproduced", false, "the regenerated file shows the published finding")
	flags.BoolVar(&options.notReproduced, "not-reproduced", false, "it does not")
	flags.StringVar(&options.why, "why", "", "your reason, as `text` for the editor")
	flags.StringVar(&options.sign, "sign", "", "sign review.json anew with the SSH `key`")
	return cmd
}

func runJudge(ctx context.Context, console *report.Console, options judgeOptions, folder dossier.Dossier, name string) error {
	switch {
	case options.reproduced == options.notReproduced:
		return errors.New("give one of --reproduced and --not-reproduced")
	case strings.TrimSpace(options.why) == "":
		return errors.New("--why must give your reason, for the editor to read")
	}
	key, err := loadSigningKey(options.sign)
	if err != nil {
		return err
	}
	writer, err := dossier.Open(folder)
	if err != nil {
		return err
	}
	defer writer.Close()
	if _, err := os.Stat(folder.Path(dossier.SignatureFile)); err == nil && key == nil {
		return errors.New("the review is signed, and a judgement changes it; sign it anew with --sign KEY")
	}
	result, err := writer.Judge(ctx, name, options.reproduced, options.why)
	if err != nil {
		return err
	}
	if err := present(ctx, result, writer.Staged, folder, key); err != nil {
		return failed(err)
	}
	if err := writer.Amend(ctx); err != nil {
		return failed(err)
	}
	_, err = fmt.Fprintf(console.Out, "your judgement is in %s; the verdict stays %s\n", report.Line(folder.Path(dossier.ReportFile)), report.Line(string(result.Verdict)))
	return err
}
