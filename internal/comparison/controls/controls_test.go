package controls

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/txtar"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
)

func load(t *testing.T, name string) *fixture {
	t.Helper()
	archive, err := txtar.ParseFile(filepath.Join("testdata", name+".txtar"))
	if err != nil {
		t.Fatal(err)
	}
	return newFixture(t, archive)
}

// expect checks that nothing misbehaved, and that each "OUTCOME: LABEL" of the notes was seen.
func (f *fixture) expect() *engine.Report {
	f.t.Helper()
	report := f.run()
	if report.Verdict != engine.Match {
		f.t.Errorf("the verdict is %s:\n%s", report.Verdict, misbehaviours(report))
	}
	seen := outcomes(report)
	for line := range strings.Lines(f.notes) {
		outcome, _, _ := strings.Cut(line, ": ")
		if slices.Contains([]string{accepted, rejected, notApplicable}, outcome) && !slices.Contains(seen, strings.TrimSpace(line)) {
			f.t.Errorf("no control was %s", line)
		}
	}
	f.t.Log(strings.Join(seen, "\n"))
	return report
}

func TestHonestPoliciesAreProven(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txtar")
	if err != nil || len(paths) == 0 {
		t.Fatalf("no fixtures: %v", err)
	}
	for _, path := range paths {
		name := strings.TrimSuffix(filepath.Base(path), ".txtar")
		t.Run(name, func(t *testing.T) { load(t, name).expect() })
	}
}

func TestEachDisabledCheckIsCaught(t *testing.T) {
	catches := map[engine.Check]struct{ fixture, label string }{
		engine.CheckDuplicateKeys: {"replay", "syntax: a duplicate key on both sides"},
		engine.CheckNaN:           {"replay", "syntax: NaN"},
		engine.CheckTypes:         {"replay", "syntax: a Boolean and its bit exchanged"},
		"missing":                 {"replay", "inventory: fit.log omitted"},
		"extra":                   {"replay", "inventory: an extra file"},
		"member":                  {"archives", "syntax: a repeated archive member"},
		"compression":             {"replay", "syntax: a truncated gzip"},
		"syntax":                  {"replay", "syntax: trailing data"},
		"place":                   {"replay", "vary: stages.json $[0].seconds omitted"},
		"require":                 {"replay", "require: stages.json $[0].exit_code changed"},
		"same":                    {"replay", "same: @log:1:10 changed alone"},
		"link":                    {"replay", "link: summary.json $.invoice stale on both sides"},
		"role":                    {"replay", "role: summary.json $.inputs['/run/in.json'] stale on both sides"},
		"vary":                    {"replay", "vary: stages.json $[0].seconds set to -1"},
		"content":                 {"replay", "content: invoice.json changed"},
		"tolerance":               {"kinds", "vary: a.json $.loss just outside its tolerance"},
		"renaming":                {"kinds", "vary: a.json $.ids[0] renamed inconsistently"},
	}
	for _, check := range engine.Checks() {
		t.Run(string(check), func(t *testing.T) {
			want, known := catches[check]
			if !known {
				t.Fatal("no control is known to catch it")
			}
			report := load(t, want.fixture).run(check)
			if report.Verdict != engine.Unproven || !strings.Contains(misbehaviours(report), want.label) {
				t.Errorf("the verdict is %s, and %q is not among those that misbehaved:\n%s", report.Verdict, want.label, misbehaviours(report))
			}
		})
	}
}

func inline(t testing.TB, text string) *fixture { return newFixture(t, txtar.Parse([]byte(text))) }

func TestNothingToCompareIsUnproven(t *testing.T) {
	report := inline(t, "-- policy --\n\"formats\": {\"*\": \"present\"}\n-- plot.png --\n").run()
	if report.Verdict != engine.Unproven || !strings.Contains(misbehaviours(report), "no content to compare") {
		t.Errorf("the verdict is %s:\n%s", report.Verdict, misbehaviours(report))
	}
}

func TestKeysAreContentWhereEveryValueVariesButProveNothing(t *testing.T) {
	report := inline(t, `
-- policy --
"vary": [{"file": "a.json", "at": "$.*", "as": "timestamp", "count": 2}]
-- a.json --
{"start": "2026-01-02T03:04:05Z", "end": "2026-01-02T03:04:06Z"}`).run()
	got := outcomes(report)
	if report.Verdict != engine.Unproven || !slices.Contains(got, "rejected: content: a.json changed") ||
		!slices.Contains(got, "misbehaved: content: any change of a value") {
		t.Errorf("got %s with %q", report.Verdict, got)
	}
}

func TestARepackedZipKeepsABackslashInAName(t *testing.T) {
	var packed bytes.Buffer
	if err := writeArchive(&packed, tree.Zip, []entry{{name: `a\b`, stored: fromBytes([]byte("1"))}}); err != nil {
		t.Fatal(err)
	}
	listed, err := tree.FromArchive(fromBytes(packed.Bytes()), tree.Zip, tree.Limits{})
	if err != nil {
		t.Fatal(err)
	}
	defer listed.Close()
	if _, found := listed.Lookup(`a\b`); !found {
		t.Errorf("the archive holds %v", listed.Files())
	}
}

