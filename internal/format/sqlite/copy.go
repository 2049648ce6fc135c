package sqlite

import (
	"context"
	"database/sql"
	"encoding/binary"
	"errors"
	"io"
	"io/fs"
	"os"

	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/typed"
)

// The files that SQLite keeps beside a database. The log's index is rebuilt from the log, so it is not read.
const logSuffix, logIndexSuffix, journalSuffix = "-wal", "-shm", "-journal"

// journalMagic starts the journal of a transaction that has not ended.
const journalMagic = "\xd9\xd5\x05\xf9\x20\xa1\x63\xd7"

// copyDatabase copies a database and its write-ahead log, if it has one.
func copyDatabase(path string, file *typed.File, source format.Source) error {
	if err := checkSize(file); err != nil {
		return err
	}
	// A journal is never handed to SQLite, since it can name other files, which SQLite would then remove.
	err := withSidecar(source, journalSuffix, func(journal io.Reader) error {
		head, err := io.ReadAll(io.LimitReader(journal, int64(len(journalMagic))))
		if string(head) == journalMagic {
			return errors.New("the SQLite database has an unfinished transaction in its -journal file; open it once with SQLite to roll that back")
		}
		return err
	})
	if err != nil {
		return err
	}
	if err := create(path, file); err != nil {
		return err
	}
	return withSidecar(source, logSuffix, func(log io.Reader) error {
		return create(path+logSuffix, &loggedBytes{log, file})
	})
}

// checkSize finds a file that is cut within a page, which SQLite would fill up with zeros.
func checkSize(file *typed.File) error {
	const headerSize = 100
	header, err := file.Part(nil, 0, min(headerSize, file.Size()), "the SQLite header")
	if err != nil {
		return err
	}
	if len(header) < headerSize || string(header[:len(magic)]) != magic {
		return format.Syntaxf("not a SQLite database: no header at byte 0")
	}
	pageSize := int64(binary.BigEndian.Uint16(header[len(magic):]))
	if pageSize == 1 {
		pageSize = 1 << 16
	}
	if pageSize == 0 || file.Size()%pageSize != 0 {
		return format.Syntaxf("the SQLite database ends inside a page of %d bytes", pageSize)
	}
	return nil
}

func withSidecar(source format.Source, suffix string, use func(io.Reader) error) error {
	if source.Sidecar == nil {
		return nil
	}
	sidecar, err := source.Sidecar(suffix)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	defer sidecar.Close()
	return use(sidecar)
}

func create(path string, content io.Reader) error {
	file, err := os.OpenFile(path, os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(file, content)
	return errors.Join(err, file.Close())
}

// loggedBytes reads the log, and counts it as part of its database.
type loggedBytes struct {
	log      io.Reader
	database *typed.File
}

func (l *loggedBytes) Read(p []byte) (int, error) {
	if err := l.database.Err(); err != nil {
		return 0, err
	}
	n, err := l.log.Read(p)
	l.database.Grow(int64(n))
	return n, err
}

// withCopy hands use a connection to a copy of the database, and then writes that copy out.
func withCopy(ctx context.Context, file []byte, use func(*sql.Conn) error, after io.Writer) error {
	return inFolder(func(path string) error {
		if err := os.WriteFile(path, file, 0o600); err != nil {
			return err
		}
		if err := connect(ctx, path, use); err != nil {
			return blame(err)
		}
		content, err := os.ReadFile(path)
		if err == nil {
			_, err = after.Write(content)
		}
		return err
	})
}
