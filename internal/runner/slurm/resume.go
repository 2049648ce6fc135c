package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/go-json-experiment/json"

	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/cache"
)

// key is the same for two runs only if they ask the same of the same manifest.
func (b *Backend) key(c *runner.Claim) string {
	options, _ := json.Marshal(b.blank.Options, exact) // plain data cannot fail
	return cache.Key(slices.Concat(c.Identity(), []string{string(options)}, b.config.Sbatch)...)
}

// findEarlierJobs takes over what earlier runs left if the user resumes, and else says that it is there.
func (b *Backend) findEarlierJobs(claims []*runner.Claim) error {
	earlier, found := b.runner.Cache.Jobs(), 0
	for _, c := range claims {
		dirs := slices.DeleteFunc(earlier[b.key(c)], func(dir string) bool { return !b.supersede(dir) })
		if len(dirs) == 0 {
			continue
		}
		if !b.config.Resume {
			found++
			continue
		}
		j, err := b.adopt(dirs[0])
		if err != nil {
			return fmt.Errorf("cannot resume %s: %w", c.ID, err)
		}
		b.setJob(c, j)
		found++
	}
	switch {
	case b.config.Resume && found == 0:
		b.config.Warn("there is no job to resume for these manifests and options, so all are submitted")
	case b.config.Resume:
		b.config.Warn(fmt.Sprintf("resuming the jobs of %d of %d claims", found, len(claims)))
	case found > 0:
		b.config.Warn(fmt.Sprintf("an earlier run has jobs for %d of these claims, which are submitted again; --resume collects them instead", found))
	}
	return nil
}

// supersede marks an earlier run's folder for removal, and reports whether it got as far as an order.
func (b *Backend) supersede(dir string) bool {
	b.superseded = append(b.superseded, dir)
	return folder(dir).has(orderFile)
}

func (b *Backend) adopt(dir string) (*job, error) {
	var held *cache.Job
	var err error
	// A process that has just been hung up on may not be gone yet.
	await(context.Background(), b.queue.pace.lateLog, func() bool {
		held, err = cache.HoldJob(dir)
		return !errors.Is(err, cache.ErrBusy)
	})
	if errors.Is(err, cache.ErrBusy) {
		owner := cmp.Or(folder(dir).text(ownerFile), "another process")
		return nil, fmt.Errorf("%s still follows its job\nend that with 'kill -HUP', which leaves the jobs running", owner)
	} else if err != nil {
		return nil, err
	}
	j := newJob(held)
	j.inFlight, j.since = !j.files.has(endingFile), time.Now()
	j.readID()
	j.order, err = load[order](j.files, orderFile)
	if err == nil {
		err = j.own()
	}
	if err != nil {
		held.Leave()
		return nil, fmt.Errorf("the record of its job in %s is damaged: %w\nrun it afresh, without --resume", dir, err)
	}
	return j, nil
}

// resume returns the job that an earlier run submitted for a claim, or nil.
func (b *Backend) resume(ctx context.Context, c *runner.Claim, status func(string)) (*job, error) {
	b.mu.Lock()
	j := b.jobs[b.key(c)]
	b.mu.Unlock()
	if j == nil {
		return nil, nil
	}
	if reached, err := j.reachedSlurm(ctx, b.queue, status); reached || err != nil {
		return j, err
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	delete(b.jobs, b.key(c))
	return nil, j.held.Remove()
}

// changesSince says how a resumed result differs from the one that a new job would give.
func (b *Backend) changesSince(ctx context.Context, c *runner.Claim, j *job) (notes []string) {
	if now, err := b.runner.CommitOf(ctx, c); err == nil && now != j.order.Claim.Commit {
		notes = append(notes, fmt.Sprintf("this is the result for %.12s, which was HEAD when the job was submitted; HEAD is now %.12s", j.order.Claim.Commit, now))
	}
	if j.order.BinarySHA256 != b.blank.BinarySHA256 {
		notes = append(notes, "the job was submitted and run by another build of recheck")
	}
	return notes
}

// Finish forgets the jobs, once their results are reported. If one could not be followed to
// its end, it keeps them all for a resumed run.
func (b *Backend) Finish() {
	if len(b.inFlight()) > 0 {
		b.Detach()
		return
	}
	b.removeFolders()
	for _, dir := range b.superseded {
		if held, err := cache.HoldJob(dir); err == nil {
			_ = held.Remove() // what stays expires
		}
	}
}

// Detach leaves the jobs running, for a resumed run.
func (b *Backend) Detach() {
	for _, j := range b.jobs {
		j.held.Leave()
	}
	b.release()
}

// Cancel ends this run's jobs, and no others. If it cannot, it leaves them for a resumed run.
func (b *Backend) Cancel(ctx context.Context) error {
	if ids := b.liveIDs(ctx); len(ids) > 0 {
		if err := b.queue.commands.cancel(ctx, ids...); err != nil {
			b.Detach()
			return fmt.Errorf("cannot cancel the jobs: %w\ntry 'scancel %s', or collect them with --resume", err, strings.Join(ids, " "))
		}
	}
	b.removeFolders()
	return nil
}

// liveIDs prefers the queue's word, which knows the jobs whose ids were never printed,
// and has none whose id has since gone to another.
func (b *Backend) liveIDs(ctx context.Context) (ids []string) {
	jobs := b.inFlight()
	if len(jobs) == 0 {
		return nil
	}
	listed, err := b.queue.commands.listQueue(ctx)
	for _, j := range jobs {
		if seen, ok := listed[j.files.name()]; ok && !seen.ended() {
			ids = append(ids, seen.ID)
		} else if err != nil && j.id != "" {
			ids = append(ids, j.id)
		}
	}
	return ids
}

func (b *Backend) inFlight() (jobs []*job) {
	for _, j := range b.jobs {
		if j.inFlight {
			jobs = append(jobs, j)
		}
	}
	return jobs
}

func (b *Backend) removeFolders() {
	for _, j := range b.jobs {
		if err := j.held.Remove(); err != nil {
			b.config.Warn("cannot remove a job's folder: " + err.Error())
		}
	}
	b.release()
}
