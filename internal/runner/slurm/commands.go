package slurm

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"os"
	"path"
	"strconv"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/sandbox/process"
)

const commandTimeout = 2 * time.Minute

// commands runs Slurm's programs, which are its one interface that every site has.
type commands struct {
	env []string
	// cluster is the one that the user named, if any. All programs but sacct read it from env.
	cluster string
}

func (c commands) output(ctx context.Context, args ...string) (string, error) {
	var stdout, stderr bytes.Buffer
	outcome, err := process.Run(ctx, process.Command{Args: args, Env: c.env, Stdout: &stdout, Stderr: &stderr, Timeout: commandTimeout})
	switch {
	case err != nil:
		return "", err
	case outcome.TimedOut:
		return "", fmt.Errorf("%s gave no answer in %s", args[0], commandTimeout)
	case outcome.ExitCode != 0:
		return "", fmt.Errorf("%s failed: %s", args[0], cmp.Or(oneLine(stderr.String()), "it did not say why"))
	}
	return stdout.String(), nil
}

func oneLine(text string) string { return strings.ReplaceAll(strings.TrimSpace(text), "\n", "; ") }

// jobStatus is what Slurm says of a job. The zero value is a job that it does not know.
type jobStatus struct {
	ID        string
	State     string
	Partition string
	Nodes     string
	Reason    string
}

// jobStatuses holds jobs by the name of their working folder. Unlike an id, that is known
// before a job is submitted, and Slurm never gives it to another.
type jobStatuses map[string]jobStatus

func parseSightings(text string) jobStatuses {
	const columns = 6
	jobs := jobStatuses{}
	for line := range strings.Lines(text) {
		if f := strings.SplitN(strings.TrimSpace(line), "|", columns); len(f) == columns {
			state, _, _ := strings.Cut(f[1], " ") // as in "CANCELLED by 1000"
			name := path.Base(f[5])
			if _, listed := jobs[name]; listed && state == revoked {
				continue // the cluster that took the job over has the last word
			}
			jobs[name] = jobStatus{ID: f[0], State: state, Partition: f[2], Nodes: blankIfNone(f[3]), Reason: blankIfNone(f[4])}
		}
	}
	return jobs
}

func blankIfNone(field string) string {
	if field == "None" || field == "None assigned" || field == "(null)" {
		return ""
	}
	return field
}

// listQueue returns the user's jobs, with those that ended in the last few minutes.
func (c commands) listQueue(ctx context.Context) (jobStatuses, error) {
	text, err := c.output(ctx, "squeue", "--noheader", "--all", "--federation", "--states=all", "--user="+strconv.Itoa(os.Getuid()),
		"--format=%i|%T|%P|%N|%r|%Z")
	return parseSightings(text), err
}

// listAccounted returns jobs that have left the queue. Many sites keep no accounts, so it may return none.
func (c commands) listAccounted(ctx context.Context, ids []string) jobStatuses {
	where := "--federation"
	if c.cluster != "" {
		where = "--clusters=" + c.cluster
	}
	text, _ := c.output(ctx, "sacct", where, "--noheader", "--parsable2", "--allocations", "--jobs="+strings.Join(ids, ","),
		"--format=JobID,State,Partition,NodeList,Reason,WorkDir")
	return parseSightings(text)
}

// largestNode returns the most memory that a node has, in MiB, or 0 if Slurm does not say.
func (c commands) largestNode(ctx context.Context) int {
	text, _ := c.output(ctx, "sinfo", "--noheader", "--all", "--exact", "--format=%m")
	return largestNumber(text)
}

func (c commands) cancel(ctx context.Context, ids ...string) error {
	_, err := c.output(ctx, append([]string{"scancel", "--quiet"}, ids...)...)
	return err
}
