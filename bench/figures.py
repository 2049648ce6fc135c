"""Makes the figures of the benchmark, and compares them as a careful person does with Pillow and NumPy.

    python3 figures.py make|compare REFERENCE CANDIDATE
"""
import sys
from pathlib import Path

import numpy as np
from PIL import Image

COUNT, PLOTS = 200, 8


def plot(seed: int) -> np.ndarray:
    from matplotlib.backends.backend_agg import FigureCanvasAgg
    from matplotlib.figure import Figure

    random, figure = np.random.default_rng(seed), Figure(figsize=(10, 8), dpi=100)
    lines, points, bars, cells = figure.subplots(2, 2).flat
    lines.plot(random.normal(size=(300, 4)).cumsum(axis=0))
    points.scatter(*random.normal(size=(2, 500)), alpha=0.5)
    bars.hist(random.normal(size=1000), bins=30)
    cells.imshow(random.random((20, 20)))
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())


def make(reference: Path, candidate: Path) -> None:
    plots = [plot(seed) for seed in range(PLOTS)]
    for folder, level in ((reference, 6), (candidate, 3)):
        folder.mkdir()
        for i in range(COUNT):
            Image.fromarray(np.roll(plots[i % PLOTS], i // PLOTS, axis=1)).save(folder / f"{i:03}.png", compress_level=level)


def pixels(path: Path) -> np.ndarray:
    with Image.open(path) as picture:
        return np.asarray(picture if picture.mode == "RGBA" else picture.convert("RGBA"))


def compare(reference: Path, candidate: Path) -> None:
    same = [np.array_equal(pixels(path), pixels(candidate / path.name)) for path in reference.iterdir()]
    print(f"{sum(same)} of {len(same)} are equal")


if __name__ == "__main__":
    {"make": make, "compare": compare}[sys.argv[1]](Path(sys.argv[2]), Path(sys.argv[3]))
