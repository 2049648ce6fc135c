package xml_test

import (
	"io"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/all"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
	"github.com/recheck/recheck/internal/testutil/utf16test"
)

func TestXML(t *testing.T) {
	const file = `<run xmlns:u="urn:units" id="7" u:kind="u:fit"><t>é 1.5</t><t>2</t><note>a<b/>c</note><!--seed 1--></run>`
	with := func(from, to string) string { return strings.ReplaceAll(file, from, to) }
	formattest.Run(t, formattest.Suite{
		Format: "xml", File: []byte(file),
		Equal: formattest.Texts(map[string]string{
			"order, quotes, prefixes and indentation": "<?xml version='1.0'?>\n<run v:kind='v:fit' id='7' xmlns:v='urn:units'>\r\n  <t>&#233; <![CDATA[1.5]]></t>\n" +
				"  <t>2</t>\n  <note>a<b></b>c</note>\n  <!--seed 1-->\n</run>\n",
			"Latin-1": `<?xml version="1.0" encoding="ISO-8859-1"?>` + with("é", "\xe9"),
			"UTF-16":  utf16test.Windows(`<?xml version="1.0" encoding="UTF-16"?>` + file),
		}),
		Changed: formattest.Texts(map[string]string{
			"/run/t[2]: 2 became 3":          with(">2<", ">3<"),
			"/run, attribute id: 7 became 8": with("7", "8"),
			"urn:other":                      with("urn:units", "urn:other"),
			"/run/note, what it holds":       with("a<b/>c", "<b/>ac"),
			"comment":                        with("seed 1", "seed 2"),
			"/run/t":                         with("é 1.5", "é  1.5"),
			"?sheet":                         "<?sheet a?>" + file,
		}),
		Invalid: formattest.Texts(map[string]string{
			"line 2: </b> closes no open element": "<a>\n</b>", "attribute x twice": `<a x="1" x="2"/>`, "second element": file + file,
			"text outside": file + "x", "no element": "", "ends inside <a>": "<a>", "invalid character entity": "<a>&nbsp;</a>",
		}),
		Excessive: formattest.Texts(map[string]string{
			"nesting depth":       strings.Repeat("<a>", 600),
			"&b; is not expanded": `<!DOCTYPE a [<!ENTITY a "x"><!ENTITY b "&a;&a;">]><a>&b;</a>`,
			"&f; is not expanded": `<!DOCTYPE a [<!ENTITY f SYSTEM "other.txt">]><a>&f;</a>`,
			"entities expand":     `<!DOCTYPE a [<!ENTITY a "` + strings.Repeat("x", 20000) + `">]><a>` + strings.Repeat("&a;", 20000) + "</a>",
			"tags and attributes": "<a>" + strings.Repeat("<b/>", 1<<23) + "</a>",
			"only UTF-8":          `<?xml version="1.0" encoding="Shift_JIS"?><a/>`,
		}),
	})
}

func TestViews(t *testing.T) {
	for text, want := range map[string]string{
		`<run><time>3</time></run>`:                    `{"run":{"time":["3"]}}`,
		`<a x="1">t</a>`:                               `{"a":{"@x":"1","#text":"t"}}`,
		`<a><b/><b/><c/><b/></a>`:                      `{"a":{"#order":"b*2 c b","b":["","",""],"c":[""]}}`,
		`<a><b>1</b> <b>2</b></a>`:                     `{"a":{"#order":"b #text b","b":["1","2"],"#text":[" "]}}`,
		`<a xmlns="u"><b xmlns=""/></a>`:               `{"a":{"#namespace":"u","b":[{"#namespace":""}]}}`,
		"<a xml:space='preserve'>\n<b/></a>":           `{"a":{"@xml:space":"preserve","#order":"#text b","#text":["\n"],"b":[""]}}`,
		`<!DOCTYPE a [<!ENTITY e "v">]><a>&e;&lt;</a>`: `{"#order":"#doctype a","#doctype":["DOCTYPE a [<!ENTITY e \"v\">]"],"a":"v<"}`,
	} {
		view, err := all.Named("xml").Open(t.Context(), format.Source{Reader: strings.NewReader(text), MaxDepth: 10, MaxBytes: 1000})
		if err != nil {
			t.Errorf("%s: %v", text, err)
		} else if got, _ := io.ReadAll(view); string(got) != want {
			t.Errorf("%s is seen as %s, want %s", text, got, want)
		}
	}
}

func FuzzView(f *testing.F) {
	typedtest.FuzzTexts(f, "xml", `<!DOCTYPE a [<!ENTITY e "v">]><a xmlns:p="u" p:x="p:1"><?q r?><b>&e;</b><![CDATA[<]]><!--c--><b/></a>`)
}
