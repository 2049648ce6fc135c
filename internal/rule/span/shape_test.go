package span

import (
	"fmt"
	"math/rand/v2"
	"reflect"
	"strings"
	"testing"
)

var shapePatterns = []string{
	` took (\S+) s$`, `(\d+\.\d+)s`, `\b([a-f]+)\b`, `\B(x*)`, `(?i)(k+s)`, `(?m)^(.*)$`, `(?s)a(.)b`, `a(.+?)b`,
	`(?:(?P<name>[ab])|c)(?P<value>\w{2,3})?`, `([^\x00-\x{10FFFF}]|é+)`, `(\x{FFFD})`, `(\pL+)\z`, `()`, `(?U)(\s+)1`,
}

// sameShape returns another text that the pattern must not be able to tell from this one.
func sameShape(t testing.TB, p *Pattern, text []byte, random *rand.Rand) []byte {
	s, err := p.shapes()
	if err != nil {
		t.Fatal(err)
	}
	other := make([]byte, len(text))
	for i, c := range text {
		for other[i] = byte(random.Uint32()); s.alike[other[i]] != s.alike[c]; {
			other[i]++
		}
	}
	return other
}

func checkShapes(t testing.TB, p *Pattern, text []byte, random *rand.Rand) {
	for _, text := range [][]byte{text, sameShape(t, p, text, random), sameShape(t, p, text, random)} {
		if got, want := p.Find(text), p.search(text); !reflect.DeepEqual(got, want) {
			t.Fatalf("%s in %q: found %v, but regexp finds %v", p.Regexp, text, got, want)
		}
	}
}

func TestTextsOfOneShapeMatchAlike(t *testing.T) {
	pieces := strings.Split("a|b|c|x|k|K|\u212a|s|S|1|7|.|_|-| |\t|\n|é|\xc3|\xff| took | s", "|")
	random := rand.New(rand.NewPCG(1, 2))
	for _, pattern := range shapePatterns {
		p, err := Compile(pattern)
		if err != nil {
			t.Fatal(err)
		}
		for range 2000 {
			var text []byte
			for range random.IntN(8) {
				text = append(text, pieces[random.IntN(len(pieces))]...)
			}
			checkShapes(t, p, text, random)
		}
	}
}

func TestPatternRunsOnceForEachShape(t *testing.T) {
	s, err := newShapes(`(\S+) s$`)
	if err != nil {
		t.Fatal(err)
	}
	m, searches := s.memos.Get(), 0
	s.memos.New = func() any { return m } // a pool may drop what it is given
	for i := range 100 {
		s.recall(fmt.Appendf(nil, "took %d s", i), func([]byte) []Span { searches++; return nil })
	}
	if searches != 2 {
		t.Errorf("%d searches for numbers of one and two digits, want 2", searches)
	}
}

func FuzzShapes(f *testing.F) {
	for _, pattern := range shapePatterns {
		f.Add(pattern, []byte("ab Ks é\n1 took 0.5 s"))
	}
	f.Fuzz(func(t *testing.T, pattern string, text []byte) {
		if p, err := Compile(pattern); err == nil {
			checkShapes(t, p, text, rand.New(rand.NewPCG(1, 2)))
		}
	})
}
