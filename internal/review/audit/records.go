package audit

import (
	"slices"
	"strconv"
	"strings"

	"github.com/recheck/recheck/internal/format/strictjson"
)

// This file reads the records of JSON as tables, so that the rules for tables hold for them.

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
