package experiment_test

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/experiment/experimenttest"
	"github.com/recheck/recheck/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// clock is a duration that differs a little from run to run, and is far longer when the run is held up.
func clock(p *process, seconds float64) float64 {
	if p.Trial().Slow {
		return 5 * seconds
	}
	return seconds + float64(p.Number())/1e4
}

func TestWhatVariesAndWhatMayBeMasked(t *testing.T) {
	shuffled := func(p *process, items ...string) []string {
		rand.New(rand.NewPCG(1, uint64(p.Number()))).Shuffle(len(items), func(i, j int) { items[i], items[j] = items[j], items[i] })
		return items
	}
	for _, c := range []struct {
		name, published string
		write           func(*process) string
		want            string
	}{
		{"a.csv", "n\n9\n", func(*process) string { return "n\n4\n" }, "steady"},
		{"a.csv", "n\n9\n", func(p *process) string { return fmt.Sprintf("n\n%d\n", p.Number()/7) }, "varies"},
		{"a.txt", "in /Users/ann/data\n", func(*process) string { return "in /run/checkout/data\n" }, "masked"},
		{"a.json", `{"mean": 2.5, "elapsed_seconds": 7.25}`, func(p *process) string {
			return fmt.Sprintf(`{"mean": 2.5, "elapsed_seconds": %v}`, clock(p, 0.1))
		}, "masked 7.25"},
		{"a.json", `{"mean": 2.5, "wait_seconds": 250.5}`, func(p *process) string {
			return fmt.Sprintf(`{"mean": 2.5, "wait_seconds": %v}`, clock(p, 5))
		}, "more than the whole run took"},
		{"a.json", `{"mean": 2.5, "wait_seconds": 250.5}`, func(p *process) string {
			return fmt.Sprintf(`{"mean": 2.5, "wait_seconds": 0.1%d}`, 100+p.Number())
		}, "does not grow"},
		{"a.json", `{"mean": 2.5, "elapsed_seconds": 456.5}`, func(p *process) string {
			return fmt.Sprintf(`{"mean": 2.5, "elapsed_seconds": %v}`, clock(p, 0.1))
		}, "its findings are measured times"},
		{"drowsy.json", `{"mean": 2.5, "elapsed_seconds": 4.5}`, func(p *process) string {
			p.Read("a.py")
			return fmt.Sprintf(`{"mean": 2.5, "elapsed_seconds": %v}`, clock(p, 0.1))
		}, "is much longer"},
		{"sleepy.json", `{"mean": 2.5, "elapsed_seconds": 0.01}`, func(p *process) string {
			p.Read("a.py")
			return fmt.Sprintf(`{"mean": 2.5, "elapsed_seconds": %v}`, clock(p, 0.1))
		}, "the code sleeps"},
		{"a.csv", "method,seconds\nours,0.0125\nother,1.25\n", func(p *process) string {
			return fmt.Sprintf("method,seconds\nours,%.4f\nother,%.4f\n", clock(p, 0.2), clock(p, 0.01))
		}, "its findings are measured times"},
		{"a.csv", "item,accuracy,seconds\nslow,0.87,0.2005\nscript,0.88,0.31\n", func(p *process) string {
			return fmt.Sprintf("item,accuracy,seconds\nslow,0.87,0.1741\nscript,0.88,%.4f\n", clock(p, 0.3))
		}, "the same in each run here"},
		{"a.json", `{"mean": 2.5, "empty_at": "2024-05-10T04:12:51Z"}`, func(p *process) string {
			return fmt.Sprintf(`{"mean": 2.5, "empty_at": %q}`, time.Now().UTC().Add(72*time.Hour+time.Duration(p.Number())*time.Second).Format(time.RFC3339))
		}, "is not the day of the run"},
		{"a.json", `{"mean": 2.5, "made_at": "2024-05-10T04:12:51Z"}`, func(*process) string {
			return fmt.Sprintf(`{"mean": 2.5, "made_at": %q}`, time.Now().UTC().Format(time.RFC3339Nano))
		}, "masked"},
		{"a.json", `{"features": ["age", "sex", "bmi", "diet"]}`, func(p *process) string {
			return `{"features": ["` + strings.Join(shuffled(p, "age", "sex", "bmi", "diet"), `", "`) + `"]}`
		}, "that order may be the finding"},
		{"a.txt", "ash 1.5\nelm 2.5\nfir 3.5\noak 4.5\n", func(p *process) string {
			return strings.Join(shuffled(p, "ash 1.5\n", "elm 2.5\n", "fir 3.5\n", "oak 4.5\n"), "")
		}, "masked"},
	} {
		runner := experimenttest.New(t, files{c.name: c.published, "a.py": "sleep(0.1)"}, "true", func(p *process) { p.Write(c.name, c.write(p)) })
		ctx, e, comparer := t.Context(), experiment.Expected{Name: c.name, MadeAs: c.name}, &experiment.Comparer{Folder: "/run/checkout"}
		first, published := must(runner.Run(ctx, experiment.Trial{})), must(runner.Store.Keep(ctx, c.name, runner.Commit.Path(c.name)))
		plain, _, err := comparer.InFirstFormat(ctx, published, first.Outputs[c.name])
		repeats := &experiment.Repeats{Runner: runner, Comparer: comparer, Store: runner.Store, Runs: []*experiment.Run{first}}
		err = errors.Join(err, repeats.Often(ctx))
		_, slowErr := repeats.Slow(ctx)
		if err := errors.Join(err, slowErr); err != nil {
			t.Fatal(err)
		}
		got := "steady"
		switch steadiness := must(repeats.Explain(ctx, e, published, plain)); {
		case steadiness.Varies != nil:
			got = "varies"
		case steadiness.Policy != plain:
			timings, doubt, err := repeats.VetMasks(ctx, runner.Commit, e, published, steadiness.Policy)
			got = fmt.Sprint("masked ", timings, doubt, err)
			if doubt == nil && len(timings) > 0 {
				got = "masked " + timings[0].Published
			}
			if report := must(comparer.Published(ctx, published, first.Outputs[c.name], steadiness.Policy)); len(report.Findings) > 0 || doubt != nil && c.want == "masked" {
				t.Errorf("%s: %v, %v", c.published, report.Findings, doubt)
			}
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s", c.published, got, c.want)
		}
	}
}

