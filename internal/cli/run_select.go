package cli

import (
	"context"
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/plural"
)

// ciOptions fit a selection to one job of a CI run.
type ciOptions struct {
	shard        shardFlag
	changedSince string
	at           string
}

func (o *ciOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.Var(&o.shard, "shard", "take only part I of N, balanced by needs.seconds")
	flags.Var(revisionFlag{&o.changedSince}, "changed-since", "skip claims that no change since this commit can affect")
	flags.Var(revisionFlag{&o.at}, "at", "recheck against this commit, in place of the manifest's")
}

// mayBeEmpty reports whether having nothing to run is a success.
func (o *ciOptions) mayBeEmpty() bool { return o.shard.count > 0 || o.changedSince != "" }

// apply shards last, so that the work that remains is what gets balanced.
func (o *ciOptions) apply(ctx context.Context, console *report.Console, chosen *selection) error {
	if o.at != "" {
		for _, c := range chosen.claims {
			commit, err := c.ResolveAt(ctx, o.at)
			if err != nil {
				return fmt.Errorf("--at: %w", err)
			}
			c.MoveTo(commit)
		}
	}
	if o.changedSince != "" {
		baseline, reasons := &runner.Baseline{Rev: o.changedSince}, map[*runner.Claim]string{}
		for _, c := range chosen.claims {
			var err error
			reasons[c], err = baseline.Unaffected(ctx, c)
			if err != nil {
				return fmt.Errorf("--changed-since: %w", err)
			}
		}
		chosen.skip(func(c *runner.Claim) string { return reasons[c] })
	}
	if all := len(chosen.claims); o.shard.count > 0 {
		chosen.claims = runner.Shard(chosen.claims, o.shard.index, o.shard.count)
		console.Warn(fmt.Sprintf("shard %s has %d of %s", &o.shard, len(chosen.claims), plural.Count(all, "claim")))
	}
	return nil
}

// shardFlag is I/N. Its count is zero if the flag is not given.
type shardFlag struct{ index, count int }

func (f *shardFlag) Type() string { return "I/N" }

func (f *shardFlag) String() string {
	if f.count == 0 {
		return ""
	}
	return fmt.Sprintf("%d/%d", f.index, f.count)
}

func (f *shardFlag) Set(text string) error {
	first, second, _ := strings.Cut(text, "/")
	index, indexErr := strconv.Atoi(first)
	count, countErr := strconv.Atoi(second)
	if indexErr != nil || countErr != nil || index < 1 || index > count {
		return errors.New("it must be I/N, with I from 1 to N, such as 2/3")
	}
	f.index, f.count = index, count
	return nil
}

// revisionFlag refuses an empty value, as from an unset variable, which would pass for no flag.
type revisionFlag struct{ rev *string }

func (f revisionFlag) Type() string   { return "REV" }
func (f revisionFlag) String() string { return *f.rev }

func (f revisionFlag) Set(rev string) error {
	if rev == "" {
		return errors.New("the revision is empty")
	}
	*f.rev = rev
	return nil
}
