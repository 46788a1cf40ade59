"""Other benchmarks' files. Each module tells its own, reads them and writes them."""

from pathlib import Path

from maze_explorer.planning.formats import hrm, maze_dataset
from maze_explorer.planning.formats.foreign import Format

FORMATS: dict[str, Format] = {"hrm": hrm.FORMAT, "maze-dataset": maze_dataset.FORMAT}


def format_of(path: Path) -> Format | None:
    return next((each for each in FORMATS.values() if each.files(path)), None)
