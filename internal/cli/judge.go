package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"sync/atomic"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/report/judging"
	"github.com/recheck/recheck/internal/review/dossier"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/plural"
)

type judgeOptions struct {
	dossier.Word
	notReproduced bool
	sign          string
}

func newJudgeCommand(console *report.Console) *cobra.Command {
	var options judgeOptions
	cmd := &cobra.Command{
		Use:   "judge DOSSIER [FILE... (--reproduced | --not-reproduced) --why TEXT]",
		Short: "Record your own judgement of the results in a review",
		Long: `Figures often differ in fonts or jitter and still show the same finding. Only a person can say so.
The report counts your judgement apart, and it changes no class and no verdict. It holds
for as long as the published and the regenerated file are unchanged.

With no FILE, recheck serves a page to this machine alone, which shows each open result and takes
one key for each judgement. FILE may be a glob, which stands for the files that did not agree.
It may also be a number of the paper, as it is printed or by its id.`,
		Example: `  recheck judge review-paper
  recheck judge review-paper 'figures/*.png' --reproduced --why "Only the font differs."`,
		Args: func(cmd *cobra.Command, args []string) error {
			if len(args) == 0 {
				return fmt.Errorf("judge takes a dossier, and then any of its files; see '%s --help'", cmd.CommandPath())
			}
			return nil
		},
		RunE: func(cmd *cobra.Command, args []string) error {
			return runJudge(cmd.Context(), console, options, dossier.Dossier(args[0]), args[1:])
		},
	}
	flags := cmd.Flags()
	flags.SortFlags = false
	flags.BoolVar(&options.Reproduced, "reproduced", false, "the regenerated file shows the published finding")
	flags.BoolVar(&options.notReproduced, "not-reproduced", false, "it does not")
	flags.BoolVar(&options.NotTheCodes, "not-from-code", false, "the number is no result of the code, as a quoted one is not")
	flags.StringVar(&options.Why, "why", "", "your reason, as `text` for the editor")
	flags.StringVar(&options.sign, "sign", "", "sign review.json anew with the SSH `key`")
	return cmd
}

func (o judgeOptions) check(names []string) error {
	switch {
	case len(names) == 0 && (o.Word != dossier.Word{} || o.notReproduced):
		return errors.New("name the file that you judge, or give no judgement here and make it in the browser")
	case len(names) == 0:
		return nil
	case o.NotTheCodes && (o.Reproduced || o.notReproduced), !o.NotTheCodes && o.Reproduced == o.notReproduced:
		return errors.New("give one of --reproduced and --not-reproduced, or for a number --not-from-code")
	case strings.TrimSpace(o.Why) == "":
		return errors.New("--why must give your reason, for the editor to read")
	}
	return nil
}

func runJudge(ctx context.Context, console *report.Console, options judgeOptions, folder dossier.Dossier, names []string) error {
	if err := options.check(names); err != nil {
		return err
	}
	key, err := loadSigningKey(options.sign)
	if err != nil {
		return err
	}
	j := &judge{console: console, folder: folder, album: report.NewAlbum(folder), key: key}
	if len(names) == 0 {
		return j.serve(ctx)
	}
	r, err := j.record(ctx, j.album, func(w *dossier.Writer) ([]string, error) { return w.Judge(ctx, names, options.Word) })
	if err != nil {
		return err
	}
	return j.sumUp(r)
}

// A judge records a person's judgements in a dossier.
type judge struct {
	console *report.Console
	folder  dossier.Dossier
	album   *report.Album
	key     *receipt.Key
}

// open takes the dossier for one change. It refuses one whose signature that would break.
func (j *judge) open() (*dossier.Writer, error) {
	writer, err := dossier.Open(j.folder)
	if err != nil {
		return nil, err
	}
	if writer.Earlier == nil {
		_, err = j.folder.Load()
	} else if _, absent := os.Stat(j.folder.Path(dossier.SignatureFile)); absent == nil && j.key == nil {
		err = errors.New("the review is signed, and a judgement changes it; sign it anew with --sign KEY")
	}
	if err != nil {
		writer.Close()
		return nil, err
	}
	return writer, nil
}

// record saves what a function judges, with the reports that follow from it, and prints the names that it returns.
func (j *judge) record(ctx context.Context, album *report.Album, add func(*dossier.Writer) ([]string, error)) (*record.Review, error) {
	writer, err := j.open()
	if err != nil {
		return nil, err
	}
	defer writer.Close()
	names, err := add(writer)
	if err != nil {
		return nil, err
	}
	if err := presentWith(ctx, writer.Earlier, writer.Staged, album, j.key); err != nil {
		return nil, failed(err)
	}
	if err := writer.Amend(ctx); err != nil {
		return nil, failed(err)
	}
	for _, name := range names {
		fmt.Fprintln(j.console.Out, "judged: "+report.Line(name))
	}
	return writer.Earlier, nil
}

func (j *judge) sumUp(r *record.Review) error {
	_, err := fmt.Fprintf(j.console.Out, "%s\nyour judgement is in %s; the verdict stays %s\n",
		report.Headline(r), report.Line(j.folder.Path(dossier.ReportFile)), report.Line(string(r.Verdict)))
	return err
}

// serve shows the judging page until the person ends it.
func (j *judge) serve(ctx context.Context) error {
	writer, err := j.open()
	if err != nil {
		return err
	}
	r := writer.Earlier
	writer.Close()
	open := len(judging.Open(r))
	if open == 0 {
		_, err := fmt.Fprintln(j.console.Out, "nothing needs a look: "+report.Headline(r))
		return err
	}
	// A judgement is saved at once, with the pictures that are drawn by then. The report is written again when all are.
	var drawn, judged atomic.Bool
	j.album.LinesUp = true
	page := &judging.Page{Dossier: j.folder, Album: j.album, Save: func(ctx context.Context, add func(*dossier.Writer) ([]string, error)) (*record.Review, error) {
		judged.Store(true)
		if drawn.Load() {
			return j.record(ctx, j.album, add)
		}
		return j.record(ctx, j.album.Hurried(), add)
	}}
	lasting, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer cancel()
	finished := make(chan error, 1)
	go func() {
		err := report.ReviewHTML(lasting, io.Discard, r, j.album)
		if drawn.Store(true); err == nil && judged.Load() {
			err = page.Refresh(lasting)
		}
		finished <- err
	}()
	err = page.Serve(ctx, func(address string) {
		fmt.Fprintf(j.console.Out, "%s to look at. Open this address, and press Ctrl-C here when you are done:\n%s\n", plural.Count(open, "result"), address)
	})
	if err != nil || !judged.Load() {
		return err
	}
	if !drawn.Load() {
		fmt.Fprintln(j.console.Err, "your judgements are saved; drawing the report's last pictures")
	}
	if err := <-finished; err != nil {
		return err
	}
	last, err := j.folder.Load()
	if err != nil {
		return err
	}
	return j.sumUp(last)
}
