package readout

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"

	"github.com/recheck/recheck/claim"
	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/rule/decimal"
	"github.com/recheck/recheck/internal/text/plural"
)

// isCell reports whether a cell is the one that a result's row names. 10 and 10.0 are one number.
// It notes a near miss, in case no row has the cell.
func (s *selection) isCell(cell []byte, want string) bool {
	text := strings.TrimSpace(string(cell))
	switch {
	case text == strings.TrimSpace(want) || decimal.Equal([]byte(text), []byte(want)) || norm.NFC.String(text) == norm.NFC.String(want):
		return true
	case s.nearMiss != "":
	case !utf8.ValidString(text):
		s.nearMiss = fmt.Sprintf(": the cell %+.80q is not UTF-8; save the file as UTF-8", text)
	case table.LooksLike(text, want):
		s.nearMiss = fmt.Sprintf(": a row spells %q as %+q", want, text)
	}
	return false
}

// cells selects in a view of the shape Table.
func (f *file) cells(place claim.Result, found *selection) error {
	names := append([]string{place.Column}, slices.Sorted(maps.Keys(place.Row))...)
	return f.view(func(view io.Reader) error {
		rows := table.NewReader(view, names[:1], f.limits.Line)
		var top table.Top
		var columns []int
		for {
			row, err := rows.Next()
			switch {
			case errors.Is(err, io.EOF) && columns == nil:
				return fmt.Errorf("it has no column %q%s", place.Column, top.WhyNot(place.Column))
			case errors.Is(err, io.EOF):
				return nil
			case err != nil:
				return err
			}
			top.See(row, rows.Header)
			switch {
			case row.Part == table.Header:
				columns, err = indexColumns(rows.Header, names, &top)
			case row.Part != table.Body || len(bytes.TrimSpace(row.Raw)) == 0:
			case len(row.Cells) != len(rows.Header):
				err = fmt.Errorf("line %d has %s, and the header %d", row.Line, plural.Count(len(row.Cells), "cell"), len(rows.Header))
			default:
				wanted := true
				for i, name := range names[1:] {
					wanted = found.isCell(withPoint(row, columns[1+i], rows.Delimiter), place.Row[name]) && wanted
				}
				if wanted {
					found.addText(withPoint(row, columns[0], rows.Delimiter))
				}
			}
			if err != nil {
				return err
			}
		}
	})
}

// withPoint returns a cell. In a table with semicolons a comma is the decimal mark, and becomes a point.
func withPoint(row *table.Row, column int, delimiter byte) []byte {
	cell := row.Cells[column].Text
	if delimiter != ';' {
		return cell
	}
	if table.HasThousands(cell) && table.GroupsThousands(row.Raw) {
		cell = bytes.ReplaceAll(cell, []byte("."), nil)
	}
	if pointed := bytes.Replace(cell, []byte(","), []byte("."), 1); decimal.Valid(pointed) {
		return pointed
	}
	return cell
}

func indexColumns(header, names []string, top *table.Top) (columns []int, err error) {
	for _, name := range names {
		named := func(heading string) bool { return strings.TrimSpace(heading) == strings.TrimSpace(name) }
		i := slices.IndexFunc(header, named)
		switch {
		case i < 0:
			return nil, fmt.Errorf("it has no column %q%s", name, top.WhyNot(name))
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
			if found.isCell(v.text, want) {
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
