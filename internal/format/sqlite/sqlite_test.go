package sqlite_test

import (
	"bytes"
	"database/sql"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/recheck/recheck/compare"
	"github.com/recheck/recheck/internal/format"
	"github.com/recheck/recheck/internal/format/formattest"
	"github.com/recheck/recheck/internal/format/typed/typedtest"
	"github.com/recheck/recheck/policy"
)

func TestDatabase(t *testing.T) {
	file := typedtest.File(t, "reference.sqlite")
	formattest.Run(t, formattest.Suite{
		Format: "sqlite", File: file, Equal: typedtest.Files(t, "equal-*"),
		Changed: map[string][]byte{
			"$.tables.runs[0].score": typedtest.File(t, "changed-value.sqlite"),
			"$.tables.runs[1].score": typedtest.File(t, "changed-null.sqlite"),
			"best":                   typedtest.File(t, "changed-schema.sqlite"),
		},
		Invalid: map[string][]byte{
			"ends inside a page": file[:len(file)-1], "is damaged": file[:512], "not a SQLite database": nil,
			"missing from index": bytes.Replace(typedtest.File(t, "indexed.sqlite"), []byte("second"), []byte("Second"), 1),
		},
		LeftOut: typedtest.Outside(t, file, "SQLite format 3", "first\x3f\xf8\x00\x00\x00\x00\x00\x00", "(name TEXT, score REAL)"),
	})
}

func TestEdits(t *testing.T) {
	typedtest.Edits(t, "sqlite", typedtest.File(t, "reference.sqlite"), 1)
	path := filepath.Join(t.TempDir(), "a.sqlite")
	pool, err := sql.Open("sqlite", path)
	if err != nil {
		t.Fatal(err)
	}
	_, err = pool.ExecContext(t.Context(), `PRAGMA journal_mode = WAL;
		CREATE TABLE "a ""b"(id INTEGER PRIMARY KEY, n UNIQUE, x REAL); INSERT INTO "a ""b" VALUES (9, 1, 2.5), (4, 2, NULL), (7, 'none', 1e999);
		CREATE TABLE keyed(k PRIMARY KEY, x) WITHOUT ROWID; INSERT INTO keyed VALUES (1, 2);
		CREATE TABLE watched(x); INSERT INTO watched VALUES (3); CREATE TRIGGER t AFTER UPDATE ON watched BEGIN DELETE FROM keyed; END`)
	closing := pool.Close()
	file, reading := os.ReadFile(path)
	if err := errors.Join(err, closing, reading); err != nil {
		t.Fatal(err)
	}
	typedtest.Edits(t, "sqlite", file, 3)
	typedtest.RefusesEdit(t, "sqlite", file, format.Number{At: `$.tables['a "b'][0].n`, Field: "n", Text: "2"}, "1", "UNIQUE")
}

func TestAgreesWithSQLite(t *testing.T) { typedtest.AgreesWithReader(t, "sqlite", "*") }

func TestIsRecognized(t *testing.T) {
	typedtest.Recognized(t, "sqlite", typedtest.Files(t, "*.sqlite"))
}

func TestTheLogIsApplied(t *testing.T) {
	type files map[string][]byte
	plain, stale, log := typedtest.File(t, "reference.sqlite"), typedtest.File(t, "logged.sqlite"), typedtest.File(t, "logged.sqlite-wal")
	logged := files{"db": stale, "db-wal": log, "db-shm": []byte("any index")}
	for name, c := range map[string]struct {
		reference, candidate files
		want                 string
	}{
		"the candidate's last change is in its log": {files{"db": plain}, logged, "MATCH"},
		"the reference's is":                        {logged, files{"db": plain}, "MATCH"},
		"the log is lost":                           {logged, files{"db": stale}, "DRIFT $.tables.runs[0].score"},
		"only the logs differ":                      {logged, files{"db": stale, "db-wal": nil}, "DRIFT $.tables.runs[0].score"},
		"a journal has ended":                       {files{"db": plain}, files{"db": plain, "db-journal": make([]byte, 512)}, "MATCH"},
		"a journal has not":                         {files{"db": plain}, files{"db": plain, "db-journal": []byte("\xd9\xd5\x05\xf9\x20\xa1\x63\xd7")}, "unfinished transaction"},
		"a log belongs to no database":              {files{"db": plain}, files{"db": plain, "other-wal": log}, "INVALID"},
	} {
		var sides [2]compare.Side
		for i, side := range []files{c.reference, c.candidate} {
			folder := fstest.MapFS{}
			for name, content := range side {
				folder[name] = &fstest.MapFile{Data: content}
			}
			sides[i].Files = folder
		}
		report, err := compare.Run(t.Context(), sides[0], sides[1], &policy.Policy{Formats: map[string]policy.Format{"db": "sqlite"}}, compare.Options{Controls: true})
		var got string
		if err != nil {
			got = err.Error()
		} else {
			got = string(report.Verdict)
			for _, f := range report.Findings {
				got += " " + f.At
			}
		}
		if !strings.Contains(got, c.want) {
			t.Errorf("%s: got %s, want %s; %+v", name, got, c.want, report)
		}
	}
}
