package notebook_test

import (
	"image/png"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

func TestNotebook(t *testing.T) {
	picture := formattest.Base64PNG(formattest.Picture(nil), png.BestSpeed)
	file := `{"cells":[{"id":"c0ffee","execution_count":7,"metadata":{"execution":{"idle":"Monday"}},"source":["x\n","y"],"outputs":[` +
		`{"name":"stdout","output_type":"stream","text":["mean 0.87\n"]},{"data":{"image/png":"` + picture + `",` +
		`"text/html":["<p id=\"t1\">5"],"image/svg+xml":["<svg><g x=\"4\"/></svg>"],"text/plain":"<Line at 0x7f4c192b> at 0x0badcafe","application/json":["a","b"]}}]}],` +
		`"metadata":{"language_info":{"name":"python","version":"3.12"}}}`
	with := func(pairs ...string) string { return strings.NewReplacer(pairs...).Replace(file) }
	formattest.Run(t, formattest.Suite{
		Format: "notebook", File: []byte(file), LeftOut: formattest.Spans(file, "c0ffee", ":7", `"idle":"Monday"`, "3.12", "t1", "7f4c192b"),
		Equal: formattest.Texts(map[string]string{
			"another run":         with("c0ffee", "0ddba11", ":7", ":null", "Monday", "Friday", "3.12", "3.13", "t1", "t2", "7f4c", "55e0"),
			"a run without times": with(`"execution":{"idle":"Monday"}`, ""),
			"text in one piece":   with(`["x\n","y"]`, `"x\ny"`),
			"a stream in two":     with(`["mean 0.87\n"]}`, `"mean"},{"name":"stdout","output_type":"stream","text":" 0.87\n"}`),
			"a picture packed anew, and a dated drawing": with(picture, formattest.Base64PNG(formattest.Picture(nil), png.NoCompression)+`\n`,
				"<svg>", "<svg><metadata>Friday</metadata>"),
		}),
		Changed: formattest.Texts(map[string]string{
			"cell 1, output 1: 0.87 became 0.78":        with("0.87", "0.78"),
			"cell 1, output 2: " + formattest.OnePixel:  with(picture, formattest.Base64PNG(formattest.Picture(formattest.Redder), png.BestSpeed)),
			"cell 1, output 2, paragraph 1: 5 became 6": with(">5", ">6"),
			"cell 1, output 2: 4 became 3":              with(`\"4`, `\"3`),
			"0x0badcafe became 0x0badf00d":              with("cafe", "f00d"),
			"cell 1, source: y became z":                with(`"y"`, `"z"`),
			"application/json":                          with(`["a","b"]`, `["ab"]`),
			"python became julia":                       with("python", "julia"),
			"widgets":                                   with(`"language_info"`, `"widgets":1,"language_info"`),
		}),
		Invalid: formattest.Texts(map[string]string{"no list of cells": "{}", "duplicate": with(`"id":`, `"source":"z","id":`)}),
	})
}

func FuzzView(f *testing.F) {
	typedtest.FuzzTexts(f, "notebook", `{"cells":[{"source":["a"],"attachments":{"a":{"image/png":"AA=="}},"outputs":[`+
		`{"output_type":"stream","name":"stdout","text":["1"]},{"data":{"text/html":"<b>1","image/svg+xml":"<svg/>"}}]}],"metadata":{}}`)
}
