"""Parquet files, by pyarrow and pandas."""
import datetime
from decimal import Decimal
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq

from values import record


def viewed(value: object) -> object:
    if isinstance(value, datetime.datetime):
        text = value.replace(tzinfo=None).isoformat() if value.tzinfo is None else value.astimezone(datetime.UTC).isoformat()[:-6]
        return (text.rstrip("0") if "." in text else text) + ("Z" if value.tzinfo else "")
    if isinstance(value, datetime.date):
        return value.isoformat()
    if isinstance(value, Decimal):
        return float(value)
    if isinstance(value, tuple):
        return {"key": value[0], "value": viewed(value[1])}
    if isinstance(value, list):
        return [viewed(item) for item in value]
    if isinstance(value, dict):
        return {key: viewed(item) for key, item in value.items()}
    return value


def write(file: Path, table: pa.Table, **options: object) -> None:
    pq.write_table(table, file, **options)
    if not file.name.startswith("changed"):
        read = pq.read_table(file)
        record(file, {"rows": read.num_rows, "columns": viewed(read.to_pydict())})


def small(score: list[float | None], zone: str = "Europe/Oslo", note: str = "kg") -> pa.Table:
    when = pa.array([0, 1500, None], pa.timestamp("ms", zone))
    return pa.table({"score": score, "name": ["ab", None, "cd"], "when": when}, metadata={"unit": note})


def typed() -> pa.Table:
    day = datetime.datetime(1969, 12, 31, 23, 59, 59, 250000)
    point = pa.struct([("x", pa.float32()), ("tags", pa.list_(pa.string()))])
    return pa.table({
        "flag": [True, None, False], "tiny": pa.array([-128, 127, None], pa.int8()), "count": pa.array([2**32 - 1, 0, 1], pa.uint32()),
        "huge": pa.array([2**64 - 1, None, 1], pa.uint64()), "half": pa.array(np.array([0.1, -2, np.inf], "f2")),
        "price": pa.array([Decimal("-1.25"), Decimal("0.05"), None], pa.decimal128(20, 2)), "day": [day.date(), None, datetime.date(2024, 2, 29)],
        "local": [day, None, datetime.datetime(2024, 1, 2)], "blob": [b"\x00\xff", b"", b"x" * 40], "code": pa.array([b"ab", None, b"cd"], pa.binary(2)),
        "lists": [[[1, None], []], None, [None, [2]]], "point": pa.array([{"x": 0.1, "tags": ["a", "b"]}, None, {"x": None, "tags": []}], point),
        "map": pa.array([[("a", 1), ("b", None)], [], None], pa.map_(pa.string(), pa.int32())), "nothing": pa.nulls(3),
    })


def factors(folder: Path) -> None:
    for name, levels, packed in ("control", ["control", "drug"], True), ("drug", ["drug", "control"], True), ("plain", ["drug", "control"], False):
        path = folder / f"factor-{name}.parquet"
        pd.DataFrame({"arm": pd.Categorical(["control", "drug"], levels)}).to_parquet(path, use_dictionary=packed)
        record(path, {"fields": {"arm": {"categories": list(pd.read_parquet(path).arm.cat.categories)}}})


def make(folder: Path) -> None:
    factors(folder)
    nan, plain = float("nan"), {"compression": "none", "use_dictionary": False, "write_statistics": False}
    table = small([1.5, None, nan])
    write(folder / "reference.parquet", table, **plain)
    for codec in "snappy", "gzip", "zstd", "brotli", "lz4":
        write(folder / f"equal-{codec}.parquet", table, compression=codec, write_page_checksum=True)
    write(folder / "equal-version-2.parquet", table, data_page_version="2.0", row_group_size=2, write_page_index=True)
    write(folder / "changed-value.parquet", small([1.50015, None, nan]))
    write(folder / "changed-null.parquet", small([1.5, nan, nan]))
    write(folder / "changed-zone.parquet", small([1.5, None, nan], zone="Asia/Tokyo"))
    write(folder / "changed-metadata.parquet", small([1.5, None, nan], note="g"))
    write(folder / "changed-type.parquet", table.set_column(0, "score", table["score"].cast(pa.float32())))
    write(folder / "types.parquet", typed())
    write(folder / "types-old.parquet", typed().select(["local", "lists", "point"]), use_deprecated_int96_timestamps=True, use_compliant_nested_type=False)
    write(folder / "no-rows.parquet", table.slice(0, 0))
    random = np.random.default_rng(1)
    many = pa.table({
        "wide": random.integers(-2**63, 2**63 - 1, 150), "step": pa.array(np.arange(150, dtype="i4") * -3), "noise": random.normal(size=150).round(2),
        "word": [f"sample-{i // 7}" for i in range(150)], "text": [None if i % 9 == 0 else "x" * (i % 4) for i in range(150)], "flag": random.random(150) < 0.2,
    })
    encodings = {"wide": "DELTA_BINARY_PACKED", "step": "DELTA_BINARY_PACKED", "noise": "BYTE_STREAM_SPLIT",
                 "word": "DELTA_BYTE_ARRAY", "text": "DELTA_LENGTH_BYTE_ARRAY", "flag": "RLE"}
    write(folder / "encodings.parquet", many, use_dictionary=False, column_encoding=encodings, data_page_version="2.0", compression="none")
    write(folder / "dictionaries.parquet", many.drop_columns("wide"), data_page_size=64, write_batch_size=50, dictionary_pagesize_limit=300, write_statistics=False)
    for name, levels, start in ("frame", ["low", "high"], 0), ("frame-order", ["high", "low"], 0), ("frame-index", ["low", "high"], 5):
        dose = pd.Categorical(["high", "low"], categories=levels, ordered=True)
        pd.DataFrame({"dose": dose, "wait": pd.to_timedelta([1, 2], unit="s")}, index=range(start, start + 2)).to_parquet(folder / f"{name}.parquet")
    pq.write_table(pa.table({"zero": pa.nulls(40_000_000, pa.int8())}), folder / "excessive.parquet", row_group_size=2**26, write_statistics=False,
                   max_rows_per_page=2**26, write_batch_size=2**20)
