package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"fmt"
	"strings"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// queries reads from an open connection, until stopped gives an error.
type queries struct {
	ctx        context.Context
	connection *sql.Conn
	stopped    func() error
}

// A database writes the view of an open connection.
type database struct {
	queries
	w *typed.Writer
}

// each hands use the values of each row of a query.
func (d queries) each(use func(row []any), query string, args ...any) error {
	rows, err := d.connection.QueryContext(d.ctx, query, args...)
	if err != nil {
		return err
	}
	defer rows.Close()
	columns, err := rows.Columns()
	row, places := make([]any, len(columns)), make([]any, len(columns))
	for i := range row {
		places[i] = &row[i]
	}
	for err == nil && d.stopped() == nil && rows.Next() {
		err = rows.Scan(places...)
		if err == nil {
			use(row)
		}
	}
	return errors.Join(err, rows.Err(), d.stopped())
}

// texts returns the first value of each row of a query.
func (d queries) texts(query string, args ...any) (list []string, err error) {
	err = d.each(func(row []any) { list = append(list, fmt.Sprint(row[0])) }, query, args...)
	return list, err
}

// notStatistics leaves out the tables in which ANALYZE keeps hints for the query planner.
const notStatistics = ` AND name NOT IN ('sqlite_stat1', 'sqlite_stat2', 'sqlite_stat3', 'sqlite_stat4') `

// storedTables lists no view or virtual table, which are never run. What a virtual table stores is in tables of its own.
const storedTables = `SELECT name FROM sqlite_schema WHERE type = 'table' COLLATE NOCASE AND rootpage > 0` + notStatistics + "ORDER BY name"

// storedColumns leaves out a generated column that is not stored, whose kind is 2. It follows from the schema and the other columns.
const storedColumns = "SELECT name FROM pragma_table_xinfo(?) WHERE hidden != 2 ORDER BY cid"

func (d database) write() error {
	if err := d.checkIntegrity(); err != nil {
		return err
	}
	d.w.Begin('{')
	for _, name := range []string{"user_version", "application_id"} {
		if err := d.each(func(row []any) { d.w.Key(name); d.writeValue(row[0]) }, "PRAGMA "+name); err != nil {
			return err
		}
	}
	d.w.Key("schema").Begin('{')
	names := typed.Names{}
	err := d.each(func(row []any) {
		d.w.Key(names.Distinct(fmt.Sprint(row[0])))
		d.writeValue(row[1])
	}, "SELECT name, sql FROM sqlite_schema WHERE sql NOT NULL"+notStatistics+"ORDER BY name, type")
	if err != nil {
		return err
	}
	d.w.End('}')
	tables, err := d.texts(storedTables)
	if err != nil {
		return err
	}
	d.w.Key("tables").Begin('{')
	for _, table := range tables {
		if err := d.writeTable(table); err != nil {
			return err
		}
	}
	d.w.End('}')
	d.w.End('}')
	return nil
}

// checkIntegrity also holds each index to its table, since a query may take its values from either.
func (d database) checkIntegrity() error {
	faults, err := d.texts("PRAGMA integrity_check(1)")
	if err != nil {
		return fmt.Errorf("the SQLite database cannot be checked: %w", err)
	}
	if fault := strings.Join(faults, "; "); fault != "ok" {
		return format.Syntaxf("the SQLite database is damaged: %s", strings.TrimPrefix(fault, "*** in database main ***\n"))
	}
	return nil
}

func quote(name string) string { return `"` + strings.ReplaceAll(name, `"`, `""`) + `"` }

func selectFrom(table string, columns []string) string {
	var selected []string
	for _, column := range columns {
		// The sign changes no value. It hides the column's declared type, by which the driver would parse dates.
		selected = append(selected, "+"+quote(column))
	}
	return "SELECT " + strings.Join(selected, ", ") + " FROM " + quote(table) + " NOT INDEXED"
}

// writeTable writes the rows in the order of their row ids, or of their primary key if they have none.
func (d database) writeTable(table string) error {
	columns, err := d.texts(storedColumns, table)
	if err != nil {
		return err
	}
	// This lists a table's own key only if it has no row ids.
	keys, err := d.texts("SELECT name FROM pragma_index_info(?) ORDER BY seqno", table)
	if err != nil {
		return err
	}
	var order []string
	for _, key := range keys {
		order = append(order, quote(key))
	}
	query := selectFrom(table, columns)
	if len(order) > 0 {
		query += " ORDER BY " + strings.Join(order, ", ")
	}
	d.w.Key(table).Begin('[')
	defer d.w.End(']')
	return d.each(func(row []any) {
		d.w.Begin('{')
		for i, value := range row {
			d.w.Key(columns[i])
			d.writeValue(value)
		}
		d.w.End('}')
	}, query)
}

func (d database) writeValue(value any) {
	switch value := value.(type) {
	case nil:
		d.w.JSON("null")
	case int64:
		d.w.Int(value)
	case float64:
		d.w.Float(value)
	case string:
		d.w.String(value)
	case []byte:
		d.w.Bytes(value)
	default:
		d.w.Fail(typed.Unsupported("a SQLite value that is read as %T", value))
	}
}
