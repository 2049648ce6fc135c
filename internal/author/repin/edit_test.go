package repin

import (
	"bytes"
	"encoding/binary"
	"strings"
	"testing"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/testutil/utf16test"
	"github.com/recheck/recheck/internal/text/document"
)

func bigEndian(text string) []byte {
	return []byte(utf16test.Encode("\uFEFF"+text, binary.BigEndian))
}

func TestEditsKeepLayoutAndEncoding(t *testing.T) {
	ways := map[string]func(string) []byte{
		"plain":  func(text string) []byte { return []byte(text) },
		"CRLF":   func(text string) []byte { return []byte("\uFEFF" + strings.ReplaceAll(text, "\n", "\r\n")) },
		"UTF-16": bigEndian,
	}
	for before, after := range map[string]string{
		`{"commit":"old","é":1.50}`:      `{"commit":"new", "pins": [{"path": "a", "sha256": "1"}],"é":1.50}`,
		`{"commit":"old","pins":null}`:   `{"commit":"new","pins":[{"path": "a", "sha256": "1"}]}`,
		"{\n\t\"commit\" : \"old\"\n}\n": "{\n\t\"commit\" : \"new\",\n\t\"pins\": [\n\t\t{\"path\": \"a\", \"sha256\": \"1\"}\n\t]\n}\n",
		"{\n \"pins\": [\n  {\n   \"path\": \"\\u0062\"\n  }\n ],\n \"commit\": \"old\"\n}": "{\n \"pins\": [\n  {\n   \"path\": \"\\u0062\"\n  },\n" +
			"  {\n   \"path\": \"a\",\n   \"sha256\": \"1\"\n  }\n ],\n \"commit\": \"new\"\n}",
	} {
		for way, save := range ways {
			doc, err := document.Parse("a.json", save(before))
			if err != nil {
				t.Fatal(err)
			}
			e := &editor{doc: doc}
			e.set(doc.Root(), "commit", "new", "")
			e.addPins([]claim.Pin{{Path: "a", SHA256: "1"}})
			if got := e.saved(); !bytes.Equal(got, save(after)) {
				t.Errorf("%s: got %q, want %q", way, got, save(after))
			}
		}
	}
}
