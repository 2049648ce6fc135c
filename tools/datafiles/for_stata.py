"""Stata files, by pandas."""
import datetime
from pathlib import Path

import numpy as np
import pandas as pd
from pandas.io.stata import StataMissingValue

from values import record


def frame(score: float = 1.5, levels: tuple[str, str] = ("control", "drug")) -> pd.DataFrame:
    return pd.DataFrame({
        "score": [score, np.nan, -3], "narrow": np.float32([0.1, np.nan, 2]), "count": np.int16([1, -300, 7]), "name": ["ab", "", "café"],
        "arm": pd.Categorical(["drug", "control", "drug"], levels), "day": pd.to_datetime(["2020-01-02"] * 3),
    })


def write(file: Path, table: pd.DataFrame, version: int = 118, unit: str = "td", year: int = 2021, **options: object) -> None:
    table.to_stata(file, version=version, write_index=False, convert_dates={"day": unit}, time_stamp=datetime.datetime(year, 3, 4),
                   data_label="A trial", variable_labels={"score": "Points"}, **options)
    if file.name.startswith("changed"):
        return
    with pd.read_stata(file, iterator=True) as reader:
        read = reader.read(convert_dates=False, convert_categoricals=False, convert_missing=True)
        columns = {name: [None if isinstance(cell, StataMissingValue) else cell for cell in read[name].tolist()] for name in read}
        labels = {name: {int(value): text for value, text in table.items()} for name, table in reader.value_labels().items()}
        record(file, {"rows": len(read), "label": reader.data_label, "columns": columns, "value_labels": labels})


def make(folder: Path) -> None:
    write(folder / "reference.dta", frame())
    write(folder / "equal-time.dta", frame(), year=2030)
    write(folder / "equal-114.dta", frame(), 114)
    write(folder / "equal-114-big.dta", frame(), 114, byteorder=">")
    write(folder / "equal-wider.dta", frame().astype({"count": "i4"}), byteorder=">")
    for version in 118, 119:
        write(folder / f"equal-{version}-long.dta", frame(), version, convert_strl=["name"])
    write(folder / "equal-117.dta", frame(), 117)
    write(folder / "long-117.dta", frame().replace("café", "x" * 3000), 117)
    write(folder / "changed-value.dta", frame(score=1.50015))
    write(folder / "changed-baseline.dta", frame(levels=("drug", "control")))
    write(folder / "changed-unit.dta", frame(), unit="tm")
