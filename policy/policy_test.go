package policy_test

import (
	"encoding/json"
	"os"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/testutil/utf16test"
	"github.com/recheck/recheck/policy"
)

func everything(t testing.TB) string {
	t.Helper()
	text, err := os.ReadFile("testdata/everything.json")
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func rewritten(t *testing.T, saved []byte) string {
	t.Helper()
	p, err := policy.Parse("p.json", saved)
	if err != nil {
		t.Fatal(err)
	}
	text, err := p.MarshalJSON()
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestEveryKeySurvivesHoweverTheFileWasSaved(t *testing.T) {
	tidy := everything(t)
	for name, saved := range map[string]string{
		"tidy":      tidy,
		"mark":      "\uFEFF" + tidy,
		"CRLF":      strings.ReplaceAll(tidy, "\n", "\r\n"),
		"UTF-16":    utf16test.Windows(tidy),
		"dot slash": strings.ReplaceAll(tidy, `"fit.log"`, `"./fit.log"`),
		"$schema":   strings.Replace(tidy, "{", `{"$schema": "policy.schema.json",`, 1),
	} {
		if got := rewritten(t, []byte(saved)); got != tidy {
			t.Errorf("%s was written back as\n%s", name, got)
		}
	}
}

const header = `{"schema": "recheck.policy/v1", "files": ["a.json", "b.log", "c.csv", "d.tar", "e.jsonl", "@log"],` + "\n"

// Each line holds the rest of a policy, and the whole of the one problem that it has.
const refusals = `
"varry": []  =>  varry: unknown key "varry"; did you mean "vary"?
"vary": [{"file": "a.json", "at": "$.t", "as": "duration", "cuont": 1}]  =>  vary[0].cuont: unknown key "cuont"; did you mean "count"?
"vary": [{"file": "a.json", "at": "$.t", "as": "duraton"}]  =>  vary[0].as: unknown kind "duraton"; did you mean "duration"?
"vary": [{"file": "a.json", "at": "$.t"}]  =>  vary[0].as: is missing
"vary": [7]  =>  vary[0]: must be an object, not 7
"vary": [{"file": 7, "at": "$.t", "as": "duration"}]  =>  vary[0].file: must be a string, not 7
"vary": [{"file": [], "at": "$.t", "as": "duration"}]  =>  vary[0].file: must not be an empty list
"vary": [{"file": "a.jsn", "at": "$.t", "as": "duration"}]  =>  vary[0].file: "a.jsn" names no member; did you mean "a.json"?
"vary": [{"file": ["a.json", "x/*"], "at": "$.t", "as": "duration"}]  =>  vary[0].file[1]: "x/*" names no member
"vary": [{"file": "../a.json", "at": "$.t", "as": "duration"}]  =>  is not a plain path
"vary": [{"file": "a.json", "as": "duration"}]  =>  vary[0]: "a.json" is json, so "at" is required
"vary": [{"file": "b.log", "as": "duration"}]  =>  needs "match" or "column"
"vary": [{"file": "b.log", "at": "$.t", "as": "duration"}]  =>  "at" is for JSON
"vary": [{"file": "a.json", "column": "t", "as": "duration"}]  =>  "column" is for csv
"vary": [{"file": "a.json", "at": "$..t", "as": "duration"}]  =>  vary[0].at: "$..t" has a descent
"vary": [{"file": "a.json", "at": "$[?@.t]", "as": "duration"}]  =>  has a filter
"vary": [{"file": "a.json", "at": "$[1:2]", "as": "duration"}]  =>  has a slice
"vary": [{"file": "a.json", "at": "$[1,2]", "as": "duration"}]  =>  give a list of paths
"vary": [{"file": "a.json", "at": "t", "as": "duration"}]  =>  start with $
"vary": [{"file": "a.json", "at": "$.t", "count": 0, "as": "duration"}]  =>  vary[0].count: must be 1 or more
"vary": [{"file": "b.log", "match": "x", "as": "duration"}]  =>  vary[0].match: the pattern has no group
"vary": [{"file": "b.log", "match": "(x)(y)", "as": "duration"}]  =>  has 2 groups
"vary": [{"file": "b.log", "match": "(?=x)(y)", "as": "duration"}]  =>  RE2 has no lookaround
"vary": [{"file": "a.json", "at": "$.t", "match": "", "as": "duration"}]  =>  vary[0].match: must not be empty
"vary": [{"file": "a.json", "at": "$.t", "as": "duration", "abs": 1}]  =>  vary[0].abs: applies only to "number"
"vary": [{"file": "a.json", "at": "$.t", "as": "number", "abs": -1}]  =>  vary[0].abs: must be a number from 0
"vary": [{"file": "a.json", "at": "$.t", "as": "number", "rel": 1e999999999}]  =>  exponent below 1000
"vary": [{"file": "a.json", "at": "$.t", "as": "number", "rel": "1"}]  =>  vary[0].rel: must be a number, not "1"
"vary": [{"file": "a.json", "at": "$.t", "as": "token"}]  =>  vary[0].pattern: is missing
"vary": [{"file": "a.json", "at": "$.t", "as": "token", "pattern": "a)|(b"}]  =>  vary[0].pattern: unexpected )
"vary": [{"file": "a.json", "at": "$.t", "as": "timestamp", "layout": "%Q"}]  =>  unknown directive "%Q"
"vary": [{"file": "b.log", "as": "root"}]  =>  vary[0].root: is missing
"vary": [{"file": "b.log", "as": "root", "root": "/home"}]  =>  is not a name
"vary": [{"file": "a.json", "at": ["$[*].t", "$[0].t"], "as": "duration"}]  =>  overlaps that of vary[0]
"vary": [{"file": "*.json", "at": "$.t", "as": "duration"}], "links": [{"file": "a.json", "at": "$['t']", "target": "b.log", "rebind": true}]  =>  vary[0]: its mask overlaps that of links[0] in "a.json"
"vary": [{"file": "a.json", "at": "$.r[*].x", "as": "number", "abs": 0}], "unordered": [{"file": "a.json", "at": "$.r"}]  =>  has a tolerance inside unordered[0]
"vary": [{"file": "c.csv", "column": "x", "as": "number", "rel": 1}], "unordered": [{"file": "c.csv"}]  =>  has a tolerance inside unordered[0]
"vary": [{"file": "d.tar//x.json", "at": "$.t", "as": "duration"}]  =>  give it the format tar or zip
"formats": {"b.log": "present"}, "vary": [{"file": "b.log", "as": "root", "root": "w"}]  =>  never read
"formats": {"b.log": "text"}  =>  formats.b.log: unknown format "text"
"formats": {"z": "json"}  =>  formats.z: "z" names no member
"formats": {"b.*": "json", "*.log": "bytes"}  =>  "b.log" is bytes by "*.log" but json by "b.*"
"require": [{"file": "a.json", "at": "$.t"}]  =>  require[0]: needs "equals" or "values"
"require": [{"file": "a.json", "at": "$.t", "equals": 1, "values": [1]}]  =>  keep one
"require": [{"file": "a.json", "at": "$.t", "values": []}]  =>  require[0].values: must not be empty
"same": [{"places": [{"file": "a.json", "at": "$.t"}]}]  =>  same[0].places: must hold at least two places
"same": [{"places": [{"file": "a.json", "at": "$.t"}, {"at": "$.t"}]}]  =>  same[0].places[1].file: is missing
"links": [{"file": "a.json", "at": "$.h"}]  =>  links[0].target: is missing
"links": [{"file": "a.json", "at": "$.h", "target": "z"}]  =>  links[0].target: "z" names no member
"links": [{"file": "a.json", "at": "$.h", "target": "{z"}]  =>  has a brace
"links": [{"file": "b.log", "match": "(.*)", "target": "{name}"}]  =>  {name} is not a group
"links": [{"file": "a.json", "at": "$.h", "target": "b.log", "digest": "sha265"}]  =>  did you mean "sha256"?
"formats": {"b.log": "present"}, "links": [{"file": "a.json", "at": "$.h", "target": "b.log"}]  =>  "b.log" is only present
"skip": [{"file": "*.tmp"}], "links": [{"file": "a.json", "at": "$.h", "target": "x.tmp"}]  =>  "x.tmp" is skipped
"skip": [{"file": "*.tar//x"}], "roles": [{"file": "a.json", "at": "$.h", "keys": {"k": "d.tar"}}]  =>  roles[0].keys.k: "d.tar" holds "*.tar//x", which is skipped
"roles": [{"file": "a.json", "at": "$.h"}]  =>  roles[0].keys: must map at least one key
"unordered": [{"file": "b.log", "by": ["x"]}]  =>  no fields for "by"
"unordered": [{"file": "a.json", "at": "$", "match": "(x)"}]  =>  unordered[0].match: does not apply here
"vary": [{"file": "b.log", "every": "number", "as": "number"}]  =>  vary[0].every: needs "abs" or "rel"
"vary": [{"file": "b.log", "every": "float", "as": "number", "abs": 1}]  =>  unknown place "float"
"vary": [{"file": "b.log", "every": "number", "as": "duration"}]  =>  vary[0].every: applies only to a vary rule
"vary": [{"file": "b.log", "every": "number", "match": "(x)", "as": "number", "abs": 1}]  =>  is a place by itself
"require": [{"file": "b.log", "every": "number", "equals": "1"}]  =>  require[0].every: applies only to a vary rule
`

func TestRefusals(t *testing.T) {
	for line := range strings.Lines(strings.TrimSpace(refusals)) {
		rest, want, _ := strings.Cut(strings.TrimSpace(line), "  =>  ")
		_, err := policy.Parse("p.json", []byte(header+rest+"}"))
		if err == nil || !strings.HasPrefix(err.Error(), "p.json:2: ") ||
			!strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s\n got %v\nwant one problem, on line 2, with %s", rest, err, want)
		}
	}
}

func TestRefusedBoundaries(t *testing.T) {
	for text, want := range map[string]string{
		`"files": []`:                            "files: is empty",
		`"files": ["a", "./a"]`:                  `files[1]: "a" is listed twice`,
		`"files": ["*.json"]`:                    "is a glob",
		`"files": ["/a"]`:                        "is absolute",
		`"files": ["a//b"]`:                      "list the archive alone",
		`"files": ["a"], "skip": [{"file":"*"}]`: "both a member and skipped",
	} {
		_, err := policy.Parse("p.json", []byte(`{"schema": "recheck.policy/v1", `+text+"}"))
		if err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", text, err, want)
		}
	}
}

