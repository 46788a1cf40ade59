"""Random detours from a batch of shortest paths.

All 500 draws of every path are made at once, and then tried in order, a few per path in each round. A draw
is dropped untried if an end of its stretch has no way off the path, or if an earlier draw of the same
stretch has shown that it gives nothing new.
"""

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.sampling.draws import Ints, Words, below, scramble, swapped
from maze_explorer.planning.sampling.flood import Flood, Routes, runs

DRAWS_PER_PAIR = 500
_ROUND_SEARCHES = 2**14


def find_detours(maze: Maze, paths: Routes, keys: Words, wanted: int, cap: int) -> list[list[bytes]]:
    """For each path, itself and then up to `wanted` distinct detours, at two bytes a cell.

    A detour adds two cells or more, so a path with no room for them under `cap` is given none.
    """
    packed = paths.packed()
    found = [{path: None} for path in packed]
    word, owner, first, last = _draws(maze, paths, keys)
    pending = np.flatnonzero((paths.moves[owner] + 3 <= cap) & (wanted > 0))
    stretch = first << 32 | last
    generosity = 1.5
    while len(pending):
        missing = wanted + 1 - np.array([len(variants) for variants in found])
        pending = pending[missing[owner[pending]] > 0]
        owners = owner[pending]
        rank = np.arange(len(pending)) - np.searchsorted(owners, np.arange(len(found)))[owners]
        quota = np.minimum(generosity * missing + 1, _ROUND_SEARCHES / max(1, int(np.count_nonzero(missing))))
        is_due = rank < quota[owners]
        due, pending = pending[is_due], pending[~is_due]
        stretches, search = np.unique(stretch[due], return_inverse=True)
        flood = _flood_round(maze, paths, stretches >> 32, stretches & 0xFFFFFFFF)
        longer = flood.moves[search] > (last - first)[due]
        good = due[longer]
        routes = flood.trace(search[longer], scramble(0, word[good]))
        begins = paths.begins[owner[good]]
        cuts = (
            owner[good].tolist(),
            (2 * (first[good] - begins)).tolist(),
            (2 * (last[good] - begins + 1)).tolist(),
        )
        for index, left, right, route in zip(*cuts, routes.packed(), strict=True):
            if len(found[index]) <= wanted:
                found[index][packed[index][:left] + route + packed[index][right:]] = None
        spent = np.delete(stretches, search[longer][routes.tied])
        pending = pending[~_among(stretch[pending], spent)]
        generosity *= 4
    return [list(variants) for variants in found]


def _draws(maze: Maze, paths: Routes, keys: Words) -> tuple[Words, Ints, Ints, Ints]:
    """Each hopeful draw's word, its path, and the ends of its stretch as places in `paths.cells`."""
    free = maze.grid.ravel() == 0
    exits = sum(
        free[paths.cells.astype(np.int64) + step].astype(np.int8) for step in (-maze.width, -1, 1, maze.width)
    )
    # A shortest path never touches itself, so only the cells before and after a cell are on it.
    branches = np.asarray(exits) > 2
    for ends in (paths.begins, paths.begins + paths.moves):
        branches[ends] = np.asarray(exits)[ends] > 1
    word = scramble(keys[:, None], np.arange(DRAWS_PER_PAIR))
    first = paths.begins[:, None] + below(word, paths.moves[:, None] - 1)
    draws = np.flatnonzero(branches.take(first) & (paths.moves[:, None] > 1))
    word, first, owner = word.take(draws), first.take(draws), draws // DRAWS_PER_PAIR
    last = first + 2 + below(swapped(word), (paths.begins + paths.moves)[owner] - first - 1)
    hopeful = np.flatnonzero(branches.take(last))
    return word[hopeful], owner[hopeful], first[hopeful], last[hopeful]


def _flood_round(maze: Maze, paths: Routes, first: Ints, last: Ints) -> Flood:
    """Search between the ends of each stretch, with the rest of its path as walls."""
    owner = np.searchsorted(paths.begins, first, "right") - 1
    counts = paths.moves[owner]
    places = runs(paths.begins[owner], counts)
    places += places >= np.repeat(last, counts)
    cells = paths.cells.astype(np.int64)
    return Flood(maze, cells[first], cells[last], (np.repeat(np.arange(len(first)), counts), cells[places]))


def _among(values: Ints, ascending: Ints) -> NDArray[np.bool]:
    return np.append(ascending, -1)[np.searchsorted(ascending, values)] == values
