// These tests hold the JSON Schemas and recheck's own readers to the same answers.
// The scenarios in cmd/recheck validate real reports and receipts.

package schemas_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"iter"
	"maps"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/santhosh-tekuri/jsonschema/v6"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/receipt"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/runner/pin"
	"github.com/recheck/recheck/internal/runner/verdict"
	"github.com/recheck/recheck/policy"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func compile(name string) *jsonschema.Schema {
	compiler := jsonschema.NewCompiler()
	compiler.AssertFormat()
	return compiler.MustCompile(name + ".schema.json")
}

func decode(text []byte) any { return must(jsonschema.UnmarshalJSON(bytes.NewReader(text))) }

// replacements are put in place of every value in turn.
var replacements = decode([]byte(`[null, true, false, 0, -1, 1.5, "", " ", "x", "../x", "/x", "HEAD", "http://example.org/x",
	"git@example.org:x", [], ["x"], {}]`)).([]any)

// edits yields each document that is one small edit away from value, with what the edit was.
func edits(value any) iter.Seq2[string, any] {
	return func(yield func(string, any) bool) {
		for _, replacement := range replacements {
			yield(fmt.Sprintf(" = %#v", replacement), replacement)
		}
		switch value := value.(type) {
		case []any:
			for i := range value {
				for what, edited := range edits(value[i]) {
					yield(fmt.Sprintf("[%d]%s", i, what), slices.Concat(value[:i], []any{edited}, value[i+1:]))
				}
			}
		case map[string]any:
			with := func(key string, member any) map[string]any {
				edited := maps.Clone(value)
				edited[key] = member
				return edited
			}
			yield(" with an unknown key", with("unknown", "x"))
			for _, key := range slices.Sorted(maps.Keys(value)) {
				without := maps.Clone(value)
				delete(without, key)
				yield(" without "+key, without)
				for what, edited := range edits(value[key]) {
					yield("."+key+what, with(key, edited))
				}
			}
		}
	}
}

// agree fails where the schema and the reader answer differently, unless the
// reader's reason is beyond a schema: it relates two fields, or parses a string.
func agree(t *testing.T, schema *jsonschema.Schema, file, beyond string, read func([]byte) error) {
	t.Helper()
	text := must(os.ReadFile(file))
	if schemaErr, readErr := schema.Validate(decode(text)), read(text); schemaErr != nil || readErr != nil {
		t.Fatalf("%s: schema: %v; reader: %v", file, schemaErr, readErr)
	}
	excused := regexp.MustCompile(beyond)
	for what, edited := range edits(decode(text)) {
		switch schemaErr, readErr := schema.Validate(edited), read(must(json.Marshal(edited))); {
		case schemaErr != nil && readErr == nil:
			t.Errorf("%s: $%s: only the schema refuses it: %v", file, what, schemaErr)
		case schemaErr == nil && readErr != nil && !excused.MatchString(readErr.Error()):
			t.Errorf("%s: $%s: only the reader refuses it: %v", file, what, readErr)
		}
	}
}

func TestManifests(t *testing.T) {
	t.Parallel()
	for _, file := range []string{"testdata/everything.json", "testdata/flywheel.json"} {
		agree(t, compile("manifest"), file, `must equal the file's name|unknown format|is not a number, which|is below at_least|goes only with (column|published)`, func(text []byte) error {
			_, err := claim.Parse(file, text)
			return err
		})
	}
}

func TestPolicies(t *testing.T) {
	t.Parallel()
	const beyond = `names no member|is (bytes|jsonl?), so|inside an archive|is not opened|has no directive|has no group`
	agree(t, compile("policy"), "../policy/testdata/everything.json", beyond, func(text []byte) error {
		_, err := policy.Parse("policy.json", text)
		return err
	})
}

func TestEveryKeyOfAFormatIsDescribed(t *testing.T) {
	for _, name := range []string{"manifest", "policy", "run-report", "comparison-report", "receipt"} {
		schema := compile(name)
		if items := schema.Items2020; items != nil {
			schema = items
		}
		for key, property := range schema.Properties {
			if property.Description == "" {
				t.Errorf("%s: %s has no description", name, key)
			}
		}
	}
}

func TestTheProjectsOwnFilesConform(t *testing.T) {
	for name, pattern := range map[string]string{"manifest": "../recheck/*.json", "policy": "../examples/*/policy.json"} {
		files, schema := must(filepath.Glob(pattern)), compile(name)
		if len(files) == 0 {
			t.Errorf("nothing matches %s", pattern)
		}
		for _, file := range files {
			if err := schema.Validate(decode(must(os.ReadFile(file)))); err != nil {
				t.Errorf("%s: %v", file, err)
			}
		}
	}
}

// The reader of receipts checks only what decides a quorum, so there the two must agree.
func TestReceipts(t *testing.T) {
	t.Parallel()
	digest, schema := strings.Repeat("a", 64), compile("receipt")
	text := must(receipt.New(&runner.Result{
		ID: "sum", Verdict: verdict.Match, Commit: digest[:40], ManifestSHA256: digest, Pins: []pin.Result{{OK: true}},
		Results:  []runner.ResultRow{{ResultValue: runner.ResultValue{Name: "sum", Published: "6", Observed: "6", OK: true}}},
		Controls: []*runner.Control{{OK: true}}, Replay: &compare.Report{Verdict: compare.Match},
	}).Marshal())
	if err := schema.Validate(decode(text)); err != nil {
		t.Fatal(err)
	}
	decides := regexp.MustCompile(`^\.(_type|predicateType|subject\[\d\]\.digest)|\.(id|verdict|ok) = `)
	for what, edited := range edits(decode(text)) {
		_, readErr := receipt.Parse(must(json.Marshal(edited)))
		if schemaErr := schema.Validate(edited); (schemaErr == nil) != (readErr == nil) && (readErr != nil || decides.MatchString(what)) {
			t.Errorf("$%s: schema: %v; reader: %v", what, schemaErr, readErr)
		}
	}
}
