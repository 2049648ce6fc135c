package slurm

import (
	"context"
	"slices"
	"sync"
	"time"
)

// pace holds the times that shape how Slurm and the file system are asked.
type pace struct {
	// fastest and slowest bound the pause between two polls.
	fastest, slowest time.Duration
	// silence is how long polls may fail before the jobs are left for a later run.
	silence time.Duration
	// lateResult is how long a shared file system may hide a new file. NFS takes up to a minute.
	lateResult time.Duration
	// lateLog is the same for a file that can only improve a message.
	lateLog time.Duration
	// stuck is how long a job must be stuck before it is given up.
	stuck time.Duration
}

var usualPace = pace{
	fastest: time.Second, slowest: 30 * time.Second, silence: 30 * time.Minute,
	lateResult: 75 * time.Second, lateLog: 3 * time.Second, stuck: 10 * time.Second,
}

// pause is a tenth of the median age of the jobs, so that polling delays short jobs little and
// asks about long ones seldom. It doubles with each poll in a row that failed.
func (p pace) pause(ages []time.Duration, failures int) time.Duration {
	const share, mostDoublings = 10, 10
	slices.Sort(ages)
	usual := min(max(ages[len(ages)/2]/share, p.fastest), p.slowest)
	return min(usual<<min(failures, mostDoublings), p.slowest)
}

// queue answers all who wait for jobs with one poll.
type queue struct {
	commands commands
	pace     pace
	warn     func(string)

	// polling is held for a poll and the pause before it.
	polling  sync.Mutex
	failures int

	mu   sync.Mutex
	next *poll
}

// watch is a question about one job. Its id may be unknown.
type watch struct {
	name, id string
	since    time.Time
}

type poll struct {
	watches []watch
	done    chan struct{}
	jobs    jobStatuses
	err     error
}

// look returns what a poll that starts after this call says of a job.
func (q *queue) look(ctx context.Context, w watch) (jobStatus, error) {
	q.mu.Lock()
	if q.next == nil {
		q.next = &poll{done: make(chan struct{})}
		go q.run(ctx, q.next)
	}
	p := q.next
	p.watches = append(p.watches, w)
	q.mu.Unlock()

	select {
	case <-ctx.Done():
		return jobStatus{}, ctx.Err()
	case <-p.done:
		return p.jobs[w.name], p.err
	}
}

func (q *queue) run(ctx context.Context, p *poll) {
	q.polling.Lock()
	defer q.polling.Unlock()
	defer close(p.done)
	for began := time.Now(); !q.takeIfDue(p, began); {
		p.err = sleep(ctx, q.pace.fastest/4)
		if p.err != nil {
			return
		}
	}
	p.jobs, p.err = q.commands.listQueue(ctx)
	if p.err == nil {
		q.failures = 0
		q.addAccounted(ctx, p)
	} else if q.failures++; q.failures == 2 && ctx.Err() == nil {
		q.warn(p.err.Error() + "; the jobs go on, and recheck keeps asking")
	}
}

func (q *queue) takeIfDue(p *poll, began time.Time) bool {
	q.mu.Lock()
	defer q.mu.Unlock()
	ages := make([]time.Duration, len(p.watches))
	for i, w := range p.watches {
		ages[i] = time.Since(w.since)
	}
	if time.Since(began) < q.pace.pause(ages, q.failures) {
		return false
	}
	q.next = nil
	return true
}

// addAccounted asks how the jobs ended that the queue has forgotten, or has handed to another cluster.
func (q *queue) addAccounted(ctx context.Context, p *poll) {
	unknown := func(name string) bool { return p.jobs[name].State == "" || p.jobs[name].State == revoked }
	var ids []string
	for _, w := range p.watches {
		if unknown(w.name) && w.id != "" {
			ids = append(ids, w.id)
		}
	}
	if len(ids) == 0 {
		return
	}
	for name, job := range q.commands.listAccounted(ctx, ids) {
		// Accounts can show a job as running for ever.
		if unknown(name) && (job.ended() || stuckStates[job.State] != "") {
			p.jobs[name] = job
		}
	}
}

func sleep(ctx context.Context, d time.Duration) error {
	select {
	case <-ctx.Done():
		return ctx.Err()
	case <-time.After(d):
		return nil
	}
}
