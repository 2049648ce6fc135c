// Package parquet presents a Parquet file as the JSON {rows, schema, metadata, columns}, one column after another.
//
// It takes the footer's and the page headers' definitions from parquet-go, and decodes the pages itself. That
// library's decoders allocate whatever a page claims, and this one holds each page to the size in its header.
package parquet

import (
	"bytes"
	"encoding/binary"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

const (
	magic, encryptedMagic = "PAR1", "PARE"
	// maxFooter bounds the footer, which takes some tens of times its size in memory.
	maxFooter = 64 << 20
)

var compact thrift.CompactProtocol

func init() {
	format.Register(&format.Format{
		Name: "parquet", Shape: format.Values, NaN: true, Suffixes: []string{".parquet", ".pq"},
		Magic: func(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) },
		Open:  typed.Open(write), Edit: typed.Edit(edit), Column: typed.ColumnPath,
		Damages: []format.Damage{
			{Label: "a truncated Parquet file", Keep: format.AllButLastByte},
			{Label: "bytes after a Parquet footer", Append: "x"},
		},
	})
}

// A table is a file whose footer has been read and checked.
type table struct {
	file   *typed.File
	footer spec.FileMetaData
	// footerAt is where the pages end.
	footerAt int64
	root     *field
}

func openTable(file *typed.File) (*table, error) {
	t := &table{file: file}
	footer, err := t.readFooter()
	if err != nil {
		return nil, err
	}
	// A footer that is signed has more bytes after it, so it is not read to its end.
	if err := thrift.NewDecoder(compact.NewReaderFromBytes(footer)).Decode(&t.footer); err != nil {
		return nil, format.Syntaxf("the Parquet footer is damaged: %v", err)
	}
	if t.footer.EncryptionAlgorithm.Value != nil {
		return nil, typed.Unsupported("an encrypted Parquet file")
	}
	t.root, err = readSchema(t.footer.Schema, footer)
	if err != nil {
		return nil, err
	}
	return t, t.checkRowGroups()
}

func (t *table) readFooter() ([]byte, error) {
	const what = "the Parquet footer"
	head, err := t.file.Part(nil, 0, min(4, t.file.Size()), "the start")
	switch {
	case err != nil:
		return nil, err
	case string(head) == encryptedMagic:
		return nil, typed.Unsupported("an encrypted Parquet file")
	case string(head) != magic:
		return nil, format.Syntaxf("not a Parquet file: no PAR1 at byte 0")
	}
	tail, err := t.file.Part(nil, t.file.Size()-8, 8, what)
	if err != nil {
		return nil, err
	}
	if string(tail[4:]) != magic {
		return nil, format.Syntaxf("the Parquet file does not end with its footer, so it is cut short or has bytes after it")
	}
	size := int64(binary.LittleEndian.Uint32(tail))
	t.footerAt = t.file.Size() - 8 - size
	if t.footerAt >= 0 && size > maxFooter {
		return nil, typed.Unsupported("a Parquet footer of more than %d bytes", maxFooter)
	}
	return t.file.Part(nil, t.footerAt, size, what)
}

// checkRowGroups holds the row groups to the schema, and their sizes to the limit.
func (t *table) checkRowGroups() error {
	var rows int64
	for i, group := range t.footer.RowGroups {
		if len(group.Columns) != len(t.root.leaves) || group.NumRows < 0 {
			return format.Syntaxf("row group %d does not fit the Parquet schema", i)
		}
		for j, chunk := range group.Columns {
			switch {
			case chunk.FilePath != "":
				return typed.Unsupported("a Parquet column that lies in another file")
			case chunk.MetaData.Type != t.root.leaves[j].physical || chunk.MetaData.NumValues < 0:
				return format.Syntaxf("column %q of row group %d does not fit the Parquet schema", t.root.leaves[j].name, i)
			}
			if err := t.file.Claim(max(chunk.MetaData.NumValues, group.NumRows), 8); err != nil {
				return err
			}
		}
		rows += group.NumRows
	}
	if rows != t.footer.NumRows {
		return format.Syntaxf("the Parquet footer counts %d rows, and its row groups %d", t.footer.NumRows, rows)
	}
	return nil
}

func write(w *typed.Writer) error {
	t, err := openTable(w.File)
	if err != nil {
		return err
	}
	w.Begin('{')
	w.Key("rows").Int(t.footer.NumRows)
	w.Key("schema").Begin('[')
	for _, column := range t.root.children {
		w.Begin('{')
		w.Key("name").String(column.name)
		w.Key("type").String(column.describe())
		w.End('}')
	}
	w.End(']')
	if err := t.writeMetadata(w); err != nil {
		return err
	}
	w.Key("columns").Begin('{')
	room := &pageRoom{}
	defer room.close()
	for _, column := range t.root.children {
		w.Key(column.key)
		if err := t.writeColumn(w, column, room); err != nil {
			return err
		}
	}
	w.End('}')
	w.End('}')
	return nil
}
