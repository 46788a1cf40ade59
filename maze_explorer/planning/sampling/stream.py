"""A split as a stream of rows, for export and for browsing."""

import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import replace
from functools import lru_cache
from itertools import chain, islice

import orjson

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.example import Example
from maze_explorer.planning.sampling.many_mazes import ManyMazes
from maze_explorer.planning.sampling.one_maze import OneMaze
from maze_explorer.planning.sampling.path_first import PathFirst
from maze_explorer.planning.sampling.source import Mapper, RowSource
from maze_explorer.planning.sampling.subgoals_first import SubgoalsFirst
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.validation import one_of, whole_number

MAX_BROWSED_ROWS = 1_000_000
"""A stream keeps a record of every row before the one asked for."""


def row_source(settings: PlanningSettings, run: Mapper = map) -> RowSource:
    if settings.is_drawn_leg_by_leg:
        return (ManyMazes if settings.has_many_mazes else OneMaze)(settings, run)
    strategy = SubgoalsFirst if settings.effective_strategy == "subgoals_first" else PathFirst
    return strategy(settings, run)


def split_lines(source: RowSource, split: str, count: int) -> Iterator[Sequence[bytes]]:
    """The first `count` lines of the split's file, in batches."""
    return source.lines(islice(source.records(split, count), count))


def iter_examples(settings: PlanningSettings, split: str) -> Iterator[Example]:
    """The rows that an export writes to `split`, without keeping them."""
    count = settings.split_sizes[one_of("split", split, SPLITS)]
    return _examples(settings, split_lines(row_source(settings), split, count))


def endless_rows(settings: PlanningSettings) -> Iterator[Example]:
    """The train split's rows, whatever its size, until there are no more."""

    def records() -> Iterator[bytes]:
        with suppress(SettingsError):
            yield from source.records("train")

    source = row_source(settings)
    return _examples(settings, source.lines(records()))


class RowStream:
    """The rows of one split, by index, whatever size the split is given. Threads may share it."""

    def __init__(self, settings: PlanningSettings, split: str) -> None:
        self._settings, self._split = settings, one_of("split", split, SPLITS)
        self._lock = threading.Lock()
        self._source = row_source(settings)
        self._restart()

    def _restart(self) -> None:
        self._records: list[bytes] = []
        self._upcoming = row_source(self._settings).records(self._split)
        self._end: tuple[str, str] | None = None

    def row(self, index: int) -> Example:
        """The row that an export writes at `index`."""
        index = whole_number("example", index, 0, MAX_BROWSED_ROWS - 1)
        return self._between(index, index + 1)[0]

    def head(self, count: int) -> list[Example]:
        """The first `count` rows, or all of them if there are fewer."""
        return self._between(0, whole_number("count", count, 0, MAX_BROWSED_ROWS))

    def _between(self, start: int, stop: int) -> list[Example]:
        with self._lock:
            self._extend(stop)
            records = self._records[start:stop]
            if self._end and start < stop and not records:
                raise SettingsError(*self._end)
        return list(_examples(self._settings, self._source.lines(records)))

    def _extend(self, count: int) -> None:
        try:
            while len(self._records) < count and not self._end:
                self._records.append(next(self._upcoming))
        except SettingsError as end:
            self._end = end.setting, end.problem
        except BaseException:
            # An interrupt in a notebook ends the generator, which must not pass for the end of the rows.
            self._restart()
            raise


def row_stream(settings: PlanningSettings, split: str) -> RowStream:
    """The stream for these settings. The last few are kept, so browsing draws each row once."""
    return _kept_stream(replace(settings, num_train=0, num_validation=0, num_test=0), split)


_kept_stream = lru_cache(maxsize=6)(RowStream)


def _examples(settings: PlanningSettings, batches: Iterator[Sequence[bytes]]) -> Iterator[Example]:
    board, limits = settings.board, settings.length_limits
    frame = board if settings.has_many_mazes else None
    for row in map(orjson.loads, chain.from_iterable(batches)):
        maze = Maze.from_rows(row["grid"]) if frame else board
        walk = tuple(row["path"]), tuple(row["subgoals"]), tuple(row["subgoal_pos"])
        yield Example(maze, *walk, limits.get(maze.width, settings.length_limit), frame)
