package draft

import (
	"fmt"
	"strings"
	"testing"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/policy"
)

// A trial drafts from the honest texts of one file. Then those in match must match, and those in drift must not.
type trial struct {
	file                 string
	options              Options
	honest, match, drift []string
}

func (c trial) run(t *testing.T) *Proposal {
	t.Helper()
	runs := mapped(c.honest, func(text string) compare.Paths { return save(t, files{c.file: text}, "/a") })
	proposal, err := Propose(t.Context(), runs, c.options)
	if err != nil || len(proposal.Unexplained) > 0 {
		t.Fatalf("%v, with %+v", err, proposal)
	}
	text, _ := proposal.Policy.MarshalJSON()
	for want, texts := range map[compare.Verdict][]string{compare.Match: c.match, compare.Drift: c.drift} {
		for _, candidate := range texts {
			result, err := compare.RunPaths(t.Context(), runs[0], save(t, files{c.file: candidate}, "/a"), proposal.Policy, compare.Options{Controls: true})
			if err != nil || result.Verdict != want {
				t.Errorf("%q is not %s: %v %+v\n%s", candidate, want, err, result, text)
			}
		}
	}
	return proposal
}

// fill puts each set of values, parted by spaces, in a layout.
func fill(layout string, sets ...string) []string {
	return mapped(sets, func(set string) string {
		return fmt.Sprintf(layout, mapped(strings.Fields(set), func(value string) any { return value })...)
	})
}

func TestOnlyTheKindOfLineThatMovedIsFreed(t *testing.T) {
	const workers = "worker %s done\nworker %s done\nworker %s done\ntreated\n%s\nplacebo\n%s\n"
	const elsewhere = "%s is ready\n%s is ready\nthen\n%s is ready\n%s is ready\n"
	const timed = "[12:00:0%s] rank %s took 0.%[1]ss\n[12:00:0%[1]s] rank %[3]s took 1.%[1]ss\nfirst %[4]s\nsecond %[5]s\n"
	for name, c := range map[string]trial{
		"workers": {
			honest: fill(workers, "a b c yes no", "b a c yes no"),
			match:  fill(workers, "c b a yes no"), drift: fill(workers, "a b c no yes"),
		},
		"a line that passes steady ones": {
			honest: []string{"cache is warm\nred\nblue\ngreen\n", "red\nblue\ncache is warm\ngreen\n"},
			match:  []string{"red\ncache is warm\nblue\ngreen\n"}, drift: []string{"cache is warm\nblue\nred\ngreen\n"},
		},
		"bare names": {
			honest: []string{"a.c\nb.c\n\nwin\nlose\n", "b.c\na.c\n\nwin\nlose\n"},
			drift:  []string{"a.c\nb.c\n\nlose\nwin\n"},
		},
		"steady lines that look alike": {
			honest: fill(elsewhere, "disk net red blue", "net disk red blue"), drift: fill(elsewhere, "disk net blue red"),
		},
		"with times": {
			honest: fill(timed, "1 0 1 x y", "2 1 0 x y"), match: fill(timed, "3 1 0 x y"),
			drift: []string{strings.Replace(fill(timed, "1 0 1 x y")[0], "first x\nsecond y", "second y\nfirst x", 1)},
		},
	} {
		c.file = "log"
		t.Run(name, func(t *testing.T) { c.run(t) })
	}
}

func TestASteadyValueIsMaskedOnlyUnderTheSameLabel(t *testing.T) {
	for _, layout := range []string{
		"decay time: %s s\nwall time: %s s\n", "decay time %s s, wall time %s s\n", "%s s to decay\n%s s to run\n",
		"t = %s s (half-life)\nt = %s s (wall)\n", `{"log": ["decay time: %s s", "wall time: %s s"]}`,
	} {
		trial{file: "log", honest: fill(layout, "2.5 0.31", "2.5 0.47"), match: fill(layout, "2.5 0.33"), drift: fill(layout, "9.5 0.33")}.run(t)
	}
	const page = "<!DOCTYPE html><table><tr><td>%s s</td><td>%s s</td></tr></table>"
	trial{file: "r.html", honest: fill(page, "2.5 0.31", "2.5 0.47"), match: fill(page, "2.5 0.33"), drift: fill(page, "9.5 0.33")}.run(t)
	const epochs = "epoch 1 took %s s\nepoch 2 took %s s\n"
	trial{file: "log", honest: fill(epochs, "0.2 0.31", "0.2 0.47"), match: fill(epochs, "0.3 0.33")}.run(t)
}

