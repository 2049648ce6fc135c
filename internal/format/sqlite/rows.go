package sqlite

import (
	"bytes"
	"context"
	"database/sql"
	"fmt"
	"io"
)

// A Table is the start of one, as text. Its first row names its columns, and a NULL is empty.
type Table struct {
	Name string
	Rows [][]string
}

// IsDatabase reports whether a file starts as one does.
func IsDatabase(head []byte) bool { return bytes.HasPrefix(head, []byte(magic)) }

// Tables reads up to so many rows of each table of a database.
func Tables(ctx context.Context, file []byte, mostRows int) (tables []Table, err error) {
	err = withCopy(ctx, file, func(connection *sql.Conn) error {
		d := queries{ctx, connection, ctx.Err}
		names, err := d.texts(storedTables)
		for _, name := range names {
			if err == nil {
				var rows [][]string
				rows, err = d.rowsOf(name, mostRows)
				tables = append(tables, Table{name, rows})
			}
		}
		return err
	}, io.Discard)
	return tables, err
}

func (d queries) rowsOf(table string, most int) ([][]string, error) {
	columns, err := d.texts(storedColumns, table)
	if err != nil {
		return nil, err
	}
	rows := [][]string{columns}
	err = d.each(func(values []any) {
		row := make([]string, len(values))
		for i, value := range values {
			if value != nil {
				row[i] = fmt.Sprint(value)
			}
		}
		rows = append(rows, row)
	}, selectFrom(table, columns)+" LIMIT ?", most)
	return rows, err
}
