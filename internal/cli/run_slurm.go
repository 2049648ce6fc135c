package cli

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/slurm"
	"github.com/recheck/recheck/internal/sandbox"
)

// The values of --on.
const (
	onLocal = "local"
	onSlurm = "slurm"
)

// backendOptions say where claims run.
type backendOptions struct {
	on     string
	sbatch []string
	resume bool
}

func (o *backendOptions) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&o.on, "on", onLocal, "`where` claims run: local, or slurm as a job each")
	flags.StringArrayVar(&o.sbatch, "sbatch", nil, "give sbatch this `option`, such as --partition=gpu; may be repeated")
	flags.BoolVar(&o.resume, "resume", false, "collect the Slurm jobs that the same command left behind")
	// It fails only for a flag that does not exist.
	_ = cmd.RegisterFlagCompletionFunc("on", cobra.FixedCompletions([]string{onLocal, onSlurm}, cobra.ShellCompDirectiveNoFileComp))
}

func (o backendOptions) check() error {
	switch {
	case o.on != onLocal && o.on != onSlurm:
		return fmt.Errorf("--on %q is neither %s nor %s", o.on, onLocal, onSlurm)
	case o.on == onLocal && o.resume:
		return errors.New("--resume needs --on slurm")
	case o.on == onLocal && len(o.sbatch) > 0:
		return errors.New("--sbatch needs --on slurm")
	}
	return nil
}

// defaultJobs stands in for --jobs.
func (o backendOptions) defaultJobs() int {
	if o.on == onSlurm {
		return slurm.DefaultJobs
	}
	return 1
}

// open returns what rechecks a claim, and what to call once the results are reported or ctx has ended.
func (o backendOptions) open(ctx context.Context, console *report.Console, claimRunner *runner.Runner, claims []*runner.Claim) (check runner.CheckFunc, end func(), err error) {
	if o.on == onLocal {
		announceSandbox(console, claimRunner)
		return claimRunner.Check, func() {}, nil
	}
	cluster, err := slurm.Open(ctx, claimRunner, claims, slurm.Config{Sbatch: o.sbatch, Resume: o.resume, Warn: console.Warn})
	if err != nil {
		return nil, nil, err
	}
	return announcingNodes(console, claimRunner.Sandbox.Mode, cluster.Check), func() {
		switch {
		case ctx.Err() == nil:
			cluster.Finish()
		case errors.Is(context.Cause(ctx), errHungUp):
			cluster.Detach()
			console.Warn("the jobs go on, and the same command with --resume collects them")
		default:
			if err := cluster.Cancel(context.WithoutCancel(ctx)); err != nil {
				console.Warn(err.Error())
			}
		}
	}, nil
}

// announcingNodes says, once for each kind, that a node gave less confinement than the user may expect.
func announcingNodes(console *report.Console, mode sandbox.Mode, check runner.CheckFunc) runner.CheckFunc {
	var announced sync.Map
	return func(ctx context.Context, c *runner.Claim, status func(string)) *runner.Result {
		result := check(ctx, c, status)
		if had := result.Confinement; had != nil {
			notice := report.SandboxNotice(mode, sandbox.Mechanism{Kind: had.Kind, Reason: had.Reason, Gaps: had.Gaps})
			if _, repeated := announced.LoadOrStore(notice, true); notice != "" && !repeated {
				console.Warn("on a node: " + notice)
			}
		}
		return result
	}
}

func newSlurmJobCommand() *cobra.Command {
	return &cobra.Command{
		Use:    slurm.JobCommand + " FOLDER",
		Short:  "Recheck the claim of one Slurm job",
		Hidden: true,
		Args:   cobra.ExactArgs(1),
		RunE:   func(cmd *cobra.Command, args []string) error { return slurm.RunJob(cmd.Context(), args[0]) },
	}
}
