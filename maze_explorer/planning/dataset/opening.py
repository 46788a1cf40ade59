"""Reading a planning dataset, ours, xlm-core's or another benchmark's."""

from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property, partial
from itertools import pairwise
from pathlib import Path
from typing import Any, ClassVar, Literal

import numpy as np

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.folder import inside, refuse_incomplete
from maze_explorer.datasets.jsonl import JsonlFile, has_rows, parse_line
from maze_explorer.datasets.layout import PLANNING_MANIFEST
from maze_explorer.datasets.rows import LazyRows
from maze_explorer.datasets.store import Store
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.grid import Maze, blank
from maze_explorer.planning.dataset.arrays import Vocabulary, padded_arrays
from maze_explorer.planning.dataset.manifest import has_many_mazes, read_manifest, recorded_settings
from maze_explorer.planning.example import Example
from maze_explorer.planning.formats import format_of
from maze_explorer.planning.formats.foreign import Format, Rows
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.validation import one_of

ROW_KEYS = ("path", "subgoals", "subgoal_pos")
GRID = "grid"
ORIGIN, PAIRS = "converted_from", "pairs"
"""Keys of the manifest, for another benchmark's rows."""
SOURCE_ROW = "source_row"
"""A further key in some probes."""


@dataclass(frozen=True)
class LengthLimit:
    """The limit that a dataset records, or else the length of its longest row. A bare grid has none."""

    recorded: int | None
    store: Store | None
    by_width: Mapping[int, int] = field(default_factory=dict)
    """For grids of several sizes."""

    @cached_property
    def cells(self) -> int | None:
        if self.recorded or self.store is None:
            return self.recorded
        files = self.store.splits(partial(_split_file, self.store.path))
        return max((length for file in files.values() for length in _path_lengths(file)), default=None)


class Split(LazyRows[Example]):
    """The rows of one file, read when asked for. Each is safe to draw; `check` tells whether it is right."""

    path: Path

    def mazes(self) -> Iterator[Maze]:
        return (row.maze for row in self)

    def __repr__(self) -> str:
        return f"<Split {self.path.name}>"


class ForeignSplit(Split):
    def __init__(self, rows: Rows, frame: Maze, limit: int) -> None:
        self.path, self._rows, self._frame, self._limit = rows.path, rows, frame, limit

    def __len__(self) -> int:
        return self._rows.count

    def row(self, index: int) -> Example:
        maze, path = self._rows.solved(index)
        places = tuple(sorted({0, len(path) - 1}))
        return Example(maze, tuple(path), tuple(path[at] for at in places), places, self._limit, self._frame)

    def mazes(self) -> Iterator[Maze]:
        return map(self._rows.maze, range(len(self)))


class JsonlSplit(Split):
    def __init__(self, path: Path, board: Maze, has_many_mazes: bool, limit: LengthLimit) -> None:
        self.path, self.board, self._has_many_mazes, self._limit = path, board, has_many_mazes, limit
        self.file = JsonlFile(path)

    def __len__(self) -> int:
        return len(self.file)

    def row(self, index: int) -> Example:
        return self.parse(*self.file[index])

    def __iter__(self) -> Iterator[Example]:
        return (self.parse(line, row) for line, row in self.file)

    def parse(self, line: int, row: Any) -> Example:
        """The example that the JSON value on `line` holds."""
        limit, frame = self._limit.cells, self.board if self._has_many_mazes else None
        try:
            if not isinstance(row, dict):
                raise ValueError(f"expected an object with {', '.join(ROW_KEYS)}")
            maze = Maze.from_rows(row.get(GRID)) if frame else self.board
            if maze.height > self.board.height or maze.width > self.board.width:
                raise ValueError(f"the grid is larger than the height and width in {PLANNING_MANIFEST}")
            return Example(maze, *_walk(maze, row), self._limit.by_width.get(maze.width, limit), frame)
        except ValueError as error:
            raise DataError(self.path, str(error), line) from None


@dataclass(frozen=True, eq=False)
class PlanningDataset:
    """`settings` are the recorded ones, or None unless they are valid and give this very maze."""

    task: ClassVar[Literal["planning"]] = "planning"

    store: Store
    board: Maze
    """The one maze, or else a blank grid as large as the largest."""
    manifest: dict[str, Any] = field(repr=False)
    settings: PlanningSettings | None = field(repr=False)
    splits: Mapping[str, Split]
    limit: LengthLimit = field(repr=False)
    needs_rows: bool = field(default=True, repr=False)
    """False if it was opened by its maze's file. Outputs that carry their subgoals then need no split."""

    @property
    def has_many_mazes(self) -> bool:
        return has_many_mazes(self.manifest)

    @property
    def maze(self) -> Maze:
        if self.has_many_mazes:
            raise SettingsError(
                "dataset", f"{self.store.path.name} has many mazes, and this needs one fixed maze"
            )
        return self.board

    @property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary.of(self.board)

    def arrays(self, split: str = "train") -> dict[str, np.ndarray]:
        """`prompt_ids`, `target_ids` and `anchor_pos`, padded on the right. With many mazes, also `grid`."""
        return padded_arrays(self.splits[one_of("split", split, self.splits)], self.board)

    @property
    def folder(self) -> Path:
        """It holds every file, so a Hub dataset is first downloaded in full. `store.path` fetches nothing."""
        return self.store.whole()

    @property
    def probe(self) -> str | None:
        """Its kind, if the dataset is one."""
        recorded = self.manifest.get("probe")
        return str(recorded.get("kind")) if isinstance(recorded, dict) else None

    @property
    def length_limit(self) -> int | None:
        return self.limit.cells

    @cached_property
    def max_path_length(self) -> int:
        """For a probe's rows: the recorded limit, or else the longest test path."""
        return self.limit.recorded or max((len(row.path) for row in self.splits.get("test", ())), default=0)


