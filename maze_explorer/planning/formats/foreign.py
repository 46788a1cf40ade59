"""What the readers of other benchmarks' files have in common."""

import io
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import IO, NamedTuple

import numpy as np

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.text import MAX_FILE_BYTES, open_text, too_large
from maze_explorer.errors import DataError, MazeExplorerError, SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.example import Example


class Solved(NamedTuple):
    maze: Maze
    path: Sequence[int]


@dataclass(frozen=True)
class Rows:
    """One split. `maze` is quicker than `solved`, and either raises a DataError for a broken row."""

    path: Path
    count: int
    height: int
    width: int
    longest: int
    maze: Callable[[int], Maze]
    solved: Callable[[int], Solved]


@dataclass(frozen=True)
class Format:
    title: str
    files: Callable[[Path], Mapping[str, Path]]
    """Each split's. Empty for a file or a folder of another kind."""
    read: Callable[[Path], Rows]
    names: Sequence[str]
    """Of all that `write` may write."""
    write: Callable[[str, Iterable[Example], Path], Path]
    """Gets a split's name, its rows and the folder, and gives the split's file."""
    in_rooms: bool = False
    """Whether its models answer in rooms, of which (r, c) is the cell (2r + 1, 2c + 1)."""


def files_by_split(path: Path, suffixes: Sequence[str]) -> dict[str, Path]:
    """A single file is a test split."""
    if not path.is_dir():
        if not path.name.lower().removesuffix(".gz").endswith(tuple(suffixes)):
            return {}
        with open_text(path) as text:  # A maze.json may have any name.
            return {} if text.read(100).lstrip().startswith("{") else {"test": path}
    named = ((split, path / f"{split}{suffix}") for split in SPLITS for suffix in suffixes)
    return {split: file for split, file in named if file.is_file()}


@contextmanager
def reading(source: object, kind: str) -> Iterator[None]:
    """NumPy and zipfile fail in many ways of their own."""
    try:
        yield
    except MazeExplorerError:
        raise
    except Exception as error:
        cause = f"it lacks {error}" if isinstance(error, KeyError) else f"{error!s:.100}"
        raise DataError(str(source), f"this is no {kind}, or it is damaged ({cause})") from None


def read_array(file: IO[bytes], source: object) -> np.ndarray:
    """Its header is checked first, since it may claim any size."""
    start = file.read(2**12)
    header = io.BytesIO(start)
    is_old = np.lib.format.read_magic(header) == (1, 0)
    shape, _, kind = (np.lib.format.read_array_header_1_0 if is_old else np.lib.format.read_array_header_2_0)(
        header
    )
    if np.prod(shape, dtype=float) * kind.itemsize > MAX_FILE_BYTES:
        raise too_large(Path(str(source)), MAX_FILE_BYTES)
    file.seek(0)
    return np.lib.format.read_array(file, allow_pickle=False)


def unfit(to: str, split: str, index: int, problem: str) -> SettingsError:
    return SettingsError("to", f"{to} cannot hold {split} row {index:,}, which {problem}")
