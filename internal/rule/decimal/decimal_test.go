package decimal

import (
	"fmt"
	"math/big"
	"math/rand/v2"
	"testing"
)

func TestValid(t *testing.T) {
	for text, want := range map[string]bool{
		"1": true, "+1.": true, "-.5E-07": true, "007": true,
		"": false, ".": false, "-": false, "1e": false, "1e+": false, "nan": false, "inf": false, "1 0": false, "0x1": false, "1_0": false,
	} {
		if Valid([]byte(text)) != want {
			t.Errorf("Valid(%q) is not %t", text, want)
		}
	}
}

func TestAgainstRationals(t *testing.T) {
	rng := rand.New(rand.NewPCG(1, 2))
	number := func(sign string) (string, *big.Rat) {
		text := fmt.Sprintf("%s%d.%de%d", sign, rng.IntN(12), rng.IntN(11), []int{0, 0, 0, 1, -1, -17, 45, -200}[rng.IntN(8)])
		value, _ := new(big.Rat).SetString(text)
		return text, value
	}
	for range 20_000 {
		reference, r := number([]string{"", "-"}[rng.IntN(2)])
		candidate, c := number([]string{"", "-"}[rng.IntN(2)])
		abs, a := number("")
		rel, l := number("")
		if got, _ := new(big.Rat).SetString(string(AppendCanonical(nil, []byte(reference)))); got.Cmp(r) != 0 {
			t.Fatalf("%s became %s", reference, got)
		}
		if Equal([]byte(reference), []byte(candidate)) != (r.Cmp(c) == 0) {
			t.Fatalf("Equal(%s, %s) is wrong", reference, candidate)
		}
		tolerance, _ := NewTolerance(abs, rel)
		want := c.Abs(c.Sub(c, r)).Cmp(a.Add(a, l.Abs(l.Mul(l, r)))) <= 0
		if tolerance.Admits([]byte(reference), []byte(candidate)) != want {
			t.Fatalf("%s against %s, abs %s, rel %s: want %t", candidate, reference, abs, rel, want)
		}
	}
}

func TestToleranceAtItsEdge(t *testing.T) {
	for _, c := range []struct {
		reference, candidate, abs, rel string
		want                           bool
		deviation                      string
	}{
		{"0.1", "0.4", "0.3", "", true, "0.3"},
		{"0.1", "0.400000000000000000000001", "0.3", "", false, "0.3"},
		{"100", "101", "", "0.01", true, "1"},
		{"-1e-999999999", "1", "1", "", false, "1"},
		{"1e-999999999", "1", "1", "", true, "1"},
		{"1e999999999", "1.1e999999999", "1", "0.1", true, "1e999999998"},
		{"1e999999999", "1", "1", "0.5", false, "1e999999999"},
		{"0", "1e-400", "0", "", false, "1e-400"},
	} {
		tolerance, _ := NewTolerance(c.abs, c.rel)
		var deviation Deviation
		deviation.Add([]byte(c.reference), []byte(c.candidate))
		if got := tolerance.Admits([]byte(c.reference), []byte(c.candidate)); got != c.want || deviation.String() != c.deviation {
			t.Errorf("%+v: got %t, %s", c, got, deviation.String())
		}
	}
}