func TestTheUsersBound(t *testing.T) {
	for file, layout := range map[string]string{
		"r.json":   `{"fit": {"loss": [%s, null]}, "n": %s, "seconds": %s}`,
		"r.yaml":   "loss: %s\nn: %s\nseconds: %s\n",
		"r.csv":    "half_life_s,n,seconds\n%s,%s,%s\nNA,1,\n",
		"bare.csv": "%s,%s,1\n%.0s",
		"log":      "decay time %s s, n=%s, took %s s\n",
	} {
		t.Run(file, func(t *testing.T) {
			trial{
				file: file, options: Options{Rel: ".000001"},
				honest: fill(layout, "0.123456789012 9000000 1.5", "0.123456789013 9000000 2.5"),
				match:  fill(layout, "0.12345679 9000000 3.5"),
				drift:  fill(layout, "0.1235 9000000 1.5", "0.123456789012 9000001 1.5"),
			}.run(t)
		})
	}
	const zero = "cov %s took %s s\n"
	trial{file: "log", options: Options{Abs: "1e-9"}, honest: fill(zero, "0.000 1.5", "-0.000 2.5"), drift: fill(zero, "0.001 1.5")}.run(t)
}

func TestABoundGoesOnlyToTheFilesThatNeedIt(t *testing.T) {
	a := save(t, files{"noisy": "x 1.5\n", "steady": "x 1.5\n", "count": "n 1, x 1.5\n", "word": "yes 1.5\n", "timed": "took 1.5 s\n"}, "/a")
	b := save(t, files{"noisy": "x 1.5000001\n", "steady": "x 1.5\n", "count": "n 2, x 1.5\n", "word": "no 1.5\n", "timed": "took 2.5 s\n"}, "/a")
	proposal, err := Propose(t.Context(), []compare.Paths{a, b}, Options{Rel: "1e-6"})
	if err != nil {
		t.Fatal(err)
	}
	last := proposal.Policy.Vary[len(proposal.Policy.Vary)-1]
	if fmt.Sprint(last.File) != "[noisy]" || last.Rel != "1e-6" || last.Abs != "" || len(proposal.Unexplained) != 2 {
		t.Errorf("the rule is %+v, and there is left %+v", last, proposal.Unexplained)
	}
	for _, bad := range []string{"-1", "tiny", "NaN", "Inf"} {
		if _, err := Propose(t.Context(), []compare.Paths{a, b}, Options{Abs: bad}); err == nil || !strings.Contains(err.Error(), "is not a number of 0 or more") {
			t.Errorf("--abs %s gives %v", bad, err)
		}
	}
}

func TestWithoutABoundTheFlagIsNamed(t *testing.T) {
	for _, c := range []struct {
		a, b, note string
		options    Options
	}{
		{"x 2.0\ny 1.0\n", "x 2.00000001\ny 1.0000000001\n", "from 2.0 to 2.00000001 at line 1; if that is noise, draft with --rel 1e-8", Options{Rel: "1e-8"}},
		{"x 1e-17\n", "x -3e-17\n", "draft with --abs 1e-16", Options{Abs: "1e-16"}},
		{"x 2.0 0.0\n", "x 2.00000001 3e-17\n", "draft with --rel 1e-8 --abs 1e-16", Options{Rel: "1e-8", Abs: "1e-16"}},
		{"x 0.000\n", "x -0.000\n", "draft with --abs 0", Options{Abs: "0"}},
		{"n 5 x 1.5\n", "n 6 x 1.5\n", "no bound admits that", Options{}},
	} {
		proposal, text := propose(t, save(t, files{"log": c.a}, "/a"), save(t, files{"log": c.b}, "/a"))
		if len(proposal.Unexplained) == 0 || !strings.Contains(text, c.note) {
			t.Errorf("%q is not in\n%s", c.note, text)
		}
		if c.options.Rel+c.options.Abs != "" {
			trial{file: "log", options: c.options, honest: []string{c.a, c.b}}.run(t)
		}
	}
}

func TestFormatsAreProposedAndRulesReachInside(t *testing.T) {
	for name, c := range map[string]struct {
		trial
		want policy.Format
	}{
		"by its name": {trial{
			file: "r.yml", honest: []string{"a: 1\nat: '2026-03-04T05:06:07'\n", "{at: '2026-03-04T05:06:09', a: 1}"},
			match: []string{"at: '2027-01-01T00:00:00'\na: 1"}, drift: []string{"a: 2\nat: '2026-03-04T05:06:07'\n"},
		}, "yaml"},
		"not of that format": {trial{file: "r.yaml", honest: fill("a: [\ntook %s s\n", "1.5", "2.5"), match: fill("a: [\ntook %s s\n", "3.5")}, ""},
		"equal bytes":        {trial{file: "r.yaml", honest: []string{"a: 1", "a: 1"}, drift: []string{"a:  1"}}, ""},
		"chosen": {trial{
			file: "r.txt", options: Options{Formats: map[string]policy.Format{"r.txt": "yaml"}},
			honest: []string{"a: 1", "a: 1"}, match: []string{"a:  1"},
		}, "yaml"},
	} {
		t.Run(name, func(t *testing.T) {
			if got := c.run(t).Policy.Formats[c.file]; got != c.want {
				t.Errorf("the format is %q, want %q", got, c.want)
			}
		})
	}
}
