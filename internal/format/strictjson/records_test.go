package strictjson

import (
	"errors"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
)

// Each ? stands for a scalar.
var recordLayouts = []string{
	`?`, `[?,?]`, `{"b":?,"a":?}`, `{}`, "\n  {\r\n\t\"a rather long key, with : and {\" : ? ,\"z\":[ ?, {\"a\":?,\"b\":[]} ] } ",
	`{"a":?}`, `{"a":?,"a":?}`, `{"a":{"k":?,"j":?},"` + strings.Repeat("k", longValue-60) + `":?}`,
	`{"a":[?,` + strings.Repeat("[],", longValue/3) + `?]}`, `{"\u0061":?,"é":?}`,
}

var (
	plainScalars = []string{`0`, `7`, `-12`, `1.5`, `-0.25`, `2.0`, `true`, `false`, `null`, `""`, `"a:b"`}
	otherScalars = []string{
		`-0`, `-0.0`, `-1.0`, `1.50`, `1e2`, `0.` + strings.Repeat("0", 60) + `1`, `01`, `-`, `1.`, `-.5`, `.5`, `tru`, `nulls`, `NaN`, `-Infinity`,
		`"\u0061"`, `"é"`, "\"\xff\"", "\"\n\"", `[]`, `{"a":1}`, ``, `1,"a":2`,
		`"` + strings.Repeat("x", longValue-2) + `"`, `"` + strings.Repeat("x", longValue-1) + `"`, `"` + strings.Repeat("x", longValue-12) + `"`,
	}
)

// records fills a layout n times. The scalar at index odd, if there is one, is other.
func records(random *rand.Rand, layout string, n, odd int, other string) []byte {
	text := []byte("[0,")
	for _, c := range []byte(strings.Repeat(layout+",", n)) {
		switch {
		case c != '?':
			text = append(text, c)
			continue
		case odd == 0:
			text = append(text, other...)
		default:
			text = append(text, plainScalars[random.IntN(len(plainScalars))]...)
		}
		odd--
	}
	return append(text, `"the last element"]`...)
}

// Stepping through a text uses no layout, so checkAllWays holds one against the other.
func TestRecordsAreReadAsOtherValuesAre(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for _, layout := range recordLayouts {
		for _, other := range otherScalars {
			for odd := range 6 {
				checkAllWays(t, records(random, layout, 5, odd, other))
			}
		}
		for range 300 {
			const bytes = "{}[],: \n\"\\a0-."
			text := records(random, layout, 4, -1, "")
			at := random.IntN(len(text))
			checkAllWays(t, slices.Replace(text, at, at+random.IntN(2), bytes[random.IntN(len(bytes))]))
		}
		checkAllWays(t, records(random, layout, 2*longPrefix/(len(layout)+2), -1, ""))
	}
}

func TestLikeRecordsTakeTheQuickWay(t *testing.T) {
	for _, layout := range recordLayouts[2:6] {
		text := records(rand.New(rand.NewPCG(1, 2)), layout, 50, -1, "")[len("[0,"):]
		var s Scanner
		s.ResetBytes(text, Options{})
		s.passRecords(&Form{}, true, 0, 4)
		if string(text[s.pos:]) != `"the last element"]` {
			t.Errorf("%q: stopped before %.40q", layout, text[s.pos:])
		}
	}
}

func TestALayoutKeepsToTheDepthLimit(t *testing.T) {
	text := []byte(`[0,{"a":[1]},{"a":[2]},"the last element"]`)
	for depth, want := range map[int]error{3: nil, 2: ErrDepth} {
		if _, err := Canonical(text, Options{MaxDepth: depth}); !errors.Is(err, want) {
			t.Errorf("at a depth of %d: got %v, want %v", depth, err, want)
		}
	}
}

func TestAnUntypedScannerStaysSoInRecords(t *testing.T) {
	form, err := Canonical([]byte(`[0,[true],[false],"the last element"]`), Options{Untyped: true})
	if want := `[0,[1],[0],"the last element"]`; string(form) != want {
		t.Errorf("got %s, %v; want %s", form, err, want)
	}
}
