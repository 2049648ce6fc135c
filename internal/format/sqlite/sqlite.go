// Package sqlite presents a SQLite database as the JSON {user_version, application_id, schema, tables}.
// SQLite itself reads it, from a copy, so that applying a write-ahead log changes nothing of the user's.
package sqlite

import (
	"context"
	"database/sql"
	"errors"
	"os"
	"path/filepath"

	"modernc.org/sqlite"
	codes "modernc.org/sqlite/lib"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
	"github.com/recheck/recheck/internal/rule/selector"
)

const magic = "SQLite format 3\x00"

func init() {
	format.Register(&format.Format{
		Name: "sqlite", Shape: format.Values, NaN: true, Suffixes: []string{".sqlite", ".sqlite3"},
		Magic: IsDatabase,
		Open:  open, Edit: edit, Column: columnPath, Sidecars: []string{logSuffix, logIndexSuffix, journalSuffix},
		Damages: []format.Damage{{Label: "a truncated database", Keep: format.AllButLastByte}},
	})
}

func columnPath(name string) selector.Path {
	each := selector.Step{Kind: selector.Wildcard}
	return selector.Path{selector.Key("tables"), each, each, selector.Key(name)}
}

func open(ctx context.Context, source format.Source) (format.View, error) {
	return typed.Open(func(w *typed.Writer) error {
		return inFolder(func(path string) error {
			if err := copyDatabase(path, w.File, source); err != nil {
				return err
			}
			return blame(connect(ctx, path, func(connection *sql.Conn) error {
				if _, err := connection.ExecContext(ctx, "PRAGMA query_only = ON"); err != nil {
					return err
				}
				return database{queries{ctx, connection, w.Err}, w}.write()
			}))
		})
	})(ctx, source)
}

// inFolder hands use a path for a copy, in a folder that is then removed.
func inFolder(use func(path string) error) error {
	folder, err := os.MkdirTemp("", "recheck-sqlite-")
	if err != nil {
		return err
	}
	defer os.RemoveAll(folder)
	return use(filepath.Join(folder, "copy"))
}

// blame tells a damaged database from a failure to read one.
func blame(err error) error {
	if failure, ok := errors.AsType[*sqlite.Error](err); ok {
		switch failure.Code() & 0xFF {
		case codes.SQLITE_CORRUPT, codes.SQLITE_NOTADB:
			return format.Syntaxf("the SQLite database is damaged: %v", failure)
		case codes.SQLITE_TOOBIG:
			return typed.CheckPart(typed.MaxPart+1, 1, "a value in the SQLite database")
		}
	}
	return err
}

// safeguards keep what a database's schema says from doing more than describe it.
const safeguards = `PRAGMA trusted_schema = OFF; PRAGMA cell_size_check = ON; PRAGMA ignore_check_constraints = ON;
	PRAGMA locking_mode = EXCLUSIVE; PRAGMA synchronous = OFF`

func connect(ctx context.Context, path string, use func(*sql.Conn) error) error {
	pool, err := sql.Open("sqlite", path)
	if err != nil {
		return err
	}
	defer pool.Close()
	connection, err := pool.Conn(ctx)
	if err != nil {
		return err
	}
	defer connection.Close()
	if _, err := sqlite.Limit(connection, codes.SQLITE_LIMIT_LENGTH, typed.MaxPart); err != nil {
		return err
	}
	if _, err := connection.ExecContext(ctx, safeguards); err != nil {
		return err
	}
	return use(connection)
}
