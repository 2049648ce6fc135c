package author

import (
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/files/claimpath"
	"github.com/recheck/recheck/internal/rule/lines"
)

func TestFigures(t *testing.T) {
	var got []string
	for _, f := range figuresIn("Table 2: v1.2.3 of F1 gets 87% (−1.20, n=1,024) in 5-10 runs since 2020-01-02; see Fig. 12 and p<.05.") {
		got = append(got, f.text)
	}
	if want := []string{"87", "−1.20", "1,024", "5", "10", ".05"}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}

func printing(output string) texts { return texts{claimpath.Stdout: lines.Split(output)} }

// Each changed output moves the claimed number, and others beside it.
func TestPlaces(t *testing.T) {
	for _, test := range []struct{ claim, output, changed, label, moved string }{
		{"The mean is 0.87.", "expected 0.87\nmean 0.8666", "expected 0.87\nmean nan", "mean", "nan"},
		{"The accuracy is 87%.", "n=50, accuracy=0.8712, f1=0.5", "n=49, accuracy=0.5, f1=0.1", "accuracy", "0.5"},
		{"It is 0.87.", "share: 87.1%", "share: 9%", "share", "9"},
		{"The slope is -1.20.", "dose     -1.2013    0.31", "dose    -11.2013   10.31", "dose", "-11.2013"},
		{"The final loss is 0.25.", "epoch 1 loss 0.9\nepoch 2 loss 0.25", "epoch 1 loss 0.8\nepoch 2 loss 0.3", "loss", "0.3"},
		{"There are 1,024 rows.", "rows 1024", "rows 1023", "rows", "1023"},
		{"It is 234.", "a,1,234", "a,2,235", "", "235"},
		{"All 3 tests pass.", "3 passed in 0.1s", "1 failed, 2 passed in 0.2s", "passed in", "2"},
		{"The half-life is 8.7 s.", "half-life 8.70s", "half-life 9.10s", "half-life", "9.10"},
		{"It is 1.5.", "[1] 1.5", "[1] 2.5", "", "2.5"},
		{"The mean is 0.87.", "[10:00:01] mean 0.87.", "[10:00:09] mean 0.5.", "mean", "0.5"},
		{"The mean is 0.87.", "A\nmean 0.5\nB\nmean 0.87", "A\nmean 0.5\nB\nmean 0.1", "mean", "0.1"},
	} {
		places := placesOf(figuresIn(test.claim)[0], wordsIn(test.claim), printing(test.output), setting{})
		if len(places) != 1 {
			t.Errorf("%q: %d places in %q", test.claim, len(places), test.output)
			continue
		}
		p := places[0]
		value, agrees, produced := p.read(printing(test.changed))
		if !p.agreesIn([]texts{printing(test.output)}) || p.label != test.label || value != test.moved || agrees || !produced {
			t.Errorf("%q: %s, labelled %q, reads %q in %q", test.claim, p.pattern.Regexp, p.label, value, test.changed)
		}
		if unique := !strings.HasPrefix(test.output, "A\n"); unique != (p.count == 1) {
			t.Errorf("%q: %s selects %d values", test.claim, p.pattern.Regexp, p.count)
		}
	}
}

func TestCoincidencesAreNoResults(t *testing.T) {
	for claim, output := range map[string]string{
		"The mean is 0.93.":   "mean 0.87",
		"There are 3 models.": "mean 2.61\npid 3\nf3 0\ntook 3 s",
		"So p < 0.05.":        "p 0.049",
		"It has 12 rows.":     "2026-12-01 and Python 3.12.1",
		"There is 1 group.":   "[1] 0.5",
	} {
		if places := placesOf(figuresIn(claim)[0], wordsIn(claim), printing(output), setting{}); len(places) > 0 {
			t.Errorf("%q is found in %q, by %s", claim, output, places[0].pattern.Regexp)
		}
	}
}
