package readout

import (
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/decimal"
)

// isCell reports whether a cell is the one that a result's row names. 10 and 10.0 are one number.
func isCell(cell []byte, want string) bool {
	text := strings.TrimSpace(string(cell))
	return text == strings.TrimSpace(want) || decimal.Equal([]byte(text), []byte(want))
}

// cells selects in a view of the shape Table.
func (f *file) cells(place claim.Result, found *selection) error {
	names := append([]string{place.Column}, slices.Sorted(maps.Keys(place.Row))...)
	return f.view(func(view io.Reader) error {
		rows := table.NewReader(view, names[:1], f.limits.Line)
		var columns []int
		for {
			row, err := rows.Next()
			switch {
			case errors.Is(err, io.EOF) && columns == nil:
				return fmt.Errorf("it has no column %q", place.Column)
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			case row.Part == table.Header:
				columns, err = indexColumns(rows.Header, names)
			case row.Part == table.Body && len(row.Cells) != len(rows.Header):
				err = fmt.Errorf("line %d has %d cells, and the header %d", row.Line, len(row.Cells), len(rows.Header))
			case row.Part == table.Body:
				wanted := true
				for i, name := range names[1:] {
					wanted = wanted && isCell(row.Cells[columns[1+i]].Text, place.Row[name])
				}
				if wanted {
					found.addText(withPoint(row.Cells[columns[0]].Text, rows.Delimiter))
				}
			}
			if err != nil {
				return err
			}
		}
	})
}

// withPoint gives a number a decimal point in a table with semicolons, where a comma is one.
func withPoint(cell []byte, delimiter byte) []byte {
	if pointed := []byte(strings.Replace(string(cell), ",", ".", 1)); delimiter == ';' && decimal.Valid(pointed) {
		return pointed
	}
	return cell
}

func indexColumns(header, names []string) (columns []int, err error) {
	for _, name := range names {
		named := func(heading string) bool { return strings.TrimSpace(heading) == strings.TrimSpace(name) }
		i := slices.IndexFunc(header, named)
		switch {
		case i < 0:
			return nil, fmt.Errorf("it has no column %q", name)
		case slices.ContainsFunc(header[i+1:], named):
			return nil, fmt.Errorf("it has two columns %q", name)
		}
		columns = append(columns, i)
	}
	return columns, nil
}

// columnValues selects in a view of the shape Values whose format names columns. It reads the view once for each column.
func (f *file) columnValues(place claim.Result, found *selection) error {
	// matched counts, for each row, how many of the named cells it has.
	matched := map[string]int{}
	for name, want := range place.Row {
		err := f.values(f.format.Column(name), func(v jsonValue) {
			if isCell(v.text, want) {
				matched[v.row]++
			}
		})
		if err != nil {
			return err
		}
	}
	return f.values(f.format.Column(place.Column), func(v jsonValue) {
		if matched[v.row] == len(place.Row) {
			found.addJSON(v)
		}
	})
}
