package author

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/internal/rule/lines"
)

var morning = clock{
	began: time.Date(2026, 1, 5, 10, 0, 1, 0, time.UTC), ended: time.Date(2026, 1, 5, 10, 0, 3, 0, time.UTC), slowest: time.Millisecond,
}

func transcribed(outputs ...string) (*transcript, *unrepeatable) {
	var runs []printout
	for i, output := range outputs {
		runs = append(runs, printout{setting{folders: []string{fmt.Sprintf("/a cache/%d/checkout", i)}, host: "node-17"}, lines.Split(output)})
	}
	return transcribe(runs, morning)
}

func TestExpectedLines(t *testing.T) {
	for _, test := range []struct{ first, second, want string }{
		{first: "total {6}", want: "total {{6}}"},
		{first: "3 samples, ratio 1.5, 2 sets, may 100 pass, 9.8 m/s, 3 s-1"},
		{first: "=== RUN   TestMin 1612345678"},
		{first: "\xff 1", want: `\xff 1`},
		{first: "GET /no-such-folder/users"},

		// These agree by chance.
		{first: "took 0.0", want: "took {duration}"},
		{first: "Elapsed: 0 ms", want: "Elapsed: {duration}"},
		{first: "real\t0m0.004s", want: "real\t{duration}"},
		{first: `"wall_seconds": 0,`, want: `"wall_seconds": {duration},`},
		{first: "n=3 runtime_ms=12 f1=0.5", want: "n=3 runtime_ms={duration} f1=0.5"},
		{first: "0:00:00.001", want: "{duration}"},
		{first: "Time difference of 0.002 secs", want: "Time difference of {duration}"},
		{first: "ok  \texample.org/stats\t0.002s", want: "ok{padding}\texample.org/stats\t{any}"},
		{first: "2026-01-05", want: "{timestamp}"},
		{first: "Mon Jan  5 10:00:01 UTC 2026", want: "{timestamp}"},
		{first: "on January 5, 2026 at 10:00 PM", want: "on {timestamp} at {timestamp}"},
		{first: fmt.Sprint("started ", time.Now().UnixMilli()), want: "started {timestamp}"},
		{first: "pid 2, Python 3.11.2", want: "pid {token}, Python {version}"},
		{first: "R version 4.2.2 Patched (2022-11-10 r83330) and v20.20.2", want: "R version {any} and {version}"},
		{first: "on node-17 with 4 cores", want: "on {any} with 4 cores"},
		{first: `cwd C:\run\data`, want: "cwd {path}"},

		// No clock gave these.
		{first: "half-life 3 hours"},
		{first: "mean reaction time 412 ms"},
		{first: "peak on 2020-03-14, trough on 2026-01-20, odds 3:10"},

		{"==== 5 passed in 0.12s ====", "=== 5 passed in 10.31s ===", "{padding} 5 passed in {duration} {padding}"},
		{"[2026-01-05 10:00:01,123] accuracy 0.91", "[2026-01-05 10:00:02,500] accuracy 0.91", "[{timestamp}] accuracy 0.91"},
		{"wrote /a cache/0/checkout/out/a.csv", "wrote /a cache/1/checkout/out/a.csv", "wrote {path}/out/a.csv"},
		{"run 9f3ac2e1 gave 0.5", "run 77b0d1aa gave 0.5", "run {token} gave 0.5"},
		{"fit: 998.1ms", "fit: 1.002s", "fit: {duration}"},
	} {
		second, want := cmp.Or(test.second, test.first), cmp.Or(test.want, test.first)
		got, differs := transcribed(test.first, second)
		if differs != nil || !slices.Equal(got.expected(), []string{want}) {
			t.Errorf("%q: got %q, want %q", test.first, got.expected(), want)
		}
		for _, output := range []string{test.first, second} {
			if miss, err := lines.Miss(got.expected(), output); miss != "" || err != nil {
				t.Errorf("%q does not meet its own lines: %s (%v)", output, miss, err)
			}
		}
	}
}

func TestUnrepeatableLinesAreLeftOpen(t *testing.T) {
	for _, test := range []struct{ first, second, want string }{
		{"a\naccuracy 0.913\nb", "a\naccuracy 0.871\nb", "a|{lines}|b"},
		{"count 1234567", "count 7654321", "{lines}"},
		{"loss 0.123456e-05", "loss 0.654321e-05", "{lines}"},
		{"speed 3.2", "speed 3.4", "{lines}"},
		{"coin: landed", "coin: rolled", "{lines}"},
		{"sha256 9f3ac2e1", "sha256 77b0d1aa", "{lines}"},
		{"a\nb", "a\nretry\nb", "a|{lines}|b"},
		{"a", "a\nb", "a|{lines}"},
		{"x\na\nb\ny", "x\nb\na\ny", "x|{lines}|a|{lines}|y"},
	} {
		got, differs := transcribed(test.first, test.second)
		if differs == nil || strings.Join(got.expected(), "|") != test.want {
			t.Errorf("%q beside %q: got %q, want %q", test.first, test.second, got.expected(), test.want)
		}
	}
}
