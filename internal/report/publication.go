package report

import (
	"bytes"
	"fmt"
	"slices"
	"strings"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/redact"
)

// Publication is the outcome of run or compare, as JUnit, HTML, a badge and GitHub show it.
type Publication struct {
	command string
	checks  []check
	skipped []Skipped
}

// Skipped is a claim that was passed over.
type Skipped struct{ ID, Reason string }

// check is one claim, or one comparison that stands alone. Its text is untrusted.
type check struct {
	Name    string
	Verdict string
	// Reason is empty for a MATCH.
	Reason string
	// File is the manifest or the policy, if there is one.
	File string
	// Result is nil for a comparison that stands alone.
	Result     *runner.Result
	Comparison *compare.Report
}

// RunPublication publishes the results of claims.
func RunPublication(results []*runner.Result, skipped []Skipped) *Publication {
	p := &Publication{command: "run", skipped: skipped}
	for _, r := range results {
		p.checks = append(p.checks, check{
			Name: r.ID, Verdict: string(r.Verdict), Reason: r.Reason, File: r.Manifest, Result: r, Comparison: r.Replay,
		})
	}
	return p
}

// ComparisonPublication publishes a comparison, or the error that kept it from being made.
func ComparisonPublication(reference, candidate, policy string, result *compare.Report, err error) *Publication {
	c := check{Name: redact.Text(candidate) + " against " + redact.Text(reference), File: policy}
	if err != nil {
		c.Verdict, c.Reason = string(verdict.Unverifiable), err.Error()
	} else {
		c.Verdict, c.Comparison = string(result.Verdict), result
		if !c.passed() {
			c.Reason = verdictText(result)
		}
	}
	return &Publication{command: "compare", checks: []check{c}}
}

// verdictText is what follows the verdict on a comparison's first line.
func verdictText(result *compare.Report) string {
	page := &comparisonPage{result: result}
	page.verdict()
	return strings.TrimSpace(strings.TrimPrefix(page.text.String(), string(result.Verdict)))
}

func (c check) passed() bool { return c.Verdict == string(verdict.Match) }

func (c check) unverifiable() bool { return c.Verdict == string(verdict.Unverifiable) }

// refuted tells a check that came out wrong from one that showed nothing either way.
func (c check) refuted() bool {
	return c.Verdict == string(verdict.Drift) || c.Verdict == string(compare.Invalid)
}

// transcript is what a plain terminal shows for the check. It holds no control characters.
func (c check) transcript() string {
	var text bytes.Buffer
	switch {
	case c.Result != nil:
		Run{Console: &Console{Out: &text, Err: &text}}.Finished(c.Result)
	case c.Comparison != nil:
		_ = ComparisonText{}.Write(&text, c.Comparison) // a buffer cannot fail
	default:
		text.WriteString(strings.Join(Lines(c.Reason), "\n") + "\n")
	}
	return redact.Credentials(text.String())
}

func (p *Publication) count(is func(check) bool) int {
	n := 0
	for _, c := range p.checks {
		if is(c) {
			n++
		}
	}
	return n
}

func (p *Publication) headline() string {
	if p.command == "compare" {
		return "Comparison: " + p.checks[0].Verdict
	}
	return fmt.Sprintf("%d of %d rechecks passed", p.count(check.passed), len(p.checks))
}

// failuresFirst orders the checks for a reader who may not get to the end.
func (p *Publication) failuresFirst() []check {
	checks := slices.Clone(p.checks)
	slices.SortStableFunc(checks, func(a, b check) int { return int(b.tone()) - int(a.tone()) })
	return checks
}

// tone is how a verdict is coloured, from the best to the worst.
type tone int

const (
	toneNone tone = iota
	toneGood
	toneCaution
	toneBad
)

func (t tone) String() string { return [...]string{"none", "good", "caution", "bad"}[t] }

func (c check) tone() tone {
	switch {
	case c.passed():
		return toneGood
	case c.refuted():
		return toneBad
	}
	return toneCaution
}

func (p *Publication) tone() tone {
	worst := toneNone
	for _, c := range p.checks {
		worst = max(worst, c.tone())
	}
	return worst
}
