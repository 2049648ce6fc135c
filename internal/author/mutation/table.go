package mutation

import (
	"bytes"
	"fmt"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/table"
)

// tableValues finds the cells and rows below a table's header, whatever stands above it.
func tableValues(text []byte) []value {
	layout := table.Guess(text, maxValues)
	header, body := layout.Header, layout.Body
	if len(body) == 0 {
		return nil
	}
	var values []value
	for column := range body[0].Cells {
		name, place := "", fmt.Sprintf("column %d", column+1)
		if header != nil && len(bytes.TrimSpace(header.Cells[column].Text)) > 0 {
			name = string(bytes.TrimSpace(header.Cells[column].Text))
			place = "column " + name
		}
		values = append(values, columnValues(body, column, value{group: strconv.Itoa(column), name: name, place: place})...)
	}
	if len(body) > 1 {
		for _, r := range body {
			values = append(values, value{kind: record, start: int(r.Offset), end: int(r.Offset) + r.Size, group: "rows", place: "the row"})
		}
	}
	return values
}

// columnValues leaves out the words in a column of numbers, which mark gaps or are headings.
func columnValues(body []table.Row, column int, like value) []value {
	var numbers, others []value
	counts := column == 0 && len(body) > 2 && len(body[0].Cells) > 1
	for i, r := range body {
		c, v := r.Cells[column], like
		text := strings.TrimSpace(string(c.Text))
		counts = counts && (text == strconv.Itoa(i) || text == strconv.Itoa(i+1))
		if text == "" || strings.ContainsAny(text, "\"\r\n") {
			continue
		}
		v.start = int(r.Offset) + c.Start + bytes.Index(c.Text, []byte(text))
		v.end = v.start + len(text)
		v.kind = kindOf(text, v.name)
		if table.IsNumber(text) {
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
