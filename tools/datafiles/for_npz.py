"""Sets of arrays, by NumPy."""
from pathlib import Path

import numpy as np

from values import record


def make(folder: Path) -> None:
    weights, steps = np.array([[1.5, -2.25], [1e-300, np.nan]]), np.array([7, 8], dtype="<i2")
    np.savez(folder / "reference.npz", weights=weights, steps=steps)
    np.savez_compressed(folder / "equal-compressed.npz", steps=steps, weights=np.asfortranarray(weights))
    np.savez(folder / "changed-value.npz", weights=weights * [[1, 1], [1.0001, 1]], steps=steps)
    np.savez(folder / "changed-name.npz", weights=weights, epochs=steps)
    np.savez(folder / "changed-pickle.npz", weights=weights, steps=np.array([{"a": 1}], dtype=object))
    np.savez_compressed(folder / "types.npz", **{
        "/layer/kernel": np.arange(6, dtype=">f4").reshape(2, 3) / 3, "half": np.array([0.1, 65504], dtype="f2"),
        "flags": np.array([True, False]), "names": np.array(["é", "ab"]), "wave": np.array([1 + 2j, 0.5j]),
        "large": np.array([2**64 - 1], dtype="u8"), "scalar": np.float64(2.5), "empty": np.zeros((0, 3)),
    })
    for name in "reference.npz", "equal-compressed.npz", "types.npz":
        with np.load(folder / name) as arrays:
            record(folder / name, {key: {"dtype": a.dtype.str, "shape": a.shape, "data": a.ravel()} for key, a in arrays.items()})
