"""HDF5 files, by h5py. The large ones are stored with gzip."""
import gzip
from pathlib import Path

import h5py
import hdf5plugin
import numpy as np

from values import record


def viewed(value: object, dtype: np.dtype, file: h5py.File) -> object:
    if labels := h5py.check_enum_dtype(dtype):
        return {code: label for label, code in labels.items()}[value]
    if isinstance(value, h5py.Reference):
        return file[value].name if value else None
    if dtype.names:
        return {name: viewed(value[name], dtype[name], file) for name in dtype.names}
    if isinstance(value, np.ndarray):
        return [viewed(item, value.dtype, file) for item in value.ravel()]
    if isinstance(value, bytes):
        return value.decode()
    if isinstance(value, np.void):
        return value.tobytes()
    if dtype.kind == "b":
        return str(bool(value)).upper()
    return {"r": value.real, "i": value.imag} if dtype.kind == "c" else value


def array(data: object, dtype: np.dtype, file: h5py.File) -> dict[str, object]:
    if isinstance(data, h5py.Empty):
        return {"shape": None}
    items = [viewed(item, dtype, file) for item in np.asarray(data).ravel()]
    return {"shape": np.shape(data), "data": items if np.shape(data) else items[0]} | ({"type": dtype.name} if dtype.kind in "fiu" and not dtype.metadata else {})


def found_in(node: h5py.HLObject, seen: dict[h5py.HLObject, str]) -> dict[str, object]:
    if node in seen:
        return {"same_as": seen[node]}
    seen[node] = node.name
    found = {"attributes": {name: array(node.attrs[name], node.attrs.get_id(name).dtype, node.file) for name in node.attrs if name != "_NCProperties"}}
    if isinstance(node, h5py.Dataset):
        return found | array(node[()], node.dtype, node.file)
    members = {}
    for name in sorted(node) if isinstance(node, h5py.Group) else []:
        link = node.get(name, getlink=True)
        if isinstance(link, h5py.HardLink):
            members[name] = found_in(node[name], seen)
        else:
            members[name] = {"link": link.path} if isinstance(link, h5py.SoftLink) else {"external_link": f"{link.filename}\0{link.path}"}
    return found | {"members": members}


def record_objects(path: Path) -> None:
    with h5py.File(path) as file:
        record(path, found_in(file, {}))


def pack(*paths: Path) -> None:
    for path in paths:
        Path(f"{path}.gz").write_bytes(gzip.compress(path.read_bytes(), mtime=0))
        path.unlink()


def small(path: Path, value: float = 1.5, unit: str = "mV", libver: str = "earliest", **options: object) -> None:
    with h5py.File(path, "w", libver=libver) as file:
        signal = file.create_dataset("signal", data=[[value, np.nan, 3], [4, 5, 6]], **options)
        signal.attrs["unit"] = np.bytes_(unit)


def add_types(file: h5py.File) -> None:
    file["named"] = np.dtype([("id", ">i2"), ("xy", "f4", (2,)), ("tag", "S3")])
    file.create_dataset("records", data=np.array([(1, (0.1, 2), b"ab")], file["named"].dtype), dtype=file["named"])
    file.update({"half": np.float16([0.1]), "big": np.array([2**64 - 1], ">u8"), "flags": [True, False], "wave": [1 + 2j], "one": 2.5, "blob": np.void(b"\0\1")})
    file.update({"texts": ["é", "", "x" * 5000], "none": h5py.Empty("f4"), "nothing": np.zeros((0, 2))})
    file.create_dataset("ragged", (2,), h5py.vlen_dtype("i4"))[0] = [1, 2, 3]
    file.create_dataset("colour", data=[42, 0], dtype=h5py.enum_dtype({"red": 0, "blue": 42}, "i1"))
    file.create_dataset("unwritten", (3,), "f8", fillvalue=-1.5)
    group = file.create_group("a/b", track_order=True)
    group.update({"up": file["a"], "again": file["half"], "soft": h5py.SoftLink("/one"), "outside": h5py.ExternalLink("other.h5", "/x")})
    file.create_dataset("references", (2,), h5py.ref_dtype)[0] = file["one"].ref
    group.attrs.update({"text": "é", "list": [1, 2], "none": h5py.Empty("i4")})
    compact = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    compact.set_layout(h5py.h5d.COMPACT)
    file.create_dataset("compact", data=[1, 2], dcpl=compact)


