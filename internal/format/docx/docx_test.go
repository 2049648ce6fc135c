package docx_test

import (
	"archive/zip"
	"bytes"
	"io"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
)

const body = `<w:document xmlns:w="http://schemas.openxmlformats.org/wordprocessingml/2006/main"><w:body>` +
	`<w:p w:rsidR="00A1"><w:r><w:t>R = 0.87</w:t></w:r></w:p>` +
	`<w:tbl><w:tr><w:tc><w:p><w:r><w:t>12</w:t></w:r></w:p></w:tc></w:tr></w:tbl></w:body></w:document>`

// pack takes names and contents in turns.
func pack(t *testing.T, method uint16, parts ...string) []byte {
	var file bytes.Buffer
	w := zip.NewWriter(&file)
	for i := 0; i < len(parts); i += 2 {
		part, err := w.CreateHeader(&zip.FileHeader{Name: parts[i], Method: method})
		if err == nil {
			_, err = io.WriteString(part, parts[i+1])
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return file.Bytes()
}

func TestDocx(t *testing.T) {
	const main = "word/document.xml"
	with := func(from, to string) []byte { return pack(t, zip.Store, main, strings.Replace(body, from, to, 1)) }
	file := with("", "")
	start := bytes.Index(file, []byte(body))
	formattest.Run(t, formattest.Suite{
		Format: "docx", File: file,
		LeftOut: func(offset int) bool { return offset < start || offset >= start+len(body) },
		Equal: map[string][]byte{
			"packed, with properties": pack(t, zip.Deflate, "docProps/core.xml", "<created>today</created>", main, body),
			"another session":         with("00A1", "77F0"),
		},
		Changed: map[string][]byte{
			"paragraph 1, text: 0.87 became 0.78": with("0.87", "0.78"),
			"table 1, row 1, cell 1":              with("12", "13"),
			"paragraph 1, style":                  with("<w:r>", "<w:r><w:rPr><w:vanish/></w:rPr>"),
			"embeddings/data.bin":                 pack(t, zip.Store, main, body, "word/embeddings/data.bin", "1"),
		},
		Invalid: map[string][]byte{
			"lacks word/document.xml":   pack(t, zip.Store, "a.xml", "<a/>"),
			"word/document.xml, line 1": with("</w:body>", ""),
		},
		Excessive: map[string][]byte{"tags and attributes": pack(t, zip.Deflate, main, "<a>"+strings.Repeat("<b/>", 3<<20)+"</a>")},
	})
}

// FuzzDocument varies the main part, which the zip's checksum would shield from a fuzzer of whole files.
func FuzzDocument(f *testing.F) {
	f.Add(body)
	f.Fuzz(func(t *testing.T, part string) {
		typedtest.IsJSONOrRefused(t, "docx", pack(t, zip.Store, "word/document.xml", part))
	})
}
