"""What a careful person writes to compare two folders with Python's standard library.

Every JSON file of both sides is parsed, with exact decimals and no duplicate keys.
Values are compared, types included, only where the payloads differ. There is no policy,
so nothing is masked and no digest is checked: this does less than recheck.

    python3 baseline.py REFERENCE CANDIDATE
"""
import gzip
import json
import sys
from decimal import Decimal
from pathlib import Path


def read(path: Path) -> bytes:
    opener = gzip.open if path.name.endswith(".gz") else open
    with opener(path, "rb") as file:
        return file.read()


def strict_object(items: list[tuple[str, object]]) -> dict[str, object]:
    result = dict(items)
    if len(result) < len(items):
        raise ValueError("an object repeats a key")
    return result


def alike(a: object, b: object) -> bool:
    """Like ==, but 1 is neither 1.0 nor True."""
    if type(a) is not type(b):
        return False
    if isinstance(a, list):
        return len(a) == len(b) and all(map(alike, a, b))
    if isinstance(a, dict):
        return a.keys() == b.keys() and all(alike(item, b[key]) for key, item in a.items())
    return a == b


def differs(reference: Path, candidate: Path) -> bool:
    old, new = read(reference), read(candidate)
    if not reference.name.endswith((".json", ".json.gz")):
        return old != new
    decoder = json.JSONDecoder(parse_float=Decimal, object_pairs_hook=strict_object)
    old_value, new_value = decoder.decode(old.decode()), decoder.decode(new.decode())
    return old != new and not alike(old_value, new_value)


def main(reference: Path, candidate: Path) -> None:
    names = [path.relative_to(reference) for path in reference.rglob("*") if path.is_file()]
    different = [name for name in names if differs(reference / name, candidate / name)]
    print(f"{len(different)} of {len(names)} files differ")


if __name__ == "__main__":
    main(Path(sys.argv[1]), Path(sys.argv[2]))
