package audit

import (
	"bytes"
	"io"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/files/tree"
	formattable "github.com/recheck/recheck/internal/format/table"
)

// This file changes the tables of data for a trial, and keeps every other byte of them.

// A splice puts some text in the place of a table's bytes from start to end.
type splice struct {
	start, end int
	text       []byte
}

// A tableChange lists its splices in their order.
type tableChange func(formattable.Layout) []splice

func spliceOf(row formattable.Row, column int, text []byte) splice {
	return splice{int(row.Offset) + row.Cells[column].Start, int(row.Offset) + row.Cells[column].End, text}
}

// isData reports whether a table is a committed file of data, and not a part of one.
func (a *Audit) isData(t *table) bool { return t.role == experiment.Data && a.commit.Has(t.name) }

// inAllData makes a change in each table of the data.
func (a *Audit) inAllData(change tableChange) (edits []experiment.Edit) {
	for _, data := range a.tables {
		if a.isData(data) {
			edits = append(edits, change.in(data.name))
		}
	}
	return edits
}

// in makes the change in a file, which may be compressed.
func (change tableChange) in(name string) experiment.Edit {
	const mostCells = 5_000_000
	compression, _ := tree.CompressionOf(name)
	return experiment.Edit{File: name, Rewrite: func(changed io.Writer, original io.Reader) error {
		payload := tree.Payload(original, compression, tree.Limits{})
		defer payload.Close()
		text, err := io.ReadAll(payload)
		if err != nil {
			return err
		}
		var out []byte
		end := 0
		for _, s := range change(formattable.Guess(text, mostCells)) {
			out, end = append(append(out, text[end:s.start]...), s.text...), s.end
		}
		return tree.Compress(changed, compression, func(to io.Writer) error {
			_, err := to.Write(append(out, text[end:]...))
			return err
		})
	}}
}

// shuffleColumns deals the cells of each column of numbers out anew, but for one that numbers the rows. It does so in the same way each time.
func shuffleColumns(layout formattable.Layout) (splices []splice) {
	body, random := layout.Body, rand.New(rand.NewPCG(1, 1))
	var orders [][]int
	for column := 0; len(body) > 1 && column < len(body[0].Cells); column++ {
		order := random.Perm(len(body))
		if _, err := strconv.ParseFloat(string(bytes.TrimSpace(body[0].Cells[column].Text)), 64); err != nil || column == 0 && !bytes.Contains(body[0].Cells[0].Text, []byte(".")) {
			slices.Sort(order)
		}
		orders = append(orders, order)
	}
	for i, row := range body {
		for column, order := range orders {
			from := body[order[i]]
			splices = append(splices, spliceOf(row, column, from.Raw[from.Cells[column].Start:from.Cells[column].End]))
		}
	}
	return splices
}

// thinGroup drops every third row that has a label. The first stays, and with it the order in which the groups appear.
func thinGroup(label string) tableChange {
	return func(layout formattable.Layout) (splices []splice) {
		seen := 0
		for _, row := range layout.Body {
			if !slices.ContainsFunc(row.Cells, func(cell formattable.Cell) bool { return string(bytes.TrimSpace(cell.Text)) == label }) {
				continue
			}
			if seen++; seen%3 == 2 {
				splices = append(splices, splice{start: int(row.Offset), end: int(row.Offset) + row.Size})
			}
		}
		return splices
	}
}

// emptyColumn puts a table's own mark for a gap into a column. The first value stays, so that a reader still takes the column for one of its type.
func emptyColumn(at int, gap string) tableChange {
	return func(layout formattable.Layout) (splices []splice) {
		for _, row := range layout.Body {
			if at < len(row.Cells) && !isGap(string(row.Cells[at].Text)) {
				splices = append(splices, spliceOf(row, at, []byte(gap)))
			}
		}
		return splices[min(1, len(splices)):]
	}
}

func isGap(cell string) bool {
	return slices.Contains([]string{"", "NA", "NaN", "nan", "NULL"}, strings.TrimSpace(cell))
}
