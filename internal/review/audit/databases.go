package audit

import (
	"bytes"
	"context"
	"encoding/csv"
	"path"
	"slices"
	"strings"

	"github.com/recheck/recheck/internal/experiment"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/sqlite"
	"github.com/recheck/recheck/internal/format/xlsx"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file holds the tables of a SQLite database, the sheets of a workbook and the records of JSON or a dump to the rules for tables that are files.

// readDatabase returns none for a file that is none of these, or that is damaged or larger than mostRead.
func (a *Audit) readDatabase(ctx context.Context, name string) (tables []*table) {
	const mostRows = 2000
	add := func(part string, rows [][]string) {
		var text strings.Builder
		for _, row := range rows {
			_ = csv.NewWriter(&text).WriteAll([][]string{append(row, make([]string, max(0, len(rows[0])-len(row)))...)}) // A Builder takes all.
		}
		if t := newTable(name+"/"+part, text.String(), a.account.Roles[name]); t != nil {
			if t.length = len(rows) - 1; t.length >= mostRows {
				t.length++ // It was not read to its end.
			}
			tables = append(tables, t)
		}
	}
	switch file := a.commit.Path(name); {
	case sqlite.IsDatabase(experiment.StartOf(file, 100)):
		stored, _ := sqlite.Tables(ctx, experiment.StartOf(file, mostRead), mostRows) // whyDatabase tells of one that gives none.
		for _, one := range stored {
			add(one.Name, one.Rows)
		}
	case a.account.Roles[name] == experiment.Data && (isJSON(name) || hasSuffix(name, ".sql")):
		for _, one := range recordsIn(name, a.commit.Text(name)) {
			add(one.name, one.rows[:min(len(one.rows), mostRows+1)])
		}
	case isWorkbook(name):
		// One that cannot be read is held to the rules for other files.
		sheets, _ := xlsx.Tables(ctx, format.Source{Reader: bytes.NewReader(experiment.StartOf(file, mostRead)), MaxBytes: mostRead}, mostRows+1)
		for _, one := range sheets {
			add(one.Name, one.Rows)
			if side := beyondGap(one.Rows); side != nil && 2*len(side) < len(one.Rows) {
				add(one.Name+", at the side", side)
			}
		}
	}
	return tables
}

// beyondGap returns the cells of a sheet that an empty column parts from its data, without their empty rows and columns.
func beyondGap(rows [][]string) (side [][]string) {
	isFilled := func(at int) bool {
		return slices.ContainsFunc(rows, func(row []string) bool { return at < len(row) && row[at] != "" })
	}
	gap := 1
	for isFilled(gap) || !isFilled(gap-1) && gap < shortTable {
		gap++
	}
	for _, row := range rows {
		if cells := slices.DeleteFunc(slices.Clone(row[min(gap, len(row)):]), func(cell string) bool { return cell == "" }); len(cells) > 1 {
			side = append(side, cells)
		}
	}
	return side
}

// whyDatabase tells of a table that may have been computed from another of the same file.
func (a *Audit) whyDatabase(name string) string {
	tables := a.tablesIn(name)
	if len(tables) == 0 && sqlite.IsDatabase(experiment.StartOf(a.commit.Path(name), 100)) && !experiment.IsRaw(name) {
		return "recheck cannot read the tables of " + name + ", which may hold results"
	}
	if column, source := a.definedWithin(name, tables); column != "" {
		return "the authors give " + column + " in " + name + " by its " + source + ", and the command does not work that out"
	}
	for _, t := range tables {
		// A workbook often has sheets that the code has no use for.
		isUsed := !isWorkbook(name) || strings.Contains(a.code, path.Base(t.name))
		if isUsed && !isJSON(name) && (a.mayFollowFrom(t, tables) != nil || len(tables) > 1 && len(t.Rows) <= shortTable && t.namesStatistic()) {
			return "the command reads " + name + ", which holds the table " + strings.TrimPrefix(t.name, name+"/") + ", and does not compute that"
		}
		if result := a.sheetLike(t); result != "" && isWorkbook(name) {
			return "the command reads " + name + ", which has rows under the header of " + result + ", and old ones may survive there"
		}
		if why := a.whyColumnOf(t); why != "" && (isUsed || t == tables[0]) {
			return why
		}
		if !isUsed && t != tables[0] && a.isOldSummary(t) {
			return t.name + " holds values that the command neither makes nor reads"
		}
	}
	return ""
}

var (
	// remarkedColumn is a column of a schema, and its comment.
	remarkedColumn = lazyregexp.New(`(\w+) +[A-Za-z]+[^,\n()/-]*[,)]? *(?:--|/\*) ([^\n\x00*]*)`)
	sumsUp         = lazyregexp.New(`(?i)\b(?:rows|number|count|sum|total|mean|average)\b`)
	ofGeometry     = lazyregexp.New(`(?i)\b(area|length|perimeter) of (?:the|each|its) (polygon|outline|geometry|shape|line|track)`)
)

// definedWithin returns a column that the code uses, and that is said to sum up another table of its file or to measure a shape there. It also returns which.
func (a *Audit) definedWithin(name string, tables []*table) (column, source string) {
	if len(tables) < 2 {
		return "", ""
	}
	remarks := remarkedColumn().FindAllStringSubmatch(string(experiment.StartOf(a.commit.Path(name), 8<<10)), -1)
	for _, t := range tables {
		for _, heading := range t.Header {
			if !experiment.HoldsWord(a.liveCode, heading) || setsColumn(a.liveCode, heading) {
				continue
			}
			if shape := ofGeometry().FindStringSubmatch(strings.Join(a.rulesFor(heading), "\n")); shape != nil && strings.Contains(heading, shape[1][:3]) {
				return heading, shape[2]
			}
			for _, other := range tables {
				sumsItUp := func(remark []string) bool {
					return strings.EqualFold(remark[1], heading) && sumsUp().MatchString(remark[2]) && experiment.HoldsWord(remark[2], path.Base(other.name))
				}
				if other != t && slices.ContainsFunc(remarks, sumsItUp) {
					return heading, "table " + path.Base(other.name)
				}
			}
		}
	}
	return "", ""
}

// sheetLike returns a published workbook that has the header of a short sheet with numbers, where the command read longer data too, or "".
func (a *Audit) sheetLike(t *table) string {
	isLonger := func(data *table) bool { return data.length > t.length }
	for _, e := range a.account.Expected {
		isAlike := func(made *table) bool { return len(t.Header) > 1 && slices.Equal(made.Header, t.Header) }
		if isWorkbook(e.Name) && slices.ContainsFunc(t.numbersWith(1), func(values []float64) bool { return values != nil }) && slices.ContainsFunc(a.tables, isLonger) && slices.ContainsFunc(a.tablesIn(e.Name), isAlike) {
			return e.Name
		}
	}
	return ""
}

func isJSON(name string) bool { return hasSuffix(name, ".json .geojson .jsonl .ndjson") }

func isWorkbook(name string) bool { return hasSuffix(name, ".xlsx .xlsm") }
