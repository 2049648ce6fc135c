package runner

import (
	"cmp"
	"slices"
)

// Shard returns, in their order, the claims of shard index (from 1) of count.
// The longest claim goes first, each to the shard with the least work, so the
// shards depend only on the ids and needs.seconds.
func Shard(claims []*Claim, index, count int) []*Claim {
	type shard struct {
		seconds float64
		claims  int
	}
	longestFirst := slices.SortedFunc(slices.Values(claims), func(a, b *Claim) int {
		return cmp.Or(cmp.Compare(b.Needs.Seconds, a.Needs.Seconds), cmp.Compare(a.ID, b.ID))
	})
	shards := make([]shard, min(count, len(claims)))
	home := map[*Claim]int{}
	for _, c := range longestFirst {
		least := 0
		for i, s := range shards {
			if cmp.Or(cmp.Compare(s.seconds, shards[least].seconds), cmp.Compare(s.claims, shards[least].claims)) < 0 {
				least = i
			}
		}
		shards[least].seconds += c.Needs.Seconds
		shards[least].claims++
		home[c] = least + 1
	}
	return slices.DeleteFunc(slices.Clone(claims), func(c *Claim) bool { return home[c] != index })
}
