package slurm

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

const (
	completed   = "COMPLETED"
	failed      = "FAILED"
	pending     = "PENDING"
	outOfMemory = "OUT_OF_MEMORY"
	// revoked is the state of a job that another cluster of the federation has started, so it is not over.
	revoked = "REVOKED"

	again = "run it again"
)

// endings holds the states in which a job is over, in plain words and with what to do.
// Any other state, known or not, is that of a job to wait for, unless it is stuck.
var endings = map[string]struct{ words, next string }{
	completed:   {"completed", again},
	failed:      {"failed", "mend what its log names, and run it again"},
	"CANCELLED": {"was cancelled", again},
	"TIMEOUT":   {"timed out", "give it longer, with --sbatch=--time=MINUTES"},
	"DEADLINE":  {"missed its deadline", again},
	"PREEMPTED": {"was pre-empted", "run it again, or in another partition with --sbatch=--partition=NAME"},
	outOfMemory: {"ran out of memory", "give it more, with --sbatch=--mem=SIZE"},
	"NODE_FAIL": {"was lost with its node", again},
	"BOOT_FAIL": {"had a node that did not boot", again},
}

func (s jobStatus) ended() bool {
	_, over := endings[s.State]
	return over
}

// status is the job's live line.
func (s jobStatus) status() string {
	switch {
	case s.State == pending && s.Reason != "":
		return fmt.Sprintf("queued as job %s (%s)", s.ID, s.Reason)
	case s.State == revoked:
		return "moved to another cluster as job " + s.ID
	case s.State == pending:
		return "queued as job " + s.ID
	}
	return fmt.Sprintf("%s on %s as job %s", strings.ToLower(s.State), cmp.Or(s.Nodes, "no node"), s.ID)
}

var endNoticeLine = lazyregexp.New(`\*\*\* (JOB|STEP) \d\S* (ON \S+ )?(CANCELLED|FAILED|STEPD TERMINATED).*|Detected \d+ oom[-_]kill event.*|Exceeded \w+ memory limit.*`)

// endNotice returns what Slurm wrote in a job's log on ending it, if it did. It outlasts the queue's memory.
func endNotice(log string) string {
	lines := endNoticeLine().FindAllString(log, 3)
	for i, line := range lines {
		lines[i] = strings.Trim(line, "* ")
	}
	return strings.Join(slices.Compact(lines), "; ")
}

func unverifiable(reason, next string) *obstacle.Error {
	return obstacle.New(reason, next)
}

// collect returns the result of a job that is over. Slurm's word comes first: a job that it
// ended gives no result, whatever was written.
func (j *job) collect(ctx context.Context, end jobStatus, p pace) (*runner.Result, error) {
	if end.State != completed && end.State != "" {
		if end.State == failed {
			await(ctx, p.lateLog, func() bool { return j.files.text(logFile) != "" })
		}
		return nil, j.explain(end)
	}
	patience := p.lateResult
	if end.State == "" && !j.started() {
		patience = p.lateLog
	}
	var result *runner.Result
	var err error
	wasEnded := func() bool { return endNotice(j.files.text(logFile)) != "" }
	await(ctx, patience, func() bool {
		result, err = j.files.receive(&j.order, j.id)
		return !errors.Is(err, fs.ErrNotExist) || wasEnded()
	})
	switch {
	case wasEnded() || errors.Is(err, fs.ErrNotExist):
		return nil, j.explain(end)
	case err != nil:
		return nil, unverifiable(fmt.Sprintf("%s ended, but %v", j, err), again)
	}
	return result, nil
}

// explain says why a job that is over gave no result.
func (j *job) explain(end jobStatus) *obstacle.Error {
	log := j.files.text(logFile)
	node := strings.TrimSpace("node " + end.Nodes)
	instead, stuck := end.stuck()
	switch {
	case end.State == pending:
		return unverifiable(fmt.Sprintf("%s could never start (%s), so recheck cancelled it", j, end.Reason), instead)
	case stuck:
		return unverifiable(fmt.Sprintf("%s %s (%s), so recheck cancelled it", j, stuckStates[end.State], end.State), instead)
	case strings.Contains(log, noBinary):
		return unverifiable(fmt.Sprintf("%s failed: %s cannot see the binary %s", j, node, j.order.Binary),
			"install recheck on a file system that the nodes share, and run it from there")
	case end.State == failed && !j.files.has(logFile):
		return unverifiable(fmt.Sprintf("%s %s, and left no log: most likely %s cannot see the cache %s", j, end.outcome(), node, j.order.Cache),
			"set RECHECK_CACHE to a folder on a file system that the nodes share and can write in")
	}
	words := endNotice(log)
	reason := fmt.Sprintf("%s %s", j, end.outcome())
	if words == "" && (end.State == completed || end.State == "") {
		reason += ", but no result of it appeared"
	}
	next := cmp.Or(endings[end.State].next, again)
	// Without control groups, Slurm has no state for this.
	if strings.Contains(words, "memory") || strings.Contains(words, "oom") {
		next = endings[outOfMemory].next
	}
	words = cmp.Or(words, lastLines(log))
	if words != "" {
		reason += "; its log says: " + words
	}
	return unverifiable(reason, next)
}

// outcome gives an ending in plain words and in Slurm's.
func (s jobStatus) outcome() string {
	if s.State == "" {
		return "has left Slurm's queue"
	}
	words := endings[s.State].words
	if s.Nodes == "" {
		return fmt.Sprintf("%s before it started (%s)", words, s.State)
	}
	return fmt.Sprintf("%s (%s on %s)", words, strings.TrimSuffix(s.State+", "+s.Reason, ", "), s.Nodes)
}

func lastLines(log string) string {
	const most = 5
	lines := strings.Split(strings.TrimSpace(log), "\n")
	return strings.Join(lines[max(0, len(lines)-most):], "\n")
}

// await tries until it succeeds or patience runs out, ever less often.
func await(ctx context.Context, patience time.Duration, try func() bool) {
	deadline := time.Now().Add(patience)
	for pause := 50 * time.Millisecond; !try() && time.Now().Before(deadline); pause = min(2*pause, 2*time.Second) {
		if sleep(ctx, min(pause, time.Until(deadline))) != nil {
			return
		}
	}
}
