"""Distances between many pairs of cells at once."""

import hashlib
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.processes.workers import Progress, no_progress

Integers = NDArray[np.integer]

_UNSEEN, _WALL = -1, -2
_TABLE_CELLS = 2**23


def pair_distances(
    maze: Maze, sources: Integers, targets: Integers, progress: Progress = no_progress
) -> Integers:
    """Moves between each pair of cells, or a negative number."""
    kept, asked = _kept_for(maze), hashlib.sha256(np.stack([sources, targets]).tobytes()).digest()
    if (distances := kept.get(asked)) is None:
        distances = _measured(maze, sources, targets, progress)
        kept.clear()
        kept[asked] = distances
    return distances.copy()


@lru_cache(maxsize=4)
def _kept_for(maze: Maze) -> dict[bytes, Integers]:
    """A maze's latest distances, by their pairs' digest. The next checkpoint asks for the same."""
    return {}


def _measured(maze: Maze, sources: Integers, targets: Integers, progress: Progress) -> Integers:
    """It agrees with `maze.search`, but many searches advance in one array."""
    framed = np.pad(np.where(maze.grid, _WALL, _UNSEEN).astype(np.int32), 1, constant_values=_WALL)
    starts, ends = (_in_frame(maze, cells) for cells in (sources, targets))
    pairs = np.flatnonzero((framed.ravel()[starts] != _WALL) & (framed.ravel()[ends] != _WALL))
    origins, searches = np.unique(starts[pairs], return_inverse=True)
    distances = np.full(len(sources), _UNSEEN, np.int64)
    batch = max(1, _TABLE_CELLS // framed.size)
    for first in range(0, len(origins), batch):
        chosen = (searches >= first) & (searches < first + batch)
        places = (searches[chosen] - first) * framed.size + ends[pairs[chosen]]
        distances[pairs[chosen]] = _flood(framed, origins[first : first + batch], places)
        progress(min(first + batch, len(origins)), len(origins))
    return distances


def _in_frame(maze: Maze, cells: Integers) -> Integers:
    """A value outside the grid goes to the frame's corner, which is a wall."""
    rows, columns = np.divmod(cells.astype(np.int64), maze.width)
    return np.where((cells >= 0) & (cells < maze.size), (rows + 1) * (maze.width + 2) + columns + 1, 0)


def _flood(framed: Integers, origins: Integers, places: Integers) -> Integers:
    """The distances at `places` in one copy of the grid for each origin."""
    table = np.tile(framed.ravel(), len(origins))
    front = np.arange(len(origins)) * framed.size + origins
    table[front] = level = 0
    while len(front) and (level % 32 or (table[places] == _UNSEEN).any()):
        level += 1
        reached = []
        for move in (-1, 1, -framed.shape[1], framed.shape[1]):
            cells = front + move
            reached.append(cells[table[cells] == _UNSEEN])
            table[reached[-1]] = level
        front = np.concatenate(reached)
    return table[places]


def count_direct(maze: Maze, rows: Sequence[Sequence[int]]) -> int:
    """How many sequences of subgoals lie on a shortest route between their ends, and force no detour."""
    pairs = [pair for row in rows for pair in (*pairwise(row), (row[0], row[-1]))]
    sources, targets = np.array(pairs).T
    moves = pair_distances(maze, sources, targets)
    ends = np.cumsum([len(row) for row in rows])
    totals = np.add.reduceat(moves, np.append(0, ends[:-1]))
    return int(((totals == 2 * moves[ends - 1]) & (totals >= 0)).sum())
