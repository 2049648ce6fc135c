package report

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/review/plan"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// A request asks one thing of the authors. Items are the results or repairs that it is about.
type request struct {
	Text  string
	Items []string
}

// requestsTo lists what to ask of the authors, in words that can be sent as they are. It asks nothing about what
// only needs the reviewer's look, or failed for the reviewer's computer.
func requestsTo(r *record.Review, all rows) []request {
	differing, varying, unmade := openRows(r, all)
	var repairs, notMade, unexplained []string
	for _, file := range r.Unexplained {
		unexplained = append(unexplained, file.Why)
	}
	for _, repair := range r.Repairs {
		if repair.Fault != record.Machine {
			repairs = append(repairs, sentence(repair.Seen)+" What we did: "+strings.TrimSuffix(repair.Did, ".")+".")
		}
	}
	if r.Roles != nil && len(r.Runs) > 0 && ranWell(r) {
		// A paper that was typeset is no figure of its own.
		notMade = slices.DeleteFunc(slices.Clone(r.Roles.NotMade), func(name string) bool {
			return slices.ContainsFunc(r.Papers, func(paper string) bool { return strings.TrimSuffix(paper, path.Ext(paper))+".pdf" == name })
		})
	}
	requests := append(requestsOnSteps(r), slices.DeleteFunc([]request{
		{"The following came out otherwise than you published. Please say which version is right, and bring the paper and the code into step.", differing},
		requestOnNumbers(r),
		{"Two runs of the code do not agree on the following. Please make it give the same each time, with a seed if it draws random numbers, or say what may vary and how far.", varying},
		{"We did not find how the following is made. Please give the command for each in the README.", unmade},
		{"We could not tell where the following comes from. Please add the step that makes it, or say in the README that it is no result of this work.", unexplained},
		{"The code ran only after the following repairs. Please change the code or its instructions, so that the next reader needs none.", repairs},
		{"The manuscript shows the following, which we did not find the code to make. Please add the code for any that shows data.", notMade},
	}, func(about request) bool { return len(about.Items) == 0 })...)
	if r.Patch != "" {
		requests = append(requests, request{Text: "We changed the code before we ran it, as the report shows under Repairs. Please check those changes, and take them in if they are right."})
	}
	if r.Verdict == verdict.Unproven {
		requests = append(requests, request{Text: sentence(r.Reason) + " Please say from which data the results are computed."})
	}
	return requests
}

func requestsOnSteps(r *record.Review) (requests []request) {
	asks := map[record.Fault]string{
		record.Repository: "Please correct it, or add what it needs to the repository.",
		record.Restricted: "Please say how a reviewer can get what it needs, or send the log of a run of your own.",
	}
	for _, step := range failedSteps(r) {
		if ask := asks[step.Fault]; ask != "" {
			failure := fmt.Sprintf("the step “%s” did not finish: %s", plan.ShellText(step.Command), step.Failure)
			// A failure that starts with its script needs no command line, which may be one that recheck made up.
			if script, _, _ := strings.Cut(step.Failure, " "); path.Ext(script) != "" && strings.Contains(plan.ShellText(step.Command), path.Base(script)) {
				failure = step.Failure
			}
			requests = append(requests, request{Text: sentence(failure) + " " + ask})
		}
	}
	return requests
}

// openRows lists the rows that the authors can answer for. One that was not made is theirs only if all ran well.
func openRows(r *record.Review, all rows) (differing, varying, unmade []string) {
	for _, row := range all.counted() {
		if row.byNumbers {
			continue
		}
		switch f := row.Files[0]; {
		case row.Standing == differs:
			differing = append(differing, row.title()+": "+row.Remark)
		case row.Standing != notChecked:
		case f.Class == record.Unstable:
			varying = append(varying, row.title()+varyingCells(f))
		case isOnlyListed(r, f):
			unmade = append(unmade, row.title()+", which you list as a result, and which is not in the repository")
		case f.Class == record.Missing && len(r.Runs) > 0 && ranWell(r):
			unmade = append(unmade, row.title())
		}
	}
	return differing, varying, unmade
}
