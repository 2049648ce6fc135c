package slurm

import (
	"slices"
	"strings"
)

const (
	fitTheLimits = "ask for what the partition and the QOS allow, as with --sbatch=--time=MINUTES, or for another with --sbatch=--partition=NAME"
	nameAnother  = "name an account and a QOS that you may use there, with --sbatch=--account=NAME and --sbatch=--qos=NAME"
)

// stuckStates holds the states that a job leaves only if someone steps in, in plain words.
var stuckStates = map[string]string{
	"REQUEUE_HOLD":  "was requeued and held",
	"SPECIAL_EXIT":  "was requeued and held",
	"RESV_DEL_HOLD": "lost its reservation",
	"LAUNCH_FAILED": "could not be launched",
	"RECONFIG_FAIL": "had a node that could not be configured",
}

// stuckReasons lists the reasons, from Slurm's "Job Reason Codes", for which waiting cannot help a pending job.
// Limits on what a user, an account or a group runs at once are not among them, since those pass as other jobs end.
var stuckReasons = []struct {
	// words are parts of a reason, so that "PerJob" stands for every resource's limit for one job.
	words []string
	// ofPartition says that another of the job's partitions may still take it.
	ofPartition bool
	next        string
}{
	{[]string{"PerJob", "PerNode", "QOSMin", "MaxMemPerLimit", "PartitionTimeLimit", "PartitionNodeLimit", "PartitionConfig"}, true, fitTheLimits},
	{[]string{"BadConstraints"}, true, "ask for what some node has, with --sbatch"},
	{[]string{"AccountNotAllowed", "QOSNotAllowed", "not permitted to use this partition"}, true, nameAnother},
	{[]string{"InvalidAccount", "InvalidQOS"}, false, nameAnother},
	{[]string{"DependencyNeverSatisfied", "ReservationDeleted", "DeadLine"}, false, "run it again without that --sbatch option"},
	{[]string{"JobHoldMaxRequeue", "JobLaunchFailure", "BurstBufferOperation", "requeued held", "requeued in held state"}, false, again},
}

// stuck reports whether a job would stay in the queue for ever, and says what to do instead.
// Many sites queue a job that breaks their limits, rather than refuse it.
func (s jobStatus) stuck() (next string, ok bool) {
	if s.State != pending {
		return again, stuckStates[s.State] != ""
	}
	reason := strings.ReplaceAll(s.Reason, "_", " ")
	for _, group := range stuckReasons {
		if slices.ContainsFunc(group.words, func(word string) bool { return strings.Contains(reason, word) }) {
			return group.next, !group.ofPartition || !strings.Contains(s.Partition, ",")
		}
	}
	return "", false
}
