package slurm

import (
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"
	"reflect"
	"runtime"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/sandbox/trace"
	"github.com/recheck/recheck/internal/store/cache"
)

var quickPace = pace{fastest: time.Millisecond, slowest: time.Millisecond, silence: time.Minute, lateResult: time.Millisecond}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// startedJob is job 7 once it has taken its key, with the MATCH that it is about to deliver.
func startedJob(t *testing.T) (*job, ed25519.PrivateKey, delivery) {
	j := newJob(must(must(cache.Open(t.TempDir())).NewJob(cache.Key("claim"))))
	t.Cleanup(j.held.Leave)
	j.id = "7"
	if err := j.write(order{Claim: runner.Handover{Manifest: []byte("{}"), Commit: "abc"}}); err != nil {
		t.Fatal(err)
	}
	result := &runner.Result{OK: true, Verdict: verdict.Match, Commit: "abc", ManifestSHA256: j.order.Claim.SHA256()}
	return j, must(j.files.takeKey()), delivery{JobID: "7", Result: result}
}

func TestOnlyTheJobsOwnWholeResultCounts(t *testing.T) {
	_, otherKey, _ := startedJob(t)
	const cancelled = "slurmstepd: error: *** JOB 7 ON n1 CANCELLED AT 2026-01-01T00:00:00 DUE TO PREEMPTION ***\n"
	for name, test := range map[string]struct {
		state, log string
		key        ed25519.PrivateKey
		change     func(*delivery)
		damage     func([]byte) []byte
		refusal    string
	}{
		"completed":            {state: completed, log: "*** JOB 7 STARTED ***"},
		"forgotten":            {},
		"another submission's": {state: completed, key: otherKey, refusal: "was not written by it"},
		"another job's":        {state: completed, change: func(d *delivery) { d.JobID = "8" }, refusal: "is that of job 8"},
		"another commit's":     {state: completed, change: func(d *delivery) { d.Result.Commit = "abd" }, refusal: "another manifest or commit"},
		"another manifest's":   {state: completed, change: func(d *delivery) { d.Result.ManifestSHA256 = "" }, refusal: "another manifest or commit"},
		"cut":                  {state: completed, damage: func(b []byte) []byte { return b[:len(b)-1] }, refusal: "is damaged"},
		"empty":                {state: completed, damage: func([]byte) []byte { return nil }, refusal: "is damaged"},
		"failed":               {state: failed, log: "boom", refusal: "failed (FAILED on n1); its log says: boom"},
		"cancelled":            {state: "CANCELLED", refusal: "was cancelled"},
		"forgotten pre-empted": {log: cancelled, refusal: "DUE TO PREEMPTION"},
		"completed after OOM":  {state: completed, log: "error: Detected 1 oom_kill event in StepId=7.batch.", refusal: "oom_kill"},
	} {
		t.Run(name, func(t *testing.T) {
			j, key, d := startedJob(t)
			if test.key != nil {
				key = test.key
			}
			if test.change != nil {
				test.change(&d)
			}
			err := errors.Join(j.files.deliver(key, d), j.files.write(logFile, []byte(test.log)))
			if test.damage != nil {
				err = errors.Join(err, j.files.write(resultFile, test.damage(must(j.files.read(resultFile)))))
			}
			if err != nil {
				t.Fatal(err)
			}
			result, err := j.collect(t.Context(), jobStatus{State: test.state, Nodes: "n1"}, quickPace)
			if test.refusal == "" && (err != nil || !result.OK) {
				t.Errorf("got %v, want the result", err)
			}
			if test.refusal != "" && (result != nil || !strings.Contains(err.Error(), test.refusal)) {
				t.Errorf("got %v, want a refusal with %q", err, test.refusal)
			}
		})
	}
}

func TestKeyIsGivenOnce(t *testing.T) {
	j, _, _ := startedJob(t)
	if _, err := j.files.takeKey(); err == nil || !strings.Contains(err.Error(), "started before") {
		t.Errorf("a second start gets %v", err)
	}
}

func TestLateResult(t *testing.T) {
	j, key, d := startedJob(t)
	if _, err := j.collect(t.Context(), jobStatus{State: completed}, quickPace); err == nil || !strings.Contains(err.Error(), "no result of it appeared") {
		t.Errorf("no result gives %v", err)
	}
	time.AfterFunc(100*time.Millisecond, func() { _ = j.files.deliver(key, d) })
	if _, err := j.collect(t.Context(), jobStatus{State: completed}, usualPace); err != nil {
		t.Errorf("a late result gives %v", err)
	}
}

