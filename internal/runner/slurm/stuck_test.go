package slurm

import (
	"fmt"
	"strings"
	"testing"
)

func TestOnlyAJobThatCanNeverStartIsStuck(t *testing.T) {
	for want, reasons := range map[bool]string{
		true: `QOSMinGRES QOSMinCpuNotSatisfied QOSMaxMemoryPerNode AssocMaxCpuPerNode AssocMaxWallDurationPerJobLimit
			QOSMaxGRESMinutesPerJob MaxMemPerLimit BadConstraints InvalidAccount InvalidQOS QOSNotAllowed AccountNotAllowed
			PartitionConfig PartitionTimeLimit PartitionNodeLimit DependencyNeverSatisfied ReservationDeleted JobHoldMaxRequeue
			launch_failed_requeued_held Job's_QOS_not_permitted_to_use_this_partition_(gpu_allows_long_not_normal)`,
		false: `Priority Resources Dependency BeginTime Reservation Constraints Licenses JobHeldUser JobHeldAdmin PartitionDown
			QOSMaxJobsPerUserLimit QOSMaxNodePerUserLimit QOSMaxSubmitJobPerUserLimit MaxNodePerAccount MaxJobsPerAccount
			AssocMaxJobsLimit AssocGrpCPUMinutesLimit QOSGrpNodeLimit ReqNodeNotAvail,_UnavailableNodes:n1`,
	} {
		for reason := range strings.FieldsSeq(reasons) {
			if _, got := (jobStatus{State: pending, Partition: "a", Reason: reason}).stuck(); got != want {
				t.Errorf("%s: stuck is %t", reason, got)
			}
		}
	}
	for reason, want := range map[string]bool{"PartitionTimeLimit": false, "InvalidAccount": true} {
		if _, got := (jobStatus{State: pending, Partition: "a,b", Reason: reason}).stuck(); got != want {
			t.Errorf("%s in two partitions: stuck is %t", reason, got)
		}
	}
}

// The queue shows each state twice, and then the job as completed. It has delivered a MATCH.
func TestEveryStateOfTheManual(t *testing.T) {
	const waitedFor, givenUp, over = "", "so recheck cancelled it", " on n1)"
	for want, states := range map[string]string{
		waitedFor: `PENDING RUNNING SUSPENDED COMPLETED COMPLETING CONFIGURING EXPEDITING POWER_UP_NODE REQUEUED REQUEUE_FED
			RESIZING REVOKED SIGNALING STAGE_OUT STOPPED UPDATE_DB`,
		givenUp: "REQUEUE_HOLD SPECIAL_EXIT RESV_DEL_HOLD LAUNCH_FAILED RECONFIG_FAIL",
		over:    "BOOT_FAIL CANCELLED DEADLINE FAILED NODE_FAIL OUT_OF_MEMORY PREEMPTED TIMEOUT",
	} {
		for state := range strings.FieldsSeq(states) {
			j, key, d := startedJob(t)
			q := standIns(t, map[string]string{
				"squeue": fmt.Sprintf(`s=%s; [ -e "$0.2" ] && s=COMPLETED; [ -e "$0.1" ] && : >"$0.2"; : >"$0.1"
					echo "7|$s|p|n1|None|%s"`, state, j.held.Dir),
				"scancel": fmt.Sprintf(": >'%s'", j.files.path("cancelled")),
			})
			if err := j.files.deliver(key, d); err != nil {
				t.Fatal(err)
			}
			_ = j.files.write(logFile, []byte("started"))
			_, err := j.collect(t.Context(), must(j.follow(t.Context(), q, func(string) {})), quickPace)
			if (err == nil) != (want == waitedFor) || err != nil && (!strings.Contains(err.Error(), want) || !strings.Contains(err.Error(), state)) {
				t.Errorf("%s gives %v, want %q", state, err, want)
			}
			if j.files.has("cancelled") != (want == givenUp) {
				t.Errorf("%s: cancelled is %t", state, want != givenUp)
			}
		}
	}
}

func TestEndingOnAnotherCluster(t *testing.T) {
	for name, test := range map[string]struct{ cluster, squeue, sacct string }{
		"named":             {"far", "", `case "$*" in *--clusters=far*) say NODE_FAIL; esac`},
		"sibling, queued":   {"", `case "$*" in *--federation*) say NODE_FAIL; esac; say REVOKED`, ""},
		"sibling, accounts": {"", "say REVOKED", `case "$*" in *--federation*) say NODE_FAIL; esac`},
	} {
		j, _, _ := startedJob(t)
		say := fmt.Sprintf("say() { echo \"7|$1|p|n1|None|%s\"; }\n", j.held.Dir)
		q := standIns(t, map[string]string{"squeue": say + test.squeue, "sacct": say + test.sacct})
		q.commands.cluster = test.cluster
		if end, err := j.follow(t.Context(), q, func(string) {}); err != nil || end.State != "NODE_FAIL" {
			t.Errorf("%s: got %+v, %v", name, end, err)
		}
	}
}
