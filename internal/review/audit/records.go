package audit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
	"github.com/recheck/recheck/internal/text/lazyregexp"
)

// This file reads the records of JSON and of an SQL dump as tables, so that the rules for tables hold for them.

// A sheet is a table that is being filled. Its first row is its header.
type sheet struct {
	name string
	rows [][]string
}

type sheets []*sheet

// addRow starts a row in the sheet of a name, and returns what fills its cells.
func (all *sheets) addRow(name string) (set func(heading, cell string)) {
	at := slices.IndexFunc(*all, func(s *sheet) bool { return s.name == name })
	if at < 0 {
		at, *all = len(*all), append(*all, &sheet{name, [][]string{nil}})
	}
	s := (*all)[at]
	row := len(s.rows)
	s.rows = append(s.rows, nil)
	return func(heading, cell string) {
		if !slices.Contains(s.rows[0], heading) {
			s.rows[0] = append(s.rows[0], heading)
		}
		s.rows[row] = append(s.rows[row], make([]string, len(s.rows[0])-len(s.rows[row]))...)
		s.rows[row][slices.Index(s.rows[0], heading)] = cell
	}
}

// A recordsReader makes each element of an array a row. The rows of an array within a record start with that record's key.
type recordsReader struct {
	strictjson.Scanner
	sheets  sheets
	records int
}

func recordsIn(name, text string) sheets {
	if hasSuffix(name, ".sql") {
		return recordsInSQL(text)
	}
	return recordsInJSON(text, !hasSuffix(name, ".json .geojson"))
}

// recordsInJSON returns none for a text that is cut short, or has too many kinds of record.
func recordsInJSON(text string, isLines bool) sheets {
	const mostSheets, mostColumns = 10, 100
	r := &recordsReader{}
	r.Reset(strings.NewReader(text), strictjson.Options{Lines: isLines, NaN: true, MaxDepth: 20, MaxToken: len(text)})
	err := r.value("records", "", func(string, string) {})
	if err != nil || len(r.sheets) > mostSheets || slices.ContainsFunc(r.sheets, func(s *sheet) bool { return len(s.rows[0]) > mostColumns }) {
		return nil
	}
	return r.sheets
}

// value reads what stands under a name, in the record that has a key and is filled by set.
func (r *recordsReader) value(name, key string, set func(heading, cell string)) error {
	kind, err := r.Peek()
	switch {
	case err != nil:
		return err
	case kind == strictjson.Object:
		return r.Object(func(member []byte) error { return r.value(string(member), key, set) })
	case kind == strictjson.Array:
		return r.Array(func(int) error {
			own, setOwn := key, r.sheets.addRow(name)
			if own == "" {
				r.records++
				own = "record" + strconv.Itoa(r.records)
			}
			setOwn("record", own)
			return r.value(name, own, setOwn)
		})
	}
	text, err := r.Scalar()
	switch cell := string(text); {
	case kind == strictjson.String:
		set(name, string(strictjson.AppendText(nil, text)))
	case cell == "true":
		set(name, "1")
	case cell == "false":
		set(name, "0")
	default:
		set(name, cell)
	}
	return err
}

var (
	createsTable = lazyregexp.New(`(?is)create table (?:if not exists )?\W?(\w+)\W? *\((.*?)\);`)
	insertsRows  = lazyregexp.New(`(?is)insert into \W?(\w+)\W? *values *(\(.*?\));`)
	// cellOfSQL is a text in quotes, the end of a row, or any other value.
	cellOfSQL   = lazyregexp.New(`'((?:[^']|'')*)'|(\))|([^\s,()']+)`)
	columnOfSQL = lazyregexp.New(`(?:^|,)\s*\W?([A-Za-z_]\w*)`)
)

// recordsInSQL reads the rows that a dump inserts whole.
func recordsInSQL(text string) (all sheets) {
	columns := map[string][][]string{}
	for _, found := range createsTable().FindAllStringSubmatch(text, -1) {
		columns[found[1]] = columnOfSQL().FindAllStringSubmatch(found[2], -1)
	}
	for _, found := range insertsRows().FindAllStringSubmatch(text, -1) {
		var set func(heading, cell string)
		at := 0
		for _, cell := range cellOfSQL().FindAllStringSubmatch(found[2], -1) {
			switch {
			case cell[2] != "":
				at = 0
			case at < len(columns[found[1]]):
				if at == 0 {
					set = all.addRow(found[1])
				}
				set(columns[found[1]][at][1], cell[1]+cell[3])
				at++
			}
		}
	}
	return all
}