def open_planning(path: Path, store: Store | None = None) -> PlanningDataset:
    """Open a dataset by its folder or its maze.json. A maze's file under another name has no splits."""
    is_folder = path.is_dir()
    if not (path / PLANNING_MANIFEST).exists() and (foreign := format_of(path)):
        return _open_foreign(path, foreign)
    folder = path if is_folder else path.parent
    has_splits = is_folder or path.name == PLANNING_MANIFEST
    if has_splits:
        refuse_incomplete(folder)
    if is_folder and not inside(folder, PLANNING_MANIFEST).exists():
        if archives := sorted(each.name for each in folder.glob("*.zanj")):
            raise DataError(folder, f"is not one dataset. Give a file in it: {', '.join(archives[:9])}")
        raise DataError(
            folder,
            f"holds no {PLANNING_MANIFEST}, Maze-Hard or maze-dataset, so it is not a planning dataset",
        )
    manifest, maze = read_manifest(folder / PLANNING_MANIFEST if is_folder else path)
    settings = recorded_settings(manifest)
    has_many = has_many_mazes(manifest)
    settings = (
        settings if settings and (settings.has_many_mazes, settings.board) == (has_many, maze) else None
    )
    store = store or Store(folder)
    limit = LengthLimit(_recorded_limit(manifest, settings), store if has_splits else None, _limits(manifest))
    splits = store.splits(partial(_open_split, folder, maze, has_many, limit)) if has_splits else {}
    return PlanningDataset(store, maze, manifest, settings, splits, limit, is_folder)


def _open_foreign(path: Path, foreign: Format) -> PlanningDataset:
    refuse_incomplete(path)
    files = {split: foreign.read(file) for split, file in foreign.files(path).items()}
    frame = blank(max(each.height for each in files.values()), max(each.width for each in files.values()))
    longest = max(each.longest for each in files.values())
    splits = {split: ForeignSplit(rows, frame, longest) for split, rows in files.items()}
    manifest = {ORIGIN: foreign.title, PAIRS: "rooms" if foreign.in_rooms else "cells"}
    return PlanningDataset(Store(path), frame, manifest, None, splits, LengthLimit(longest, None))


def _limits(manifest: Mapping[str, Any]) -> dict[int, int]:
    limits = given.items() if isinstance(given := manifest.get("length_limits"), dict) else ()
    return {
        int(width): int(most) for width, most in limits if width.isdecimal() and type(most) in (int, float)
    }


def _recorded_limit(manifest: Mapping[str, Any], settings: PlanningSettings | None) -> int | None:
    config = manifest.get("tier_config")
    limit = config.get("max_path_length") if isinstance(config, dict) else None
    if isinstance(limit, int | float) and limit >= 2:
        return int(limit)
    return settings.length_limit if settings else None


def _split_file(folder: Path, name: str) -> Path | None:
    file = split_files(folder).get(name)
    return file if file and has_rows(file) else None


def _open_split(folder: Path, maze: Maze, has_many: bool, limit: LengthLimit, name: str) -> Split | None:
    file = _split_file(folder, name)
    return JsonlSplit(file, maze, has_many, limit) if file else None


def _path_lengths(file: Path) -> Iterator[int]:
    for line, text in JsonlFile(file).lines():
        # A broken row is refused where it is used, and must not stop the others.
        with suppress(DataError, LookupError, TypeError):
            yield len(parse_line(file, line, text)["path"])


def split_files(folder: Path) -> dict[str, Path]:
    """The split files that exist, empty ones too. A gzipped file stands in for a missing plain one."""
    files: dict[str, Path] = {}
    for split in SPLITS:
        for name in (f"{split}.jsonl", f"{split}.jsonl.gz"):
            if split not in files and inside(folder, name).exists():
                files[split] = folder / name
    return files


def _walk(maze: Maze, row: dict[str, Any]) -> tuple[tuple[int, ...], tuple[int, ...], tuple[int, ...]]:
    path, subgoals, positions = (_whole_numbers(row, key) for key in ROW_KEYS)
    if min(path) < 0 or max(path) >= maze.size:
        cell = next(cell for cell in path if not 0 <= cell < maze.size)
        raise ValueError(f"cell {cell} is outside the {maze.height} x {maze.width} grid")
    if len(positions) != len(subgoals):
        raise ValueError(f"subgoals has {len(subgoals)} entries but subgoal_pos has {len(positions)}")
    if positions[0] < 0 or positions[-1] >= len(path) or any(a >= b for a, b in pairwise(positions)):
        raise ValueError(f"subgoal_pos must rise strictly, within the path's {len(path)} cells")
    for position, subgoal in zip(positions, subgoals, strict=True):
        if path[position] != subgoal:
            raise ValueError(f"path[{position}] is cell {path[position]}, not the subgoal {subgoal}")
    return path, subgoals, positions


def _whole_numbers(row: dict[str, Any], key: str) -> tuple[int, ...]:
    if key not in row:
        raise ValueError(f'the row has no "{key}"; a row needs {", ".join(ROW_KEYS)}')
    values = row[key]
    kinds = set(map(type, values)) if isinstance(values, list) else set()
    if kinds == {int}:
        return tuple(values)
    # A round trip through a data frame can turn 12 into 12.0.
    if kinds and kinds <= {int, float} and all(value == int(value) for value in values):
        return tuple(map(int, values))
    raise ValueError(f'"{key}" must be a list of one or more whole numbers')
