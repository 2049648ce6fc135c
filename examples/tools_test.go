package examples

import (
	"path/filepath"
	"slices"
	"testing"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/draft"
	"github.com/recheck/recheck/policy"
)

var tools = []struct {
	name    string
	rooted  bool
	drafted bool
	// What the changed run must give, and where.
	verdict compare.Verdict
	files   []string
}{
	{"archives", false, true, compare.Drift, []string{
		"release.tar.gz//release/scores.csv", "release.zip//release/scores.csv", "scores.csv.gz", "scores.tar//release/scores.csv",
	}},
	{"floats", false, false, compare.Drift, []string{"areas.csv", "areas.npy"}},
	{"go-test", false, true, compare.Drift, []string{"test.jsonl"}},
	{"hyperfine", false, false, compare.Invalid, []string{"timing.json"}},
	{"matplotlib", false, true, compare.Drift, []string{"accuracy.pdf", "accuracy.svg"}},
	{"notebook", false, false, compare.Drift, []string{"analysis.ipynb"}},
	{"pytest", true, false, compare.Drift, []string{"console.txt", "junit.xml"}},
	{"script", true, true, compare.Drift, []string{"result.json", "train.log"}},
}

func runsOf(tool string, rooted bool, names ...string) []compare.Paths {
	runs := make([]compare.Paths, len(names))
	for i, name := range names {
		runs[i].Tree = filepath.Join(tool, "runs", name)
		if rooted {
			runs[i].Roots = map[string]string{"work": "/tmp/example-" + name}
		}
	}
	return runs
}

// expect compares two runs, and requires a finding in each of the files.
func expect(t *testing.T, runs []compare.Paths, p *policy.Policy, controls bool, verdict compare.Verdict, files ...string) {
	t.Helper()
	result, err := compare.RunPaths(t.Context(), runs[0], runs[1], p, compare.Options{Controls: controls})
	if err != nil {
		t.Fatal(err)
	}
	if result.Verdict != verdict {
		t.Fatalf("%s is %s, want %s: %+v", runs[1].Tree, result.Verdict, verdict, result.Findings)
	}
	if controls && (result.Controls == nil || result.Controls.Negatives == 0) {
		t.Errorf("no negative control ran")
	}
	for _, file := range files {
		if !slices.ContainsFunc(result.Findings, func(f compare.Finding) bool { return f.File == file }) {
			t.Errorf("%s has no finding in %s: %+v", runs[1].Tree, file, result.Findings)
		}
	}
}

func TestPolicies(t *testing.T) {
	for _, tool := range tools {
		t.Run(tool.name, func(t *testing.T) {
			t.Parallel()
			p, err := policy.Load(filepath.Join(tool.name, "policy.json"))
			if err != nil {
				t.Fatal(err)
			}
			honest := runsOf(tool.name, tool.rooted, "first", "second")
			expect(t, runsOf(tool.name, false, "first", "second"), nil, false, compare.Drift)
			expect(t, honest, p, false, compare.Match)
			expect(t, runsOf(tool.name, tool.rooted, "first", "changed"), p, false, tool.verdict, tool.files...)
			expect(t, honest, p, true, compare.Match)
		})
	}
}

func TestDraftFromThreeRunsAcceptsAFourth(t *testing.T) {
	for _, tool := range tools {
		if !tool.drafted {
			continue
		}
		t.Run(tool.name, func(t *testing.T) {
			t.Parallel()
			proposal, err := draft.Propose(t.Context(), runsOf(tool.name, tool.rooted, "first", "second", "third"), draft.Options{})
			if err != nil || len(proposal.Unexplained) > 0 {
				t.Fatalf("%v: %+v", err, proposal)
			}
			expect(t, runsOf(tool.name, tool.rooted, "first", "changed"), proposal.Policy, false, tool.verdict, tool.files...)
			expect(t, runsOf(tool.name, tool.rooted, "first", "fourth"), proposal.Policy, true, compare.Match)
		})
	}
}

func TestDraftExplainsNoChangedResult(t *testing.T) {
	for _, tool := range tools {
		proposal, err := draft.Propose(t.Context(), runsOf(tool.name, tool.rooted, "first", "changed"), draft.Options{})
		if err != nil {
			t.Fatalf("%s: %v", tool.name, err)
		}
		for _, file := range tool.files {
			if !slices.ContainsFunc(proposal.Unexplained, func(d draft.Difference) bool { return d.File == file }) {
				t.Errorf("%s: the change in %s is not among %+v", tool.name, file, proposal.Unexplained)
			}
		}
	}
}
