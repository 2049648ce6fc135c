package numeral

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/rule/decimal"
)

// marked puts each number between ‹ and ›.
func marked(text string, spans []Span) string {
	for i := len(spans) - 1; i >= 0; i-- {
		s := spans[i]
		text = text[:s.Start] + "‹" + text[s.Start:s.End] + "›" + text[s.End:]
	}
	return text
}

var unmark = strings.NewReplacer("‹", "", "›", "")

var examples = []string{
	"loss ‹0.5› after ‹10› steps, p = ‹1e-04›.", "DP=‹44›;VDB=‹-0.412307›;MQ=‹+58›", "‹.5› ‹-.5› ‹1.e-05› ‹1E+5› ‹1.5D+00› ...‹0.5›...",
	"v1.2.3 1.2.3 10.0.0.1 3e5f09 0x1f #1e5 a1.5 x_0.5 model_0.5.pt 0.5.txt python-3.11 1.0rc1 1.5x2.5 é1.5 5e3a",
	"2024-01-02 2024-11-12 2024-11-12T10:‹30›:45.123Z 007 -01 550e8400-e29b-41d4", "‹12›:‹30›:45.125",
	"‹12.5›ms ‹0.5›µs ‹1.5›eV ‹1e-05›s 12ms ‹50.5›% ±‹0.25› 损失‹0.5› $‹-0.000›$",
	"‹0.51›‹-0.73› (‹1.5›‹+2.5›j) ‹1.0E+00›‹-2.0E-01› ‹1›:‹0.5›",
	"[‹1.› ‹2.›  ‹-3.›] [‹0.› ‹1.›", "it took ‹3›. Then ‹4›.", "NaN NA inf - . + e5 -",
}

func TestAppend(t *testing.T) {
	for _, want := range examples {
		text := unmark.Replace(want)
		if got := marked(text, Append(nil, []byte(text))); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestDecimalComma(t *testing.T) {
	for _, want := range []string{" ‹-1,5e-3› ", "‹1›,‹5›,‹6›", "a ‹1›,‹5›", "‹1›,"} {
		text := unmark.Replace(want)
		if got := marked(text, AppendInCell(nil, []byte(text), true)); got != want {
			t.Errorf("\n got %s\nwant %s", got, want)
		}
	}
}

func TestIsInteger(t *testing.T) {
	for text, want := range map[string]bool{"3": true, "-3": true, "3.": true, "3.0": false, ".3": false, "-.3": false, "3e2": false} {
		if IsInteger([]byte(text)) != want {
			t.Errorf("%s: want %v", text, want)
		}
	}
}

func FuzzAppend(f *testing.F) {
	for _, example := range examples {
		f.Add([]byte(unmark.Replace(example)))
	}
	f.Fuzz(func(t *testing.T, text []byte) {
		end := 0
		for _, s := range AppendInCell(nil, text, true) {
			if s.Start < end || !decimal.Valid(Plain(text[s.Start:s.End])) {
				t.Fatalf("%q overlaps the number before it, or is none", text[s.Start:s.End])
			}
			end = s.End
		}
	})
}
