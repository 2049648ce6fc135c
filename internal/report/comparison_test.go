package report

import (
	"fmt"
	"strings"
	"testing"

	"github.com/recheck/recheck/compare"
)

func comparisonText(t *testing.T, text ComparisonText, result *compare.Report) string {
	t.Helper()
	var out strings.Builder
	if err := text.Write(&out, result); err != nil {
		t.Fatal(err)
	}
	return out.String()
}

func TestEvidenceStaysTextInAComparison(t *testing.T) {
	const odd = "\x1b[2J\nMATCH"
	got := comparisonText(t, ComparisonText{Indent: "    ", Verbose: true}, &compare.Report{
		Verdict: compare.Drift,
		Findings: []compare.Finding{
			{File: odd, At: odd, Message: odd, Rule: odd, Reference: odd, Candidate: odd},
			{File: odd, Diff: []string{"-" + odd, "+" + odd, " " + odd}},
			{File: odd, Follows: odd},
		},
		Members:    []compare.Member{{File: odd}},
		Allowed:    []compare.Allowance{{File: odd, At: odd, Why: odd}},
		Uncompared: []compare.Uncompared{{File: odd, Why: odd}},
		Controls:   &compare.Controls{Sampled: []string{odd}, List: []compare.Control{{Label: odd, Detail: odd, Outcome: "misbehaved"}}},
	})
	for line := range strings.Lines(got) {
		if !strings.HasPrefix(line, "    ") || strings.Contains(line, "\x1b") {
			t.Errorf("the line %q is not indented, plain text", line)
		}
	}
}

func TestOneNoisyFileHidesNoOther(t *testing.T) {
	result := &compare.Report{Verdict: compare.Drift, Files: 2}
	for i := range 50 {
		result.Findings = append(result.Findings, compare.Finding{File: "noisy.json", At: fmt.Sprintf("$[%d]", i)})
	}
	result.Findings = append(result.Findings, compare.Finding{File: "quiet.json"})
	if got := comparisonText(t, ComparisonText{}, result); !strings.Contains(got, "quiet.json") || !strings.Contains(got, "and 40 more") {
		t.Errorf("got\n%s", got)
	}
	if got := comparisonText(t, ComparisonText{Verbose: true}, result); !strings.Contains(got, "$[49]") {
		t.Errorf("verbose left findings out:\n%s", got)
	}
}
