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

	"github.com/recheck/recheck/compare"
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
