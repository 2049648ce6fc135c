//go:build unix

package main

import (
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"
)

// TestRecipes makes the files of each recipe in the manual, and types its commands.
func TestRecipes(t *testing.T) {
	t.Parallel()
	page, err := os.ReadFile("../../docs/guides/recipes.md")
	if err != nil {
		t.Fatal(err)
	}
	var (
		needs    = regexp.MustCompile(`(?m)^Needs ([^.]*)\.`)
		program  = regexp.MustCompile("`([^`]+)`")
		file     = regexp.MustCompile("(?s)\n`([^`\n]+)`:\n\n```\\w+\n(.*?)```")
		commands = regexp.MustCompile("(?s)```sh\n(.*?)```")
	)
	dir := t.TempDir()
	for _, recipe := range strings.Split(string(page), "\n## ")[1:] {
		var script strings.Builder
		for _, needed := range program.FindAllStringSubmatch(needs.FindString(recipe), -1) {
			fmt.Fprintf(&script, "need %s\n[!exec:%[1]s] skip 'needs %[1]s'\n", needed[1])
		}
		script.WriteString("cd project\nexec sh -e ../typed.sh\nstdout 'control failed as declared'\nstdout '^1 of 1 rechecks passed'\n")
		fmt.Fprintf(&script, "-- typed.sh --\n%s", commands.FindStringSubmatch(recipe)[1])
		for _, made := range file.FindAllStringSubmatch(recipe, -1) {
			fmt.Fprintf(&script, "-- project/%s --\n%s", made[1], made[2])
		}
		title, _, _ := strings.Cut(recipe, "\n")
		if err := os.WriteFile(filepath.Join(dir, strings.ReplaceAll(title, " ", "_")+".txtar"), []byte(script.String()), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	testscript.Run(t, scenarioParams(dir))
}
