"""Rows with mazes of their own. Each is a pure function of the settings, the split and its index.

A maze's digest decides the one split that may have it, so none is in two, whatever the seeds. A record is the
split and the index.
"""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from itertools import count
from random import Random

import orjson

from maze_explorer.errors import SettingsError
from maze_explorer.planning.example import Example
from maze_explorer.planning.sampling.legs import Floor, draw_row, subgoal_count
from maze_explorer.planning.sampling.source import Mapper, batched, no_fit
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.randomness import derive_seed

_SPLIT_OF_LOT = ("train", "train", "train", "validation", "test")
"""These shares take the fewest carvings for the usual sizes of the splits."""
_FIRST_TRIES, _MOST_TRIES, _TRIES_ON_EACH = 500, 20_000, 8
_MOST_REPEATS = 0.25
_COUNTED_MAZES = 100_000
_BATCH_CELLS = 2**18


class ManyMazes:
    def __init__(self, settings: PlanningSettings, run: Mapper) -> None:
        self._settings, self._run = settings, run

    def records(self, split: str, wanted: int | None = None) -> Iterator[bytes]:
        return (f"{split} {index}".encode() for index in count())

    def lines(self, records: Iterable[bytes]) -> Iterator[Sequence[bytes]]:
        """A maze can recur within a split by chance. Where many do, their size has run out."""
        batches = batched(records, max(1, _BATCH_CELLS // self._settings.board.size))
        seen: set[int] = set()
        drawn, repeated = Counter[int](), Counter[int]()
        for split, lines, mazes in self._run(partial(_batch, self._settings), batches):
            for size, digest in mazes if len(seen) < _COUNTED_MAZES else ():
                drawn[size] += 1
                repeated[size] += digest in seen
                seen.add(digest)
                if repeated[size] > 2 + _MOST_REPEATS * drawn[size]:
                    cause = f"{repeated[size]:,} of the first {drawn[size]:,} in {split} repeat another"
                    raise _run_out(self._settings, split, size, cause)
            yield lines

    def refuse_excess(self, split: str, wanted: int) -> None:
        settings = self._settings
        if isinstance(settings.mazes, int) and 0 < settings.num_train < settings.mazes:
            raise SettingsError("mazes", f"use at most num_train ({settings.num_train:,}), or each")


def _batch(
    settings: PlanningSettings, records: Sequence[bytes]
) -> tuple[str, list[bytes], list[tuple[int, int]]]:
    """The split, its lines, and the size and a digest of each new maze."""
    split, lines, mazes = records[0].split()[0].decode(), [], []
    sizes, frame = settings.sizes_in(split), settings.board
    for index in (int(record.split()[1]) for record in records):
        number = index % settings.mazes if split == "train" and isinstance(settings.mazes, int) else index
        floor, row = _first_row(settings, split, number)
        if number == index:
            mazes.append((sizes[number % len(sizes)], int.from_bytes(floor.maze.digest[:8])))
        else:
            row = _further_row(settings, floor, index)
        lines.append(orjson.dumps(replace(row, frame=frame).to_dict(), option=orjson.OPT_APPEND_NEWLINE))
    return split, lines, mazes


@lru_cache(maxsize=256)
def _first_row(settings: PlanningSettings, split: str, number: int) -> tuple[Floor, Example]:
    """Maze `number` of a split is the first that is the split's own, and has room for a row."""
    sizes, rng = settings.sizes_in(split), Random(derive_seed(settings.seed, f"maze/{split}", number))
    size, subgoals, floor = sizes[number % len(sizes)], subgoal_count(settings, rng), None
    # The first row of a size shows at once whether the settings can be met. Later ones may be unlucky.
    if is_later := number >= len(sizes):
        _first_row(settings, split, number % len(sizes))
    for _ in range(_MOST_TRIES if is_later else _FIRST_TRIES):
        maze = settings.make_maze(size, rng.getrandbits(52))
        if _SPLIT_OF_LOT[int.from_bytes(maze.digest) % len(_SPLIT_OF_LOT)] == split:
            floor = Floor.of(maze, settings, size)
            for _ in range(_TRIES_ON_EACH):
                if row := draw_row(floor, subgoals, settings, rng):
                    return floor, row
    if floor is None:
        raise _run_out(settings, split, size, f"none is left for {split}, since no two splits share one")
    raise no_fit(settings, subgoals, floor.limit, f"a maze of size {size}")


def _further_row(settings: PlanningSettings, floor: Floor, index: int) -> Example:
    rng = Random(derive_seed(settings.seed, "row", index))
    subgoals = subgoal_count(settings, rng)
    for _ in range(_MOST_TRIES):
        if row := draw_row(floor, subgoals, settings, rng):
            return row
    raise no_fit(settings, subgoals, floor.limit, f"the maze of row {index:,}")


def _run_out(settings: PlanningSettings, split: str, size: int, cause: str) -> SettingsError:
    is_test = split == "test" and settings.test_maze_sizes
    name = "test_maze_sizes" if is_test else "maze_sizes" if settings.maze_sizes else "maze_size"
    return SettingsError(name, f"the mazes of size {size} run out: {cause}; use a larger size, or fewer rows")
