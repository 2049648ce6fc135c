package controls

import (
	"archive/tar"
	"archive/zip"
	"bytes"
	"compress/gzip"
	"crypto/md5"
	"crypto/sha1"
	"crypto/sha256"
	"crypto/sha512"
	"encoding/base64"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"testing"
	"testing/fstest"
	"text/template"

	"github.com/klauspost/compress/zstd"
	"github.com/rogpeppe/go-internal/txtar"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/format/npy"
	"github.com/recheck/recheck/policy"
)

// A fixture is a reference, written as a txtar file. Its "policy" is the policy
// without the outer braces and the schema. Its other files are templates that
// may take digests of each other. Each is packed as its name says: FILE//name
// goes into an archive, and an .npy is written as its JSON.
type fixture struct {
	t     testing.TB
	texts map[string]string
	notes string
}

func newFixture(t testing.TB, archive *txtar.Archive) *fixture {
	f := &fixture{t: t, texts: map[string]string{}, notes: string(archive.Comment)}
	for _, file := range archive.Files {
		f.texts[file.Name] = string(file.Data)
	}
	return f
}

func (f *fixture) check(err error) {
	f.t.Helper()
	if err != nil {
		f.t.Fatal(err)
	}
}

// within returns the names directly inside an archive, or at the top for "".
func (f *fixture) within(prefix string) []string {
	names := map[string]bool{}
	for name := range f.texts {
		if rest, ok := strings.CutPrefix(name, prefix); ok && name != "policy" {
			first, _, _ := strings.Cut(rest, "//")
			names[first] = true
		}
	}
	return slices.Sorted(maps.Keys(names))
}

func (f *fixture) stored(name string) []byte {
	compression, payloadName := tree.CompressionOf(name)
	payload := f.payload(name, payloadName)
	var packed bytes.Buffer
	var w io.WriteCloser
	switch compression {
	case tree.Gzip:
		w = gzip.NewWriter(&packed)
	case tree.Zstd:
		w, _ = zstd.NewWriter(&packed, zstd.WithEncoderConcurrency(1))
	default:
		return payload
	}
	_, err := w.Write(payload)
	f.check(err)
	f.check(w.Close())
	return packed.Bytes()
}

func (f *fixture) payload(name, payloadName string) []byte {
	var payload bytes.Buffer
	text, isFile := f.texts[name]
	if !isFile {
		f.archive(&payload, name)
		return payload.Bytes()
	}
	parsed, err := template.New(name).Delims("<<", ">>").Funcs(template.FuncMap{
		"sha256": func(name string) string { return fmt.Sprintf("%x", sha256.Sum256(f.stored(name))) },
		"sha1":   func(name string) string { return fmt.Sprintf("%X", sha1.Sum(f.stored(name))) },
		"md5":    func(name string) string { return fmt.Sprintf("%x", md5.Sum(f.stored(name))) },
		"size":   func(name string) int { return len(f.stored(name)) },
		"sha512": func(name string) string {
			sum := sha512.Sum512(f.stored(name))
			return base64.StdEncoding.EncodeToString(sum[:])
		},
	}).Parse(text)
	f.check(err)
	f.check(parsed.Execute(&payload, nil))
	if strings.HasSuffix(payloadName, ".npy") {
		array, err := npy.Encode(payload.Bytes())
		f.check(err)
		return array
	}
	return payload.Bytes()
}

func (f *fixture) archive(w io.Writer, name string) {
	files := fstest.MapFS{}
	for _, inner := range f.within(name + "//") {
		files[inner] = &fstest.MapFile{Data: f.stored(name + "//" + inner)}
	}
	if strings.HasSuffix(name, ".zip") {
		archive := zip.NewWriter(w)
		f.check(archive.AddFS(files))
		f.check(archive.Close())
		return
	}
	archive := tar.NewWriter(w)
	f.check(archive.AddFS(files))
	f.check(archive.Close())
}

func (f *fixture) side() engine.Side {
	files, outside := fstest.MapFS{}, fstest.MapFS{}
	side := engine.Side{Files: files, With: map[string]engine.File{}, Roots: map[string]string{}}
	for _, name := range f.within("") {
		if short, ok := strings.CutPrefix(name, "@"); ok {
			outside[short], side.With[short] = &fstest.MapFile{Data: f.stored(name)}, engine.File{FS: outside, Name: short}
		} else {
			files[name] = &fstest.MapFile{Data: f.stored(name)}
		}
	}
	for line := range strings.Lines(f.notes) {
		if words := strings.Fields(line); len(words) == 3 && words[0] == "root" {
			side.Roots[words[1]] = words[2]
		}
	}
	return side
}

// run compares the fixture with itself, and then runs the controls.
func (f *fixture) run(disabled ...engine.Check) *engine.Report {
	f.t.Helper()
	report, err := f.runIfValid(disabled...)
	f.check(err)
	return report
}

// runIfValid is run, but returns an error if the policy does not suit the fixture.
func (f *fixture) runIfValid(disabled ...engine.Check) (*engine.Report, error) {
	f.t.Helper()
	rules := strings.TrimSpace(f.texts["policy"])
	if rules != "" {
		rules += ","
	}
	p, err := policy.Parse("policy", []byte("{"+rules+`"schema": "recheck.policy/v1"}`))
	if err != nil {
		return nil, err
	}
	side := f.side()
	session, err := engine.NewSession(side, p, engine.Options{Reuse: true, Disabled: disabled})
	if err != nil {
		return nil, err
	}
	defer session.Close()
	report, err := session.Compare(f.t.Context(), side)
	if err != nil {
		return nil, err
	}
	if report.Verdict != engine.Match {
		return nil, fmt.Errorf("the fixture does not match itself: %+v", report.Findings)
	}
	if err := Run(f.t.Context(), session, report, nil); err != nil {
		f.t.Fatalf("%v, under\n%s", err, rules)
	}
	return report, nil
}

// outcomes lists the controls as a fixture's notes do.
func outcomes(report *engine.Report) []string {
	var lines []string
	for _, control := range report.Controls.List {
		lines = append(lines, control.Outcome+": "+control.Label)
	}
	return lines
}

func misbehaviours(report *engine.Report) string {
	var text strings.Builder
	for _, control := range report.Controls.List {
		if control.Outcome == misbehaved {
			fmt.Fprintf(&text, "%s: %s\n", control.Label, control.Detail)
		}
	}
	return text.String()
}
