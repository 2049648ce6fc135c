package parquet

import (
	"bytes"
	"encoding/binary"
	"io"
	"slices"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

// edit offers the numbers of each column that has one in a row.
func edit(file *typed.File) (format.Editor, error) {
	t, err := openTable(file)
	if err != nil {
		return nil, err
	}
	editors, room := &typed.Editors{}, &pageRoom{}
	defer room.close()
	var held int64
	for _, column := range t.root.children {
		if _, isTime := column.logical.(*spec.TimeType); isTime || !column.holdsNumbers() {
			continue
		}
		held += t.footer.NumRows
		if err := typed.CheckPart(held, 8, "the size of the columns whose values are to be changed"); err != nil {
			return nil, err
		}
		firstRow := 0
		for group := range t.footer.RowGroups {
			e := &editor{table: t, column: column, group: group, firstRow: firstRow}
			if err := t.chunk(group, column, room).eachPage(e.add); err != nil {
				return nil, err
			}
			editors.Add(e)
			firstRow += len(e.present)
		}
	}
	return editors, nil
}

// An editor changes one column of one row group. It adds the changed chunk
// to the file as one plain page, and writes a footer that leads there.
type editor struct {
	*table
	column          *field
	group, firstRow int
	present         []bool
	// data has room for a value in each row.
	data []byte
}

func (e *editor) add(p *page) error {
	value := 0
	for i := range p.count {
		present := len(p.defined) == 0 || p.defined[i] == e.column.defined
		e.present = append(e.present, present)
		if present {
			e.data = append(e.data, p.values.at(value)...)
			value++
		} else {
			e.data = append(e.data, make([]byte, e.column.width)...)
		}
	}
	return nil
}

func (e *editor) Len() int { return len(e.present) }

func (e *editor) Number(i int) (format.Number, bool) {
	text, finite := e.column.number.Spell(e.data[i*e.column.width:])
	at := typed.ColumnPath(e.column.key)[:2]
	at = append(at, selector.Item(e.firstRow+i))
	return format.Number{At: at.String(), Field: e.column.name, Text: text}, finite && e.present[i]
}

func (e *editor) Write(changed io.Writer, i int, text string) error {
	data := bytes.Clone(e.data)
	// An integer of 8 or 16 bits is stored in 32, so it is first tried in its own size.
	if declared, ok := e.column.logical.(*spec.IntType); ok {
		narrow := typed.Number{Kind: e.column.number.Kind, Size: min(e.column.width, int(declared.BitWidth)/8)}
		if err := narrow.Set(bytes.Clone(data[i*e.column.width:][:narrow.Size]), text); err != nil {
			return err
		}
	}
	if err := e.column.number.Set(data[i*e.column.width:], text); err != nil {
		return err
	}
	page, err := e.page(data)
	if err != nil {
		return err
	}
	footer, err := e.footerFor(int64(len(page)))
	if err != nil {
		return err
	}
	end := slices.Concat(page, footer, binary.LittleEndian.AppendUint32(nil, uint32(len(footer))), []byte(magic))
	_, err = io.Copy(changed, io.MultiReader(io.NewSectionReader(e.file, 0, e.footerAt), bytes.NewReader(end)))
	return err
}

// page encodes the rows, with its header.
func (e *editor) page(data []byte) ([]byte, error) {
	var body []byte
	if e.column.defined > 0 {
		packed := make([]byte, (len(e.present)+7)/8)
		for i, present := range e.present {
			if present {
				packed[i/8] |= 1 << (i % 8)
			}
		}
		run := append(binary.AppendUvarint(nil, uint64(len(packed))<<1|1), packed...)
		body = append(binary.LittleEndian.AppendUint32(nil, uint32(len(run))), run...)
	}
	for i, present := range e.present {
		if present {
			body = append(body, data[i*e.column.width:][:e.column.width]...)
		}
	}
	header, err := thrift.Marshal(&compact, &spec.PageHeader{
		Type: spec.DataPage, UncompressedPageSize: int32(len(body)), CompressedPageSize: int32(len(body)),
		DataPageHeader: thrift.New(spec.DataPageHeader{
			NumValues: int32(len(e.present)), Encoding: spec.Plain, DefinitionLevelEncoding: spec.RLE, RepetitionLevelEncoding: spec.RLE,
		}),
	})
	return append(header, body...), err
}

// footerFor returns the footer of the file with a page of this size added. The chunk's statistics and indices go, being out of date.
func (e *editor) footerFor(size int64) ([]byte, error) {
	footer := e.footer
	footer.RowGroups = slices.Clone(footer.RowGroups)
	group := &footer.RowGroups[e.group]
	group.Columns, group.SortingColumns = slices.Clone(group.Columns), nil
	old := group.Columns[e.column.index].MetaData
	group.Columns[e.column.index] = spec.ColumnChunk{FileOffset: e.footerAt, MetaData: spec.ColumnMetaData{
		Type: old.Type, Encoding: []spec.Encoding{spec.Plain, spec.RLE}, PathInSchema: old.PathInSchema, Codec: spec.Uncompressed,
		NumValues: old.NumValues, TotalUncompressedSize: size, TotalCompressedSize: size, DataPageOffset: e.footerAt,
		KeyValueMetadata: old.KeyValueMetadata,
	}}
	return thrift.Marshal(&compact, &footer)
}
