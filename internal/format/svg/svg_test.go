package svg_test

import (
	"image/png"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

func TestSVG(t *testing.T) {
	const metadata, comment = `<metadata>Monday</metadata>`, `<!-- 0.5 -->`
	picture := formattest.Base64PNG(formattest.Picture(nil), png.BestSpeed)
	file := `<svg xmlns="http://www.w3.org/2000/svg" width="20.5pt">` + metadata + comment +
		`<style>#dot{fill:#fff}</style><path id="dot" d="M0,1L2-3"/><path id="fff" d="M4 5"/><text>fff</text>` +
		`<g><use href="#dot" x="1.5" clip-path="url(#fff)"/></g><image href="data:image/png;base64,` + picture + `"/></svg>`
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(file) }
	formattest.Run(t, formattest.Suite{
		Format: "svg", File: []byte(file), LeftOut: formattest.Spans(file, metadata, comment, "png"),
		Equal: formattest.Texts(map[string]string{
			"another date, and no comment": with("Monday", "Friday", comment, "\n"),
			"other ids":                    with("dot", "m6aa01", `"fff"`, `"p77"`, "(#fff)", "(#p77)"),
			"a path with spaces":           with("M0,1L2-3", "M 0 1\nL 2 -3 "),
			"the picture packed anew":      with(picture, "\n"+formattest.Base64PNG(formattest.Picture(nil), png.NoCompression)),
		}),
		Changed: formattest.Texts(map[string]string{
			"marker or letter 1 of group 1, position x: 1.5 became 1.6": with("1.5", "1.6"),
			"path 1, outline: -3 became -4":                             with("2-3", "2-4"),
			formattest.OnePixel:                                         with(picture, formattest.Base64PNG(formattest.Picture(formattest.Redder), png.BestSpeed)),
			"marker or letter 1 of group 1, content":                    with(`href="#dot"`, `href="#fff"`),
			"['@id']":                                                   with(`id="dot"`, `id="fff"`, `id="fff"`, `id="dot"`),
			"['@href']":                                                 with(`href="#dot"`, `href="#‹id1›"`),
			"style 1":                                                   with(`"fff"`, `"f00"`, "#fff", "#f00"),
			"text 1: fff became f00":                                    with(`"fff"`, `"f00"`, "(#fff)", "(#f00)", ">fff", ">f00"),
			"metadata":                                                  with("Monday", "<style>path{fill:red}</style>"),
		}),
		Invalid: formattest.Texts(map[string]string{"not <svg>": "<html/>", "ends inside <svg>": "<svg>"}),
	})
}

// An animation names its target in a language of its own, so that id must keep its name.
func TestAnIDThatCodeNamesIsKept(t *testing.T) {
	const file = `<svg><g id="a"/><g id="b"/><set begin="a.click"/></svg>`
	formattest.Run(t, formattest.Suite{
		Format: "svg", File: []byte(file), LeftOut: formattest.Spans(file, `"b"`),
		Changed: formattest.Texts(map[string]string{"attribute id": `<svg><g id="b"/><g id="a"/><set begin="a.click"/></svg>`}),
	})
}

func FuzzView(f *testing.F) {
	typedtest.FuzzTexts(f, "svg", `<svg width="2pt"><style>#a{fill:url(#a)}</style><path id="a" d="M0,1e-2"/><image href="data:image/svg+xml,%3Csvg/%3E"/></svg>`)
}
