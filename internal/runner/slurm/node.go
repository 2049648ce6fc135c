package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// JobCommand is the hidden command that a job runs, with its folder as the argument.
const JobCommand = "slurm-job"

// RunJob rechecks the claim in a job's folder, on the node. It succeeds if it delivers a result,
// whatever the verdict.
func RunJob(ctx context.Context, dir string) error {
	f := folder(dir)
	o, err := load[order](f, orderFile)
	if err != nil {
		return fmt.Errorf("cannot read the job's order from the cache: %w", err)
	}
	if _, digest, err := ownBinary(); err != nil {
		return fmt.Errorf("cannot read the binary %s: %w", o.Binary, err)
	} else if digest != o.BinarySHA256 {
		return fmt.Errorf("the binary %s on this node is not the one that submitted the job", o.Binary)
	}
	key, err := f.takeKey()
	if err != nil {
		return err
	}
	store, err := cache.Open(o.Cache)
	if err != nil {
		return err
	}
	claimRunner := &runner.Runner{Cache: store, Options: o.Options}
	claimRunner.Offline = true
	c, result, err := claimRunner.TakeOver(ctx, o.Claim)
	if err != nil {
		return err
	}
	if failure := clusterObstacle(ctx, c, o.Options, result); failure != nil {
		result.Abandon(failure)
	}
	// Slurm writes in the log before it signals, so this holds even if the command was signalled first.
	if ctx.Err() != nil || endNotice(f.text(logFile)) != "" {
		return errors.New("the job was ended, so it gives no result")
	}
	return f.deliver(key, delivery{JobID: os.Getenv("SLURM_JOB_ID"), Result: result})
}

// endedStep matches what srun prints when Slurm, and not the claim, ends a step.
var endedStep = lazyregexp.New(`\*\*\* STEP .* DUE TO (TIME LIMIT|PREEMPTION|NODE FAILURE).*|Detected \d+ oom[-_]kill event.*|srun: error: Node failure.*`)

// clusterObstacle explains a result that the cluster caused, and that so says nothing of the claim.
func clusterObstacle(ctx context.Context, c *runner.Claim, options runner.Options, result *runner.Result) *obstacle.Error {
	stderr := errorOutput(result)
	// A replay or a pin may differ for the same causes, though the command hid its failure.
	missed := result.Main != nil && (len(result.Main.Misses) > 0 || result.Verdict == verdict.Drift)
	inAllocation := c.Needs.Hardware == "cluster"
	confined := result.Confinement != nil && result.Confinement.Kind != sandbox.None
	if inAllocation && confined && (missed || strings.Contains(stderr, "srun: ")) {
		return unverifiable("it failed in the sandbox, where srun cannot reach Slurm",
			"a cluster claim that calls srun needs --sandbox=off")
	}
	if words := endedStep().FindString(stderr); inAllocation && words != "" {
		return unverifiable("Slurm ended a step of the job: "+words, "run it again, with more memory or time through --sbatch if that was the cause")
	}
	if needed := classes[c.Needs.Hardware].gpuGigabytes; needed > 0 && missed && !options.IgnoreNeeds {
		// A card of "24 GB" shows as little as 22.5 GiB.
		if has := gpuMebibytes(ctx); has > 0 && has < needed*900 {
			return unverifiable(fmt.Sprintf("the command missed expect, but it needs %s and the job's GPU has %d MiB", c.Needs.Hardware, has),
				"ask for a larger one, as with --sbatch=--gres=gpu:TYPE:1")
		}
	}
	return nil
}

func errorOutput(result *runner.Result) string {
	steps := append([]*runner.Step{result.Main}, result.Setup...)
	for _, control := range result.Controls {
		steps = append(steps, &control.Step, control.Unchanged)
	}
	var all strings.Builder
	for _, step := range steps {
		if step != nil {
			all.WriteString(step.Stderr + "\n")
		}
	}
	return all.String()
}

// gpuMebibytes returns the memory of the largest NVIDIA GPU in sight, or 0 if it is not known.
func gpuMebibytes(ctx context.Context) int {
	text, _ := commands{}.output(ctx, "nvidia-smi", "--query-gpu=memory.total", "--format=csv,noheader,nounits")
	return largestNumber(text)
}

func largestNumber(text string) int {
	largest := 0
	for field := range strings.FieldsSeq(text) {
		if number, err := strconv.Atoi(field); err == nil {
			largest = max(largest, number)
		}
	}
	return largest
}
