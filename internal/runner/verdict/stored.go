package verdict

import (
	"fmt"
	"slices"

	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file judges what package experiment found out about a claim, beyond its own run and its controls.

// Stored is the answer to whether a claim that holds rests on a stored result of its own command.
type Stored struct {
	// Afresh holds the runs of the unchanged command that began without some stored files, and did without them.
	Afresh []Afresh
	// FailedStep is a script that failed unnoticed, and whose old output the command went on with.
	FailedStep *obstacle.Error
}

// Afresh is one such run.
type Afresh struct {
	Step *Step
	// Drifts says that its replay does not match.
	Drifts bool
	// Stale lists the files that it made anew with other bytes, and Leftovers those that the claim's own run took in by accident.
	Stale, Leftovers []string
}

// judgeStored refuses a claim that the unchanged command no longer upholds, once it must do without its stored files.
func judgeStored(o *Observations) *Decision {
	if failed := o.Stored.FailedStep; failed != nil {
		return unverifiable("the command met expect, but "+failed.Reason, failed.Next)
	}
	for _, run := range o.Stored.Afresh {
		misses := claimMisses(o.Claim, run.Step)
		if run.Drifts {
			misses = append(misses, "the replay differs")
		}
		switch {
		case len(misses) == 0, len(run.Stale)+len(run.Leftovers) == 0:
		case len(o.Claim.Results) > 0 && o.Claim.Replay == nil && !slices.ContainsFunc(run.Step.Results, Reading.Moved):
			// To open a missing database makes an empty one, and gives no result.
		case len(run.Stale) > 0:
			return &Decision{
				Verdict: Unproven, Next: "make it anew and commit it; or, if it holds raw data, pin it",
				Reason: fmt.Sprintf("the claim's own run read the stored %s, which is stale; once the unchanged command makes it anew: %s", someOf(run.Stale), misses[0]),
			}
		default:
			return &Decision{
				Verdict: Unproven, Next: "remove it from the repository; or, if it is evidence, pin it",
				Reason: fmt.Sprintf("the claim's own run took in %s, which is left over from an earlier run; without it: %s", someOf(run.Leftovers), misses[0]),
			}
		}
	}
	return nil
}

// A SecondLook is another run of a command that missed the claim, traced by process.
type SecondLook struct {
	// Lack is something that the processes behind its outputs needed and did not get. Its reason can stand alone.
	Lack *obstacle.Error
	// Holds says that this run upheld the claim.
	Holds bool
	// Unsteady lists the results without a tolerance that have another value than in the first run.
	Unsteady []string
}

// judgeSecondLook keeps a miss from accusing the author if something was in the way, or if it comes of chance.
func judgeSecondLook(o *Observations, d *Decision) *Decision {
	switch look := o.SecondLook; {
	case look == nil || d == nil || d.Verdict != Drift:
		return d
	case look.Lack != nil:
		return unverifiable(d.Reason+", but "+look.Lack.Reason, look.Lack.Next)
	case look.Holds:
		return unverifiable(d.Reason+", but a second run upheld the claim", "fix the command's seeds, and see that it keeps no state outside its folders")
	case len(look.Unsteady) > 0:
		return unverifiable(d.Reason+", but two runs here disagree on "+someOf(look.Unsteady), "fix the command's seeds, or give the result a tolerance")
	}
	return d
}

// NeedsSecondLook reports whether the verdict is DRIFT for what a command made that ended as it should.
func NeedsSecondLook(o *Observations) bool {
	return o.Command != nil && o.Command.ExitCode == o.Claim.Expect.ExitCode && len(o.ChangedPins) == 0 && Decide(o).Verdict == Drift
}
