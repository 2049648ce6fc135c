package claim_test

import (
	"encoding/json"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

const minimal = `{
  "schema": "recheck.claim/v1",
  "id": "sum",
  "claim": {"text": "The total is 6.", "where": "README.md"},
  "level": "recomputation",
  "repository": "https://example.org/sum",
  "commit": "abcdefabcdefabcdefabcdefabcdefabcdefabcd",
  "command": ["sh", "sum.sh"],
  "expect": {"exit_code": 0},
  "control": {
    "description": "Change a number.",
    "mutate": {"file": "data.txt", "find": "2", "replace": "5"},
    "expect": {"exit_code": 1}
  },
  "needs": {"hardware": "cpu", "seconds": 1},
  "covers": "The sum.",
  "does_not_cover": "The data."
}`

const (
	flywheel = `"schema": "flywheel.recheck/v1", "access": "A1", "expertise": "E1", "anchor": "plural", "ci": true`
	digest   = `"00112233445566778899aabbccddeeff00112233445566778899aabbccddeeff"`
	replay   = `"replay": {"policy": "p.json", "reference": {"tree": "ref.tar.gz//out"}, "candidate": {"tree": "{work}/out", "with": {"log": "{stdout}"}}}`
)

// changed returns the minimal manifest with other top-level fields.
func changed(t testing.TB, fields string) []byte {
	t.Helper()
	var merged map[string]json.RawMessage
	for _, text := range []string{minimal, "{" + fields + "}"} {
		if err := json.Unmarshal([]byte(text), &merged); err != nil {
			t.Fatalf("%s: %v", text, err)
		}
	}
	saved, err := json.Marshal(merged)
	if err != nil {
		t.Fatal(err)
	}
	return saved
}

func parse(t *testing.T, saved []byte) *claim.Manifest {
	t.Helper()
	m, err := claim.Parse("recheck/sum.json", saved)
	if err != nil {
		t.Fatal(err)
	}
	return m
}

func TestDefaults(t *testing.T) {
	m := parse(t, []byte(minimal))
	if got := []string{m.Cwd, m.Access, m.Expertise, m.Anchor}; strings.Join(got, " ") != "checkout A0 E0 self" || !m.CI {
		t.Errorf("got %v and ci %v", got, m.CI)
	}
}

func TestTimeout(t *testing.T) {
	for fields, want := range map[string]time.Duration{
		`"needs": {"hardware": "cpu", "seconds": 12}`:   120 * time.Second,
		`"needs": {"hardware": "cpu", "seconds": 30.5}`: 305 * time.Second,
		`"timeout_seconds": 2`:                          2 * time.Second,
		flywheel + `, "timeout_seconds": 2`:             120 * time.Second,
	} {
		if got := parse(t, changed(t, fields)).Timeout; got != want {
			t.Errorf("%s: timeout %v, want %v", fields, got, want)
		}
	}
}

func TestReadsAsPeopleSave(t *testing.T) {
	want := parse(t, []byte(minimal))
	for name, saved := range map[string]string{
		"byte-order mark": "\uFEFF" + minimal,
		"UTF-16":          utf16test.Windows(minimal),
		"CRLF":            strings.ReplaceAll(minimal, "\n", "\r\n"),
		"upper-case hex":  strings.ReplaceAll(minimal, "abcd", "ABCD"),
	} {
		if got := parse(t, []byte(saved)); !reflect.DeepEqual(got, want) {
			t.Errorf("%s: got %+v", name, got)
		}
	}
}

func TestAccepts(t *testing.T) {
	for _, fields := range []string{
		`"$schema": "x", "notes": ["any", {"thing": 1}]`,
		`"repository": ".", "commit": "HEAD"`,
		`"repository": "git@example.org:team/sum.git"`,
		`"repository": "ssh://git@example.org:2222/sum"`,
		`"control": null, ` + replay,
		`"inputs": [{"path": "a.tar.gz//in", "unpack_to": "in"}]`,
		`"pins": [{"path": "a.tar.gz//in", "listed_in": {"file": "r.json", "at": "$.files", "prefix": "in/"}}]`,
		flywheel + `, "setup_note": "text", "needs": {"hardware": "cpu", "seconds": 1, "note": "text"}`,
	} {
		if _, err := claim.Parse("sum.json", changed(t, fields)); err != nil {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

var rejections = map[string]string{
	`"schema": "recheck.claim/v2"`:         `schema: must be one of recheck.claim/v1, flywheel.recheck/v1`,
	`"schema": "flywheel.recheck/v1"`:      `access: is missing`,
	`"id": "other"`:                        `id: "other" must equal the file's name, "sum"`,
	`"covers": " "`:                        `covers: must not be empty`,
	`"covrs": "x"`:                         `unknown key "covrs"; did you mean "covers"?`,
	`"commit": "abcdef"`:                   `commit: must be 40 hex digits`,
	`"commit": "HEAD"`:                     `"HEAD" needs "repository": "."`,
	`"repository": "http://example.org/a"`: `is not an https or ssh Git URL`,
	`"repository": "/srv/sum"`:             `is not an https or ssh Git URL`,
	`"repository": "file://host/sum"`:      `is not an https or ssh Git URL`,
	`"repository": "ext::sh"`:              `is not an https or ssh Git URL`,
	`"repository": "ssh://-oOption/a"`:     `is not an https or ssh Git URL`,
	flywheel + `, "repository": "."`:       `"." is not an https URL`,
	`"command": []`:                        `command: must name a program`,
	`"command": ["a\u0000"]`:               `command[0]: holds a NUL`,
	`"setup": ["make", "all"]`:             `setup[0]: must be a list of arguments`,
	`"expect": {}`:                         `expect.exit_code: is missing`,
	`"expect": {"exit_code": false}`:       `must be a whole number, not false`,
	`"ci": false`:                          `ci_skip_reason: is missing`,
	`"control": null`:                      `control: is missing: a claim needs a control`,
	`"control": null, "controls": []`:      `control: is missing`,
	`"controls": []`:                       `give only one of them`,
	`"timeout_seconds": 0`:                 `timeout_seconds: must be above 0`,
	`"env": {"A=B": "c"}`:                  `is not a variable's name`,
	`"env": {"A": 1}`:                      `env.A: must be a string, not 1`,
	`"pins": [{"path": "a"}]`:              `needs exactly one of sha256, same_as and listed_in`,

	`"expect": {"exit_code": 0, "stdout_contains": [""]}`:                            `empty text is found everywhere`,
	`"expect": {"exit_code": 0, "stdout_anchored": ["\n"]}`:                          `must hold more than line breaks`,
	flywheel + `, "expect": {"exit_code": 0, "stdout_anchored": ["a"]}`:              `unknown key "stdout_anchored"`,
	`"expect": {"exit_code": 0, "stdout_contains": "a"}`:                             `must be a list, not "a"`,
	`"expect": {"exit_code": 0, "replay": "DRIFT"}`:                                  `unknown key "replay"`,
	flywheel + `, "expect": {"exit_code": 0, "stderr_contains": ["a"]}`:              `unknown key "stderr_contains"`,
	flywheel + `, "control": {"description": "d", "mutation": {}}`:                   `unknown key "mutation"`,
	flywheel + `, "control": {"mutate": {"count": 2}}`:                               `control.mutate.count: unknown key`,
	`"control": {"expect": {"replay": "DRIFT"}}`:                                     `needs a claim with a replay`,
	`"control": {"mutate": {"file": "a.zip//b"}}`:                                    `reaches into an archive`,
	`"needs": {"hardware": "cpu", "seconds": 1e99}`:                                  `needs.seconds: must be from 0 to`,
	`"needs": {"hardware": "cpu", "seconds": 1, "python": "new"}`:                    `is not a version requirement`,
	`"needs": {"hardware": "cpu", "seconds": 1, "network": ["https://example.org"]}`: `is not a host name`,
	`"inputs": [{"url": "http://example.org/a", "sha256": "ab", "save_as": "a"}]`:    `is not an https URL`,
	`"inputs": [{"save_as": "../a"}]`:                                                `does not stay inside {inputs}`,
	`"inputs": [{"save_as": "a"}, {"save_as": "a"}]`:                                 `an earlier input is also saved as "a"`,
	`"pins": [{"path": "a", "same_as": "{checkout}/./a"}]`:                           `could never fail`,
	`"pins": [{"path": "{work}/a", "sha256": ` + digest + `}]`:                       `does not stay inside {checkout}, {inputs} or {repo}`,
	`"pins": [{"path": "a", "listed_in": {"file": "r", "at": "$..x"}}]`:              `pins[0].listed_in.at: `,
	strings.Replace(replay, "ref.tar.gz//out", "{work}/ref", 1):                      `replay.reference.tree: "{work}/ref" does not stay inside {checkout} or {inputs}`,
	strings.Replace(replay, "p.json", "{repo}/p.json", 1):                            `replay.policy: "{repo}/p.json" does not stay inside`,
}

func TestRejects(t *testing.T) {
	for fields, want := range rejections {
		if _, err := claim.Parse("sum.json", changed(t, fields)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s:\n got %v\nwant %s", fields, err, want)
		}
	}
}

func TestOneMistakeMakesOneProblem(t *testing.T) {
	for _, fields := range []string{`"timeout_seconds": -1`, `"timeout_seconds": 1e12`, `"timeout_seconds": "5"`, `"needs": 7`} {
		if _, err := claim.Parse("sum.json", changed(t, fields)); err == nil || strings.Contains(err.Error(), "\n") {
			t.Errorf("%s: %v", fields, err)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add([]byte(minimal))
	f.Add(changed(f, flywheel))
	for fields := range rejections {
		f.Add(changed(f, fields))
	}
	f.Fuzz(func(t *testing.T, saved []byte) {
		m, err := claim.Parse("sum.json", saved)
		if err != nil {
			if m != nil || !strings.HasPrefix(err.Error(), "sum.json") {
				t.Fatalf("the error must name the file, and come alone: %v", err)
			}
			return
		}
		canFail := len(m.Controls) > 0 || m.Replay != nil
		pinned := len(m.Commit) == 40 || len(m.Commit) == 64 || (m.Commit == "HEAD" && m.Repository == ".")
		if m.ID != "sum" || len(m.Command) == 0 || m.Timeout <= 0 || !canFail || !pinned {
			t.Fatalf("accepted %+v", m)
		}
	})
}
