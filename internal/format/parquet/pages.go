package parquet

import (
	"bytes"
	"errors"
	"fmt"
	"hash/crc32"
	"io"
	"math/bits"

	"github.com/parquet-go/parquet-go/encoding/thrift"
	spec "github.com/parquet-go/parquet-go/format"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// A page is a run of a leaf's entries. A list of levels is empty if the leaf has no such levels.
type page struct {
	count             int
	repeated, defined []uint8
	values            values
}

// A pageRoom is the memory that one page after another is decoded in.
type pageRoom struct {
	page
	header, stored, unpacked []byte
	decoder
	unpacker
}

// A chunk reads the pages of one leaf in one row group.
type chunk struct {
	file *typed.File
	leaf *field
	meta *spec.ColumnMetaData
	room *pageRoom
	// The pages lie from at to end, and hold so many entries more.
	at, end, entries int64
	rows             int64
	dictionary       *values
}

func (t *table) chunk(group int, leaf *field, room *pageRoom) *chunk {
	meta := &t.footer.RowGroups[group].Columns[leaf.index].MetaData
	at := meta.DataPageOffset
	if meta.DictionaryPageOffset > 0 && (at == 0 || meta.DictionaryPageOffset < at) {
		at = meta.DictionaryPageOffset
	}
	// Some writers miscount a chunk's bytes, so it ends where its entries do.
	return &chunk{file: t.file, leaf: leaf, meta: meta, room: room, at: at, end: t.footerAt, entries: meta.NumValues, rows: t.footer.RowGroups[group].NumRows}
}

func (c *chunk) eachPage(use func(*page) error) error {
	for {
		p, err := c.next()
		if errors.Is(err, io.EOF) {
			return nil
		}
		if err == nil {
			err = use(p)
		}
		if err != nil {
			return err
		}
	}
}

// next returns the next page of data, which is valid until the next call, or io.EOF.
func (c *chunk) next() (*page, error) {
	if c.leaf.repeated == 0 && c.meta.NumValues != c.rows {
		return nil, misfit(c.leaf)
	}
	for c.entries > 0 {
		at := c.at
		isData, err := c.readPage()
		if damage, ok := errors.AsType[*format.SyntaxError](err); ok {
			err = format.Syntaxf("the Parquet page of %q at byte %d is damaged: %s", c.leaf.name, at, damage.Reason)
		}
		if err != nil || isData {
			return &c.room.page, err
		}
	}
	return nil, io.EOF
}

// readHeader reads ever more bytes, since a header's length is known only once it is decoded.
func (c *chunk) readHeader() (header spec.PageHeader, err error) {
	const longest = 16 << 20
	for size := int64(512); ; size *= 8 {
		c.room.header, err = c.file.Part(c.room.header, c.at, min(size, c.end-c.at), "its header")
		if err != nil {
			return header, err
		}
		header = spec.PageHeader{}
		r := compact.NewReaderFromBytes(c.room.header)
		err = thrift.NewDecoder(r).Decode(&header)
		if err == nil {
			c.at += int64(r.BytesRead())
			return header, c.file.Spend(size)
		}
		if size >= min(longest, c.end-c.at) {
			return header, format.Syntaxf("its header: %v", err)
		}
	}
}

func (c *chunk) readPage() (isData bool, err error) {
	header, err := c.readHeader()
	if err != nil {
		return false, err
	}
	size := int64(header.UncompressedPageSize)
	if size < 0 || int64(header.CompressedPageSize) > c.end-c.at {
		return false, format.Syntaxf("its size is impossible")
	}
	if err := errors.Join(typed.CheckPart(size, 1, "a Parquet page"), c.file.Spend(size)); err != nil {
		return false, err
	}
	c.room.stored, err = c.file.Part(c.room.stored, c.at, int64(header.CompressedPageSize), "a Parquet page")
	if err != nil {
		return false, err
	}
	c.at += int64(header.CompressedPageSize)
	if header.CRC != 0 && uint32(header.CRC) != crc32.ChecksumIEEE(c.room.stored) {
		return false, format.Syntaxf("it fails its checksum")
	}
	switch {
	case header.Type == spec.DictionaryPage && header.DictionaryPageHeader.Valid && c.dictionary == nil:
		return false, c.readDictionary(header.DictionaryPageHeader.V, int(size))
	case header.Type == spec.DataPage && header.DataPageHeader.Valid:
		return true, c.readVersion1(header.DataPageHeader.V, int(size))
	case header.Type == spec.DataPageV2 && header.DataPageHeaderV2.Valid:
		return true, c.readVersion2(header.DataPageHeaderV2.V, int(size))
	case header.Type == spec.IndexPage || header.Type > spec.DataPageV2:
		return false, typed.Unsupported("a Parquet page of type %d", header.Type)
	}
	return false, format.Syntaxf("its header does not fit its type")
}

func (c *chunk) unpack(codec spec.CompressionCodec, stored []byte, size int) ([]byte, error) {
	if size < 0 || codec == spec.Uncompressed && len(stored) != size {
		return nil, format.Syntaxf("it is not of the size that its header gives")
	}
	if codec == spec.Uncompressed || len(stored) == 0 && size == 0 {
		return stored, nil
	}
	c.room.unpacked = typed.Resize(c.room.unpacked, size)
	return c.room.unpacked, c.room.unpack(codec, c.room.unpacked, stored)
}

func (c *chunk) readDictionary(header spec.DictionaryPageHeader, size int) error {
	if header.Encoding != spec.Plain && header.Encoding != spec.PlainDictionary { //nolint:staticcheck // files of format 1.0 have it
		return typed.Unsupported("a Parquet dictionary in the encoding %d", header.Encoding)
	}
	data, err := c.unpack(c.meta.Codec, c.room.stored, size)
	if err != nil {
		return err
	}
	if header.NumValues < 0 || int(header.NumValues)/8 > len(data) {
		return errShort
	}
	dictionary, err := new(decoder).decode(c.leaf, spec.Plain, bytes.Clone(data), int(header.NumValues), nil)
	c.dictionary = &dictionary
	return err
}

// begin starts a page of so many entries.
func (c *chunk) begin(count int32) error {
	if count < 0 || int64(count) > c.entries {
		return format.Syntaxf("it has more values than its column")
	}
	c.entries -= int64(count)
	c.room.count = int(count)
	return typed.CheckPart(int64(count), int64(max(8, c.leaf.width)), "a decoded Parquet page")
}

// readVersion1 reads a page whose levels are compressed with its values, each list after its length.
func (c *chunk) readVersion1(header spec.DataPageHeader, size int) error {
	if err := c.begin(header.NumValues); err != nil {
		return err
	}
	if c.leaf.repeated > 0 && header.RepetitionLevelEncoding != spec.RLE || c.leaf.defined > 0 && header.DefinitionLevelEncoding != spec.RLE {
		return typed.Unsupported("a Parquet page whose levels are not run-length encoded")
	}
	data, err := c.unpack(c.meta.Codec, c.room.stored, size)
	if err != nil {
		return err
	}
	body := typed.Cursor{Rest: data}
	var repeated, defined []byte
	if c.leaf.repeated > 0 {
		repeated = body.Take(body.Int(4))
	}
	if c.leaf.defined > 0 {
		defined = body.Take(body.Int(4))
	}
	return c.decode(repeated, defined, header.Encoding, body.Rest)
}

// readVersion2 reads a page whose levels stand uncompressed before its values.
func (c *chunk) readVersion2(header spec.DataPageHeaderV2, size int) error {
	if err := c.begin(header.NumValues); err != nil {
		return err
	}
	body := typed.Cursor{Rest: c.room.stored}
	repeated := body.Take(int(header.RepetitionLevelsByteLength))
	defined := body.Take(int(header.DefinitionLevelsByteLength))
	codec := c.meta.Codec
	if header.IsCompressed.Valid && !header.IsCompressed.V {
		codec = spec.Uncompressed
	}
	data, err := c.unpack(codec, body.Rest, size-len(repeated)-len(defined))
	if err != nil {
		return err
	}
	return c.decode(repeated, defined, header.Encoding, data)
}

func (c *chunk) decode(repeated, defined []byte, encoding spec.Encoding, data []byte) (err error) {
	p := &c.room.page
	p.repeated, err = readLevels(p.repeated, repeated, p.count, c.leaf.repeated)
	if err != nil {
		return err
	}
	p.defined, err = readLevels(p.defined, defined, p.count, c.leaf.defined)
	if err != nil {
		return err
	}
	present := p.count
	if c.leaf.defined > 0 {
		present = bytes.Count(p.defined, []byte{c.leaf.defined})
	}
	p.values, err = c.room.decode(c.leaf, encoding, data, present, c.dictionary)
	return err
}

func readLevels(room []uint8, data []byte, count int, highest uint8) ([]uint8, error) {
	if highest == 0 {
		return room[:0], nil
	}
	levels := typed.Resize(room, count)
	if err := readHybrid(levels, data, bits.Len8(highest), uint64(highest)); err != nil {
		return nil, fmt.Errorf("its levels: %w", err)
	}
	return levels, nil
}
