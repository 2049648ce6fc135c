package mutation

import (
	"bytes"
	"encoding/csv"
	"fmt"
	"slices"
	"strconv"
	"strings"
)

type row struct {
	start, end int
	cells      []cell
}

// cell is written at start, or has a start below zero if it is written with escapes.
type cell struct {
	text  string
	start int
}

// tableValues finds the cells and rows below a table's header, whatever stands above it.
func tableValues(text []byte) []value {
	header, body := splitHeader(tableRows(withLF(text)))
	if len(body) == 0 {
		return nil
	}
	var values []value
	for column := range body[0].cells {
		name, place := "", fmt.Sprintf("column %d", column+1)
		if header != nil && header.cells[column].text != "" {
			name = header.cells[column].text
			place = "column " + name
		}
		values = append(values, columnValues(body, column, value{group: strconv.Itoa(column), name: name, place: place})...)
	}
	if len(body) > 1 {
		for _, r := range body {
			values = append(values, value{kind: record, start: r.start, end: r.end, group: "rows", place: "the row"})
		}
	}
	return values
}

// columnValues leaves out the words in a column of numbers, which mark gaps or are headings.
func columnValues(body []row, column int, like value) []value {
	var numbers, others []value
	counts := column == 0 && len(body) > 2 && len(body[0].cells) > 1
	for i, r := range body {
		c, v := r.cells[column], like
		counts = counts && (c.text == strconv.Itoa(i) || c.text == strconv.Itoa(i+1))
		if c.start < 0 || c.text == "" {
			continue
		}
		v.start, v.end = c.start, c.start+len(c.text)
		v.kind = kindOf(c.text, v.name)
		if isNumber(c.text) {
			numbers = append(numbers, v)
		} else {
			others = append(others, v)
		}
	}
	if counts {
		for i := range numbers {
			numbers[i].kind = label
		}
	}
	if len(numbers) >= len(others) {
		return numbers
	}
	return append(numbers, others...)
}

// tableRows returns the rows of the usual width, under the delimiter that gives the most of them.
func tableRows(text []byte) []row {
	var best []row
	// A comma comes last, since it may be a decimal comma.
	for _, delimiter := range "\t;|," {
		all := readRows(text, delimiter)
		if wide := ofUsualWidth(all); len(wide) > len(best) && 3*len(wide) > len(all) {
			best = wide
		}
	}
	if best != nil {
		return best
	}
	return slices.DeleteFunc(readRows(text, ','), func(r row) bool { return len(r.cells) != 1 })
}

func ofUsualWidth(rows []row) []row {
	counts, usual := map[int]int{}, 0
	for _, r := range rows {
		if width := len(r.cells); width > 1 {
			counts[width]++
			if counts[width] >= counts[usual] {
				usual = width
			}
		}
	}
	return slices.DeleteFunc(slices.Clone(rows), func(r row) bool { return len(r.cells) != usual })
}

func readRows(text []byte, delimiter rune) []row {
	lineStarts := []int{0}
	for line := range bytes.Lines(text) {
		lineStarts = append(lineStarts, lineStarts[len(lineStarts)-1]+len(line))
	}
	reader := csv.NewReader(bytes.NewReader(text))
	reader.Comma, reader.FieldsPerRecord, reader.LazyQuotes = delimiter, -1, true
	var rows []row
	for cells := 0; cells < maxValues; {
		fields, err := reader.Read()
		if err != nil {
			break
		}
		r := row{end: int(reader.InputOffset())}
		for i, field := range fields {
			line, column := reader.FieldPos(i)
			start := min(lineStarts[line-1]+column-1, len(text))
			if i == 0 {
				r.start = start
			}
			r.cells = append(r.cells, locateCell(text, start, field))
		}
		cells += len(fields)
		if r.filled() > 0 && !bytes.HasPrefix(text[r.start:], []byte("sep=")) {
			rows = append(rows, r)
		}
	}
	return rows
}

func locateCell(text []byte, start int, field string) cell {
	if bytes.HasPrefix(text[start:], []byte(`"`)) {
		start++
	}
	if !bytes.HasPrefix(text[start:], []byte(field)) || strings.ContainsAny(field, "\"\n") {
		return cell{text: field, start: -1}
	}
	trimmed := strings.TrimSpace(field)
	return cell{text: trimmed, start: start + strings.Index(field, trimmed)}
}

func (r row) filled() int { return r.count(func(text string) bool { return text != "" }) }

func (r row) count(test func(string) bool) (n int) {
	for _, c := range r.cells {
		if test(c.text) {
			n++
		}
	}
	return n
}

// splitHeader takes the first of the fullest rows for the header, and what is above it for titles.
// A row of nothing but numbers is data, and so is an only row.
func splitHeader(rows []row) (header *row, body []row) {
	const mostTitles = 20
	if len(rows) == 0 {
		return nil, nil
	}
	first := 0
	for i, r := range rows[:min(len(rows), mostTitles)] {
		if r.filled() > 1 && r.count(isNumber) > 0 && r.filled() >= len(r.cells)-1 && i > 0 {
			break
		}
		if r.filled() > rows[first].filled() && r.count(isNumber) == 0 {
			first = i
		}
	}
	// A padded title may stand above a header that holds numbers, such as years.
	for first+2 < len(rows) && rows[first].filled() == 1 && rows[first+1].filled() > 1 && rows[first].cells[0].text != "" {
		first++
	}
	switch numbers := rows[first].count(isNumber); {
	case numbers == 0:
		return &rows[first], rows[first+1:]
	case numbers == len(rows[first].cells) || first == len(rows)-1:
		return nil, rows[first:]
	}
	// Words beside numbers may be a header of years or a row of data, so they are neither.
	return nil, rows[first+1:]
}
