package engine

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"reflect"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/policy"
)

// files maps names to stored bytes. A name that starts with @ is given beside the tree.
type files map[string]string

func (f files) side(roots map[string]string) Side {
	tree := fstest.MapFS{}
	side := Side{Files: tree, Roots: roots, With: map[string]File{}}
	for name, content := range f {
		if outside, ok := strings.CutPrefix(name, "@"); ok {
			side.With[outside] = File{fstest.MapFS{"file": {Data: []byte(content)}}, "file"}
		} else {
			tree[name] = &fstest.MapFile{Data: []byte(content)}
		}
	}
	return side
}

var testRoots = [2]map[string]string{
	{"work": "/run", "data": "/run/data", "win": `C:\Users\a`},
	{"work": "/home/b/try", "data": "/mnt/in", "win": "/w"},
}

func parsePolicy(rules string) (*policy.Policy, error) {
	if rules == "" {
		return nil, nil
	}
	return policy.Parse("policy.json", []byte(`{"schema": "recheck.policy/v1", `+rules+`}`))
}

func compareSides(rules string, a, b Side, options Options) (*Report, error) {
	p, err := parsePolicy(rules)
	if err != nil {
		return nil, err
	}
	session, err := NewSession(a, p, options)
	if err != nil {
		return nil, err
	}
	defer session.Close()
	return session.Compare(context.Background(), b)
}

func compareFiles(rules string, a, b files) (*Report, error) {
	return compareSides(rules, a.side(testRoots[0]), b.side(testRoots[1]), Options{})
}

// outcome gives the verdict and a line for each finding, or else for each member.
func outcome(r *Report, err error) string {
	if err != nil {
		return "error " + err.Error()
	}
	lines := []string{string(r.Verdict)}
	for _, f := range r.Findings {
		at := f.At
		if f.Line > 0 {
			at += fmt.Sprint(":", f.Line)
		}
		line := fmt.Sprintf("%s %s %s %s %s: %s", f.Side, f.Kind, f.Rule, f.File, at, f.Message)
		if f.Side == "" {
			line += fmt.Sprintf(" (%s -> %s) %s", f.Reference, f.Candidate, strings.Join(f.Diff, "|"))
		}
		lines = append(lines, line)
	}
	if r.Verdict == Match {
		var members []string
		for _, m := range r.Members {
			members = append(members, fmt.Sprintf("{%s %s}", m.File, m.Class))
		}
		lines = append(lines, fmt.Sprint(members, " links ", r.Links, " varied ", r.Varied, r.Allowed, r.Uncompared))
	}
	return strings.Join(strings.Fields(strings.Join(lines, " ")), " ")
}

// A vector is a comparison and the start of its outcome, in which … stands for any text.
type vector struct {
	name, rules string
	a, b        files
	want        string
}

func fits(got, want string) bool {
	for i, part := range strings.Split(want, "…") {
		before, after, found := strings.Cut(got, part)
		got = after
		if !found || i == 0 && before != "" {
			return false
		}
	}
	return true
}

func runVectors(t *testing.T, vectors []vector) {
	t.Helper()
	for _, v := range vectors {
		t.Run(v.name, func(t *testing.T) {
			if v.b == nil {
				v.b = v.a
			}
			report, err := compareFiles(v.rules, v.a, v.b)
			if got := outcome(report, err); !fits(got, v.want) {
				t.Fatalf("\n got: %.1500s\nwant: %s", got, v.want)
			}
			if err != nil {
				return
			}
			again, _ := compareFiles(v.rules, v.a, v.b)
			text, _ := json.Marshal(again)
			read := Report{figures: again.figures}
			if err := json.Unmarshal(text, &read); err != nil || !reflect.DeepEqual(&read, report) {
				t.Errorf("a second report, read back from JSON, differs: %v\n%+v\n%+v", err, read, *report)
			}
		})
	}
}

func sum(text string) string { return fmt.Sprintf("%x", sha256.Sum256([]byte(text))) }

func gz(text string, level int) string {
	var packed bytes.Buffer
	w, _ := gzip.NewWriterLevel(&packed, level)
	_, _ = w.Write([]byte(text))
	w.Close()
	return packed.String()
}

// tarOf takes names and contents in turn.
func tarOf(entries ...string) string {
	var packed bytes.Buffer
	w := tar.NewWriter(&packed)
	for i := 0; i < len(entries); i += 2 {
		_ = w.WriteHeader(&tar.Header{Name: entries[i], Size: int64(len(entries[i+1])), Uid: i})
		_, _ = w.Write([]byte(entries[i+1]))
	}
	w.Close()
	return packed.String()
}

func zipOf(entries ...string) string {
	var packed bytes.Buffer
	w := zip.NewWriter(&packed)
	for i := 0; i < len(entries); i += 2 {
		file, _ := w.CreateHeader(&zip.FileHeader{Name: entries[i]})
		_, _ = file.Write([]byte(entries[i+1]))
	}
	w.Close()
	return packed.String()
}

func j(text string) files { return files{"a.json": text} }

func log(text string) files { return files{"a.log": text} }

func csv(text string) files { return files{"a.csv": text} }
