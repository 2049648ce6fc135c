#!/usr/bin/env -S python3 -B
"""Writes the test files of the data formats with their real writers: make.py [FORMAT...].

Beside a file NAME, NAME.json holds what the format's own reader finds in it, laid out as recheck's view.
It needs numpy, pandas, pyarrow, openpyxl, pillow, h5py, hdf5plugin, netCDF4, pyshp, scipy, tifffile and Rscript. The tests need none of them.
"""
import importlib
import shutil
import sys
from pathlib import Path

HERE = Path(__file__).resolve().parent


def main(names: list[str]) -> None:
    for name in names or [path.stem.removeprefix("for_") for path in sorted(HERE.glob("for_*.py"))]:
        folder = HERE.parents[1] / "internal" / "format" / name / "testdata"
        folder.mkdir(exist_ok=True)
        for old in folder.iterdir():
            if old.name != "fuzz":
                shutil.rmtree(old) if old.is_dir() else old.unlink()
        importlib.import_module("for_" + name).make(folder)


if __name__ == "__main__":
    main(sys.argv[1:])
