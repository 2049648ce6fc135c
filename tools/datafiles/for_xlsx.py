"""Workbooks, by openpyxl and pandas."""
import datetime
import io
from pathlib import Path

import openpyxl
import pandas as pd
import PIL.Image
from openpyxl.chart import LineChart, Reference
from openpyxl.comments import Comment
from openpyxl.drawing.image import Image
from openpyxl.styles import Font

from values import record


def book(hidden: float = 2.5) -> openpyxl.Workbook:
    made = openpyxl.Workbook()
    fit, notes = made.active, made.create_sheet("Notes")
    fit.title, notes.sheet_state, notes["B3"], notes["AA3"] = "Fit", "hidden", hidden, "é <b>\n"
    for row in ("name", "score", "ok", "twice"), ("ab", 0.125, True, "=B2*2"), ("cd", 10**12, False, "#N/A"):
        fit.append(row)
    return made


def drawn(title: str = "loss", shade: int = 0, note: str = "checked") -> openpyxl.Workbook:
    made, chart, picture = book(), LineChart(), io.BytesIO()
    chart.title = title
    chart.add_data(Reference(made.active, min_col=2, min_row=2, max_row=3))
    PIL.Image.new("L", (2, 2), shade).save(picture, "png")
    made.active.add_chart(chart, "F2")
    made.active.add_image(Image(picture), "F20")
    made.active["B2"].comment = Comment(note, "script")
    return made


def viewed(cell: openpyxl.cell.Cell) -> object:
    return {"f": {"formula": str(cell.value)[1:]}, "e": {"error": cell.value}}.get(cell.data_type, cell.value)


def record_cells(file: Path) -> None:
    read, sheets = openpyxl.load_workbook(file), {}
    for sheet in read:
        header = {cell.column_letter: cell.value for cell in sheet[1] if cell.value is not None}
        rows = [{header.get(c.column_letter, c.column_letter): viewed(c) for c in row if c.value is not None} for row in sheet.iter_rows(min_row=2)]
        sheets[sheet.title] = {"state": sheet.sheet_state, "header": header, "rows": [{}, *rows]}
    record(file, {"order": read.sheetnames, "sheets": sheets})


def make(folder: Path) -> None:
    book().save(folder / "reference.xlsx")
    styled = book()
    styled.properties.created, styled.properties.creator = datetime.datetime(2001, 2, 3), "another program"
    styled.active["B2"].number_format, styled.active["H9"].font, styled.active.column_dimensions["A"].width = "0.0", Font(bold=True), 40
    styled.save(folder / "equal-styled.xlsx")
    book(hidden=2.6).save(folder / "changed-hidden.xlsx")
    for name, made in {"": drawn(), "-title": drawn(title="gain"), "-picture": drawn(shade=1), "-comment": drawn(note="wrong")}.items():
        made.save(folder / f"drawn{name}.xlsx")
    pd.DataFrame({"x": [0.1, None, 1e-300], "label": ["a", "b", "a"]}).to_excel(folder / "frame.xlsx")
    for name in "reference.xlsx", "frame.xlsx":
        record_cells(folder / name)