def add_chunks(file: h5py.File) -> None:
    cube = np.arange(5 * 7 * 3, dtype="i2").reshape(5, 7, 3)
    bounds = {"fixed": (9, 8, 3), "first": (None, 7, 3), "second": (5, None, 6), "both": (None, None, 3)}
    filters = {"plain": {}, "gzip": {"compression": "gzip", "shuffle": True, "fletcher32": True}}
    for bound, maxshape in bounds.items():
        for name, options in filters.items():
            file.create_dataset(f"{bound}-{name}", data=cube, chunks=(2, 3, 2), maxshape=maxshape, **options)
    file.create_dataset("single", data=cube % 3, chunks=cube.shape, compression="lzf")
    early = h5py.h5p.create(h5py.h5p.DATASET_CREATE)
    early.set_alloc_time(h5py.h5d.ALLOC_TIME_EARLY)
    file.create_dataset("implicit", data=cube, chunks=(2, 3, 2), dcpl=early)
    file.create_dataset("deep", data=np.arange(400, dtype="u1").reshape(20, 20), chunks=(1, 1), maxshape=(None, None))
    for name, length, maxshape in ("pages", 2100, None), ("groups", 140_000, (None,)):
        sparse = file.create_dataset(name, (length,), "i1", chunks=(1,), maxshape=maxshape, fillvalue=7)
        sparse[[0, 5, 300, length - 1]] = 1


def add_many(file: h5py.File) -> None:
    group = file.create_group("many")
    for i in range(1200):
        group[f"link-{i:04}" + "x" * 500 * (file.libver[0] != "earliest")] = h5py.SoftLink(f"/{i}")
    group.attrs.update({f"n{i}": i for i in range(40)} | {"large": np.zeros(5000, "i1")})


def rare(folder: Path) -> None:
    filters = {"lz4": hdf5plugin.LZ4(), "lz4-blocks": hdf5plugin.LZ4(nbytes=100)}
    filters |= {f"bits-{way}-{length}": hdf5plugin.Bitshuffle(length, way) for way in ("none", "lz4", "zstd") for length in (0, 64)}
    with h5py.File(folder / "plugins.h5", "w") as file:
        for name, options in filters.items():
            file.create_dataset(name, data=np.arange(211, dtype="i4") ** 3 % 1000, chunks=(157,), **options)
        file.create_dataset("long", data=np.arange(1100) % 7 / 4, chunks=(1100,), **filters["bits-none-0"])
        file.create_dataset("never", (2,), "i4", fillvalue=5, fill_time="never")
    record_objects(folder / "plugins.h5")
    with h5py.File(folder / "keys.h5", "w") as file:
        file.create_dataset("d", data=np.int32([[1, 2], [3, 4]]), chunks=(1, 2)).attrs["units"] = 1
    with h5py.File(folder / "sparse.h5", "w") as file:
        file.create_dataset("mask", (8000, 8000), "u1", chunks=(500, 500), compression="gzip")[100:200, 100:200] = 1
    pack(*(folder / name for name in ("plugins.h5", "plugins.h5.json", "keys.h5", "sparse.h5")))


def make(folder: Path) -> None:
    rare(folder)
    small(folder / "reference.h5")
    small(folder / "equal-chunked.h5", chunks=(1, 2), compression="gzip", shuffle=True, track_times=True)
    small(folder / "equal-latest.h5", libver="latest", chunks=(2, 2), fletcher32=True, maxshape=(None, 3), dtype=">f8")
    small(folder / "changed-value.h5", value=1.50015)
    small(folder / "changed-unit.h5", unit="uV")
    small(folder / "changed-type.h5", dtype="f4")
    small(folder / "unknown-filter.h5", scaleoffset=2)
    record_objects(folder / "reference.h5")
    with h5py.File(folder / "excessive.h5", "w") as file:
        file.create_dataset("nothing", (10**6, 10**6), "f8", chunks=(10, 10))
    with h5py.File(folder / "external.h5", "w") as file:
        file.create_dataset("elsewhere", (2,), "f8", external=[("values.bin", 0, 16)])
    for libver in "earliest", "latest":
        for add in add_types, add_chunks, add_many:
            path = folder / f"{add.__name__.removeprefix('add_')}-{libver}.h5"
            with h5py.File(path, "w", libver=libver, userblock_size=512 if add is add_types else None) as file:
                add(file)
            record_objects(path)
            pack(path, Path(f"{path}.json"))
