package author

import (
	"context"
	"fmt"
	"strings"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/lines"
	"github.com/recheck/recheck/internal/text/excerpt"
)

// expect settles what the honest runs must print: their results, and without outputs all of their lines.
func (a *author) expect(ctx context.Context) error {
	if len(a.outputs) == 0 {
		if err := a.transcribeRuns(); err != nil {
			return err
		}
	}
	if err := a.findTargets(); err != nil {
		return err
	}
	return a.tracePapers(ctx)
}

// transcribeRuns leaves holes for times. One on which the runs agree is kept as data if no clock can have given it: it is longer than
// the run, is another day's date, or moves with the evidence. So is a duration with three digits, unless its label says that it was measured.
func (a *author) transcribeRuns() error {
	var printouts []printout
	for _, o := range a.runs {
		printouts = append(printouts, o.printout())
		switch tooLong := len(o.texts[claimpath.Stdout]) > mostLines || len(o.stdout) > mostLineBytes; {
		case tooLong && len(a.Results)+len(a.Papers) > 0:
			return nil
		case tooLong:
			return &Refusal{
				Reason: fmt.Sprintf("the command prints more than a manifest should hold, which is %d lines or %d MiB", mostLines, mostLineBytes>>20),
				Next:   "name the values that matter with --result NAME=PATTERN, or have it write a file and give that with --outputs",
			}
		}
	}
	t, differs := transcribe(printouts, clock{began: a.runs[0].began, ended: a.runs[len(a.runs)-1].ended, slowest: a.slowest()})
	if differs != nil && len(a.Results)+len(a.Papers) == 0 {
		const longest = 200
		return &Refusal{
			Reason:  fmt.Sprintf("the command is not repeatable: line %d of its output differs between runs, by more than a time, a path or an id", differs.number),
			Details: []string{"run 1: " + excerpt.Start(differs.first, longest), "run 2: " + excerpt.Start(differs.other, longest)},
			Next:    "fix its seeds and its order; or name the values that matter with --result NAME=PATTERN, which leaves such lines open",
		}
	}
	a.transcript = t
	return nil
}

// writeExpectation comes after the search, which may show that a time is a result.
func (a *author) writeExpectation() {
	expected := a.transcript.expected()
	if len(expected) != 1 || expected[0] != lines.Open {
		a.manifest.Expect.StdoutLines = expected
	}
	if a.transcript != nil {
		if caveat := a.transcript.caveat(); caveat != "" {
			a.caveatf("%s", caveat)
		}
	} else if strings.TrimSpace(a.runs[0].stdout) != "" {
		a.caveatf("Standard output is not checked%s.", a.apartFromResults(claimpath.Stdout))
	}
	if strings.TrimSpace(a.runs[0].Stderr) != "" {
		a.caveatf("The command writes to standard error, which is not checked%s.", a.apartFromResults(claimpath.Stderr))
	}
}

func (a *author) apartFromResults(stream string) string {
	for _, r := range a.manifest.Results {
		if r.From == stream {
			return ", apart from the results in it"
		}
	}
	if stream == claimpath.Stdout && len(a.Expect) > 0 {
		return ", apart from the expected texts"
	}
	return ""
}
