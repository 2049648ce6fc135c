package report

import (
	"fmt"
	"io"

	"github.com/recheck/recheck/internal/store/cache"
	"github.com/recheck/recheck/internal/text/bytesize"
	"github.com/recheck/recheck/internal/text/plural"
)

// CacheUsage prints where the cache is and what it holds.
func CacheUsage(w io.Writer, c *cache.Cache) {
	fmt.Fprintln(w, Line(c.Dir()))
	usage := c.Usage()
	var total cache.Amount
	for _, kind := range []cache.Kind{cache.Sources, cache.Checkouts, cache.Downloads, cache.Environments} {
		amount := usage[kind]
		fmt.Fprintf(w, "  %-12s %5d %10s\n", kind, amount.Entries, bytesize.Format(amount.Bytes))
		total.Entries += amount.Entries
		total.Bytes += amount.Bytes
	}
	fmt.Fprintf(w, "  %-12s %5d %10s (limit %s)\n", "total", total.Entries, bytesize.Format(total.Bytes), bytesize.Format(c.Limit()))
}

// CacheCleared prints what clearing the cache removed and what it had to keep.
func CacheCleared(w io.Writer, c *cache.Cache, removed, inUse cache.Amount) {
	fmt.Fprintf(w, "removed %s (%s) from %s\n", plural.Count(removed.Entries, "item"), bytesize.Format(removed.Bytes), Line(c.Dir()))
	if inUse.Entries > 0 {
		fmt.Fprintf(w, "kept %s (%s) that a run is using\n", plural.Count(inUse.Entries, "item"), bytesize.Format(inUse.Bytes))
	}
}
