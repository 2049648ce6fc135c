package marks_test

import (
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/marks"
)

const plot = `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 300 200">` +
	`<clipPath id="p"><rect x="40" y="20" width="200" height="100"/></clipPath>` +
	`<g clip-path="url(#p)"><circle cx="90" cy="70" r="3" fill="#f00"/><path d="M40 120L140 45" stroke="#00f"/></g>` +
	`<text x="140" y="140" text-anchor="middle" font-size="10">-0.5</text></svg>`

func with(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(plot) }

func TestAPaleBarIsNoPanel(t *testing.T) {
	var tops []float64
	for _, height := range []string{"100", "110"} {
		pages, err := marks.Read(t.Context(), []byte(`<svg viewBox="0 0 300 200"><rect x="9" y="9" width="50" height="`+height+`" fill="#ddd"/></svg>`))
		if err != nil {
			t.Fatal(err)
		}
		tops = append(tops, pages[0].Marks[0].At[5])
	}
	if tops[0]-tops[1] < 0.04 {
		t.Errorf("the two bars end at %v", tops)
	}
}

func TestFormat(t *testing.T) {
	// A flipped bit must show in the point, in the line's end and in the text. Elsewhere it may change only the paper, a name or a margin.
	counts := map[int]bool{}
	for _, part := range []string{"90", "70", "f00", "140 45", "-0.5"} {
		for i := range len(part) {
			counts[strings.Index(plot, part)+i] = true
		}
	}
	formattest.Run(t, formattest.Suite{
		Format: marks.Name, File: []byte(plot), LeftOut: func(offset int) bool { return !counts[offset] },
		Equal: formattest.Texts(map[string]string{
			"other paper":   with("0 0 300 200", "-50 -50 600 400"),
			"another font":  with(`font-size`, `font-family="serif" font-size`, "-0.5", "-0.5 "),
			"a wider panel": with(`width="200"`, `width="240"`, `cx="90"`, `cx="100"`, "L140", "L160", `x="140"`, `x="160"`),
		}),
		Changed: formattest.Texts(map[string]string{
			"mark 1, place":   with(`cy="70"`, `cy="71"`),
			"mark 2, colours": with("#00f", "#0f0"),
			"word 1, text":    with("-0.5", "0.5"),
			"word 1, side":    with(`y="140"`, `y="10"`),
		}),
		Invalid: formattest.Texts(map[string]string{"not <svg>": "<html/>"}),
		Excessive: formattest.Texts(map[string]string{
			`the property "filter"`:         with(`r="3"`, `r="3" filter="url(#f)"`),
			"a style sheet":                 with("<g ", "<style>#p{opacity:0}</style><g "),
			"which letters":                 with("</svg>", `<symbol id="glyph0-1"/><use href="#glyph0-1"/></svg>`),
			`the PostScript operator "run"`: "%!PS\n(other.ps) run",
			"call each other without end":   "%!PS\n/a {a} def a",
		}),
	})
}
