package cli

import (
	"errors"
	"fmt"
	"io"
	"os"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
)

// publishOptions name what run leaves for others: reports and receipts.
type publishOptions struct {
	reports  reportOptions
	receipts receipt.Folder
	sign     string
}

func (o *publishOptions) register(cmd *cobra.Command) {
	o.reports.register(cmd)
	cmd.Flags().Var(fileFlag{&o.receipts.Dir}, "receipts", "write a receipt for each claim, as `DIR`/ID.json")
	cmd.Flags().Var(fileFlag{&o.sign}, "sign", "sign the receipts with this SSH `KEY`, or an agent's key by its public half")
}

// prepare refuses, before anything runs, all that would keep the results from being published.
func (o *publishOptions) prepare(chosen *selection, inputs []string, jsonPath string) (err error) {
	others := []outputFile{{"--json", jsonPath}}
	if o.sign != "" {
		if o.receipts.Dir == "" {
			return errors.New("--sign has nothing to sign; add --receipts DIR")
		}
		o.receipts.Key, err = receipt.LoadKey(o.sign)
		if err != nil {
			return fmt.Errorf("--sign: %w", err)
		}
		inputs = append(inputs, o.sign)
	}
	if o.receipts.Dir != "" {
		if err := os.MkdirAll(o.receipts.Dir, 0o755); err != nil {
			return fmt.Errorf("--receipts: %w", err)
		}
		for _, c := range chosen.claims {
			if err := o.checkReceipt(c.ID, inputs); err != nil {
				return err
			}
			path := o.receipts.Path(c.ID)
			others = append(others, outputFile{"--receipts", path}, outputFile{"--receipts", path + receipt.SignatureSuffix})
		}
	}
	if err := checkOutput("--json", jsonPath, inputs); err != nil {
		return err
	}
	return o.reports.check(inputs, others...)
}

func (o *publishOptions) checkReceipt(id string, inputs []string) error {
	path := o.receipts.Path(id)
	for _, file := range []string{path, path + receipt.SignatureSuffix} {
		if err := checkOutput("--receipts", file, inputs); err != nil {
			return err
		}
	}
	if err := o.receipts.CheckRoom(id); err != nil {
		return fmt.Errorf("--receipts: %w", err)
	}
	return nil
}

// publish writes all that it can, whatever the verdicts. See reportOptions.publish.
func (o *publishOptions) publish(console *report.Console, log io.Writer, chosen *selection, results []*runner.Result) error {
	skipped := make([]report.Skipped, len(chosen.skipped))
	for i, s := range chosen.skipped {
		skipped[i] = report.Skipped{ID: s.id, Reason: s.reason}
	}
	problems := []error{o.reports.publish(console, log, report.RunPublication(results, skipped))}
	if o.receipts.Dir != "" {
		for _, result := range results {
			problems = append(problems, o.receipts.Write(result))
		}
	}
	return errors.Join(problems...)
}
