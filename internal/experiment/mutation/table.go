package mutation

import (
	"bytes"
	"fmt"
	"io"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/table"
)

// longestRow bounds a table's row, and the piece of a line that is read at once.
const longestRow = 4 << 20

// A row is a table's row, with its cells' places.
type row struct {
	piece
	cells []table.Cell
}

// tableValues finds the cells and rows below a table's header, whatever stands above it.
// The layout is guessed from head, which is the start of text.
func tableValues(head []byte, text io.Reader) ([]value, error) {
	const cellsForLayout = 50_000
	layout := table.Guess(head, cellsForLayout)
	if len(layout.Body) == 0 {
		return nil, nil
	}
	first, header := layout.Body[0], layout.Header
	body, err := drawRows(text, first, 1+bytes.Count(withLF(head[:first.Offset]), []byte("\n")))
	if len(body) == 0 {
		return nil, err
	}
	var values []value
	for column := range first.Cells {
		name, place := "", fmt.Sprintf("column %d", column+1)
		// R leaves out the heading of the first column.
		if header != nil {
			if at := column - len(first.Cells) + len(header.Cells); at >= 0 && len(bytes.TrimSpace(header.Cells[at].Text)) > 0 {
				name = string(bytes.TrimSpace(header.Cells[at].Text))
				place = "column " + name
			}
		}
		like := value{group: strconv.Itoa(column), name: name, place: place}
		values = append(values, columnValues(body, column, like, column == 0 && isCounter(layout.Body))...)
	}
	if len(body) > 1 {
		for _, r := range body {
			values = append(values, value{kind: record, start: r.offset, end: r.offset + r.size, line: r.line, group: "rows", place: "the row"})
		}
	}
	return values, err
}

// drawRows draws from the rows that are laid out like the first, which stands on the given line.
func drawRows(text io.Reader, first table.Row, line int) ([]row, error) {
	if _, err := io.CopyN(io.Discard, text, first.Offset); err != nil {
		return nil, err
	}
	delimiter := delimiterOf(first)
	var drawn pieces
	lines := newLineScanner(text)
	var cells []table.Cell
	for offset := int(first.Offset); lines.Scan(); {
		raw := lines.Bytes()
		var open bool
		cells, open = splitRow(cells[:0], raw, delimiter)
		if open && lines.extend() {
			continue
		}
		if len(cells) == len(first.Cells) && len(bytes.TrimSpace(raw)) > 0 {
			drawn.add(piece{offset: offset, line: line, size: len(raw), text: raw})
		}
		offset, line = offset+len(raw), line+lines.breaks
	}
	var rows []row
	for _, p := range drawn.items() {
		cells, _ := splitRow(nil, p.text, delimiter)
		rows = append(rows, row{p, cells})
	}
	return rows, lines.Err()
}

func delimiterOf(r table.Row) byte {
	if len(r.Cells) == 1 {
		return ','
	}
	at := r.Cells[1].Start - 1
	if r.Cells[1].Quoted {
		at--
	}
	return r.Raw[at]
}

// splitRow finds the cells of a row. open says that it ends inside quotes; a malformed row has no cells.
// Unlike the comparison's reader, it lets a scan go on after a row that is no CSV.
func splitRow(cells []table.Cell, raw []byte, delimiter byte) (_ []table.Cell, open bool) {
	raw = bytes.TrimRight(raw, "\r\n")
	for at := 0; ; at++ {
		cell := table.Cell{Start: at, End: len(raw)}
		if at < len(raw) && raw[at] == '"' {
			end := closingQuote(raw, at+1)
			if end < 0 || (end+1 < len(raw) && raw[end+1] != delimiter) {
				return cells[:0], end < 0
			}
			cell.Start, cell.End, at = at+1, end, end+1
		} else {
			if length := bytes.IndexByte(raw[at:], delimiter); length >= 0 {
				cell.End = at + length
			}
			at = cell.End
		}
		cell.Text = raw[cell.Start:cell.End]
		cells = append(cells, cell)
		if at == len(raw) {
			return cells, false
		}
	}
}

func closingQuote(raw []byte, at int) int {
	for ; at < len(raw); at++ {
		if raw[at] != '"' {
			continue
		}
		if at+1 == len(raw) || raw[at+1] != '"' {
			return at
		}
		at++
	}
	return -1
}

// isCounter reports whether the first of several columns only numbers the rows.
func isCounter(body []table.Row) bool {
	for i, r := range body {
		if text := strings.TrimSpace(string(r.Cells[0].Text)); text != strconv.Itoa(i) && text != strconv.Itoa(i+1) {
			return false
		}
	}
	return len(body) > 2 && len(body[0].Cells) > 1
}

// columnValues leaves out the words in a column of numbers, which mark gaps or are headings.
func columnValues(body []row, column int, like value, counter bool) []value {
	var numbers, others []value
	for _, r := range body {
		c, v := r.cells[column], like
		v.text = strings.TrimSpace(string(c.Text))
		if v.text == "" || strings.ContainsAny(v.text, "\"\r\n") {
			continue
		}
		before := r.text[:c.Start+bytes.Index(c.Text, []byte(v.text))]
		v.start, v.line = r.offset+len(before), r.line+bytes.Count(before, []byte("\n"))
		v.end, v.kind = v.start+len(v.text), kindOf(v.text, v.name)
		switch {
		case v.kind != quantity && v.kind != label:
			others = append(others, v)
			continue
		case counter:
			v.kind = label
		}
		numbers = append(numbers, v)
	}
	if len(numbers) >= len(others) {
		return numbers
	}
	return append(numbers, others...)
}
