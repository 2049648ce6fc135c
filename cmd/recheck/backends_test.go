package main

import (
	"encoding/json"
	"errors"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"os/signal"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/recheck/recheck/internal/testutil/testneed"
)

var manyClaims = flag.Int("claims", 200, "how many claims the scenario many sends through the cluster")

func init() {
	scriptCommands["awaitjobs"] = awaitJobsCommand
	scriptCommands["multiply"] = multiplyCommand
	scriptCommands["eachonce"] = eachOnceCommand
}

// TestBackends runs the scenarios in testdata/backends/both on each back end, which $ON names,
// and then those that only Slurm has.
func TestBackends(t *testing.T) {
	// A scenario sends SIGHUP, which recheck ignores if it was started so, as under nohup. A signal that is caught here is not ignored there.
	if signal.Ignored(syscall.SIGHUP) {
		signal.Notify(make(chan os.Signal, 1), syscall.SIGHUP)
	}
	for _, suite := range []struct{ name, backend, dir string }{
		{"local", "local", "both"},
		{"slurm", "slurm", "both"},
		{"slurm-only", "slurm", "slurm"},
		// Each of these needs the whole cluster, so none runs beside another.
		{"slurm-ended", "slurm", "ended"},
		{"slurm-many", "slurm", "many"},
	} {
		t.Run(suite.name, func(t *testing.T) {
			params := scenarioParams(filepath.Join("testdata", "backends", suite.dir))
			cluster := ""
			if suite.backend == "slurm" {
				cluster = needCluster(t)
			}
			params.Setup = func(env *testscript.Env) error {
				env.Setenv("ON", suite.backend)
				return errors.Join(setUpScenario(env), joinCluster(env, cluster))
			}
			params.Condition = func(condition string) (bool, error) {
				if condition == "slurm" {
					return cluster != "", nil
				}
				return scenarioCondition(condition)
			}
			testscript.Run(t, params)
		})
	}
}

// needCluster returns the folder of the cluster that .ci/slurm started. The tests
// cancel jobs and kill a node, so they never use a Slurm that is merely on PATH.
func needCluster(t *testing.T) string {
	cluster := os.Getenv("RECHECK_TEST_CLUSTER")
	if cluster == "" {
		testneed.Lacking(t, `no test cluster; start one, as root, with: eval "$(.ci/slurm start)"`)
	}
	if said, err := exec.Command(filepath.Join(cluster, "bin", "sinfo")).CombinedOutput(); err != nil {
		t.Fatalf("the cluster in %s does not answer: %v\n%s", cluster, err, said)
	}
	return cluster
}

// joinCluster puts the cluster's commands on PATH, behind the scenario's own in $WORK/shims.
func joinCluster(env *testscript.Env, cluster string) error {
	if cluster == "" {
		return nil
	}
	script, err := filepath.Abs("../../.ci/slurm")
	env.Setenv("CLUSTER_SCRIPT", script)
	env.Setenv("RECHECK_TEST_CLUSTER", cluster)
	env.Setenv("PATH", strings.Join([]string{env.WorkDir + "/shims", cluster + "/bin", env.Getenv("PATH")}, ":"))
	env.Defer(func() {
		// A scenario that fails may leave jobs, which would hold up the others.
		if ids, _ := jobsUnder(cluster, env.WorkDir, "all"); len(ids) > 0 {
			_ = exec.Command(filepath.Join(cluster, "bin", "scancel"), ids...).Run()
		}
	})
	return errors.Join(err, os.MkdirAll(env.WorkDir+"/shims", 0o755))
}

// jobsUnder lists the ids of the jobs in a state whose folders are under dir, lowest first.
func jobsUnder(cluster, dir, state string) (ids []string, err error) {
	text, err := exec.Command(filepath.Join(cluster, "bin", "squeue"), "--noheader", "--states="+state, "--sort=i", "--format=%i %Z").Output()
	for line := range strings.Lines(string(text)) {
		if id, folder, _ := strings.Cut(line, " "); strings.HasPrefix(folder, dir+"/") {
			ids = append(ids, id)
		}
	}
	return ids, err
}

// awaitJobsCommand waits until exactly so many of the scenario's jobs are in a state, and sets $JOB to the newest.
func awaitJobsCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "awaitjobs COUNT STATE|all")
	var ids []string
	var err error
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(200 * time.Millisecond) {
		ids, err = jobsUnder(ts.Getenv("RECHECK_TEST_CLUSTER"), ts.Getenv("WORK"), args[1])
		if err == nil && strconv.Itoa(len(ids)) == args[0] {
			if len(ids) > 0 {
				ts.Setenv("JOB", ids[len(ids)-1])
			}
			return
		}
	}
	ts.Fatalf("gave up with the jobs %v in state %s (%v)", ids, args[1], err)
}

func manyIDs() []string {
	ids := make([]string, *manyClaims)
	for i := range ids {
		ids[i] = fmt.Sprintf("claim-%05d", i)
	}
	return ids
}

// multiplyCommand writes many manifests from one, each with its id in place of NAME, and sets $COUNT.
func multiplyCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "multiply TEMPLATE DIR")
	ts.Check(os.MkdirAll(ts.MkAbs(args[1]), 0o755))
	for _, id := range manyIDs() {
		text := strings.ReplaceAll(ts.ReadFile(args[0]), "NAME", id)
		ts.Check(os.WriteFile(filepath.Join(ts.MkAbs(args[1]), id+".json"), []byte(text), 0o644))
	}
	ts.Setenv("COUNT", strconv.Itoa(*manyClaims))
}

// eachOnceCommand asserts that a report has each of the many claims once, in order, with its own output.
func eachOnceCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "eachonce REPORT")
	var results []struct {
		ID   string
		Main struct{ Stdout string }
	}
	ts.Check(json.Unmarshal([]byte(ts.ReadFile(args[0])), &results))
	var ids []string
	for _, result := range results {
		ids = append(ids, result.ID)
		if !strings.Contains(result.Main.Stdout, result.ID) {
			ts.Fatalf("%s has another claim's output: %q", result.ID, result.Main.Stdout)
		}
	}
	if !slices.Equal(ids, manyIDs()) {
		ts.Fatalf("the report has %v", ids)
	}
}
