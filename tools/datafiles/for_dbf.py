"""dBASE tables, by pyshp."""
import datetime
from pathlib import Path

import shapefile

from values import record


def write(path: Path, depths: list[float | None]) -> None:
    with path.open("wb") as file, shapefile.Writer(dbf=file) as table:
        for field in ("DEPTH", "N", 12, 5), ("N", "N", 5, 0), ("NAME", "C", 6), ("WET", "L"), ("DAY", "D"):
            table.field(*field)
        for row in zip(depths, [7, -20, None], ["ab", "b c", "def"], [True, False, None], [datetime.date(2020, 1, 2), None, datetime.date(1999, 12, 31)]):
            table.record(*row)


def make(folder: Path) -> None:
    write(folder / "reference.dbf", [1.5, None, -3.0])
    write(folder / "changed-value.dbf", [1.50015, None, -3.0])
    write(folder / "changed-null.dbf", [1.5, 0.0, -3.0])
    with (folder / "reference.dbf").open("rb") as file:
        rows = [row.as_dict(date_strings=False) for row in shapefile.Reader(dbf=file).records()]
    columns = {name: [row[name].isoformat() if isinstance(row[name], datetime.date) else row[name] for row in rows] for name in rows[0]}
    record(folder / "reference.dbf", {"rows": len(rows), "columns": columns})
