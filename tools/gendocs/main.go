// Command gendocs writes the manual pages and shell completions that packages ship.
// It is apart from recheck so that the binary does not carry a Markdown renderer.
//
// Usage:
//
//	go run ./tools/gendocs DIR
//
// SOURCE_DATE_EPOCH dates the pages, which makes them reproducible.
package main

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/cobra/doc"
	"github.com/spf13/pflag"

	"github.com/recheck/recheck/internal/cli"
	"github.com/recheck/recheck/internal/report"
)

func main() {
	if len(os.Args) != 2 {
		fmt.Fprintln(os.Stderr, "usage: gendocs DIR")
		os.Exit(2)
	}
	if err := generate(os.Args[1]); err != nil {
		fmt.Fprintln(os.Stderr, "gendocs:", err)
		os.Exit(1)
	}
}

func generate(dir string) error {
	root := cli.NewRoot(report.NewConsole(io.Discard, io.Discard))
	root.DisableAutoGenTag = true
	completion := func(name string) string { return filepath.Join(dir, "completions", name) }
	return errors.Join(
		save(completion("recheck.bash"), func(w io.Writer) error { return root.GenBashCompletionV2(w, true) }),
		save(completion("recheck.fish"), func(w io.Writer) error { return root.GenFishCompletion(w, true) }),
		save(completion("recheck.ps1"), root.GenPowerShellCompletionWithDesc),
		save(completion("_recheck"), root.GenZshCompletion),
		savePages(filepath.Join(dir, "man"), root),
	)
}

func savePages(dir string, cmd *cobra.Command) error {
	// Help is plain text, but a page is made from Markdown.
	cmd.Long = strings.NewReplacer("*", `\*`, "_", `\_`, "<", `\<`).Replace(cmd.Long)
	cmd.Flags().VisitAll(showPlaceholder)
	name := strings.ReplaceAll(cmd.CommandPath(), " ", "-") + ".1.gz"
	err := save(filepath.Join(dir, name), func(w io.Writer) error {
		packed := gzip.NewWriter(w)
		return errors.Join(doc.GenMan(cmd, &doc.GenManHeader{Source: "recheck", Manual: "recheck manual"}, packed), packed.Close())
	})
	for _, child := range cmd.Commands() {
		if child.IsAvailableCommand() {
			err = errors.Join(err, savePages(dir, child))
		}
	}
	return err
}

// showPlaceholder gives --html=FILE, where a page would give an empty default as --html=.
func showPlaceholder(flag *pflag.Flag) {
	if flag.DefValue == "" || flag.DefValue == "[]" {
		placeholder, _ := pflag.UnquoteUsage(flag)
		flag.DefValue = strings.ToUpper(placeholder)
	}
}

func save(path string, write func(io.Writer) error) error {
	var content bytes.Buffer
	if err := errors.Join(write(&content), os.MkdirAll(filepath.Dir(path), 0o755)); err != nil {
		return err
	}
	return os.WriteFile(path, content.Bytes(), 0o644)
}
