package stats

import (
	"math/rand/v2"
	"slices"
	"testing"
	"time"
)

var sample = []int{2, 4, 9}

// work stands for a computation whose time depends on the machine.
func work() { time.Sleep(rand.N(80 * time.Millisecond)) }

func TestMax(t *testing.T) {
	t.Parallel()
	work()
	t.Logf("max = %d", slices.Max(sample))
}

func TestMin(t *testing.T) {
	t.Parallel()
	work()
	t.Logf("min = %d", slices.Min(sample))
}

func TestSorted(t *testing.T) {
	t.Parallel()
	work()
	if !slices.IsSorted(sample) {
		t.Error("the sample is not sorted")
	}
}
