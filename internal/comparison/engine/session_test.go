package engine

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"strings"
	"testing"
	"testing/fstest"
	"testing/iotest"
)

// failingFS gives the first half of each file, and then an error.
type failingFS struct {
	fs.FS
	err error
}

type failingFile struct {
	fs.File
	source io.Reader
}

func (f failingFile) Read(p []byte) (int, error) { return f.source.Read(p) }

func (f failingFS) Open(name string) (fs.File, error) {
	file, err := f.FS.Open(name)
	if err != nil || name == "." {
		return file, err
	}
	info, _ := file.Stat()
	return failingFile{file, io.MultiReader(io.LimitReader(file, info.Size()/2), iotest.ErrReader(f.err))}, nil
}

func TestAnUnreadableFileGivesNoVerdict(t *testing.T) {
	large := "[" + strings.Repeat("1,\n", loadSize) + "1]"
	for name, content := range map[string]string{
		"small.json": "[1]", "large.json": large, "large.log": large, "large.csv": large, "large.gz": gz(large, 0), "large.tar": tarOf("x", large),
	} {
		rules := map[string]string{"large.csv": `"formats": {"*": "csv"}`, "large.tar": `"formats": {"*": "tar"}`}[name]
		for _, other := range []string{content, content + " "} {
			broken := files{name: other}.side(nil)
			broken.Files = failingFS{broken.Files, fmt.Errorf("broken disk: %w", io.EOF)}
			if got := outcome(compareSides(rules, files{name: content}.side(nil), broken, Options{})); !fits(got, "error …broken disk") {
				t.Errorf("%s: %s", name, got)
			}
		}
	}
}

func TestLimits(t *testing.T) {
	for _, c := range []struct {
		limit, rules string
		limits       Limits
		side         files
	}{
		{"depth", "", Limits{Depth: 2}, j("[[[]]]")},
		{"depth", rule("require", `"at": "$[0][0][0]", "equals": 1`), Limits{Depth: 2}, j("[[[1]]]")},
		{"members", "", Limits{Members: 1}, files{"a": "", "b": ""}},
		{"bytes", "", Limits{Bytes: 3}, files{"a.gz": gz("1234", 6)}},
		{"bytes", "", Limits{Bytes: 3}, files{"a.gz": gz("12", 6), "b.gz": gz("34", 6)}},
		{"line", logRule("vary", `"match": "(\\d+)", "as": "number"`), Limits{Line: 3}, log("1234\r\n")},
		{"line", `"formats": {"a.csv": "csv"}`, Limits{Line: 3}, csv("a,b\n12,3\n")},
	} {
		_, err := compareSides(c.rules, c.side.side(nil), c.side.side(nil), Options{Limits: c.limits})
		if passed, ok := errors.AsType[*LimitError](err); !ok || passed.Limit != c.limit {
			t.Errorf("%+v: got %v", c.limits, err)
		}
		raised := Limits{Depth: 3, Members: 2, Bytes: 4, Line: 4}
		if got := outcome(compareSides(c.rules, c.side.side(nil), c.side.side(nil), Options{Limits: raised})); !fits(got, "MATCH") {
			t.Errorf("%s, at the limit: %s", c.limit, got)
		}
	}
}

func TestSymlinkIsInvalid(t *testing.T) {
	linked := Side{Files: fstest.MapFS{"a": {}, "b": {Mode: fs.ModeSymlink, Data: []byte("a")}}}
	if got := outcome(compareSides("", files{"a": "", "b": ""}.side(nil), linked, Options{})); !fits(got, "INVALID candidate member b : is a symlink") || strings.Contains(got, "missing") {
		t.Error(got)
	}
	if got := outcome(compareSides(`"skip": [{"file": "b", "why": "w"}]`, linked, linked, Options{})); !fits(got, "MATCH…[{b skip w}]") {
		t.Error(got)
	}
}

func TestShorteningKeepsTheVerdict(t *testing.T) {
	a, b := files{"z.json": "1"}, files{"z.json": "{"}
	for i := range 2 * maxFindings {
		a[fmt.Sprint(i)] = ""
	}
	report, err := compareFiles("", a, b)
	if got := outcome(report, err); !fits(got, "INVALID candidate missing…candidate syntax z.json") || len(report.Findings)+report.Omitted != len(a) || report.Omitted == 0 {
		t.Errorf("%d findings, %d omitted: %.200s", len(report.Findings), report.Omitted, got)
	}
}

func TestCancelled(t *testing.T) {
	session, _ := NewSession(j("1").side(nil), nil, Options{})
	ctx, cancel := context.WithCancel(t.Context())
	cancel()
	if _, err := session.Compare(ctx, j("1").side(nil)); !errors.Is(err, context.Canceled) {
		t.Errorf("got %v", err)
	}
}

func TestTryGivesTheFindingsOfCompare(t *testing.T) {
	rules := `"formats": {"p.tar": "tar"},` + rule("links", `"at": "$.sum", "target": "t.json", "rebind": true`)
	base := files{"a.json": fmt.Sprintf(`{"sum": %q}`, sum("1")), "t.json": "1", "u.json": "2", "p.tar": tarOf("x", "1")}
	p, _ := parsePolicy(rules)
	session, err := NewSession(base.side(nil), p, Options{Reuse: true})
	if err != nil {
		t.Fatal(err)
	}
	defer session.Close()
	for _, change := range [][2]string{{"t.json", " 1"}, {"t.json", ""}, {"u.json", "3"}, {"u.json", "{"}, {"u.json", ""}, {"new", "x"}, {"p.tar", tarOf("x", "2")}} {
		name, content := change[0], change[1]
		changed := maps.Clone(base)
		altered := Altered{Files: map[string]func() (io.ReadCloser, error){name: nil}}
		delete(changed, name)
		if content != "" {
			changed[name] = content
			altered.Files[name] = func() (io.ReadCloser, error) { return changed.side(nil).Files.Open(name) }
		}
		got, want := outcome(session.Try(t.Context(), Altered{}, altered)), outcome(compareFiles(rules, base, changed))
		if got != want || fits(got, "MATCH") {
			t.Errorf("%s:\n got: %s\nwant: %s", name, got, want)
		}
	}
}
