package author

import (
	"fmt"
	"slices"
	"testing"
	"time"
)

func TestStableTexts(t *testing.T) {
	for _, test := range []struct {
		first, second string
		want          []string
	}{
		{"total 6\n\n-----\nok\n", "", []string{"total 6\n", "\nok\n"}},
		{"a 1\r\nb 2", "", []string{"a 1\n", "\nb 2"}},
		{"seed 17\nmean 2.5\n", "seed 18\nmean 2.5\n", []string{"\nmean 2.5\n"}},
		{"a 1\nb 2\n", "b 2\na 1\n", []string{"a 1\n", "b 2\n"}},
		{"==== 5 passed in 0.12s ====\n", "=== 5 passed in 10.31s ===\n", []string{" 5 passed in "}},
		{"ok  \texample.org/stats\t0.002s\n", "", []string{"ok  \texample.org/stats\t"}},
		{"[2026-01-05 10:00:01,123] accuracy 0.91\n", "", []string{"] accuracy 0.91\n"}},
		{"n=3 elapsed=0.0 f1=0.5\n", "", []string{"n=3 elapsed=", " f1=0.5\n"}},
		{"wrote 3 rows to /home/maker/out.csv\n", "", []string{"wrote 3 rows to "}},
		{"3 samples, 12 species, ratio 1.5, 2 sets, may 100 pass\n", "", []string{"3 samples, 12 species, ratio 1.5, 2 sets, may 100 pass\n"}},
		{"=== NAME  TestMin\n1612345678 data.csv\n", "", []string{"\n1612345678 data.csv\n"}},
		{"\xff 1\nok\n", "", []string{"\nok\n"}},
		{"a 1\ncut 1\n[... 9 bytes left out ...]\ncut 2\nb 2\n", "", []string{"a 1\n", "\nb 2\n"}},
	} {
		second := test.second
		if second == "" {
			second = test.first
		}
		if got := compareLines([]string{test.first, second}, nil).stable; !slices.Equal(got, test.want) {
			t.Errorf("%q: got %q, want %q", test.first, got, test.want)
		}
	}
}

func TestEqualByChanceIsNotStable(t *testing.T) {
	for _, line := range []string{
		"took 0.0", "Elapsed: 0 ms", "done in 0.0", "real\t0m0.004s", "time (s): 0.01", `"wall_seconds": 0,`, "runtime_ms=12", "0:00:00.001",
		"2026-01-05", "Mon Jan  5 10:00:01 UTC 2026", "January 5, 2026", "5 Jan 2026", "01/05/2026", "20260105", fmt.Sprint("started ", time.Now().UnixMilli()),
		"2026-01-05T10:00:01+00:00", "10:00 PM", "1200 it/s", "pid 2", "Python 3.11.2", "platform linux -- Python 3.11.2, pytest-7.2.1",
		"cwd /tmp/run/checkout", `cwd C:\run\checkout`, "on node-17 with 4 cores",
	} {
		if got := compareLines([]string{line + "\n", line + "\n"}, []string{"node-17"}); len(got.stable) > 0 || len(got.doubtful) != 1 {
			t.Errorf("%q: stable %q, doubtful %q", line, got.stable, got.doubtful)
		}
	}
}

func TestAnchored(t *testing.T) {
	for _, test := range []struct {
		text    string
		outputs []string
		want    string
	}{
		{"5\n", []string{"5\n", "5\n"}, "\n5\n"},
		{"5", []string{"5", "5"}, "\n5\n"},
		{"\nb 2", []string{"a 1\nb 2", "a 1\nb 2"}, "\nb 2\n"},
		{"a 1\n", []string{"a 1\nb 2\n", "b 2\na 1\n"}, "\na 1\n"},
		{"5 passed in ", []string{"5 passed in 1s\n", "5 passed in 2s\n"}, "\n5 passed in "},
		{" f1=0.5\n", []string{"1s f1=0.5\n", "2s f1=0.5\n"}, " f1=0.5\n"},
	} {
		if got := anchored(test.text, test.outputs); got != test.want {
			t.Errorf("%q in %q: got %q, want %q", test.text, test.outputs, got, test.want)
		}
	}
}

func TestUnprintedNumbers(t *testing.T) {
	for _, test := range []struct {
		claim, printed string
		want           []string
	}{
		{"The mean is 0.93.", "mean 0.87", []string{"0.93"}},
		{"The mean is 0.87, or 87%.", "mean 0.8666", nil},
		{"Table 2: GPT-4 scores 40 of 50 on top-10 in Figure 12.", "39 of 50", []string{"40"}},
		{"There are 1,024 rows.", "rows 1024", nil},
	} {
		if got := unprintedNumbers(test.claim, test.printed); !slices.Equal(got, test.want) {
			t.Errorf("%q against %q: got %q, want %q", test.claim, test.printed, got, test.want)
		}
	}
}

func TestClaimedNumberIsNoTime(t *testing.T) {
	const printed = "mean reaction time 1.5, pid 2, took 0.25 s\n"
	got := compareLines([]string{printed, printed}, nil, claimedFigures("In 2 groups, the mean is 1.5.")...).stable
	if want := []string{"mean reaction time 1.5, pid "}; !slices.Equal(got, want) {
		t.Errorf("got %q, want %q", got, want)
	}
}
