package runner

import (
	"fmt"
	"slices"
	"testing"

	"pgregory.net/rapid"

	"github.com/recheck/recheck/claim"
)

func TestShardsPartitionAndBalance(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		var claims []*Claim
		longest := 0.0
		for i, seconds := range rapid.SliceOfN(rapid.IntRange(0, 50), 0, 12).Draw(t, "seconds") {
			claims = append(claims, &Claim{Manifest: &claim.Manifest{ID: fmt.Sprint(i), Needs: claim.Needs{Seconds: float64(seconds)}}})
			longest = max(longest, float64(seconds))
		}
		shuffled := rapid.Permutation(claims).Draw(t, "order")
		loads, homes := make([]float64, rapid.IntRange(1, 5).Draw(t, "count")), map[*Claim]int{}
		for i := range loads {
			again := Shard(shuffled, i+1, len(loads))
			for _, c := range Shard(claims, i+1, len(loads)) {
				loads[i] += c.Needs.Seconds
				homes[c]++
				if !slices.Contains(again, c) {
					t.Fatalf("the order of the claims moved %s", c.ID)
				}
			}
		}
		for _, c := range claims {
			if homes[c] != 1 {
				t.Fatalf("claim %s is in %d shards", c.ID, homes[c])
			}
		}
		if slices.Max(loads)-slices.Min(loads) > longest {
			t.Fatalf("the loads %v differ by more than the longest claim", loads)
		}
	})
}
