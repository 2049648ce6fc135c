package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/policy"
)

// replay runs the pipeline on one input, and holds the run against the reviewed one.
func replay(t *testing.T, input string) *compare.Report {
	t.Helper()
	dir := t.TempDir()
	settings, log := filepath.Join(dir, "range.json"), filepath.Join(dir, "run.log")
	var printed strings.Builder
	for _, step := range []func() error{
		func() error { return os.WriteFile(settings, []byte(input), 0o666) },
		func() error { return run([]string{dir, filepath.Join(dir, "out")}, &printed) },
		func() error { return os.WriteFile(log, []byte(printed.String()), 0o666) },
	} {
		if err := step(); err != nil {
			t.Fatal(err)
		}
	}
	p, err := policy.Load("policy.json")
	if err != nil {
		t.Fatal(err)
	}
	reviewed := compare.Paths{
		Tree:  "reviewed.tar.gz//out",
		Roots: map[string]string{"inputs": "/tmp/reviewed-run/inputs"},
		With:  map[string]string{"range": "reviewed.tar.gz//inputs/range.json", "log": "reviewed.tar.gz//run.log"},
	}
	fresh := compare.Paths{
		Tree:  filepath.Join(dir, "out"),
		Roots: map[string]string{"inputs": dir},
		With:  map[string]string{"range": settings, "log": log},
	}
	report, err := compare.RunPaths(t.Context(), reviewed, fresh, p, compare.Options{Controls: true})
	if err != nil {
		t.Fatal(err)
	}
	return report
}

func TestAFreshRunMatchesTheReviewedOne(t *testing.T) {
	report := replay(t, "{\"below\": 20000}\n")
	if report.Verdict != compare.Match || report.Files != 9 || report.Links != 5 || report.Varied != 9 {
		t.Errorf("got %+v", report)
	}
}

func TestAnotherRangeDrifts(t *testing.T) {
	if report := replay(t, "{\"below\": 19000}\n"); report.Verdict != compare.Drift {
		t.Errorf("got %+v", report)
	}
}
