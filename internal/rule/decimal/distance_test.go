package decimal

import (
	"math"
	"math/big"
	"math/rand/v2"
	"strconv"
	"testing"
)

func randomDigits(random *rand.Rand, n int) string {
	text := make([]byte, n)
	for i := range text {
		text[i] = "0123456789000999"[random.IntN(16)]
	}
	return string(text)
}

// Numbers that share their first digits nearly cancel, which is where floats go wrong.
func TestDistanceIsRightTo14Digits(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	pick := func(texts ...string) string { return texts[random.IntN(len(texts))] }
	for range 20_000 {
		start := pick("", "-") + pick("0", "1", "9", "123", "18446744073") + "." + randomDigits(random, 1+random.IntN(20))
		exponent := pick("", "", "e-5", "E+12", "e-200")
		texts := [2]string{start + randomDigits(random, random.IntN(4)) + exponent, start + randomDigits(random, random.IntN(4)) + exponent}
		if random.IntN(5) == 0 {
			texts[random.IntN(2)] = pick("0", "-0.0", "1", "10", "0.001", "-1.5e30", "9999999999999999999", "+.5", "1e-19")
		}
		r, _ := new(big.Rat).SetString(texts[0])
		c, _ := new(big.Rat).SetString(texts[1])
		wantSize, _ := new(big.Rat).Abs(r).Float64()
		wantDistance, _ := c.Abs(c.Sub(c, r)).Float64()
		distance, size := Distance([]byte(texts[0]), []byte(texts[1]))
		if !(math.Abs(distance-wantDistance) <= 1e-14*wantDistance && math.Abs(size-wantSize) <= 1e-14*wantSize) {
			t.Fatalf("%s: got %g and %g, want %g and %g", texts, distance, size, wantDistance, wantSize)
		}
		alone, size1 := ScanShort([]byte(texts[0]))
		if inRow, size2 := ScanShort([]byte(texts[0] + ",1.5,12345678901234567890.5")); size1 != size2 || size1 > 0 && inRow != alone {
			t.Fatalf("%s is %v alone, and %v in a row", texts[0], alone, inRow)
		}
		tolerance, _ := NewTolerance(strconv.FormatFloat(wantDistance, 'e', random.IntN(20), 64), "")
		if got := tolerance.Admits([]byte(texts[0]), []byte(texts[1])); got != tolerance.admitsExactly([]byte(texts[0]), []byte(texts[1])) {
			t.Fatalf("%s: floats say %v at abs %g, and exact arithmetic does not", texts, got, tolerance.absFloat)
		}
	}
}

func TestScanShortStopsAtTheNumbersEnd(t *testing.T) {
	for text, want := range map[string]int{
		"1.25,3.5,4.5,5.5": 4, "-0.12345678:9": 11, "0.1234567/89": 9, "1e5x": 3, "0.00001234567890123456789,": 25, "1.5\xfa\xfa34567890": 3,
		"1.": 0, ".5": 0, "+1": 0, "01": 0, "1e": 0, "1e400": 0, "1.2345678901234567890": 0, "": 0, "-": 0,
	} {
		if _, got := ScanShort([]byte(text)); got != want {
			t.Errorf("%q: got %d, want %d", text, got, want)
		}
	}
}
