package controls

import (
	"fmt"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/comparison/engine"
)

func largeFixture(t *testing.T) *fixture {
	t.Helper()
	const n = 30_000
	numbers := strings.Repeat("0.1234567,", n-1) + "0.5"
	return inline(t, fmt.Sprintf(`rejected: vary: the last number of a.csv outside its tolerance
rejected: vary: the last number of a.json outside its tolerance
rejected: vary: the last number of a.npy outside its tolerance
rejected: vary: the last number of b.npy.gz outside its tolerance
rejected: vary: a.csv:2:1 just outside its tolerance
rejected: syntax: an unclosed quote in a.csv
accepted: every varying value changed
-- policy --
"formats": {"*.npy*": "npy"}, "vary": [{"file": "*", "every": "number", "as": "number", "rel": 1e-9}]
-- a.csv --
x
%s
-- a.json --
{"a": [[%s]]}
-- a.npy --
{"dtype": "<f8", "shape": [%d], "data": [%[2]s]}
-- b.npy.gz --
{"dtype": "<f8", "shape": [%[3]d], "data": [%[2]s]}
`, strings.ReplaceAll(numbers, ",", "\n"), numbers, n))
}

func TestLargeFilesUnderAToleranceAreTriedOnAnExcerptAndAtTheirEnd(t *testing.T) {
	report := largeFixture(t).expect()
	if sampled := strings.Join(report.Controls.Sampled, ", "); !strings.Contains(sampled, "the start of a.csv") {
		t.Errorf("the report does not say that an excerpt was used: %s", sampled)
	}
	report = largeFixture(t).run(engine.Check(engine.KindTolerance))
	for _, name := range []string{"a.csv", "a.json", "a.npy", "b.npy.gz"} {
		if !strings.Contains(misbehaviours(report), "the last number of "+name) {
			t.Errorf("without tolerances, the end of %s is not missed:\n%s", name, misbehaviours(report))
		}
	}
}
