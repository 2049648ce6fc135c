package assess

import (
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/review/record"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/knownfailure"
	"github.com/recheck/recheck/internal/text/obstacle"
	"github.com/recheck/recheck/policy"
)

func TestDocumentIsDescribedByItsNumbersFirst(t *testing.T) {
	f := record.File{Format: "html"}
	describe(&f, &compare.Report{Findings: []compare.Finding{
		{At: "$.a", Message: "an id changed", Reference: `"top"`, Candidate: `"header-1"`},
		{At: "$.b", Message: "0.87 became 0.78", Reference: `"mean 0.87"`, Candidate: `"mean 0.78"`},
	}})
	if f.Detail != "0.87 became 0.78" || len(f.Findings) != 2 {
		t.Errorf("got %q and %v", f.Detail, f.Findings)
	}
}

func TestTableIsDescribedByItsCells(t *testing.T) {
	f := record.File{Format: "csv"}
	describe(&f, &compare.Report{
		Members:  []compare.Member{{Values: 200, Differing: 10}},
		Findings: []compare.Finding{{At: "sig", Line: 2, Message: "the cell differs", Reference: "1.0", Candidate: "True"}},
	})
	if want := `10 of 200 values differ; first in line 2, column sig: "1.0" became "True"`; f.Detail != want {
		t.Errorf("got %s", f.Detail)
	}
}

func TestALongTextIsQuotedWhereItDiffersAndWithoutItsPassword(t *testing.T) {
	for shared, want := range map[string]string{
		"results/by-treatment/by-outcome/adjusted-for-age/":       `"…me/adjusted-for-age/large" became "…me/adjusted-for-age/small"`,
		"https://bob:SECRETSECRETSECRETSECRETSECRET@example.org/": `"https://example.org/large" became "https://example.org/small"`,
	} {
		if got := became(compare.Finding{Reference: shared + "large", Candidate: shared + "small"}, 40); got != want {
			t.Errorf("got %s, want %s", got, want)
		}
	}
}

