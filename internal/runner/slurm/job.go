package slurm

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"time"

	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// job is one submission of one claim.
type job struct {
	held  *cache.Job
	files folder
	order order
	// id is empty until Slurm has named it.
	id string
	// inFlight says that Slurm may have the job, and that it was not seen to end.
	inFlight bool
	// since is when this process began to follow it.
	since time.Time
}

func newJob(held *cache.Job) *job { return &job{held: held, files: folder(held.Dir)} }

func (j *job) String() string { return strings.TrimSpace("Slurm job " + j.id) }

// own tells a second process who is following the job.
func (j *job) own() error {
	host, _ := os.Hostname()
	return j.files.write(ownerFile, fmt.Appendf(nil, "process %d on %s", os.Getpid(), host))
}

// write fills the folder. The order comes last, so a folder that has one is complete.
func (j *job) write(o order) error {
	public, private, err := ed25519.GenerateKey(nil)
	if err != nil {
		return err
	}
	o.PublicKey = public
	j.order = o
	err = errors.Join(j.own(), j.files.write(keyFile, private), j.files.write(scriptFile, []byte(script(o.Binary, j.held.Dir))))
	if err != nil {
		return err
	}
	return save(j.files, orderFile, o)
}

func (j *job) started() bool { return j.files.has(logFile) || !j.files.has(keyFile) }

var printedID = lazyregexp.New(`(?m)^(\d+)(;.*)?\n`)

func (j *job) readID() bool {
	if match := printedID().FindStringSubmatch(j.files.text(idFile)); match != nil {
		j.id = match[1]
	}
	return j.id != ""
}

// sbatch submits the job. The program writes straight to the folder and has a session of its
// own, so the id is recorded even if recheck is killed meanwhile.
func (j *job) sbatch(ctx context.Context, env, args []string) error {
	stdout, err := j.held.Lock(idFile)
	if err != nil {
		return err
	}
	defer stdout.Close()
	stderr, err := os.Create(j.files.path(refusalFile))
	if err != nil {
		return err
	}
	defer stderr.Close()

	cmd := exec.CommandContext(ctx, "sbatch", args...)
	cmd.Env, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = env, stdout, stderr, ownSession()
	// After an interrupt it gets a moment to finish, so that there is a job to cancel or none.
	cmd.Cancel, cmd.WaitDelay = func() error { return nil }, 5*time.Second
	j.inFlight, j.since = true, time.Now()
	err = cmd.Run()
	if j.readID() {
		return nil
	}
	said := oneLine(j.files.text(refusalFile))
	exit, ran := errors.AsType[*exec.ExitError](err)
	if ctx.Err() != nil || err == nil || ran && (!exit.Exited() || lostAnswer().MatchString(said)) {
		return unansweredError(cmp.Or(said, "sbatch printed no job id"))
	}
	j.inFlight = false
	return refusedError(cmp.Or(said, err.Error()))
}

// refusedError is why Slurm did not take a job.
type refusedError string

func (e refusedError) Error() string { return string(e) }

// unansweredError is a submission that Slurm may have taken all the same.
type unansweredError string

func (e unansweredError) Error() string { return string(e) }

var lostAnswer = lazyregexp.New(`(?i)timed out|zero bytes|unexpected (message|missing)|(receive|send|shutdown) failure`)

// errSilent means that polls have failed for too long.
var errSilent = errors.New("the controller has not answered for a long time")

// look returns what the next poll that succeeds says of the job.
func (j *job) look(ctx context.Context, q *queue, status func(string)) (jobStatus, error) {
	for began := time.Now(); ; {
		seen, err := q.look(ctx, watch{name: j.files.name(), id: j.id, since: j.since})
		switch {
		case ctx.Err() != nil:
			return jobStatus{}, ctx.Err()
		case err == nil:
			j.id = cmp.Or(j.id, seen.ID)
			return seen, nil
		case time.Since(began) > q.pace.silence:
			return jobStatus{}, fmt.Errorf("%w: %w", errSilent, err)
		}
		status(fmt.Sprintf("%s: no news, since %v", j, err))
	}
}

// reachedSlurm settles whether a submission whose answer was not seen made a job.
func (j *job) reachedSlurm(ctx context.Context, q *queue, status func(string)) (bool, error) {
	status("asking whether Slurm has the job")
	for misses := 0; misses < 2; {
		// The lock is busy while the sbatch of a killed recheck is still at work.
		lock, err := j.held.Lock(idFile)
		if err == nil {
			lock.Close()
			misses++
		} else if !errors.Is(err, cache.ErrBusy) {
			return false, err
		}
		if j.readID() {
			return true, nil
		}
		if _, err := j.look(ctx, q, status); err != nil {
			return false, err
		}
	}
	j.inFlight = j.id != "" || j.started()
	return j.inFlight, nil
}

// follow waits until the job is over, and returns Slurm's last word on it.
func (j *job) follow(ctx context.Context, q *queue, status func(string)) (jobStatus, error) {
	end, err := load[jobStatus](j.files, endingFile)
	if err != nil {
		end, err = j.awaitEnd(ctx, q, status)
		if err != nil {
			return end, err
		}
		// Should this fail, a resumed run still has the queue, the accounts and the log.
		_ = save(j.files, endingFile, end)
	}
	j.inFlight = false
	return end, nil
}

func (j *job) awaitEnd(ctx context.Context, q *queue, status func(string)) (jobStatus, error) {
	status("submitted as job " + j.id)
	var stuckSince time.Time
	for misses := 0; misses < 2; {
		seen, err := j.look(ctx, q, status)
		_, stuck := seen.stuck()
		switch {
		case err != nil || seen.ended():
			return seen, err
		case seen.State == "":
			misses++
			continue
		case seen.State == pending && seen.Reason == "":
			// The scheduler drops a job's reason until it next looks at the job.
		case !stuck:
			stuckSince = time.Time{}
		case stuckSince.IsZero():
			stuckSince = time.Now()
		case time.Since(stuckSince) > q.pace.stuck && q.commands.cancel(ctx, seen.ID) == nil:
			return seen, nil
		}
		misses = 0
		status(seen.status())
	}
	return jobStatus{}, nil
}