func TestMasksThatOnlySeemToOverlap(t *testing.T) {
	rewritten(t, []byte(header+`"vary": [
		{"file": "a.json", "at": "$.times", "as": "length"},
		{"file": "a.json", "at": "$.times[*]", "as": "duration"},
		{"file": "a.json", "at": "$.cmd", "as": "root", "root": "work"},
		{"file": "a.json", "at": "$.cmd", "as": "root", "root": "local"},
		{"file": "a.json", "at": "$.cmd", "match": "in (\\S+)s", "as": "duration"},
		{"file": "a.json", "at": "$.loss", "as": "number", "abs": 0.1},
		{"file": ["b.log", "*.log"], "match": "in (\\S+)s", "as": "duration"}],
		"unordered": [{"file": "a.json", "at": "$.times"}, {"file": "e.jsonl"}]}`))
}

func TestBindChecksAnInventory(t *testing.T) {
	p, err := policy.Parse("p.json", []byte(`{"schema": "recheck.policy/v1",
		"vary": [{"file": "runs/*", "at": "$.t", "as": "duration"}]}`))
	if err != nil {
		t.Fatal(err)
	}
	if err := p.Bind([]string{"runs/1.json"}); err != nil {
		t.Error(err)
	}
	for name, want := range map[string]string{"runs/x/1.json": "p.json:2: vary[0].file", "runs/1.log": `"at" is for JSON`} {
		if err := p.Bind([]string{name}); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: got %v, want %s", name, err, want)
		}
	}
}

