"""Distances between many pairs of cells at once."""

import hashlib
from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.stack import Stack
from maze_explorer.processes.workers import Progress, no_progress

Integers = NDArray[np.integer]

_UNSEEN, _WALL = -1, -2
_TABLE_CELLS = 2**23
_MOST_KEPT = 32
_latest: dict[bytes, Integers] = {}
"""By their question's digest. The next checkpoint asks for the same."""


def pair_distances(
    mazes: Maze | Stack, sources: Integers, targets: Integers, progress: Progress = no_progress
) -> Integers:
    """Moves between each pair of cells, or a negative number. A stack has a row for each pair."""
    stack = Stack.of(mazes, len(sources)) if isinstance(mazes, Maze) else mazes
    asked = hashlib.sha256(np.stack([sources, targets, stack.which, stack.which * 0 + stack.width]).tobytes())
    asked.update(stack.walls.tobytes())
    if (distances := _latest.get(asked.digest())) is None:
        if len(_latest) >= _MOST_KEPT:
            _latest.clear()
        distances = _latest[asked.digest()] = measure(stack, sources, targets, progress)
    return distances.copy()


def measure(stack: Stack, sources: Integers, targets: Integers, progress: Progress = no_progress) -> Integers:
    """It agrees with `maze.search`, but many searches advance in one array."""
    framed = np.pad(stack.walls, ((0, 0), (1, 1), (1, 1)), constant_values=True).reshape(len(stack.walls), -1)
    size, (starts, ends) = framed.shape[1], (_in_frame(stack, cells) for cells in (sources, targets))
    pairs = np.flatnonzero(~framed[stack.which, starts] & ~framed[stack.which, ends])
    origins, searches = np.unique(stack.which[pairs] * size + starts[pairs], return_inverse=True)
    distances = np.full(len(sources), _UNSEEN, np.int64)
    batch = max(1, _TABLE_CELLS // size)
    for first in range(0, len(origins), batch):
        chosen = (searches >= first) & (searches < first + batch)
        places = (searches[chosen] - first) * size + ends[pairs[chosen]]
        grids, cells = np.divmod(origins[first : first + batch], size)
        table = np.where(framed[grids], np.int32(_WALL), np.int32(_UNSEEN))
        distances[pairs[chosen]] = _flood(table, stack.width + 2, cells, places)
        progress(min(first + batch, len(origins)), len(origins))
    return distances


def _in_frame(stack: Stack, cells: Integers) -> Integers:
    """A value outside the grid goes to the frame's corner, which is a wall."""
    rows, columns = np.divmod(cells.astype(np.int64), stack.width)
    return np.where((cells >= 0) & (cells < stack.size), (rows + 1) * (stack.width + 2) + columns + 1, 0)


def _flood(grids: Integers, width: int, origins: Integers, places: Integers) -> Integers:
    """The distances at `places`, with one of the grids for each origin."""
    table, front = grids.ravel(), np.arange(len(origins)) * grids.shape[1] + origins
    table[front] = level = 0
    while len(front) and (level % 32 or (table[places] == _UNSEEN).any()):
        level += 1
        reached = []
        for move in (-1, 1, -width, width):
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
