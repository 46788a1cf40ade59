"""The index of a training split, made once."""

import threading
from array import array
from collections.abc import Iterator
from functools import lru_cache
from weakref import WeakKeyDictionary

import numpy as np

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.planning.dataset.opening import JsonlSplit, PlanningDataset, Split
from maze_explorer.planning.path_index import Cells, PathIndex
from maze_explorer.planning.sampling import iter_examples
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import Progress, no_progress

SHORTEST_ROUTE, TRAIN_LOOKUP = "shortest_route", "train_lookup"
MAX_INDEX_BITS = 2**33
"""Training rows times grid cells, which is 1 GB. It allows 5 million rows of a hard maze."""
_MOST_GENERATED = 200_000
_REPORT_EVERY = 2000

_indexes: WeakKeyDictionary[Split, PathIndex] = WeakKeyDictionary()
_mazes: WeakKeyDictionary[Split, set[str]] = WeakKeyDictionary()
_lock = threading.Lock()


def training_index(source: PlanningDataset | PlanningSettings, progress: Progress = no_progress) -> PathIndex:
    if isinstance(source, PlanningSettings):
        if source.num_train > _MOST_GENERATED:
            raise SettingsError(
                "num_train", f"use at most {_MOST_GENERATED:,}, or export the dataset and open it"
            )
        with _lock:
            return _generated(source)
    if not isinstance(split := source.splits.get("train"), JsonlSplit):
        raise DataError(source.store.path, "has no training split")
    with _lock:
        if split not in _indexes:
            if len(split) > (most := MAX_INDEX_BITS // source.maze.size):
                raise DataError(split.path, f"has more than the {most:,} rows that can be searched")
            _indexes[split] = PathIndex(source.maze, _paths(split, progress))
        return _indexes[split]


def training_mazes(split: Split, progress: Progress = no_progress) -> set[str]:
    """By their digests."""
    with _lock:
        if split not in _mazes:
            digests, count = set(), len(split)
            for done, maze in enumerate(split.mazes()):
                if done % _REPORT_EVERY == 0:
                    progress(done, count)
                digests.add(maze.digest.hex())
            _mazes[split] = digests
        return _mazes[split]


@lru_cache(maxsize=1)
def _generated(settings: PlanningSettings) -> PathIndex:
    return PathIndex(settings.maze, (row.path for row in iter_examples(settings, "train")))


def _paths(split: JsonlSplit, progress: Progress) -> Iterator[Cells]:
    """Checks the path alone: to build every example would take three times as long."""
    count = len(split)
    for done, (line, row) in enumerate(split.file):
        if done % _REPORT_EVERY == 0:
            progress(done, count)
        try:
            path = np.frombuffer(array("I", row["path"]), np.uint32)
            is_plain = path.max() < split.board.size
        except (LookupError, TypeError, ValueError, OverflowError):
            is_plain = False
        yield path if is_plain else split.parse(line, row).path