func TestFormatOf(t *testing.T) {
	p := &policy.Policy{
		Formats: map[string]policy.Format{"raw/**": policy.Bytes, "raw/x.json": policy.JSONNaN},
		Vary:    []policy.Vary{{Place: policy.Place{File: []string{"t.*"}, Column: []string{"c"}}}},
	}
	for name, want := range map[string]policy.Format{
		"a.json.gz": policy.JSON, "a.ndjson.zst": policy.JSONL, "a.ipynb": policy.Notebook, "a.npy": policy.Bytes,
		"@a.json": policy.Bytes, "@a//b.json": policy.JSON, "raw/y.json": policy.Bytes, "raw/x.json": policy.JSONNaN,
		"t.tsv": policy.CSV, "u.csv": policy.Bytes, "a.json.gz.gz": policy.Bytes,
	} {
		if got, err := p.FormatOf(name); got != want || err != nil {
			t.Errorf("%s is %s (%v), want %s", name, got, err, want)
		}
	}
}

func TestUnmarshalIsAsStrictAsParse(t *testing.T) {
	var p policy.Policy
	err := json.Unmarshal([]byte(`{"schema": "recheck.policy/v1", "Files": ["a"]}`), &p)
	if err == nil || !strings.Contains(err.Error(), `did you mean "files"?`) {
		t.Errorf("got %v", err)
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(everything(f)))
	for line := range strings.Lines(strings.TrimSpace(refusals)) {
		rest, _, _ := strings.Cut(line, "  =>  ")
		f.Add([]byte(header + rest + "}"))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		p, err := policy.Parse("p.json", saved)
		if err != nil {
			if !strings.HasPrefix(err.Error(), "p.json") {
				t.Fatalf("the error does not name the file: %v", err)
			}
			return
		}
		tidy, err := p.MarshalJSON()
		if err != nil {
			t.Fatalf("what was read cannot be written: %v", err)
		}
		if again := rewritten(t, tidy); again != string(tidy) {
			t.Fatalf("written as\n%s\nand then as\n%s", tidy, again)
		}
	})
}
