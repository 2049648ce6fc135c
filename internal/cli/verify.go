package cli

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/receipt/signers"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
)

type verifyOptions struct {
	signers string
	min     int
	claim   string
}

func newVerifyCommand(console *report.Console) *cobra.Command {
	var options verifyOptions
	cmd := &cobra.Command{
		Use:   "verify RECEIPT... --signers FILE",
		Short: "Count who signed a MATCH for a claim",
		Long: `Check the signatures of receipts against an OpenSSH allowed-signers file, and say
who saw what. A receipt shows who said it, not that they ran it.

A RECEIPT is a file with its signature beside it as NAME.sig, or a folder of them.

Exit 0: for each claim, enough distinct signers signed a MATCH for the same manifest
and commit, and none signed a DRIFT. 1: otherwise. 2: bad usage or an unreadable file.

With --claim, a receipt for a manifest at HEAD counts only if nothing that the claim
reads has changed in the clone since the receipt's commit.`,
		Example: `  recheck verify receipts/table-2.json --signers allowed_signers
  recheck verify receipts/ --signers allowed_signers --min 2 --claim recheck/table-2.json`,
		RunE: func(cmd *cobra.Command, args []string) error { return runVerify(cmd.Context(), console, options, args) },
	}
	flags := cmd.Flags()
	flags.Var(fileFlag{&options.signers}, "signers", "the allowed-signers file that says whose keys count")
	flags.IntVar(&options.min, "min", 1, "require `n` distinct signers")
	flags.Var(fileFlag{&options.claim}, "claim", "count only receipts for this manifest or id, at the commit that it pins")
	return cmd
}

func runVerify(ctx context.Context, console *report.Console, options verifyOptions, names []string) error {
	switch {
	case len(names) == 0:
		return errors.New("verify takes at least one receipt; see 'recheck verify --help'")
	case options.signers == "":
		return errors.New("verify needs --signers, an allowed-signers file; see 'recheck verify --help'")
	case options.min < 1:
		return fmt.Errorf("--min must be 1 or more, not %d", options.min)
	}
	list, err := signers.Load(options.signers)
	if err != nil {
		return err
	}
	var wanted *receipt.Wanted
	if options.claim != "" {
		wanted, err = wantClaim(ctx, options.claim, options.signers)
		if err != nil {
			return err
		}
	}
	paths, err := receipt.Paths(names)
	if err != nil {
		return err
	}
	receipts, now := make([]receipt.SignedReceipt, len(paths)), time.Now()
	for i, path := range paths {
		receipts[i], err = receipt.Examine(path, list, now)
		if err != nil {
			return err
		}
	}
	count := receipt.Weigh(ctx, receipts, options.min, wanted)
	if err := report.Receipts(console.Out, console.Style, count); err != nil {
		return err
	}
	if !count.OK() {
		return errFailed
	}
	return nil
}

// wantClaim takes a manifest's path or an id, as the other commands do.
func wantClaim(ctx context.Context, name, signersFile string) (*receipt.Wanted, error) {
	paths, err := new(runner.Finder).Paths(ctx, []string{name})
	switch {
	case err != nil:
		return nil, fmt.Errorf("--claim: %w", err)
	case len(paths) != 1:
		return nil, fmt.Errorf("--claim %s holds %d manifests; name one", name, len(paths))
	}
	return receipt.Want(ctx, paths[0], signersFile)
}
