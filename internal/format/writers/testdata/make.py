"""Makes the files in this folder with the real writers.

    python make.py

It needs matplotlib, Pillow, nbconvert, ipykernel and python-docx, and on the PATH Rscript with ggplot2 and rmarkdown,
and pandoc. Each of reference, rerun and moved is one run; moved has one data point elsewhere. encodings holds one
picture as Pillow stores it in many ways, each beside the pixels that Pillow reads back.
"""
import gzip
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import docx
import matplotlib
import nbformat
import numpy as np
from matplotlib.figure import Figure
from PIL import Image

HERE = Path(__file__).resolve().parent

R_FIGURES = """
y <- c(1.5, 2.25, POINT, 3.5, 3.75)
base <- function() { par(mar = c(2, 2, 1, 1)); plot(y, type = "b", ylim = c(0, 5)); text(2, 4.5, paste("mean", mean(y))) }
gg <- function() print(ggplot2::ggplot(data.frame(x = 1:5, y), ggplot2::aes(x, y)) + ggplot2::geom_point() + ggplot2::ylim(0, 5))
devices <- list(
  png = function(f) png(f, 200, 160), pdf = function(f) pdf(f, 3, 2.5), svg = function(f) svg(f, 3, 2.5),
  eps = function(f) postscript(f, width = 3, height = 2.5, horizontal = FALSE, onefile = FALSE, paper = "special"),
  cairo.pdf = function(f) cairo_pdf(f, 3, 2.5), tiff = function(f) tiff(f, 200, 160, compression = "lzw"))
for (d in names(devices)) { devices[[d]](paste0("base.", d)); base(); dev.off() }
for (d in c("png", "pdf", "svg")) { devices[[d]](paste0("ggplot2.", d)); gg(); dev.off() }
writeLines(paste(y), "y.txt")
rmarkdown::render("rmarkdown.Rmd", rmarkdown::html_document(theme = NULL, highlight = NULL, mathjax = NULL), quiet = TRUE)
rmarkdown::render("rmarkdown.Rmd", "word_document", quiet = TRUE)
"""

R_MARKDOWN = """---
title: Growth
---
```{r, echo = FALSE, fig.width = 2.5, fig.height = 2, fig.retina = 1, dpi = 60}
y <- scan("y.txt", quiet = TRUE)
knitr::kable(data.frame(day = 1:5, size = y))
par(mar = c(2, 2, 1, 1)); plot(y, ylim = c(0, 5))
```

The mean is `r mean(y)`.
"""

CELLS = [
    "import numpy as np, pandas as pd, matplotlib.pyplot as plt\ny = np.loadtxt('y.txt')",
    "print('mean', y.mean())",
    "pd.DataFrame({'size': y}).style.highlight_max()",
    "plt.figure(figsize=(2, 1.5), dpi=60); plt.plot(y, 'o'); plt.ylim(0, 5); plt.show()",
]


def plot(work: Path, point: float) -> None:
    figure = Figure(figsize=(3, 1.6), dpi=70)
    left, right = figure.subplots(1, 2)
    left.plot([1.5, 2.25, point, 3.5, 3.75], "o-")
    left.set(ylim=(0, 5), xticks=[], yticks=[], title=f"R = {point}")
    right.imshow([[0, 1], [point, 5]])
    right.set(xticks=[], yticks=[])
    for suffix in ("png", "svg", "pdf", "eps", "jpg"):
        figure.savefig(work / f"matplotlib.{suffix}")
    with matplotlib.rc_context({"pdf.fonttype": 42}):
        figure.savefig(work / "matplotlib.truetype.pdf")


def notebook(work: Path) -> None:
    book = nbformat.v4.new_notebook(cells=[nbformat.v4.new_code_cell(source) for source in CELLS])
    nbformat.write(book, work / "nbconvert.ipynb")
    for flags in (["--to", "notebook", "--execute", "--inplace"], ["--to", "html", "--template", "basic"]):
        subprocess.run([sys.executable, "-m", "nbconvert", "--log-level=ERROR", *flags, "nbconvert.ipynb"], cwd=work, check=True)


def word(work: Path, point: float) -> None:
    """Pandoc's document, opened and saved by another library."""
    document = docx.Document(str(work / "rmarkdown.docx"))
    document.add_paragraph(f"Day 3 had {point}.")
    document.save(str(work / "python-docx.docx"))


def store(folder: Path, name: str, content: bytes) -> None:
    folder.mkdir(exist_ok=True)
    (folder / f"{name}.gz").write_bytes(gzip.compress(content, mtime=0))


def run(name: str, point: float) -> None:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        (work / "rmarkdown.Rmd").write_text(R_MARKDOWN)
        (work / "figures.R").write_text(R_FIGURES.replace("POINT", str(point)))
        subprocess.run(["Rscript", "figures.R"], cwd=work, check=True, stdout=subprocess.DEVNULL)
        plot(work, point)
        notebook(work)
        word(work, point)
        for file in work.iterdir():
            if file.suffix not in (".R", ".Rmd", ".txt"):
                store(HERE / name, file.name, file.read_bytes())


def encodings() -> None:
    noise = np.random.default_rng(1).integers(0, 256, (11, 13, 4), dtype=np.uint8)
    clear = Image.fromarray(noise)
    solid, few = clear.convert("RGB"), clear.convert("RGB").quantize(7)
    frames = {"save_all": True, "append_images": [solid.rotate(180)]}
    pictures = {
        "rgba.png": (clear, {}), "rgb.png": (solid, {}), "grey-alpha.png": (clear.convert("LA"), {}), "bits.png": (solid.convert("1"), {}),
        "palette.png": (few, {"transparency": bytes([0, 9, 200])}), "frames.png": (solid, frames),
        "frames.gif": (few, {"save_all": True, "append_images": [few.rotate(180)]}),
        "rgba.tiff": (clear, {"compression": "tiff_lzw"}), "grey.tiff": (solid.convert("L"), {"compression": "tiff_adobe_deflate"}),
        "frames.tiff": (solid, frames),
    }
    with tempfile.TemporaryDirectory() as folder:
        for name, (picture, options) in pictures.items():
            path = Path(folder) / name
            picture.save(path, **options)
            pixels = b""
            with Image.open(path) as saved:
                for frame in range(getattr(saved, "n_frames", 1)):
                    saved.seek(frame)
                    pixels += saved.convert("RGBA").tobytes()
            store(HERE / "encodings", name, path.read_bytes())
            store(HERE / "encodings", name + ".rgba", pixels)


if __name__ == "__main__":
    encodings()
    for side, third in (("reference", 2.75), ("rerun", 2.75), ("moved", 2.9)):
        run(side, third)
        time.sleep(1)  # so that the dates differ
