"""Databases, by Python's sqlite3."""
import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from values import record

RUNS = "CREATE TABLE runs(name TEXT, score REAL); INSERT INTO runs VALUES ('first', 1.5), ('second', NULL);"
TYPES = """
CREATE TABLE [any "kind"](id INTEGER PRIMARY KEY AUTOINCREMENT, value, day DATE, half AS (id / 2.0) STORED);
INSERT INTO [any "kind"](value, day) VALUES (1, '2024-01-02'), (1.0, 7), ('1', NULL), (x'', ''), (x'00ff', 'é' || char(0) || 'x'), (9e999, -9223372036854775808);
CREATE TABLE keyed(k TEXT, n INT, v, PRIMARY KEY (k, n)) WITHOUT ROWID; INSERT INTO keyed VALUES ('b', 1, 0), ('a', 2, 9), ('a', 1, 5);
CREATE INDEX by_value ON keyed(v); ALTER TABLE keyed ADD COLUMN added DEFAULT 4;
CREATE VIEW endless AS WITH RECURSIVE n(i) AS (SELECT 1 UNION ALL SELECT i + 1 FROM n) SELECT i FROM n;
CREATE VIRTUAL TABLE words USING fts5(body); INSERT INTO words VALUES ('some text'); PRAGMA user_version = 3;
"""


def build(file: Path, script: str, page_size: int = 512) -> Path:
    with closing(sqlite3.connect(file)) as db:
        db.executescript(f"PRAGMA page_size = {page_size}; {script}")
    return file


def record_rows(file: Path) -> None:
    with closing(sqlite3.connect(file)) as db:
        db.row_factory = sqlite3.Row
        names = [row["name"] for row in db.execute("SELECT name FROM sqlite_schema WHERE type = 'table' AND rootpage > 0")]
        tables = {name: [dict(row) for row in db.execute(f"SELECT * FROM [{name}]")] for name in names}
        record(file, {"user_version": db.execute("PRAGMA user_version").fetchone()[0], "tables": tables})


def make(folder: Path) -> None:
    record_rows(build(folder / "reference.sqlite", RUNS))
    record_rows(build(folder / "types.sqlite", TYPES))
    build(folder / "equal-pages.sqlite", "CREATE TABLE gone(x);" + RUNS + "DROP TABLE gone; ANALYZE; PRAGMA journal_mode = WAL;", 1024)
    build(folder / "equal-utf16.sqlite", "PRAGMA encoding = 'UTF-16';" + RUNS)
    build(folder / "changed-value.sqlite", RUNS.replace("1.5", "1.50015"))
    build(folder / "changed-null.sqlite", RUNS.replace("NULL", "0"))
    build(folder / "changed-schema.sqlite", RUNS + "CREATE VIEW best AS SELECT max(score) FROM runs;")
    build(folder / "indexed.sqlite", RUNS + "CREATE INDEX by_name ON runs(name);")
    # The log is copied while the database is open, as a run that is ended abruptly leaves it.
    live = build(folder / "live", RUNS.replace("1.5", "0.25") + "PRAGMA journal_mode = WAL;")
    with closing(sqlite3.connect(live)) as db:
        db.executescript("UPDATE runs SET score = 1.5 WHERE name = 'first';")
        for suffix in "", "-wal":
            shutil.copy(f"{live}{suffix}", folder / f"logged.sqlite{suffix}")
    live.unlink()
