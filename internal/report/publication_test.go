package report

import (
	"bytes"
	"encoding/xml"
	"fmt"
	"html"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/runner/verdict"
)

// markup means something in each kind of report.
const markup = "\"'><script>x</script></pre>]]>\x00\x1b[31m\xff\uFFFF\u202e|`[a](javascript:x)\n\n::error::x\r##[error]x %0A"

func markupResult(v verdict.Verdict) *runner.Result {
	value := runner.ResultValue{Name: markup, Published: markup, Expected: markup, Observed: markup}
	step := runner.Step{Results: []runner.ResultValue{value}, Command: []string{markup}, Stdout: markup, Stderr: markup, Misses: []string{markup}}
	return &runner.Result{
		ID: markup, Verdict: v, OK: v == verdict.Match, Main: &step, Reason: markup, Next: markup, Notes: []string{markup},
		Manifest: markup, Claim: claim.Statement{Text: markup, Where: "javascript:x", ReadOn: markup}, Repository: markup,
		Caveats: []string{markup}, Results: []runner.ResultRow{{ResultValue: value, Stated: &runner.Stated{File: markup, Text: markup}}},
		Covers: markup, DoesNotCover: markup, KnownResult: markup, Setup: []*runner.Step{&step},
		Inputs: []runner.Input{{Source: markup}}, Pins: []pin.Result{{Path: markup, Problem: markup}},
		Controls: []*runner.Control{{Step: step, Description: markup, Changed: markup}},
		Replay: &compare.Report{
			Verdict: compare.Drift, Members: []compare.Member{{File: markup, Class: "different"}},
			Findings: []compare.Finding{
				{File: markup, At: markup, Message: markup, Reference: markup, Candidate: "x"},
				{File: markup, Diff: []string{" " + markup, "-" + markup, "-", "+x" + markup}}, {File: markup, Follows: markup},
			},
			Allowed: []compare.Allowance{{File: markup, Why: markup}}, Uncompared: []compare.Uncompared{{File: markup, Why: markup}},
			Controls: &compare.Controls{List: []compare.Control{{Label: markup, Detail: markup, Outcome: "misbehaved"}}},
		},
	}
}

func markupPublication() *Publication {
	return RunPublication([]*runner.Result{
		markupResult(verdict.Match), markupResult(verdict.Drift), markupResult(verdict.Unproven), markupResult(verdict.Unverifiable),
	}, []Skipped{{markup, markup}})
}

func written(t *testing.T, write func(io.Writer) error) string {
	t.Helper()
	var text strings.Builder
	if err := write(&text); err != nil {
		t.Fatal(err)
	}
	return text.String()
}

func refuse(t *testing.T, text, pattern string) {
	t.Helper()
	if found := regexp.MustCompile(`.{0,40}(?:` + pattern + `)`).FindString(text); found != "" {
		t.Errorf("found %q", found)
	}
}

func TestJUnitIsWellFormed(t *testing.T) {
	var suites junitSuites
	if err := xml.Unmarshal([]byte(written(t, markupPublication().JUnit)), &suites); err != nil {
		t.Fatal(err)
	}
	if s := suites.Suite; s.Tests != 5 || s.Failures != 2 || s.Errors != 1 || s.Skipped != 1 {
		t.Errorf("totals are %+v", s.junitTotals)
	}
	if c := suites.Suite.Cases[3]; c.Failure != nil || c.Error.Type != "UNVERIFIABLE" || !strings.Contains(c.Error.Text, `</pre>]]>\x00\x1b`) {
		t.Errorf("the unverifiable case is %+v", c)
	}
}

func TestPageKeepsTextAsText(t *testing.T) {
	page := written(t, markupPublication().HTML)
	refuse(t, page, `<script|href="[^#]|src=|url\(|ZgotmplZ|[\x00-\x08\x0b-\x1f\x{202e}]`)
	if !strings.Contains(html.UnescapeString(page), `"'><script>x</script></pre>]]>\x00`) {
		t.Error("the text is lost")
	}
}

func TestPageLinksOnlyToTheWeb(t *testing.T) {
	for where, want := range map[string]string{
		"https://user:secret@example.org/a#b": "https://example.org/a#b",
		"javascript://example.org/%0Ax":       "", "data:text/html,x": "", "//example.org": "", "https://example.org, table 2": "",
	} {
		if got := pageLink(where); got != want {
			t.Errorf("pageLink(%q) = %q", where, got)
		}
	}
}

func TestSideBySide(t *testing.T) {
	var got []string
	for _, row := range sideBySide(compare.Finding{Diff: []string{" same", "-mean 4.48 mg", "-gone", "+mean 4.49 mg"}}) {
		got = append(got, fmt.Sprint(row.Reference, row.Candidate))
	}
	if want := "&{same  } &{same  }|&{mean  4.48  mg} &{mean  4.49  mg}|&{ gone } <nil>"; strings.Join(got, "|") != want {
		t.Errorf("got %q", got)
	}
}

func TestSummaryKeepsTextAsText(t *testing.T) {
	summary := markupPublication().Summary(SummaryLimit)
	refuse(t, summary, "<script|[`\\[\\]\\\\]|javascript:")
	for line := range strings.Lines(summary) {
		isRow := strings.HasPrefix(line, "|") && strings.Count(line, "|") == 5
		isBlock := strings.HasPrefix(line, "<pre>") && strings.Count(line, "</pre>") == 1
		if !isRow && !isBlock && line != "\n" && !strings.HasPrefix(line, "##") {
			t.Errorf("a line of its own: %q", line)
		}
	}
}

func TestGitHubLimits(t *testing.T) {
	results := make([]*runner.Result, 40)
	for i := range results {
		results[i] = markupResult(verdict.Drift)
		results[i].Covers = strings.Repeat("<é", 5000)
	}
	p := RunPublication(results, nil)
	for _, room := range []int{-1, 10, 20000, SummaryLimit} {
		if summary := p.Summary(room); len(summary) > max(room, 0) || (room > 10 && !strings.HasSuffix(summary, cutNotice)) {
			t.Errorf("%d bytes in a room of %d", len(summary), room)
		}
	}
	annotations := written(t, func(w io.Writer) error { return p.Annotations(w, ".") })
	if !regexp.MustCompile(`\A(::error (file=[^:,\r\n]*,line=1,)?title=[^:,\r\n]*::[^\r\n]*\n){9}::error title=recheck::31 more.*\n\z`).MatchString(annotations) {
		t.Errorf("annotations:\n%s", annotations)
	}
	refuse(t, annotations, `##\[|x %0A`)
}

func TestGuardStopsCommandsWithAFreshToken(t *testing.T) {
	var log bytes.Buffer
	guard := NewGuard(&log)
	fmt.Fprint(guard, "::error::one\n")
	fmt.Fprint(guard, "two")
	guard.Release()
	fmt.Fprint(GuardEachWrite(&log), "three\n")
	m := regexp.MustCompile(`\A::stop-commands::(\w{26})\n::error::one\ntwo\n::(\w+)::\n::stop-commands::(\w{26})\nthree\n::(\w+)::\n\z`).FindStringSubmatch(log.String())
	if m == nil || m[1] != m[2] || m[3] != m[4] || m[1] == m[3] {
		t.Errorf("log:\n%s", &log)
	}
}
