"""R's files, by R."""
import subprocess
from pathlib import Path


def make(folder: Path) -> None:
    subprocess.run(["Rscript", "--vanilla", Path(__file__).with_suffix(".R")], cwd=folder, check=True)
