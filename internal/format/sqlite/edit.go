package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"io"
	"math"
	"strconv"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

// mostCells bounds those that one table offers, from its first row on.
const mostCells = 200_000

// An editor has SQLite change one cell in a copy of a database.
type editor struct {
	ctx   context.Context
	file  []byte
	cells []cell
}

type cell struct {
	table, column string
	// row counts from 0, and id is its row id.
	row  int
	id   int64
	text string
}

// editableTables leaves out those without row ids, and those whose triggers would change more than the one cell.
const editableTables = `SELECT name FROM pragma_table_list WHERE schema = 'main' AND type = 'table' AND NOT wr AND name NOT LIKE 'sqlite\_%' ESCAPE '\'
	AND name COLLATE NOCASE NOT IN (SELECT tbl_name FROM sqlite_schema WHERE type = 'trigger' COLLATE NOCASE) ORDER BY name`

// edit offers the numbers that are no primary keys.
func edit(ctx context.Context, source format.Source) (format.Editor, error) {
	content, err := format.ReadAll(source, typed.MaxPart, "a file whose values are to be changed")
	if err != nil {
		return nil, err
	}
	e := &editor{ctx: ctx, file: content}
	return e, withCopy(e.ctx, e.file, func(connection *sql.Conn) error {
		d := queries{ctx: ctx, connection: connection, stopped: ctx.Err}
		tables, err := d.texts(editableTables)
		for _, table := range tables {
			err = errors.Join(err, e.addCells(d, table))
		}
		return err
	}, io.Discard)
}

func (e *editor) addCells(d queries, table string) error {
	columns, err := d.texts("SELECT name FROM pragma_table_xinfo(?) WHERE hidden = 0 AND pk = 0 ORDER BY cid", table)
	if err != nil {
		return err
	}
	for _, column := range columns {
		row := 0
		err := d.each(func(values []any) {
			id, _ := values[0].(int64)
			if text := numberText(values[1]); text != "" {
				e.cells = append(e.cells, cell{table, column, row, id, text})
			}
			row++
		}, "SELECT _rowid_, +"+quote(column)+" FROM "+quote(table)+" NOT INDEXED LIMIT ?", mostCells/len(columns))
		if err != nil {
			return err
		}
	}
	return nil
}

// numberText returns "" for a value that is no finite number.
func numberText(value any) string {
	switch value := value.(type) {
	case int64:
		return strconv.FormatInt(value, 10)
	case float64:
		if !math.IsInf(value, 0) {
			return strconv.FormatFloat(value, 'g', -1, 64)
		}
	}
	return ""
}

func (e *editor) Len() int { return len(e.cells) }

func (e *editor) Number(i int) (format.Number, bool) {
	c := e.cells[i]
	at := selector.Path{selector.Key("tables"), selector.Key(c.table), selector.Item(c.row), selector.Key(c.column)}
	return format.Number{At: at.String(), Field: c.column, Text: c.text}, true
}

func (e *editor) Write(changed io.Writer, i int, text string) error {
	c := e.cells[i]
	number, err := strconv.ParseFloat(text, 64)
	if old, _ := strconv.ParseFloat(c.text, 64); err != nil || number == old || numberText(number) == "" || math.IsNaN(number) {
		return fmt.Errorf("%.40s is no number, or is the value that is there", text)
	}
	var value any = number
	if whole, err := strconv.ParseInt(text, 10, 64); err == nil {
		value = whole
	}
	return withCopy(e.ctx, e.file, func(connection *sql.Conn) error {
		update := "UPDATE OR ABORT " + quote(c.table) + " SET " + quote(c.column) + " = ? WHERE _rowid_ = ?" //nolint:gosec // The names are quoted.
		_, err := connection.ExecContext(e.ctx, update, value, c.id)
		return err
	}, changed)
}
