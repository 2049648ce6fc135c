package review

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/internal/text/knownfailure"
)

func TestDecide(t *testing.T) {
	for _, c := range []struct {
		classes []Class
		seen    observations
		want    verdict.Verdict
		reason  string
	}{
		{[]Class{Identical, Same, Close, New}, observations{}, verdict.Match, ""},
		{[]Class{Identical, Different, Missing, Unstable}, observations{}, verdict.Drift, "other content for 1 result"},
		{[]Class{Different}, observations{failure: "the command failed"}, verdict.Unverifiable, "the command failed"},
		{[]Class{Identical}, observations{failure: "the command failed"}, verdict.Unverifiable, "the command failed"},
		{[]Class{Identical, Missing}, observations{}, verdict.Unverifiable, "did not regenerate 1 result"},
		{[]Class{Identical, Unstable}, observations{}, verdict.Unverifiable, "disagree on 1 result"},
		{[]Class{Identical, Unchecked}, observations{}, verdict.Unverifiable, "could not be compared"},
		{[]Class{New}, observations{}, verdict.Unverifiable, "no committed file"},
		{[]Class{Same}, observations{dataIgnored: "nothing moved"}, verdict.Unproven, "nothing moved"},
	} {
		var files []*File
		for _, class := range c.classes {
			files = append(files, &File{Class: class})
		}
		if got, reason := decide(files, c.seen); got != c.want || !strings.Contains(reason, c.reason) {
			t.Errorf("%v with %+v: got %s (%s)", c.classes, c.seen, got, reason)
		}
	}
}

func TestDocumentIsDescribedByItsNumbersFirst(t *testing.T) {
	f := File{Format: "html"}
	f.describe(&compare.Report{Findings: []compare.Finding{
		{At: "$.a", Message: "an id changed", Reference: `"top"`, Candidate: `"header-1"`},
		{At: "$.b", Message: "0.87 became 0.78", Reference: `"mean 0.87"`, Candidate: `"mean 0.78"`},
	}})
	if f.Detail != "0.87 became 0.78" || len(f.Findings) != 2 {
		t.Errorf("got %q and %v", f.Detail, f.Findings)
	}
}

func TestTableIsDescribedByItsCells(t *testing.T) {
	f := File{Format: "csv"}
	f.describe(&compare.Report{
		Members:  []compare.Member{{Values: 200, Differing: 10}},
		Findings: []compare.Finding{{At: "sig", Line: 2, Message: "the cell differs", Reference: "1.0", Candidate: "True"}},
	})
	if want := `10 of 200 values differ; first in line 2, column sig: "1.0" became "True"`; f.Detail != want {
		t.Errorf("got %s", f.Detail)
	}
}

func TestFindCommand(t *testing.T) {
	for names, want := range map[string]string{
		"Makefile docs/Makefile a.ipynb":     "make",
		"workflow/Snakefile":                 "snakemake --cores 1",
		"00_run_all.R code/fit.R":            "Rscript 00_run_all.R",
		"code/Makefile":                      "make -C code",
		"code/run.sh":                        "sh -c 'cd ./code && bash run.sh'",
		"a.ipynb .ipynb_checkpoints/a.ipynb": "--inplace --ExecutePreprocessor.timeout=-1 ./a.ipynb",
		"paper.Rmd":                          "envir = new.env())' ./paper.Rmd",
		"Snakefile run_all.sh":               "more than one way",
		"article/Makefile analysis/a.Rmd":    "more than one way",
		"fit.py":                             "found no Makefile",
	} {
		command, err := findCommand(strings.Fields(names))
		if got := ShellText(command); err == nil && !strings.HasSuffix(got, want) || err != nil && !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %q, %v", names, got, err)
		}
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
	runs := commandRuns{reviewer: &reviewer{Request: Request{Solve: true}, absentPackages: []string{"r-private", "inhouse"}}}
	for _, c := range []struct{ tool, name, want string }{
		{"r", "Private", "the channel has no r-private;"},
		{"python", "InHouse.io", "the channel has no InHouse;"},
		{"r", "lme4", "likely with --add r-lme4"},
		{"python", "private", "likely with --add private"},
	} {
		if got := runs.adviseOnPackage(&knownfailure.Failure{Kind: knownfailure.Module, Tool: c.tool, Name: c.name}); !strings.Contains(got, c.want) {
			t.Errorf("%s: got %q, want %q", c.name, got, c.want)
		}
	}
}
