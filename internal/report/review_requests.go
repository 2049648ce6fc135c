package report

import (
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/excerpt"
)

// mostInRequest is how many files one request names.
const mostInRequest = 12

// requestsTo lists what to ask of the authors, in words that can be sent as they are. It asks nothing about what
// only needs the reviewer's look, or failed for the reviewer's computer.
func requestsTo(r *record.Review, all rows) []string {
	requests := slices.Concat(requestsOnSteps(r), requestsOnRows(r, all))
	for _, repair := range r.Repairs {
		requests = append(requests, fmt.Sprintf("The code did not run here as it is: %s. We got round that: %s. Please change the code or its instructions, so that the next reader need not.", repair.Seen, repair.Did))
	}
	if r.Patch != "" {
		requests = append(requests, "We changed the code before we ran it, as the report shows under Repairs. Please check those changes, and take them in if they are right.")
	}
	if r.Verdict == verdict.Unproven {
		requests = append(requests, sentence(r.Reason)+" Please say from which data the results are computed.")
	}
	if r.Roles != nil && len(r.Roles.NotMade) > 0 {
		requests = append(requests, fmt.Sprintf("The manuscript shows %s, which we did not find the code to make. Please add the code for any that shows data.", excerpt.List(r.Roles.NotMade, mostInRequest)))
	}
	return slices.Compact(requests)
}

func requestsOnSteps(r *record.Review) (requests []string) {
	for _, step := range failedSteps(r) {
		stopped := fmt.Sprintf("The step “%s” did not finish: %s", plan.ShellText(step.Command), strings.TrimSuffix(step.Failure, "."))
		switch step.Fault {
		case record.Repository:
			requests = append(requests, stopped+". Please correct it, or add what it needs to the repository.")
		case record.Restricted:
			requests = append(requests, stopped+". Please say how a reviewer can get what it needs, or send the log of a run of your own.")
		case record.Machine:
		}
	}
	return requests
}

func requestsOnRows(r *record.Review, all rows) (requests []string) {
	var varying, unmade []string
	ranToItsEnd := len(r.Runs) > 0 && ranWell(r)
	for _, row := range all.counted() {
		switch f := row.Files[0]; {
		case row.Standing == differs:
			requests = append(requests, fmt.Sprintf("%s comes out otherwise than you published it. %s Please say which is right, and bring the paper and the code into step.", row.title(), sentence(row.Remark)))
		case row.Standing != notChecked:
		case f.Class == record.Unstable:
			varying = append(varying, row.title())
		case f.Class == record.Missing && ranToItsEnd:
			unmade = append(unmade, row.title())
		}
	}
	if len(varying) > 0 {
		requests = append(requests, fmt.Sprintf("Two runs of the code do not agree on %s. Please set a seed if the code draws random numbers, or say how far the results may vary.", excerpt.List(varying, mostInRequest)))
	}
	if len(unmade) > 0 {
		requests = append(requests, fmt.Sprintf("Nothing that we ran makes %s. Please give the command for each in the README.", excerpt.List(unmade, mostInRequest)))
	}
	return requests
}
