package document

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/recheck/recheck/internal/testutil/utf16test"
	"github.com/recheck/recheck/internal/text/charset"
)

func TestEncodingsReadAlikeAndWriteBack(t *testing.T) {
	const text = "{\r\n\"name\": \"é𝄞\"}"
	for encoding, content := range map[string]string{
		"UTF-8": text, "marked UTF-8": charset.Mark + text,
		"UTF-16LE": utf16test.Encode(text, binary.LittleEndian), "marked UTF-16LE": utf16test.Encode(charset.Mark+text, binary.LittleEndian),
		"UTF-16BE": utf16test.Encode(text, binary.BigEndian), "marked UTF-16BE": utf16test.Encode(charset.Mark+text, binary.BigEndian),
	} {
		saved := []byte(content)
		doc, err := Parse("f.json", saved)
		if err != nil {
			t.Fatalf("%v: %v", encoding, err)
		}
		if name := doc.Root().Get("name"); name.Text() != "é𝄞" || name.Line() != 2 {
			t.Errorf("%v: read %q on line %d", encoding, name.Text(), name.Line())
		}
		if !bytes.Equal(doc.Encoding.Encode(doc.Text), saved) {
			t.Errorf("%v: not written back as saved", encoding)
		}
	}
}

func TestSyntaxErrorsNameLineAndCause(t *testing.T) {
	for saved, want := range map[string]string{
		"":                       "f.json: the file is empty",
		"{\n\"a\": 1,\n}":        "remove the trailing comma",
		"[1,\n]":                 "remove the trailing comma",
		"{\n// why\n}":           "f.json:2: not valid JSON at column 1",
		"{“a”: 1}":               "straight double quotes",
		`{"a": "C:\data"}`:       `write a backslash as \\`,
		"{\"a\": \"caf\xe9\"}":   "save the file as UTF-8",
		"{\"a\": [":              "the file ends early",
		"{}\n{}":                 "f.json:2: not valid JSON: text follows",
		"\xff\xfe{\x00}":         "half a character",
		"\xff\xfe\x00\xd8":       "half a character",
		strings.Repeat("[", 300): "limit of 200 levels",
	} {
		if _, err := Parse("f.json", []byte(saved)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", saved, err, want)
		}
	}
}

func TestAllProblemsComeAtOnceInLineOrder(t *testing.T) {
	doc, err := Parse("f.json", []byte(`{
		"cuont": 1,
		"items": ["a", 2],
		"size": 1.5,
		"size": 2,
		"inner": 7
	}`))
	if err != nil {
		t.Fatal(err)
	}
	root := doc.Root()
	root.Get("inner").Need("a").Text()
	root.Get("inner").Need("b").Text()
	root.Get("size").Int()
	Each(root.Get("items"), Value.Text)
	root.Need("count")
	root.Only("count", "items", "size", "inner")
	want := `f.json:1: count: is missing
f.json:2: cuont: unknown key "cuont"; did you mean "count"?
f.json:3: items[1]: must be a string, not 2
f.json:4: size: must be a whole number, not 1.5
f.json:5: duplicate key "size", first on line 4; keep one
f.json:6: inner: must be an object, not 7`
	if got := doc.Err().Error(); got != want {
		t.Errorf("got\n%s\nwant\n%s", got, want)
	}
}
