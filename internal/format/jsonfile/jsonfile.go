// Package jsonfile holds JSON and JSON Lines. Their view is their text, which package strictjson reads.
package jsonfile

import (
	"bytes"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/text/charset"
)

func init() {
	for _, f := range []*format.Format{
		{Name: "json", Suffixes: []string{".json"}, Default: true, Magic: opensContainer, Looser: []string{"json+nan", "jsonl", "jsonl+nan"}},
		{Name: "json+nan", NaN: true},
		{Name: "jsonl", Suffixes: []string{".jsonl", ".ndjson"}, Default: true, Lines: true, Looser: []string{"jsonl+nan"}},
		{Name: "jsonl+nan", Lines: true, NaN: true},
	} {
		f.Shape, f.Open, f.Native, f.Verbatim = format.Values, format.OpenText, true, true
		format.Register(f)
	}
}

func opensContainer(head []byte) bool {
	return bytes.IndexAny(bytes.TrimLeft(head, charset.Mark+" \t\r\n"), "{[") == 0
}