// standIns returns a queue whose programs are these shell scripts.
func standIns(t *testing.T, scripts map[string]string) *queue {
	if runtime.GOOS == "windows" {
		t.Skip("needs a shell")
	}
	dir := t.TempDir()
	for name, body := range scripts {
		if err := os.WriteFile(filepath.Join(dir, name), []byte("#!/bin/sh\n"+body), 0o755); err != nil {
			t.Fatal(err)
		}
	}
	return &queue{commands: commands{env: []string{"PATH=" + dir}}, pace: quickPace, warn: func(string) {}}
}

func TestAccountsTellOfAForgottenJob(t *testing.T) {
	for said, want := range map[string]string{"CANCELLED by 1000": "CANCELLED", "RUNNING": ""} {
		j, _, _ := startedJob(t)
		q := standIns(t, map[string]string{
			"squeue": "echo '7|RUNNING|p|n1|None|/another/job/with/our/id'",
			"sacct":  "echo '7|" + said + "|p|n1|None|" + j.held.Dir + "'",
		})
		if end, err := j.follow(t.Context(), q, func(string) {}); err != nil || end.State != want {
			t.Errorf("%q gives %+v, %v; want %q", said, end, err, want)
		}
	}
}

func TestSilenceIsNoEnding(t *testing.T) {
	j, _, _ := startedJob(t)
	j.inFlight = true
	q := standIns(t, map[string]string{"squeue": "exit 1"})
	q.pace.silence = 50 * time.Millisecond
	if _, err := j.follow(t.Context(), q, func(string) {}); !errors.Is(err, errSilent) || !j.inFlight {
		t.Errorf("got %v, and in flight is %t", err, j.inFlight)
	}
}

// fill sets all of a value, and fails on a part that could not be sent.
func fill(t *testing.T, v reflect.Value, path string) {
	switch kind := v.Kind(); {
	case v.Type() == reflect.TypeFor[time.Time]():
		v.Set(reflect.ValueOf(time.Unix(1, 2).UTC()))
	case path == ".Delivery.Result.Replay.figures": // they travel as .Delivery.Figures
	case v.Type() == reflect.TypeFor[*trace.Files](): // no report holds it
	case !v.CanSet():
		t.Errorf("%s is not exported", path)
	case kind == reflect.String && v.Type().PkgPath() == "":
		v.SetString("not UTF-8: \xff")
	case kind == reflect.String:
		v.SetString("word")
	case kind == reflect.Bool:
		v.SetBool(true)
	case v.CanInt():
		v.SetInt(1)
	case v.CanUint():
		v.SetUint(1)
	case v.CanFloat():
		v.SetFloat(0.5)
	case kind == reflect.Pointer:
		v.Set(reflect.New(v.Type().Elem()))
		fill(t, v.Elem(), path)
	case kind == reflect.Slice:
		v.Set(reflect.MakeSlice(v.Type(), 1, 1))
		fill(t, v.Index(0), path)
	case v.Type() == reflect.TypeFor[map[string]string]():
		v.Set(reflect.ValueOf(map[string]string{"key": "value"}))
	case kind == reflect.Struct:
		for i := range v.NumField() {
			fill(t, v.Field(i), path+"."+v.Type().Field(i).Name)
		}
	default:
		t.Errorf("%s is a %s, which this test cannot fill", path, kind)
	}
}

func survives[T any](t *testing.T, value T) {
	f := folder(t.TempDir())
	if err := save(f, "value", value); err != nil {
		t.Fatal(err)
	}
	if back, err := load[T](f, "value"); err != nil || !reflect.DeepEqual(back, value) {
		t.Errorf("%+v came back as %+v, %v", value, back, err)
	}
}

func TestFiguresReachTheReport(t *testing.T) {
	j, key, d := startedJob(t)
	sent := engine.Figures{First: []engine.Figure{{File: "a.png", Format: "image", Reference: []byte{1}, Candidate: []byte{2}}}, More: 3}
	d.Result.Replay = &compare.Report{}
	*engine.FiguresOf(d.Result.Replay) = sent
	if err := j.files.deliver(key, d); err != nil {
		t.Fatal(err)
	}
	if got := engine.FiguresOf(must(j.files.receive(&j.order, "7")).Replay); !reflect.DeepEqual(*got, sent) {
		t.Errorf("got %+v", got)
	}
}

// A field that is added to the options or to a result must reach the other machine too.
func TestNothingIsLostOnTheWay(t *testing.T) {
	var whole struct {
		Order    order
		Delivery delivery
	}
	fill(t, reflect.ValueOf(&whole).Elem(), "")
	survives(t, whole)
	survives(t, runner.Result{Main: &runner.Step{ExitCode: new(0), Misses: []string{}}, Replay: &compare.Report{}})
}
