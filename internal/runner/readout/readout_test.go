package readout

import (
	"bytes"
	"compress/gzip"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func saved(t *testing.T, name, content string) string {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(content), 0o644); err != nil {
		t.Fatal(err)
	}
	return path
}

func gzipped(text string) string {
	var stored bytes.Buffer
	w := gzip.NewWriter(&stored)
	_, _ = w.Write([]byte(text))
	w.Close()
	return stored.String()
}

func TestValue(t *testing.T) {
	const table = "case,n,ratio\nsmall,10.0,1.5\nlarge,10.0,2.5\n"
	mean, large := claim.Result{Match: `^mean (\S+)$`}, claim.Result{Column: "ratio", Row: map[string]string{"case": "large", "n": "10"}}
	for _, c := range []struct {
		name, content string
		place         claim.Result
		// want starts with "!" for an error.
		want string
	}{
		{"log", "n 3\r\nmean 0.87\r\n", mean, "0.87"},
		{"log", utf16test.Windows("mean 0.87\n"), mean, "0.87"},
		{"log", "mean 0.87\nmean 0.87\n", mean, "!selects 2 values"},
		{"log", "median 0.87\n", mean, "!selects nothing"},
		{"fit.json", `{"loss": NaN, "beta": [1, -1.20, 3]}`, claim.Result{At: "$.beta[1]"}, "-1.20"},
		{"fit.json.gz", gzipped(`{"beta": [1, 2, 3]}`), claim.Result{At: "$.beta[-2]"}, "2"},
		{"fit.json", `{"beta": [1]}`, claim.Result{At: "$.beta[-2]"}, "!selects nothing"},
		{"fit.json", `{"beta": [1]}`, claim.Result{At: "$.beta"}, "!selects a list"},
		{"fit.json", `{"a": 1, "a": 2}`, claim.Result{At: "$.a"}, "!duplicate"},
		{"fit.json", `{"a": 1, "b"`, claim.Result{At: "$.a"}, "!read as json"},
		{"stdout", `{"out": ["n 3\nmean 0.87\n", "x"]}`, claim.Result{At: "$.out[*]", Match: mean.Match}, "0.87"},
		{"log.jsonl", "{\"loss\": 2}\n{\"loss\": 1}\n", claim.Result{At: "$[-1].loss"}, "1"},
		{"fit.yaml", "fit:\n  best: placebo\n", claim.Result{At: "$.fit.best"}, "placebo"},
		{"fit.txt", "best: placebo\n", claim.Result{At: "$.best", Format: "yaml"}, "placebo"},
		{"bench.csv", table, large, "2.5"},
		{"bench.csv", "\uFEFFcase;n;ratio\r\nlarge;10;2,500\r\n", large, "2.500"},
		{"bench.csv", table, claim.Result{Column: "ratio"}, "!selects 2 values"},
		{"bench.csv", table, claim.Result{Column: "speed"}, `!no column "speed"`},
		{"bench.csv", "case;n;ratio;x\nlarge;10,0;1.200;0,5\n", large, "1200"},
		{"bench.csv", "case;n;ratio\nlarge;10;1.200,5\n", large, "1200.5"},
		{"bench.csv", "case;n;ratio\nlarge;10;1.200\n", large, "1.200"},
		{"bench.csv", table + "  \n,,\n", large, "2.5"},
		{"bench.csv", "case,ratio\ncafe\u0301,2\n", claim.Result{Column: "ratio", Row: map[string]string{"case": "café"}}, "2"},
		{"bench.csv", "case,ratio\ncaf\xe9,2\n", claim.Result{Column: "ratio", Row: map[string]string{"case": "café"}}, "!save the file as UTF-8"},
		{"bench.csv", "case,n,ratio\nLarge,10,2\n", large, `!spells "large" as "Large"`},
		{"bench.csv", "case,n,Ratio\nlarge,10,2\n", large, `!spells it "Ratio"`},
		{"bench.csv", "ratio,ratio\n1,2\n", claim.Result{Column: "ratio"}, "!two columns"},
		{"bench.csv", "case,n,ratio\nlarge,10,\n", large, "!is empty"},
	} {
		got, err := Value(t.Context(), saved(t, c.name, c.content), c.place, compare.Limits{})
		if reason, fails := strings.CutPrefix(c.want, "!"); fails && (err == nil || !strings.Contains(err.Error(), reason)) || !fails && got != c.want {
			t.Errorf("%s %q: got %q, %v; want %s", c.name, c.content, got, err, c.want)
		}
	}
}

func TestQuotes(t *testing.T) {
	const quotation = "a naïve mean of 0.87"
	for _, c := range []struct {
		name, content string
		want          bool
		problem       string
	}{
		{"paper.md", "We found a naïve\nmean of 0.87.", true, ""},
		{"paper.md", utf16test.Windows(quotation), true, ""},
		{"paper.tex", "a na\xefve mean of 0.87", true, ""},
		{"paper.json", `{"source": ["a na\u00efve mean\n", "of 0.87"]}`, true, ""},
		{"paper.md", "a naïve mean of 0.875", false, ""},
		{"paper.doc", "\x01\x02\x03\x00\x00\x07", false, "not text"},
		{"paper.md", "version https://git-lfs.github.com/spec/v1\n", false, "LFS pointer"},
	} {
		got, err := Quotes(t.Context(), saved(t, c.name, c.content), quotation, compare.Limits{})
		if got != c.want || (err == nil) != (c.problem == "") || err != nil && !strings.Contains(err.Error(), c.problem) {
			t.Errorf("%s %q: got %v, %v", c.name, c.content, got, err)
		}
	}
}
