package compare_test

import (
	"archive/tar"
	"bytes"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/policy"
)

func archive(t *testing.T, names ...string) string {
	t.Helper()
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for _, name := range names {
		err := w.WriteHeader(&tar.Header{Name: name, Size: 3})
		if _, written := w.Write([]byte("[1]")); errors.Join(err, written) != nil {
			t.Fatal(err, written)
		}
	}
	w.Close()
	return packed.String()
}

func TestRunPaths(t *testing.T) {
	t.Chdir(t.TempDir())
	for name, content := range map[string]string{
		"out/a.json": "[ 1 ]", "other.json": "[1]", "log": "[1]",
		"good.tar": archive(t, "out/a.json", "log"), "bad.tar": archive(t, "log", "log"),
	} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(name), 0o777), os.WriteFile(name, []byte(content), 0o666)); err != nil {
			t.Fatal(err)
		}
	}
	for _, c := range []struct{ reference, referenceLog, candidate, want string }{
		{"good.tar//out", "good.tar//log", "out", "MATCH []"},
		{"out/a.json", "log", "other.json", "MATCH []"},
		{"good.tar//out", "bad.tar//log", "out", "INVALID [reference]"},
		{"out", "log", "./out/", "given as both sides"},
		{"good.tar//out", "log", "good.tar//out/", "given as both sides"},
		{"out", "out", "good.tar//out", "is a folder, not a file"},
		{"out", "log", "nowhere", "candidate: "},
	} {
		report, err := compare.RunPaths(t.Context(),
			compare.Paths{Tree: c.reference, With: map[string]string{"log": c.referenceLog}},
			compare.Paths{Tree: c.candidate, With: map[string]string{"log": "log"}}, nil, compare.Options{})
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprint(report.Verdict, " ", report.InvalidSides)
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%+v: got %s", c, got)
		}
	}
}

func TestAWideTableIsComparedToItsLastCell(t *testing.T) {
	row := strings.Repeat("0,1,", 20_000)
	for name, c := range map[string]struct {
		other string
		want  compare.Verdict
	}{
		"other quotes":           {row + "0\r\n" + row + `"0"` + "\r\n", compare.Match},
		"the last cell":          {row + "0\n" + row + "1\n", compare.Drift},
		"a row cut in two parts": {row + "0\n" + row[:1<<15-1] + "\n" + row[1<<15:] + "0\n", compare.Drift},
	} {
		side := func(text string) compare.Side {
			return compare.Side{Files: fstest.MapFS{"wide.csv": {Data: []byte(text)}}}
		}
		report, err := compare.Run(t.Context(), side(row+"0\n"+row+"0\n"), side(c.other), &policy.Policy{Formats: map[string]policy.Format{"wide.csv": "csv"}}, compare.Options{})
		if err != nil || report.Verdict != c.want {
			t.Errorf("%s: got %+v, %v", name, report, err)
		}
	}
}
