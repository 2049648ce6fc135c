package html_test

import (
	"fmt"
	"image/png"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func TestHTML(t *testing.T) {
	picture := formattest.Base64PNG(formattest.Picture(nil), png.BestSpeed)
	file := `<style>#T_1_a{color:red}</style><table><tr><td id="T_1_a">0.87<td id="T_1_b">2</table>` +
		`<div id="widget-0123abcd"></div><script>draw("widget-0123abcd",[1.5])</script><pre>a  b</pre>` +
		`<img src="data:image/png;base64,` + picture + `"><p><b>1</b> <b>2</b> é`
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(file) }
	unclosed := ""
	for i := range 100 {
		unclosed += fmt.Sprintf("<b id=b%d>", i)
	}
	formattest.Run(t, formattest.Suite{
		Format: "html", File: []byte(file), LeftOut: formattest.Spans(file, `"T_1_b`, "png", "</div>", "</table>"),
		Equal: formattest.Texts(map[string]string{
			"generated ids":           with("T_1", "T_9f", "0123abcd", "ffee9900"),
			"another layout":          with("<table><tr>", "\n<TABLE>\n <tbody>\n  <tr>\n", "0.87", " 0.87\n</td>", "</b> <b>", "</b>\r\n  <b>", "é", "&eacute;</p>\n"),
			"the picture packed anew": with(picture, formattest.Base64PNG(formattest.Picture(nil), png.NoCompression)),
			"UTF-16":                  utf16test.Windows(file),
		}),
		Changed: formattest.Texts(map[string]string{
			"table 1, row 1, cell 1: 0.87 became 0.78": with("0.87", "0.78"),
			"picture 1: " + formattest.OnePixel:        with(picture, formattest.Base64PNG(formattest.Picture(formattest.Redder), png.BestSpeed)),
			"cell 2, attribute id":                     with("#T_1_a", "#T_1_b"),
			"script 1":                                 with("[1.5]", "[1.6]"),
			"code or output 1":                         with("a  b", "a b"),
			"paragraph 1":                              with("</b> <b>", "</b><b>"),
			"encoding":                                 with("é", "\xe9"),
		}),
		Invalid: formattest.Texts(map[string]string{"zero byte": "<p>1\x002"}),
		Excessive: formattest.Texts(map[string]string{
			"give the file the format": strings.Repeat("<div>", 5000),
			// A parser opens all of these anew in each paragraph.
			"tags and attributes": "<p>" + unclosed + strings.Repeat("<p>x", 20_000),
		}),
	})
}

func TestCellsWithoutATableStayApart(t *testing.T) {
	const file = "<h1>Fit</h1><td>3</td><td>4</td>"
	formattest.Run(t, formattest.Suite{
		Format: "html", File: []byte(file), LeftOut: formattest.Spans(file, "</td><td>", "4</td>"),
		Changed: formattest.Texts(map[string]string{"cell 1: 3 became 34": "<h1>Fit</h1><td>34</td>"}),
	})
}

func FuzzView(f *testing.F) {
	typedtest.FuzzTexts(f, "html", `<style>#a{color:red}</style><td id=a>1<b>2<p><svg><use href="#a"/></svg><img src="data:image/svg+xml,%3Csvg/%3E">`)
}
