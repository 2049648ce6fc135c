package controls

import (
	"flag"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/comparison/engine"
)

var mixes = flag.Int("mixes", 90, "how many random policies to try")

// Rules interfere with each other in many ways. However they are mixed, a
// policy that the reference meets must not come out as Unproven.
func TestAnyMixOfRulesIsProven(t *testing.T) {
	f := load(t, "mixed/pool")
	pool := strings.Split(strings.TrimSpace(f.texts["policy"]), "\n")
	valid := 0
	for seed := range *mixes {
		random := rand.New(rand.NewPCG(uint64(seed), 1))
		lists := map[string][]string{}
		// Neighbours in the pool touch the same values, so they are drawn together.
		near, spread := random.IntN(len(pool)), 8+random.IntN(len(pool))
		for _, offset := range random.Perm(spread)[:2+random.IntN(6)] {
			list, rule, _ := strings.Cut(pool[(near+offset)%len(pool)], " ")
			lists[list] = append(lists[list], rule)
		}
		rules := []string{`"formats": {"*.tgz": "tar", "*.npy": "npy", "*.csv": "csv"}`}
		for _, list := range slices.Sorted(maps.Keys(lists)) {
			rules = append(rules, fmt.Sprintf("%q: [%s]", list, strings.Join(lists[list], ",\n  ")))
		}
		f.texts["policy"] = strings.Join(rules, ",\n")
		report, err := f.runIfValid()
		if err != nil {
			continue
		}
		valid++
		if report.Verdict != engine.Match {
			t.Errorf("seed %d:\n%s\n%s", seed, f.texts["policy"], misbehaviours(report))
		}
	}
	if valid < *mixes/3 {
		t.Errorf("only %d of %d policies suited the fixture", valid, *mixes)
	}
}
