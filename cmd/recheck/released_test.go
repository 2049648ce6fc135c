package main

// These tests hold today's recheck to what a release promised. testdata/released/COMMIT
// has what that release wrote and offered. Nothing in such a folder is ever edited.

import (
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/recheck/recheck/internal/cli"
	"github.com/recheck/recheck/internal/files/tree"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/text/document"
)

var released = filepath.Join("testdata", "released")

func init() {
	scriptCommands["released"] = releasedCommand
	scriptCommands["keeps"] = keepsCommand
}

// releasedCommand copies a release's files into the folder "old", and unpacks its cache.
func releasedCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 1, "released COMMIT")
	ts.Check(os.CopyFS(ts.MkAbs("old"), os.DirFS(filepath.Join(released, args[0]))))
	ts.Check(tree.Unpack(context.Background(), ts.MkAbs("old/cache.tar.gz"), "cache", ts.Getenv("RECHECK_CACHE"), tree.Limits{}))
}

// keepsCommand asserts that a new JSON file has every key of an old one, with a value of the same type.
func keepsCommand(ts *testscript.TestScript, negated bool, args []string) {
	usage(ts, negated || len(args) != 2, "keeps OLD NEW")
	var keys [2][]string
	for i, name := range args {
		doc, err := document.Parse(name, []byte(ts.ReadFile(name)))
		ts.Check(err)
		keys[i] = typedKeys("$", doc.Root())
	}
	if lost := lostLines(keys[0], keys[1]); len(lost) > 0 {
		ts.Fatalf("%s lacks %q", args[1], lost)
	}
}

// typedKeys lists the path and the type of a value, and of all values below it.
func typedKeys(path string, v document.Value) []string {
	keys := []string{fmt.Sprint(path, " ", strings.NewReplacer("true", "bool", "false", "bool").Replace(v.Kind().String()))}
	switch v.Kind() {
	case '{':
		for _, member := range v.Members() {
			keys = append(keys, typedKeys(path+"."+member.Key(), member)...)
		}
	case '[':
		for _, item := range v.List() {
			keys = append(keys, typedKeys(path+"[*]", item)...)
		}
	}
	return keys
}

func lostLines(old, current []string) []string {
	return slices.DeleteFunc(slices.Clone(old), func(line string) bool { return slices.Contains(current, line) })
}

// holdListing fails for each line of any release's listing that the current one lacks.
func holdListing(t *testing.T, name string, current []string) {
	t.Helper()
	listings, err := filepath.Glob(filepath.Join(released, "*", name))
	if err != nil || len(listings) == 0 {
		t.Fatalf("no release has a %s: %v", name, err)
	}
	for _, listing := range listings {
		text, err := os.ReadFile(listing)
		if err != nil {
			t.Fatal(err)
		}
		for _, line := range lostLines(strings.Split(strings.TrimSpace(string(text)), "\n"), current) {
			t.Errorf("%s has this, which is now gone or changed: %s", listing, line)
		}
	}
}

func TestReleasedCommandsAndFlagsRemain(t *testing.T) {
	var lines []string
	var list func(*cobra.Command)
	list = func(cmd *cobra.Command) {
		lines = append(lines, cmd.CommandPath())
		cmd.LocalFlags().VisitAll(func(f *pflag.Flag) {
			lines = append(lines, fmt.Sprintf("%s --%s bare=%q default=%q", cmd.CommandPath(), f.Name, f.NoOptDefVal, f.DefValue))
			if f.Value.Type() == "stringArray" && f.DefValue == "[]" { // it takes all that a flag of one string took
				lines = append(lines, fmt.Sprintf(`%s --%s bare=%q default=""`, cmd.CommandPath(), f.Name, f.NoOptDefVal))
			}
			if f.Shorthand != "" {
				lines = append(lines, fmt.Sprintf("%s -%s is --%s", cmd.CommandPath(), f.Shorthand, f.Name))
			}
		})
		for _, sub := range cmd.Commands() {
			list(sub)
		}
	}
	list(cli.NewRoot(report.NewConsole(io.Discard, io.Discard)))
	holdListing(t, "flags.txt", lines)
}

// The schemas describe every key, also those that no stored report happens to hold.
func TestReleasedJSONKeysRemain(t *testing.T) {
	var lines []string
	var list func(path string, v document.Value)
	list = func(path string, v document.Value) {
		switch v.Kind() {
		case '{':
			for _, member := range v.Members() {
				if strings.HasSuffix(path, "/properties") {
					lines = append(lines, path+"/"+member.Key())
				}
				list(path+"/"+member.Key(), member)
			}
		case '[':
			for _, item := range v.List() {
				list(path, item)
			}
		}
	}
	for _, name := range []string{"manifest", "policy", "run-report", "comparison-report", "receipt", "review"} {
		text, err := os.ReadFile(filepath.Join("..", "..", "schemas", name+".schema.json"))
		if err != nil {
			t.Fatal(err)
		}
		doc, err := document.Parse(name, text)
		if err != nil {
			t.Fatal(err)
		}
		list(name, doc.Root())
	}
	holdListing(t, "keys.txt", lines)
}