func TestLongListsAreSampledTheSameEachTime(t *testing.T) {
	f := inline(t, `rejected: vary: a.json $[0] set to -1
rejected: vary: a.json $[499] set to -1
-- policy --
"vary": [{"file": "a.json", "at": "$[*]", "as": "duration"}]
-- a.json --
[<<range 499>>1.5, <<end>>2]
-- b.txt --
mean 2`)
	report := f.expect()
	negative := slices.DeleteFunc(outcomes(report), func(line string) bool { return !strings.HasSuffix(line, "set to -1") })
	if len(negative) != maxValues || !slices.Equal(report.Controls.Sampled, []string{"vary[0]"}) {
		t.Errorf("%d values were altered, and %v was sampled", len(negative), report.Controls.Sampled)
	}
	if !reflect.DeepEqual(report, f.run()) {
		t.Error("a second run gave another report")
	}
}

func TestLargeFilesAreChangedAsStreams(t *testing.T) {
	filler := `"` + strings.Repeat("a", maxPlain) + `"`
	inline(t, fmt.Sprintf(`rejected: content: a.json.gz changed
rejected: content: b.json changed
rejected: content: c.jsonl changed
-- a.json.gz --
[%s]
-- b.json --
<<"\uFEFF">> {"k": %[1]s}
-- c.jsonl --
%[1]s
`, filler)).expect()
}

func TestTooManyValuesLeaveTheOtherControls(t *testing.T) {
	inline(t, fmt.Sprintf(`not applicable: vary[0]: the values in a.json
rejected: content: a.json changed
rejected: content: b.csv changed
rejected: vary: c.json $[0] set to -1
accepted: every varying value changed
-- policy --
"vary": [{"file": "*.json", "at": "$[*]", "as": "duration"}, {"file": "b.csv", "column": "t", "as": "duration"}]
-- a.json --
[%s1]
-- b.csv --
t
%s1
-- c.json --
[1]
`, strings.Repeat("1,", maxSelected), strings.Repeat("1\n", maxSelected))).expect()
}

func TestCancellingGivesNoVerdict(t *testing.T) {
	f := inline(t, "-- a.json --\n[1]\n")
	session, err := engine.NewSession(f.side(), nil, engine.Options{Reuse: true})
	f.check(err)
	defer session.Close()
	report, err := session.Compare(t.Context(), f.side())
	f.check(err)
	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	if err := Run(ctx, session, report, func(engine.Progress) { cancel() }); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v, want the cancellation", err)
	}
}

func TestAPatternTakesEachLineOfAString(t *testing.T) {
	inline(t, `rejected: vary: a.json $.out byte 9 made no duration
rejected: link: a.json $.out byte 16 stale
accepted: every varying value changed
-- policy --
"vary": [{"file": "a.json", "at": "$.out", "match": "^took (.*)$", "as": "duration"}],
"links": [{"file": "a.json", "at": "$.out", "match": "^(?P<value>\\d+) B (?P<name>.+)$", "target": "{name}", "digest": "size"}]
-- b --
x
-- a.json --
{"out": "x\ntook 1.5\r\n2 B b\n"}`).expect()
}

func TestAByteOrderMarkStaysInFront(t *testing.T) {
	inline(t, `rejected: vary: a.log:1:6 made no duration
accepted: unordered: a.log is reordered
-- policy --
"vary": [{"file": "a.log", "match": "^took (.*)$", "as": "duration"}],
"unordered": [{"file": "a.log"}]
-- a.log --
<<"\uFEFF">>took 1
done
`).expect()
}

func TestVaryingValuesStayInTheirGroups(t *testing.T) {
	inline(t, `accepted: every varying value changed
-- policy --
"vary": [
  {"file": "a.json", "at": "$[*].worker", "as": "token", "pattern": "w\\d"},
  {"file": "a.csv", "match": "^(w\\d)", "as": "token", "pattern": "w\\d"},
  {"file": "a.json", "at": "$[*].t", "as": "duration"}
],
"unordered": [{"file": "a.json", "at": "$", "by": "worker"}, {"file": "a.csv", "by": "worker"}],
"formats": {"a.csv": "csv"}
-- a.json --
[{"worker": "w7", "t": 1}, {"worker": "w9", "t": 1}]
-- a.csv --
worker,n
w7,1
w9,2
`).expect()
}

func TestTwoLibertiesMayMakeOneEdit(t *testing.T) {
	inline(t, `accepted: all of these at once
-- policy --
"formats": {"a.log": "bytes+eol"},
"links": [{"file": "size.json", "at": "$", "target": "a.log", "digest": "size", "rebind": true}]
-- a.log --
x
-- size.json --
2`).expect()
}
