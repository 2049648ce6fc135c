// Package slurm rechecks claims as the jobs of a Slurm cluster.
//
// The submitting machine fetches what a claim needs into the cache, which the nodes must share,
// and writes an order in a new folder there. The job runs this same binary on that folder,
// offline, and delivers a signed result. That gives the verdict only if Slurm did not end the
// job. All that is known of a job is in its folder, so another process can collect it.
package slurm

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"sync"
	"sync/atomic"
	"unicode"

	"golang.org/x/sync/semaphore"

	"github.com/recheck/recheck/internal/runner"
)

// DefaultJobs is how many jobs are in flight unless the user says: enough
// to fill a share of a cluster, and below the usual limits for one user.
const DefaultJobs = 64

// preparations is how many claims are fetched and submitted at once. The submitting machine is shared.
const preparations = 4

// Config is the user's choices for a run on Slurm.
type Config struct {
	// Sbatch holds further options for sbatch.
	Sbatch []string
	// Resume collects the jobs that an earlier run with the same choices left behind.
	Resume bool
	// Warn is told what concerns the whole run.
	Warn func(string)
}

// Backend rechecks claims as jobs. End its use with Finish, Cancel or Detach.
type Backend struct {
	runner  *runner.Runner
	config  Config
	options []option
	queue   *queue
	// blank is the part of an order that all share.
	blank       order
	largestNode func() int
	release     func()
	preparing   *semaphore.Weighted
	// following counts the jobs that Slurm has, and ended those that it has had.
	following, ended atomic.Int64

	mu sync.Mutex
	// jobs holds the folder of each claim that has one, by the claim's key.
	jobs map[string]*job
	// superseded holds folders of earlier runs that this one makes pointless.
	superseded []string
}

// Open readies the claims for Check. The runner fetches for them, and its options go to each job.
func Open(ctx context.Context, claimRunner *runner.Runner, claims []*runner.Claim, config Config) (*Backend, error) {
	options, err := parseOptions(config.Sbatch)
	if err != nil {
		return nil, err
	}
	slurm, err := newCommands(os.Environ(), options)
	if err != nil {
		return nil, err
	}
	blank, err := blankOrder(claimRunner)
	if err != nil {
		return nil, err
	}
	for _, program := range []string{"sbatch", "squeue", "scancel"} {
		if _, err := exec.LookPath(program); err != nil {
			return nil, fmt.Errorf("%s was not found on PATH; use --on slurm where Slurm takes jobs, such as on a login node", program)
		}
	}
	b := &Backend{
		runner: claimRunner, config: config, options: options, blank: blank,
		queue:       &queue{commands: slurm, pace: usualPace, warn: config.Warn},
		largestNode: sync.OnceValue(func() int { return slurm.largestNode(ctx) }),
		release:     claimRunner.Cache.Hold(),
		preparing:   semaphore.NewWeighted(preparations),
		jobs:        map[string]*job{},
	}
	if err := b.findEarlierJobs(claims); err != nil {
		b.Detach()
		return nil, err
	}
	return b, nil
}

func blankOrder(claimRunner *runner.Runner) (o order, err error) {
	o.Cache = claimRunner.Cache.Dir()
	if strings.ContainsFunc(o.Cache, unicode.IsControl) {
		return o, fmt.Errorf("the cache %q has a control character in its path, which Slurm cannot report; set RECHECK_CACHE to another folder", o.Cache)
	}
	o.Binary, o.BinarySHA256, err = ownBinary()
	if err != nil {
		return o, fmt.Errorf("cannot read recheck's own binary, which the jobs run: %w", err)
	}
	o.Options, err = claimRunner.Absolute()
	return o, err
}

// Check rechecks one claim as a job. It is a runner.CheckFunc.
func (b *Backend) Check(ctx context.Context, c *runner.Claim, status func(string)) *runner.Result {
	defer b.runner.TakeTurnElsewhere(c, status)()
	unchecked := runner.NewResult(c)
	result, err := b.check(ctx, c, unchecked, status)
	switch {
	case err == nil:
		return result
	case ctx.Err() != nil:
		err = errors.New("interrupted")
	case errors.Is(err, errSilent):
		err = unverifiable(err.Error(), "the job may be running still; the same command with --resume collects it")
	}
	unchecked.Abandon(err)
	return unchecked
}

// check records in unchecked what is known of a claim before its job has delivered.
func (b *Backend) check(ctx context.Context, c *runner.Claim, unchecked *runner.Result, status func(string)) (*runner.Result, error) {
	j, err := b.resume(ctx, c, status)
	resumed := j != nil
	if err == nil && !resumed {
		j, err = b.submit(ctx, c, unchecked, status)
	}
	if err != nil {
		return nil, err
	}
	unchecked.Commit = j.order.Claim.Commit

	b.following.Add(1)
	end, err := j.follow(ctx, b.queue, status)
	b.ended.Add(1)
	b.following.Add(-1)
	if err != nil {
		return nil, err
	}
	status("collecting job " + j.id)
	result, err := j.collect(ctx, end, b.queue.pace)
	if err == nil && resumed {
		result.Notes = append(result.Notes, b.changesSince(ctx, c, j)...)
	}
	return result, err
}

func (b *Backend) submit(ctx context.Context, c *runner.Claim, unchecked *runner.Result, status func(string)) (*job, error) {
	status("waiting to be submitted")
	if err := b.preparing.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer b.preparing.Release(1)

	// The folder comes first, since it keeps what is fetched from being trimmed.
	held, err := b.runner.Cache.NewJob(b.key(c))
	if err != nil {
		return nil, err
	}
	j, o := newJob(held), b.blank
	b.setJob(c, j)
	o.Claim, err = b.runner.HandOver(ctx, c, unchecked, status)
	if err != nil {
		return nil, err
	}
	if err := j.write(o); err != nil {
		return nil, fmt.Errorf("cannot write the job's folder: %w", err)
	}
	err = b.offer(ctx, j, sbatchArgs(c.Manifest, held.Dir, b.options, b.largestNode()), status)
	if errors.As(err, new(refusedError)) {
		err = unverifiable("Slurm refused the job: "+err.Error(), "give what the cluster asks for with --sbatch, such as --sbatch=--partition=NAME")
	}
	return j, err
}

// offer gives the job to Slurm, and never twice.
func (b *Backend) offer(ctx context.Context, j *job, args []string, status func(string)) error {
	for {
		status("submitting")
		endedBefore := b.ended.Load()
		err := j.sbatch(ctx, b.queue.commands.env, args)
		if errors.As(err, new(unansweredError)) {
			if reached, lookErr := j.reachedSlurm(ctx, b.queue, status); reached || lookErr != nil {
				return lookErr
			}
			return refusedError(err.Error())
		}
		if err == nil || !strings.Contains(err.Error(), "MaxSubmit") || !b.awaitRoom(ctx, endedBefore, status) {
			return err
		}
	}
}

// awaitRoom waits, at the site's limit on queued jobs, for one of ours to end. It is false if none will.
func (b *Backend) awaitRoom(ctx context.Context, endedBefore int64, status func(string)) bool {
	status("waiting for room in the queue")
	for sleep(ctx, b.queue.pace.fastest) == nil {
		noneLeft := b.following.Load() == 0
		if oneEnded := b.ended.Load() > endedBefore; oneEnded || noneLeft {
			return oneEnded
		}
	}
	return false
}

func (b *Backend) setJob(c *runner.Claim, j *job) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.jobs[b.key(c)] = j
}
