package repair

import (
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/lazyregexp"
	"github.com/recheck/recheck/internal/text/obstacle"
)

// This file says whose fault it is that a step failed, once no repair applies.

var (
	// paidProgram cannot be installed from any channel.
	paidProgram = lazyregexp.New(`(?i)^(?:stata(?:-\w+)?|x?stata\w*|matlab|sas|spss|mplus|math(?:ematica)?|wolframscript|gams|gurobi\w*|cplex|eviews|arcpy)$`)
	// loadsExtension is how SQLite is given one, which the machine must have.
	loadsExtension = lazyregexp.New(`(?m)^\.load |load_extension\(`)
	// cannotShare is how a README says that data are not public.
	cannotShare = lazyregexp.New(`(?i)confidential|proprietary|restricted[- ](?:use|access|data)|data use agreement|(?:up)?on (?:reasonable )?request|not publicly available|` +
		`(?:can ?not|can't|unable to|not (?:allowed|permitted|able) to) (?:be )?(?:publicly )?(?:share|redistribute|distribute|post|release|publish|ma[kd]e (?:\w+ )?(?:public|available))`)
)

// Faults returns, for each step of a run, whose fault its failure is. It is empty for a step that ended well.
func Faults(commit *experiment.Commit, run *experiment.Run) []record.Fault {
	faults := make([]record.Fault, len(run.EachStep()))
	for _, f := range failures(commit, Attempt{Run: run}) {
		faults[f.index] = faultOf(commit, f)
		// A step that lacks what an earlier one failed to make shares that one's fault.
		for earlier, step := range run.EachStep()[:f.index] {
			if faults[earlier] != "" && slices.ContainsFunc(experiment.MissedPaths(f.step), experiment.MentionsIn(commit.CodeOf(step)).Writes) {
				faults[f.index] = faults[earlier]
			}
		}
	}
	return faults
}

func faultOf(commit *experiment.Commit, f failure) record.Fault {
	lacked, _ := f.lacked()
	kind := obstacle.Failed
	if f.step.Failure != nil {
		kind = f.step.Failure.Kind
	}
	readmes := slices.DeleteFunc(slices.Clone(commit.Names), func(name string) bool { return !experiment.IsReadme(name) })
	switch {
	case paidProgram().MatchString(lacked):
		return record.Restricted
	case f.lackedOptional() != "", lacksTeX().MatchString(f.step.Stderr), knownfailure.LacksLaTeX(f.said), knownfailure.LacksFont(f.said), f.isOfVersions(), commit.IsRecodedByGit():
		return record.Machine
	case lacked != "", f.known.Kind != "", len(f.step.Refused) > 0, len(f.step.Pointers) > 0, knownfailure.DroppedFeature(f.said) != "", knownfailure.LacksDisplay(f.said):
		return record.Machine
	case slices.Contains([]obstacle.Kind{obstacle.NotStarted, obstacle.TimedOut, obstacle.Killed, obstacle.Resources, obstacle.Withheld, obstacle.Locale}, kind):
		return record.Machine
	case loadsExtension().MatchString(f.code):
		return record.Machine
	case f.step.Command[0] == "octave" && len(experiment.MissedPaths(f.step)) == 0: // It may be sound under MATLAB.
		return record.Restricted
	case len(experiment.MissedPaths(f.step)) > 0 && cannotShare().MatchString(commit.TextOf(readmes)):
		return record.Restricted
	}
	return record.Repository
}

var errorLine = lazyregexp.New(`^(?:[\w.]*\w(?:Error|Exception): |ERROR: |[Ee]rror(?::| in ))`)

// Cause returns the line in which a failed step's language says what went wrong, or "".
func Cause(step *experiment.Run) string {
	const longest = 160
	lines := slices.Concat(knownfailure.LastLines(step.Stdout), knownfailure.LastLines(step.Stderr))
	for i, line := range slices.Backward(lines) {
		if !errorLine().MatchString(line) || line == "error: called from" || strings.HasPrefix(line, "error: ignoring const execution_exception") {
			continue
		}
		// R goes on in the next line.
		if strings.HasSuffix(line, ":") && i+1 < len(lines) {
			line += " " + strings.TrimSpace(lines[i+1])
		}
		return excerpt.Start(line, longest)
	}
	return ""
}
