package experiment

import (
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/table"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads the committed tables, so that other files and the code can be held against what the data hold.

// A Grid is the start of a table of text. It has no rows if the file is none.
type Grid struct {
	// Header is in lower case, and empty if the table has none.
	Header []string
	Rows   [][]string
	// Titles counts the lines above the header.
	Titles int
}

// mostTables bounds the tables of one kind that are read in this way.
const mostTables = 20

// GridOf reads a text as a table.
func GridOf(text string) (g Grid) {
	const mostCells = 20_000
	layout := table.Guess([]byte(text), mostCells)
	texts := func(row table.Row) (cells []string) {
		for _, cell := range row.Cells {
			cells = append(cells, strings.TrimSpace(string(cell.Text)))
		}
		return cells
	}
	if layout.Header != nil {
		g.Titles = strings.Count(text[:layout.Header.Offset], "\n")
		g.Header = strings.Split(strings.ToLower(strings.Join(texts(*layout.Header), "\n")), "\n")
	}
	if layout.Unsure != nil && !isAxis(texts(*layout.Unsure)) {
		g.Rows = append(g.Rows, texts(*layout.Unsure))
	}
	for _, row := range layout.Body {
		g.Rows = append(g.Rows, texts(row))
	}
	return g
}

// isAxis reports whether the numbers of a row rise as the years, the doses or the quantiles of a header do.
func isAxis(cells []string) bool {
	var values []float64
	for _, cell := range cells {
		if value, err := strconv.ParseFloat(cell, 64); err == nil {
			values = append(values, value)
		}
	}
	return len(values) > 2 && slices.IsSorted(values) || len(values) > 0 && slices.Min(values) >= 1900 && slices.Max(values) <= 2100
}

// Grid returns a committed table.
func (c *Commit) Grid(name string) Grid {
	known, ok := c.grids.Load(name)
	if !ok {
		known, _ = c.grids.LoadOrStore(name, GridOf(c.Text(name)))
	}
	return known.(Grid)
}

// TablesAmong returns the first few of some files that are tables of text.
func (c *Commit) TablesAmong(names []string) (tables []string) {
	for _, name := range names {
		if len(tables) < mostTables && KindOf(name) == Table && len(c.Grid(name).Rows) > 1 {
			tables = append(tables, name)
		}
	}
	return tables
}

// Groupings returns, for each column that sorts the rows into a few named groups, how many rows each has.
func (g Grid) Groupings() (all []map[string]int) {
	const mostGroups = 60
	for column := range g.Rows[0] {
		counts := map[string]int{}
		for _, row := range g.Rows {
			if column < len(row) && letters().MatchString(row[column]) && row[column] != "NA" {
				counts[row[column]]++
			}
		}
		if len(counts) > 1 && len(counts) <= min(mostGroups, len(g.Rows)/3) {
			all = append(all, counts)
		}
	}
	return all
}

// isBlankForm reports whether a table has the same in every row of a column in which another has not.
func isBlankForm(form, filled Grid) bool {
	const leastRows = 4
	varies := func(g Grid, column string) bool { return len(setOf(g.rowsIn([]string{column})...)) > 1 }
	return len(form.Rows) >= leastRows && slices.Equal(form.Header, filled.Header) &&
		slices.ContainsFunc(form.Header, func(column string) bool { return !varies(form, column) && varies(filled, column) })
}

// overlap holds the rows of one table against another's, in the columns that both have. Kept counts those that
// the other has too, and left the other's that it lacks. Both are 0 unless most of the first's columns are shared.
func overlap(one, other Grid) (kept, left int) {
	shared := where(one.Header, func(name string) bool { return name != "" && slices.Contains(other.Header, name) })
	if len(shared) < 2 || 2*len(shared) <= len(one.Header) {
		return 0, 0
	}
	ours, theirs := one.rowsIn(shared), other.rowsIn(shared)
	// Rows that recur, as those of a few yes and no columns do, would be shared by chance.
	if 2*len(setOf(ours...)) < len(ours) {
		return 0, 0
	}
	return len(ours) - len(without(ours, theirs)), len(without(theirs, ours))
}

// rowsIn returns each row's cells in some columns, as one text. A number is the same with or without zeros at its end.
func (g Grid) rowsIn(columns []string) (rows []string) {
	for _, row := range g.Rows {
		var cells []string
		for _, name := range columns {
			if at := slices.Index(g.Header, name); at < len(row) {
				cells = append(cells, lastZeros().ReplaceAllString(row[at], "$1"))
			}
		}
		rows = append(rows, strings.Join(cells, "\n"))
	}
	return rows
}

var lastZeros = lazyregexp.New(`\.0*$|(\.\d*[1-9])0+$`)