func TestASlowCommandIsRepeatedOnceAndChanceIsFollowed(t *testing.T) {
	runner := experimenttest.New(t, scripts, "sh run.sh", func(p *process) {
		p.Start("python3 a.py", func(p *process) { p.Write("draws.csv", fmt.Sprintf("x\n0.%d\n", p.Number())) })
		p.Start("python3 b.py", func(p *process) { p.Write("rounded.csv", p.Read("draws.csv")[:3]) })
		p.Start("python3 b.py", copies("x.csv", "apart.csv"))
	})
	runner.Seconds = 5
	first := must(runner.Run(t.Context(), experiment.Trial{}))
	repeats := &experiment.Repeats{Runner: runner, Comparer: &experiment.Comparer{}, Store: runner.Store, Runs: []*experiment.Run{first}}
	if err := repeats.Often(t.Context()); err != nil || len(runner.Trials) != 2 {
		t.Fatalf("%v, after %d runs", err, len(runner.Trials))
	}
	for name, want := range map[string]string{"rounded.csv": "draws.csv", "apart.csv": ""} {
		if got := must(repeats.UnstableSource(t.Context(), name)); got != want {
			t.Errorf("%s: got %q, want %q", name, got, want)
		}
	}
}

func TestWhatMovesWithTheData(t *testing.T) {
	many := files{}
	for i := range 300 {
		many[fmt.Sprintf("data/%03d.txt", i)] = strings.Repeat("1.5\n", 400-i)
	}
	for name, c := range map[string]struct {
		files files
		play  func(*process)
		want  string
	}{
		"computed": {files{"data/000.txt": "1.5\n2.5\n"}, func(p *process) { p.Write("out.txt", sum(p.Read("data/000.txt"))) }, "true true, by a control"},
		"typed in": {files{"data/000.txt": "1.5\n2.5\n3.5\n"}, func(p *process) { p.Write("out.txt", p.Read("data/000.txt")[:0]+"4\n") }, "false true"},
		"only a digest": {files{"data/000.txt": "1.5\n2.5\n"}, func(p *process) {
			p.Write("out.txt", fmt.Sprintf("input %x\nmean 9.9\n", sha256.Sum256([]byte(p.Read("data/000.txt")))))
		}, "false true"},
		"reached by no data": {files{"data/000.txt": "1.5\n2.5\n"}, func(p *process) {
			p.Write("out.txt", "4\n")
			p.Read("data/000.txt")
		}, "false false"},
		"the smallest of 300": {many, func(p *process) { p.Write("out.txt", sum(p.Read("data/299.txt"))) }, "true true"},
		"a command that checks its data": {files{"data/000.txt": "1.5\n2.5\n"}, func(p *process) {
			if p.Read("data/000.txt") != "1.5\n2.5\n" {
				p.Exit(1)
			}
			p.Write("out.txt", "4\n")
		}, "false false"},
	} {
		runner := experimenttest.New(t, c.files, "true", c.play)
		movement := must(experiment.Sensitivity{
			Runner: runner, Comparer: &experiment.Comparer{}, Store: runner.Store, Commit: runner.Commit,
			Honest: must(runner.Run(t.Context(), experiment.Trial{})), Data: runner.Commit.Names,
			Watched: []experiment.Watched{{Expected: experiment.Expected{Name: "out.txt", MadeAs: "out.txt"}, Policy: experiment.Plain("out.txt", policy.BytesEOL), Vouches: true}},
		}.Measure(t.Context()))
		moved, known := movement.Moved["out.txt"]
		got := fmt.Sprint(moved, known)
		if movement.Control != nil {
			got += ", by a control"
		}
		if got != c.want || movement.Shown != moved {
			t.Errorf("%s: got %s, want %s", name, got, c.want)
		}
	}
}
