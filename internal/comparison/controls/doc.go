package controls

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"slices"

	"github.com/recheck/recheck/internal/comparison/engine"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/text/charset"
)

// How much text is held in memory. A larger file gets its change of content as a stream.
const (
	maxRuled = 64 << 20 // all the files that rules apply to
	maxPlain = 7 << 20  // any other one
)

// maxSelected is how many values, and cells of their tables, all rules may select.
const maxSelected = 300_000

const errTooLarge = inapplicable("the file is too large to alter in memory")

// A doc is a file as the text that its rules see: its format's view.
type doc struct {
	name   string
	format *format.Format
	text   []byte
	// prefix goes before the text, to make it a payload that the engine reads as this format.
	prefix string
	// excerpt says that text is only the start of a large file, which stands in for it on both sides.
	excerpt bool

	root      *node // unless it is text or CSV
	header    []string
	rows      []*row
	semicolon bool

	lists        []*list
	targetFields []site // what the targets of links are made from, by offset
}

// A row is a row of a CSV file's body.
type row struct {
	whole *value
	cells []*value
}

func (r *row) cell(column string) *value {
	if i := slices.Index(r.whole.doc.header, column); i >= 0 && i < len(r.cells) {
		return r.cells[i]
	}
	return nil
}

func (d *doc) column(name string) []*value {
	cells := []*value{}
	for _, r := range d.rows {
		if cell := r.cell(name); cell != nil {
			cells = append(cells, cell)
		}
	}
	return cells
}

func (d *doc) isLines() bool { return d.format.Lines }

// relay lays out an edited JSON text anew.
func (d *doc) relay(text []byte) []byte {
	edited := &doc{format: d.format, text: text}
	return edited.newRoot().appendRelaid([]byte(" "))
}

// load returns a file's doc, or errTooLarge.
func (e *evidence) load(name string) (*doc, error) { return e.loadInto(new(bytes.Buffer), name) }

// loadInto is load, for a doc that is dropped before the buffer is used again.
func (e *evidence) loadInto(buffer *bytes.Buffer, name string) (*doc, error) {
	d, ruled := e.docs[name]
	switch {
	case !ruled:
		return docReader{e}.read(buffer, name, maxPlain)
	case d == nil:
		return nil, errTooLarge
	}
	return d, nil
}

// A docReader makes a doc of a file of the evidence.
type docReader struct{ *evidence }

func (e docReader) read(buffer *bytes.Buffer, name string, limit int) (*doc, error) {
	d := &doc{name: name, format: e.format(name)}
	var err error
	d.text, err = readAtMost(buffer, e.originalView(name), limit)
	if err == nil {
		err = e.parse(d)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return d, nil
}

func readAtMost(buffer *bytes.Buffer, s source, limit int) ([]byte, error) {
	buffer.Reset()
	size, err := copyFrom(buffer, limited(s, int64(limit)+1))
	if size > int64(limit) {
		return nil, errTooLarge
	}
	return buffer.Bytes(), err
}

func (e docReader) parse(d *doc) error {
	if !d.format.Native {
		d.prefix = engine.ViewMarker
	}
	switch d.format.Shape {
	case format.Table:
		return e.parseTable(d)
	case format.Values:
		d.root = d.newRoot()
	default:
		// A byte-order mark belongs to the file, and not to its first line.
		if text, marked := bytes.CutPrefix(d.text, []byte(charset.Mark)); marked {
			d.text, d.prefix = text, d.prefix+charset.Mark
		}
	}
	return nil
}

// anyJSON admits whatever the comparison did.
func anyJSON() strictjson.Options { return strictjson.Options{NaN: true} }

func (e docReader) parseTable(d *doc) error {
	reader := table.NewReader(bytes.NewReader(d.text), e.columns[d.name], len(d.text)+1)
	headerless := len(e.columns[d.name]) == 0 && slices.ContainsFunc(e.tolerances[d.name], func(m *mask) bool { return m.Every != "" })
	if headerless {
		reader = table.NewHeaderless(bytes.NewReader(d.text), len(d.text)+1)
	}
	for cells := 0; cells <= maxSelected; {
		read, err := reader.Next()
		if errors.Is(err, io.EOF) {
			d.header, d.semicolon = reader.Header, reader.Delimiter == ';'
			return nil
		}
		if err != nil {
			return err
		}
		// Where rows may move, the first keeps its place even if it is data.
		isData := headerless && !e.unordered[d.name] && read.Part == table.Header && !table.NamesColumns(reader.Header)
		if read.Part != table.Body && !isData {
			continue
		}
		at := int(read.Offset)
		r := &row{whole: &value{doc: d, start: at, end: at + len(read.Raw)}}
		r.whole.row = r
		for _, cell := range read.Cells {
			v := &value{doc: d, start: at + cell.Start, end: at + cell.End, text: string(cell.Text), row: r}
			if cell.Quoted {
				v.spelling = inCSVQuote
			}
			r.cells = append(r.cells, v)
		}
		d.rows, cells = append(d.rows, r), cells+len(r.cells)
	}
	return errTooLarge
}
