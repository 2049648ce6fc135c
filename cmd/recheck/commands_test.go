package main

import (
	"bytes"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/recheck/recheck/internal/rule/selector"
	"github.com/recheck/recheck/internal/testutil/testneed"
	"github.com/recheck/recheck/internal/text/document"
)

func init() {
	scriptCommands["exits"] = exitsCommand
	scriptCommands["commit"] = commitCommand
	scriptCommands["claims"] = claimsCommand
	scriptCommands["sha256"] = sha256Command
	scriptCommands["jsonis"] = jsonisCommand
	scriptCommands["await"] = awaitCommand
	scriptCommands["need"] = needCommand
}

func usage(ts *testscript.TestScript, wrong bool, text string) {
	if wrong {
		ts.Fatalf("usage: %s", text)
	}
}

// exitsCommand is exec for a program that must end with one exit code.
func exitsCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) < 2, "exits CODE PROGRAM [ARG...]")
	code := 0
	err := ts.Exec(args[1], args[2:]...)
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		code, err = exit.ExitCode(), nil
	}
	ts.Check(err)
	if strconv.Itoa(code) != args[0] {
		ts.Fatalf("exit code %d, want %s", code, args[0])
	}
}

// commitCommand commits all of a folder, as a new repository if need be, and sets $COMMIT.
func commitCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "commit DIR")
	git := func(words ...string) {
		ts.Check(ts.Exec("git", append([]string{"-C", ts.MkAbs(args[0])}, words...)...))
	}
	git("init", "--quiet", "--initial-branch=main")
	git("add", "--all")
	git("commit", "--quiet", "--allow-empty", "--message=change")
	git("rev-parse", "HEAD")
	ts.Setenv("COMMIT", strings.TrimSpace(ts.ReadFile("stdout")))
}

var scenarioVariable = regexp.MustCompile(`\$\{\w+\}`)

// claimsCommand completes the manifests in a folder, so that a scenario gives only the
// fields that it is about. It also fills in ${VARIABLE}.
func claimsCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "claims DIR")
	paths, err := filepath.Glob(filepath.Join(ts.MkAbs(args[0]), "*.json"))
	ts.Check(err)
	for _, path := range paths {
		text := scenarioVariable.ReplaceAllStringFunc(ts.ReadFile(path), func(variable string) string {
			quoted, _ := json.Marshal(ts.Getenv(strings.Trim(variable, "${}")))
			return string(quoted[1 : len(quoted)-1])
		})
		var fields map[string]json.RawMessage
		ts.Check(json.Unmarshal(fmt.Appendf(nil, `{
			"schema": "recheck.claim/v1", "id": %q, "claim": {"text": "The claim.", "where": "README"},
			"level": "recomputation", "repository": ".", "commit": "HEAD", "expect": {"exit_code": 0},
			"needs": {"hardware": "cpu", "seconds": 1}, "covers": "The sum.", "does_not_cover": "The data."
		}`, strings.TrimSuffix(filepath.Base(path), ".json")), &fields))
		if err := json.Unmarshal([]byte(text), &fields); err != nil {
			ts.Fatalf("%s: %v", path, err)
		}
		var whole bytes.Buffer
		encoder := json.NewEncoder(&whole)
		encoder.SetEscapeHTML(false)
		encoder.SetIndent("", "  ")
		ts.Check(encoder.Encode(fields))
		ts.Check(os.WriteFile(path, whole.Bytes(), 0o644))
	}
}

func sha256Command(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "sha256 VARIABLE FILE")
	ts.Setenv(args[0], fmt.Sprintf("%x", sha256.Sum256([]byte(ts.ReadFile(args[1])))))
}

// jsonisCommand asserts that one value, a string's text or else its JSON, wholly matches a pattern.
func jsonisCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 3, "jsonis FILE SELECTOR PATTERN")
	doc, err := document.Parse(args[0], []byte(ts.ReadFile(args[0])))
	ts.Check(err)
	path, err := selector.Parse(args[1])
	ts.Check(err)
	values := path.Select(doc.Root())
	if len(values) != 1 {
		ts.Fatalf("%s selects %d values in\n%s", args[1], len(values), doc.Text)
	}
	seen := string(values[0].Raw())
	if values[0].Kind() == '"' {
		seen = values[0].Text()
	}
	if !regexp.MustCompile(`(?s)^(?:` + args[2] + `)$`).MatchString(seen) {
		ts.Fatalf("%s is %q, want %q", args[1], seen, args[2])
	}
}

// awaitCommand waits until a file matches a glob, or with ! until none does.
func awaitCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, len(args) != 1, "[!] await GLOB")
	for deadline := time.Now().Add(2 * time.Minute); time.Now().Before(deadline); time.Sleep(10 * time.Millisecond) {
		matches, err := filepath.Glob(ts.MkAbs(args[0]))
		ts.Check(err)
		if (len(matches) == 0) == negated {
			return
		}
	}
	ts.Fatalf("gave up waiting for %s", args[0])
}

// needCommand goes before a scenario's "[!exec:PROGRAM] skip", and makes that skip a failure in CI.
func needCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "need PROGRAM")
	if _, err := exec.LookPath(args[0]); err != nil && testneed.Required() {
		ts.Fatalf("%v", err)
	}
}
