"""NetCDF files, by netCDF4."""
from pathlib import Path

import netCDF4
import numpy as np

from for_hdf5 import pack
from values import record


def write(path: Path, kind: str, value: float = 1.5, units: str = "K", axis: str = "x", alone: bool = False, **options: object) -> None:
    with netCDF4.Dataset(path, "w", format=kind) as file:
        file.title, file.levels = "a run", np.float32([0.1, 2])
        for name, length in {"time": None, "x": 3, "y": 3}.items():
            file.createDimension(name, length)
        file.createVariable("flag", "i2", ("time", "x"))[:] = [[1, 2, 3], [-4, 5, 6]]
        if not alone:
            heat = file.createVariable("heat", "f8", ("time", axis), fill_value=-9.0, **options)
            heat.units, heat[1] = units, [value, np.nan, 3]
        file.createVariable("names", "S1", ("x", "y"))[:] = np.array([b"abc", b"d", b""], "S3").view("S1").reshape(3, 3)
        file.createVariable("scale", "f4", ())[...] = 0.1
        if alone and kind != "NETCDF3_CLASSIC":
            file.createVariable("count", "u8", ("x",))[:] = [2**64 - 1, 0, 1]
        if kind == "NETCDF4":
            file.createGroup("inner").createVariable("words", str, ("x",))[0] = "é"


def attributes(node: netCDF4.Dataset | netCDF4.Variable) -> dict[str, object]:
    return {name: {"data": value if isinstance(value, str) else np.ravel(value)} for name, value in vars(node).items()}


def found_in(group: netCDF4.Dataset) -> dict[str, object]:
    members, classic = {name: found_in(inner) for name, inner in group.groups.items()}, group.disk_format == "NETCDF3"
    for name, variable in group.variables.items():
        variable.set_auto_maskandscale(False)
        data = variable[...]
        if data.dtype.kind == "S":
            data = np.char.decode(data.view("S3") if classic else data)
        members[name] = {"attributes": attributes(variable), "shape": variable.shape, "data": data.ravel() if variable.shape else data}
        if classic:
            members[name]["dimensions"] = variable.dimensions
    return {"attributes": attributes(group), "members": members}


def defined(folder: Path) -> None:
    for name, dimensions, variables, last, fill in (
        ("", "xy", "uvx", 255, None), ("-order", "yx", "xvu", 255, None), ("-unfilled", "xy", "uvx", 255, False),
        ("-small", "xy", "uvx", 9, None), ("-small-unfilled", "xy", "uvx", 9, False),
    ):
        path = folder / f"defined{name}.nc"
        with netCDF4.Dataset(path, "w") as file:
            for dimension in dimensions:
                file.createDimension(dimension, 2)
            for variable in variables:
                file.createVariable(variable, "u1", ("x", "y"), fill_value=fill)[:] = [[1, 2], [3, last]]
        with netCDF4.Dataset(path) as file:
            assert np.ma.is_masked(file["u"][:]) == (last == 255 and fill is None)
        pack(path)


def make(folder: Path) -> None:
    defined(folder)
    classic = "NETCDF3_CLASSIC"
    write(folder / "reference.nc", classic)
    write(folder / "equal-offsets.nc", "NETCDF3_64BIT_OFFSET")
    write(folder / "equal-counts.nc", "NETCDF3_64BIT_DATA")
    write(folder / "changed-value.nc", classic, value=1.50015)
    write(folder / "changed-units.nc", classic, units="C")
    write(folder / "changed-axis.nc", classic, axis="y")
    write(folder / "one-record-variable.nc", "NETCDF3_64BIT_DATA", alone=True)
    for name, options in {"": {}, "-packed": {"zlib": True, "chunksizes": (2, 2)}, "-axis": {"axis": "y"}}.items():
        write(folder / f"four{name}.nc", "NETCDF4", **options)
    for name in "reference.nc", "equal-offsets.nc", "one-record-variable.nc", "four.nc":
        with netCDF4.Dataset(folder / name) as file:
            record(folder / name, found_in(file))
    pack(*folder.glob("four*.nc"))
