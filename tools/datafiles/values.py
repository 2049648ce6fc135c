"""Stores what a reader found."""
import hashlib
import json
from pathlib import Path

import numpy as np


def opaque(content: bytes) -> dict[str, str]:
    return {"bytes": "0x" + content.hex() if len(content) <= 32 else "sha256_" + hashlib.sha256(content).hexdigest()}


def plain(value: object) -> object:
    if isinstance(value, bytes):
        return opaque(value)
    if isinstance(value, complex):
        return [value.real, value.imag]
    if isinstance(value, (np.ndarray, np.generic)):
        return value.tolist()
    raise TypeError(type(value))


def record(file: Path, found: object) -> None:
    Path(f"{file}.json").write_text(json.dumps(found, default=plain, separators=(",", ":")) + "\n")
