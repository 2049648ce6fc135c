package main

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/rogpeppe/go-internal/testscript"
)

func init() {
	scriptCommands["conforms"] = conformsCommand
	scriptCommands["signers"] = signersCommand
	scriptCommands["rewrite"] = rewriteCommand
	scriptCommands["obeyed"] = obeyedCommand
}

// conformsCommand validates files against one of the project's schemas.
func conformsCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) < 2, "conforms SCHEMA FILE...")
	validate := exec.Command("go", "run", "../../internal/testutil/conforms", filepath.Join("..", "..", "schemas", args[0]+".schema.json"))
	for _, file := range args[1:] {
		validate.Args = append(validate.Args, ts.MkAbs(file))
	}
	if output, err := validate.CombinedOutput(); err != nil {
		ts.Fatalf("%v: %s", err, output)
	}
}

// signersCommand writes the file "signers", with a line for each pair of arguments.
func signersCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args)%2 != 0, "signers [PRINCIPALS KEY]...")
	var text strings.Builder
	for i := 0; i < len(args); i += 2 {
		text.WriteString(args[i] + " " + ts.ReadFile(args[i+1]+".pub"))
	}
	ts.Check(os.WriteFile(ts.MkAbs("signers"), []byte(text.String()), 0o644))
}

// rewriteCommand replaces text in a file. \r and \n stand for those characters.
func rewriteCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 3, "rewrite FILE OLD NEW")
	unescape := strings.NewReplacer(`\r`, "\r", `\n`, "\n").Replace
	text := ts.ReadFile(args[0])
	if !strings.Contains(text, unescape(args[1])) {
		ts.Fatalf("%s lacks %q", args[0], args[1])
	}
	ts.Check(os.WriteFile(ts.MkAbs(args[0]), []byte(strings.ReplaceAll(text, unescape(args[1]), unescape(args[2]))), 0o644))
}

// obeyedCommand reads a log as the Actions runner does, and asserts that the
// commands that would be obeyed, one on each line, wholly match a pattern.
func obeyedCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "obeyed LOG PATTERN")
	var obeyed []string
	resume := ""
	for line := range strings.FieldsFuncSeq(ts.ReadFile(args[0]), func(r rune) bool { return r == '\n' || r == '\r' }) {
		line = strings.TrimSpace(line)
		switch token, stops := strings.CutPrefix(line, "::stop-commands::"); {
		case resume != "":
			if line == resume {
				resume = ""
			}
		case stops:
			resume = "::" + token + "::"
		case strings.HasPrefix(line, "::") || strings.Contains(line, "##["):
			obeyed = append(obeyed, line)
		}
	}
	if got := strings.Join(obeyed, "\n"); resume != "" || !regexp.MustCompile(`^(?:`+args[1]+`)$`).MatchString(got) {
		ts.Fatalf("obeyed %q, want %q; commands left stopped: %v", got, args[1], resume != "")
	}
}
