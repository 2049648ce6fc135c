package cli

import (
	"fmt"

	"github.com/spf13/cobra"

	"github.com/recheck/recheck/internal/report"
	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/bytesize"
)

type cacheOptions struct {
	clear bool
}

func newCacheCommand(console *report.Console) *cobra.Command {
	var options cacheOptions
	cmd := &cobra.Command{
		Use:   "cache",
		Short: "Show or clear the cache of sources, checkouts, downloads and environments",
		Long: `Show where the cache is and what it holds.

RECHECK_CACHE names its folder. After a run it is trimmed to RECHECK_CACHE_LIMIT
(default ` + bytesize.Format(cache.DefaultLimit) + `), least recently used first. It never holds a verdict.`,
		Args: cobra.NoArgs,
		RunE: func(*cobra.Command, []string) error { return runCache(console, options) },
	}
	cmd.Flags().BoolVar(&options.clear, "clear", false, "the same as 'recheck cache clear'")
	cmd.AddCommand(&cobra.Command{
		Use:   "clear",
		Short: "Remove all that the cache holds, but for what a run is using",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return runCache(console, cacheOptions{clear: true}) },
	}, &cobra.Command{
		Use:   "show",
		Short: "Show where the cache is and what it holds",
		Args:  cobra.NoArgs,
		RunE:  func(*cobra.Command, []string) error { return runCache(console, cacheOptions{}) },
	})
	return cmd
}

func runCache(console *report.Console, options cacheOptions) error {
	dir, err := cache.DefaultDir()
	if err != nil {
		return err
	}
	c, err := cache.Open(dir)
	if err != nil {
		return err
	}
	if !options.clear {
		report.CacheUsage(console.Out, c)
		return nil
	}
	removed, inUse, err := c.Clear()
	report.CacheCleared(console.Out, c, removed, inUse)
	if err != nil {
		return failed(fmt.Errorf("cannot clear all of the cache: %w", err))
	}
	return nil
}
