package parquet

import (
	"bytes"
	"fmt"

	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format/typed"
)

// An arrowSchema is what Arrow's copy of the schema adds to Parquet's. The copy cannot be
// compared by its bytes, since it holds the writer's version and its layout varies.
type arrowSchema struct {
	metadata []spec.KeyValue
	notes    []fieldNote
}

// A fieldNote is what Parquet's types do not say of a field.
type fieldNote struct {
	name string
	// arrowType is a time zone, a unit or a size.
	arrowType string
	metadata  []spec.KeyValue
	// ordered says that the field is an ordered factor, whose values are in this leaf.
	ordered bool
	leaf    int
}

// The members of the union Type in Arrow's Schema.fbs that matter here.
const (
	arrowTimestamp     = 10
	arrowInterval      = 11
	arrowUnion         = 14
	arrowFixedSizeList = 16
	arrowDuration      = 18
	arrowLastKnown     = 26
)

// A flatBuffer reads FlatBuffers tables. After a read outside the buffer, or too many, it gives zeros and is bad.
type flatBuffer struct {
	data []byte
	bad  bool
	// work bounds the bytes read, since tables may share their parts.
	work   int
	leaves int
	schema arrowSchema
}

func readArrowSchema(message []byte) (arrowSchema, bool) {
	const schemaMessage = 1
	message = bytes.TrimPrefix(message, []byte{0xFF, 0xFF, 0xFF, 0xFF})
	b := &flatBuffer{data: message[min(4, len(message)):], work: 64 * len(message)}
	root := b.uint(0, 4)
	schema := b.follow(root, 2)
	if b.scalar(root, 1, 1, 0) != schemaMessage || schema == 0 {
		return arrowSchema{}, false
	}
	b.schema.metadata = b.pairs(schema, 2)
	for _, f := range b.tables(schema, 1) {
		b.readField(f, "", 0)
	}
	return b.schema, !b.bad
}

func (b *flatBuffer) readField(f int, prefix string, depth int) {
	note := fieldNote{name: prefix + b.text(f, 0), metadata: b.pairs(f, 6), leaf: b.leaves}
	note.ordered = b.scalar(b.follow(f, 4), 2, 1, 0) != 0
	kind, details := b.scalar(f, 2, 1, 0), b.follow(f, 3)
	switch {
	case kind == arrowTimestamp && b.text(details, 1) != "" && b.text(details, 1) != "UTC":
		note.arrowType = "timestamp in " + b.text(details, 1)
	case kind == arrowDuration:
		const milliseconds = 1
		units, unit := []string{"s", "ms", "us", "ns"}, b.scalar(details, 0, 2, milliseconds)
		b.bad = b.bad || unit >= len(units)
		note.arrowType = "duration[" + units[unit%len(units)] + "]"
	case kind == arrowFixedSizeList:
		note.arrowType = fmt.Sprintf("list of %d", b.scalar(details, 0, 4, 0))
	case kind == arrowInterval, kind == arrowUnion, kind > arrowLastKnown, depth > maxNesting:
		b.bad = true
	}
	if note.arrowType != "" || note.ordered || len(note.metadata) > 0 {
		b.schema.notes = append(b.schema.notes, note)
	}
	children := b.tables(f, 5)
	if len(children) == 0 {
		b.leaves++
	}
	for _, child := range children {
		b.work -= len(note.name)
		b.readField(child, note.name+".", depth+1)
	}
}

func (b *flatBuffer) bytes(at, size int) []byte {
	b.work -= max(1, size)
	b.bad = b.bad || at < 0 || size < 0 || at > len(b.data)-size || b.work < 0
	if b.bad {
		return nil
	}
	return b.data[at : at+size]
}

func (b *flatBuffer) uint(at, size int) int {
	c := typed.Cursor{Rest: b.bytes(at, size)}
	return c.Int(size)
}

// slot returns where a table's field lies, or 0 if the table or the field is absent.
func (b *flatBuffer) slot(table, index int) int {
	if table == 0 {
		return 0
	}
	layout := table - int(int32(b.uint(table, 4)))
	if entry := 4 + 2*index; entry < b.uint(layout, 2) && b.uint(layout+entry, 2) != 0 {
		return table + b.uint(layout+entry, 2)
	}
	return 0
}

func (b *flatBuffer) scalar(table, index, size, otherwise int) int {
	if at := b.slot(table, index); at != 0 {
		return b.uint(at, size)
	}
	return otherwise
}

// follow returns where the table, string or vector in a field lies, or 0.
func (b *flatBuffer) follow(table, index int) int {
	if at := b.slot(table, index); at != 0 {
		return at + b.uint(at, 4)
	}
	return 0
}

func (b *flatBuffer) text(table, index int) string {
	if at := b.follow(table, index); at != 0 {
		return string(b.bytes(at+4, b.uint(at, 4)))
	}
	return ""
}

func (b *flatBuffer) tables(table, index int) (tables []int) {
	vector := b.follow(table, index)
	if vector == 0 {
		return nil
	}
	for i, n := 1, b.uint(vector, 4); i <= n && !b.bad; i++ {
		tables = append(tables, vector+4*i+b.uint(vector+4*i, 4))
	}
	return tables
}

func (b *flatBuffer) pairs(table, index int) (pairs []spec.KeyValue) {
	for _, pair := range b.tables(table, index) {
		pairs = append(pairs, spec.KeyValue{Key: b.text(pair, 0), Value: b.text(pair, 1)})
	}
	return pairs
}
