package assess

import (
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/audit"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/excerpt"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/internal/text/plural"
)

// Observations are what a review's verdict rests on, beside the classes of its files.
type Observations struct {
	// Unfinished says why the command could not be started, or did not finish. Its reason can stand alone.
	Unfinished *obstacle.Error
	// Failed lists the scripts that failed though the command went on.
	Failed []experiment.FailedScript
	// Tainted is the failure of another process that a result depends on, or of the attempt to make a product anew.
	Tainted *obstacle.Error
	// Data lists the given data that were read. UnreadData lists the committed data, if none was.
	Data, UnreadData []string
	// Movement is nil if no data were changed.
	Movement *experiment.Movement
	// Unexplained lists the files that may hold findings which the run did not check. Typed is code that has one typed in, or nil.
	Unexplained []audit.Unexplained
	Typed       *audit.Unexplained
	Paper       Paper
}

// Paper counts the paper's numbers by what they mean for the verdict.
type Paper struct {
	Traced int
	// Contradicted counts the mismatches whose source is steady, with nothing in the way. Doubtful counts the others.
	Contradicted, Doubtful int
	// Untraced counts the findings that nothing gives, and UntracedNamed those of them in a paper that the reviewer named.
	Untraced, UntracedNamed int
	// Astray is a manuscript with several findings, of which not one was traced. It may be of another version of the work.
	Astray string
	// Unread says why a part of a named paper could not be read, in a clause that can stand alone.
	Unread string
}

// doubt says why the paper keeps a review from MATCH, or returns "". A README's stray numbers do not, if there are result files.
func (p Paper) doubt(hasFiles bool) string {
	untraced := p.Untraced
	if hasFiles {
		untraced = p.UntracedNamed
	}
	switch {
	case p.Doubtful > 0:
		return "the output has another value for " + plural.Count(p.Doubtful, "number") + " of the paper, but that may not be the authors' doing"
	case p.Unread != "":
		return p.Unread
	case untraced > 0:
		return plural.Count(untraced, "number") + " of the paper could not be traced to the output"
	case p.Astray != "":
		return "none of the numbers in " + p.Astray + " could be traced to the output"
	}
	return ""
}

// Decide gives a review's verdict. A command that failed may have left any result half made, so it never gives DRIFT.
func Decide(files []*record.File, seen Observations) (_ verdict.Verdict, reason string) {
	count := map[record.Class]int{}
	for _, f := range files {
		count[f.Class]++
	}
	counted := func(class record.Class) string { return plural.Count(count[class], "result") }
	reproduced := count[record.Identical] + count[record.Same] + count[record.Close]
	switch {
	case seen.Unfinished != nil:
		return verdict.Unverifiable, seen.Unfinished.Reason
	case count[record.Different] > 0:
		return verdict.Drift, "the code gives other content for " + counted(record.Different)
	case seen.Paper.Contradicted > 0:
		return verdict.Drift, "the code gives another value for " + plural.Count(seen.Paper.Contradicted, "number") + " of the paper"
	case len(seen.Failed) > 0:
		return verdict.Unverifiable, "the command went on after " + seen.Failed[0].Cause.Reason
	case count[record.Missing] > 0:
		return verdict.Unverifiable, "the command did not regenerate " + counted(record.Missing)
	case count[record.Unstable] > 0:
		return verdict.Unverifiable, "two runs of the command disagree on " + counted(record.Unstable)
	case count[record.Unchecked] > 0:
		return verdict.Unverifiable, counted(record.Unchecked) + " could not be checked"
	case reproduced+seen.Paper.Traced+seen.Paper.Doubtful == 0 && seen.Paper.Unread == "":
		return verdict.Unverifiable, "no committed file was found to be a result"
	case seen.Paper.doubt(reproduced > 0) != "":
		return verdict.Unverifiable, seen.Paper.doubt(reproduced > 0)
	case seen.Tainted != nil:
		return verdict.Unverifiable, "every result agrees, but " + seen.Tainted.Reason
	case len(seen.Unexplained) > 0:
		return verdict.Unverifiable, "every result agrees, but " + seen.Unexplained[0].Why
	}
	if why := unproven(seen); why != "" {
		return verdict.Unproven, "every result agrees, but " + why
	}
	return verdict.Match, ""
}

// unproven says why the findings were not seen to depend on the data, or returns "" if they were or there are none.
func unproven(seen Observations) string {
	switch m := seen.Movement; {
	case seen.Typed != nil:
		return seen.Typed.Why
	case m != nil && m.Idle != "":
		return m.Idle + " is the same whichever part of its data is dropped"
	case len(seen.Data) == 0 && len(seen.UnreadData) > 0:
		return "the command read none of the committed data, such as " + excerpt.List(seen.UnreadData, 1)
	case len(seen.Data) == 0, m != nil && m.Shown:
		return ""
	case m == nil || !m.Changeable:
		return "no value could be changed in the data that the command read"
	case m.Finished == 0:
		return "the command failed whenever its data were changed, so no result was seen to depend on them"
	}
	return "no change to the data that the command read was seen to move a final result"
}
