package cli

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/runner"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/document"
	"github.com/recheck/recheck/policy"
)

func newLintCommand(console *report.Console) *cobra.Command {
	return &cobra.Command{
		Use:   "lint [CLAIM or POLICY...]",
		Short: "Check manifests, policies and pins without running anything",
		Long: `Check the shape of manifests and policies. Where a claim's commit is at hand, also
check its pins, its policy and that its reference exists. Nothing is run or fetched.

` + claimsHelp + `

Exit 0: all is well. 1: a pin failed. 2: a file is malformed.`,
		RunE: func(cmd *cobra.Command, args []string) error {
			return runLint(cmd.Context(), console, args)
		},
	}
}

func runLint(ctx context.Context, console *report.Console, names []string) error {
	finder := new(runner.Finder)
	paths, malformed := finder.Paths(ctx, names)
	var failedPins error
	for _, path := range paths {
		warnings, err := lintFile(ctx, finder, path)
		for _, warning := range warnings {
			console.Warn(path + ": warning: " + warning)
		}
		switch {
		case err == nil:
			fmt.Fprintf(console.Out, "%s    %s\n", console.Style.Good("ok"), report.Line(path))
		case errors.As(err, new(*runner.PinsError)):
			failedPins = errors.Join(failedPins, err)
		default:
			malformed = errors.Join(malformed, err)
		}
	}
	if malformed != nil || failedPins == nil {
		return errors.Join(malformed, failedPins)
	}
	return failed(failedPins)
}

func lintFile(ctx context.Context, finder *runner.Finder, path string) (warnings []string, err error) {
	if isPolicy(path) {
		_, err := policy.Load(path)
		return nil, err
	}
	c, err := finder.Load(ctx, path)
	if err != nil {
		return nil, err
	}
	quotes := slices.ContainsFunc(c.Results, func(r claim.Result) bool { return r.Stated != nil })
	if len(c.Pins) == 0 && c.Replay == nil && !quotes {
		return c.Warnings, nil
	}
	store, err := openCache()
	if err != nil {
		return c.Warnings, err
	}
	notes, err := runner.Lint(ctx, store, c)
	if err != nil {
		err = fmt.Errorf("%s: %w", path, err)
	}
	return append(c.Warnings, notes...), err
}

func isPolicy(path string) bool { return strings.HasPrefix(schemaOf(path), "recheck.policy") }

// schemaOf looks only at the schema's name. The file's own reader reports what is wrong with it.
func schemaOf(path string) string {
	saved, err := document.ReadFile(path)
	if err != nil {
		return ""
	}
	doc, err := document.Parse(path, saved)
	if err != nil {
		return ""
	}
	return doc.Root().Get("schema").Text()
}

func openCache() (*cache.Cache, error) {
	dir, err := cache.DefaultDir()
	if err != nil {
		return nil, err
	}
	return cache.Open(dir)
}