func TestAPackageThatTheChannelLacksIsNotAdvised(t *testing.T) {
	adviser := Adviser{Solved: true, Absent: []string{"r-private", "inhouse"}}
	for _, c := range []struct{ tool, name, want string }{
		{"r", "Private", "the channel has no r-private;"},
		{"python", "InHouse.io", "the channel has no InHouse;"},
		{"r", "lme4", "likely with --add r-lme4"},
		{"python", "private", "likely with --add private"},
	} {
		if got := adviser.onPackage(&knownfailure.Failure{Kind: knownfailure.Module, Tool: c.tool, Name: c.name}); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}

func TestDecide(t *testing.T) {
	var (
		failed  = Observations{Unfinished: obstacle.New("the command failed", "")}
		crashed = Observations{Failed: []experiment.FailedScript{{Cause: obstacle.New("a.py failed", "")}}}
		data    = []string{"data.csv"}
	)
	moving := func(m experiment.Movement) Observations { return Observations{Data: data, Movement: &m} }
	for _, c := range []struct {
		classes string
		seen    Observations
		want    verdict.Verdict
		reason  string
	}{
		{"identical same close new", Observations{}, verdict.Match, ""},
		{"identical", moving(experiment.Movement{Shown: true}), verdict.Match, ""},
		{"identical different missing unstable", Observations{}, verdict.Drift, "other content for 1 result"},
		{"different", crashed, verdict.Drift, "other content"},
		{"different", failed, verdict.Unverifiable, "the command failed"},
		{"identical", failed, verdict.Unverifiable, "the command failed"},
		{"identical", crashed, verdict.Unverifiable, "went on after a.py failed"},
		{"identical", Observations{Tainted: obstacle.New("sort was killed", "")}, verdict.Unverifiable, "agrees, but sort was killed"},
		{"identical missing", Observations{}, verdict.Unverifiable, "did not regenerate 1 result"},
		{"identical unstable", Observations{}, verdict.Unverifiable, "disagree on 1 result"},
		{"identical unchecked", Observations{}, verdict.Unverifiable, "could not be checked"},
		{"new", Observations{}, verdict.Unverifiable, "no committed file"},
		{"same", Observations{UnreadData: data}, verdict.Unproven, "read none of the committed data, such as data.csv"},
		{"same", Observations{Data: data}, verdict.Unproven, "no value could be changed"},
		{"same", moving(experiment.Movement{Changeable: true}), verdict.Unproven, "failed whenever its data were changed"},
		{"same", moving(experiment.Movement{Changeable: true, Finished: 1}), verdict.Unproven, "was seen to move a final result"},
	} {
		var files []*record.File
		for class := range strings.FieldsSeq(c.classes) {
			files = append(files, &record.File{Class: record.Class(class)})
		}
		if got, reason := Decide(files, c.seen); got != c.want || !strings.Contains(reason, c.reason) {
			t.Errorf("%v with %+v: got %s (%s)", c.classes, c.seen, got, reason)
		}
	}
}

func TestClassify(t *testing.T) {
	differs := &compare.Report{Verdict: compare.Drift, Findings: []compare.Finding{{Line: 2, Message: "the line differs"}}}
	for _, c := range []struct {
		change func(*Evidence)
		want   record.Class
		detail string
	}{
		{func(*Evidence) {}, record.Different, "line 2"},
		{func(e *Evidence) { e.MasksUnfit = true }, record.Different, "could not be masked"},
		{func(e *Evidence) { e.Made = e.Published }, record.Identical, ""},
		{func(e *Evidence) { e.Exact = &compare.Report{Verdict: compare.Match} }, record.Same, ""},
		{func(e *Evidence) { e.Close = true }, record.Close, ""},
		{func(e *Evidence) { e.Made, e.Why = experiment.Version{}, "it lies there" }, record.Missing, "not made; it lies there"},
		{func(e *Evidence) { e.Made, e.CopyOf = e.Published, "saved.csv" }, record.Missing, "a copy of the committed saved.csv"},
		{func(e *Evidence) { e.Published = experiment.Version{} }, record.New, "did not commit it"},
		{func(e *Evidence) { e.NoOutputs = true }, record.New, "no outputs"},
		{func(e *Evidence) { e.Varies = differs }, record.Unstable, "two runs here disagree"},
		{func(e *Evidence) { e.UnstableSource = "draws.csv" }, record.Unstable, "makes draws.csv"},
		{func(e *Evidence) { e.MaskDoubt = &experiment.MaskDoubt{Order: true, Reason: "an order"} }, record.Unstable, "an order"},
		{func(e *Evidence) { e.MaskDoubt = &experiment.MaskDoubt{Reason: "no clock"} }, record.Unchecked, "no clock"},
		{func(e *Evidence) { e.Obstacle = obstacle.New("x is not installed", "") }, record.Unchecked, "it differs, but x is not installed"},
		{func(e *Evidence) { e.IsPointer = true }, record.Unchecked, "LFS pointer"},
		{func(e *Evidence) { e.Format = policy.Bytes }, record.Unchecked, "does not read its format"},
		{func(e *Evidence) { e.Unreadable = errors.New("it is encrypted") }, record.Unchecked, "it is encrypted"},
		{func(e *Evidence) { e.OtherFormat, e.MadeAs = true, "a.pdf" }, record.Unchecked, "made as a.pdf"},
		{func(e *Evidence) { e.LogDiffers = true }, record.Unchecked, "it is a log"},
		{func(e *Evidence) { e.MoreRows = true }, record.Unchecked, "other rows"},
		{func(e *Evidence) { e.NearZero = true }, record.Unchecked, "next to nothing"},
	} {
		e := &Evidence{Published: experiment.Version{SHA256: "1"}, Made: experiment.Version{SHA256: "2"}, Format: policy.BytesEOL, Exact: differs}
		c.change(e)
		if f := Classify(e); f.Class != c.want || !strings.Contains(f.Detail, c.detail) {
			t.Errorf("got %s (%s), want %s (%s)", f.Class, f.Detail, c.want, c.detail)
		}
	}
}

func TestAdviceGoesByTheKindOfFailure(t *testing.T) {
	for want, run := range map[string]FailedRun{
		"--allow-host example.org:443": {Run: &experiment.Run{Failure: obstacle.Of(obstacle.Host, "example.org:443", "", "")}},
		"--timeout":                    {Run: &experiment.Run{Failure: obstacle.Of(obstacle.TimedOut, "", "", "")}},
		"no shell reads":               {Run: &experiment.Run{Failure: obstacle.Of(obstacle.NotStarted, "", "", ""), Command: []string{"a && b"}}},
		"/home/ann in a.R":             {Run: &experiment.Run{Failure: &obstacle.Error{}}, ForeignPath: "/home/ann", NamedIn: "a.R"},
		"keep that one with --given":   {Run: &experiment.Run{Failure: &obstacle.Error{}}, FinishedBefore: true},
		"--solve takes those":          {Run: &experiment.Run{Failure: &obstacle.Error{}}},
	} {
		if got := strings.Join(Adviser{OnMachine: true}.OnFailure(run), "\n"); !strings.Contains(got, want) {
			t.Errorf("got %q, want %q", got, want)
		}
	}
	r := &record.Review{Files: []*record.File{{Class: record.Missing}}}
	got := OnFiles(r, slices.Repeat([]*obstacle.Error{obstacle.Of(obstacle.Package, "lme4", "", "install it")}, 2))
	if len(got) != 2 || got[0] != "lme4: install it" || !strings.Contains(got[1], "--given") {
		t.Errorf("got %q", got)
	}
}
