"""Shortest walks through subgoals, and rows as the lines of a file."""

from collections.abc import Iterator, Sequence

import numpy as np
import orjson
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.sampling.draws import Ints, scramble
from maze_explorer.planning.sampling.flood import Flood
from maze_explorer.planning.sampling.tree import tree_of

_FLOOD_CELLS = 2**26
"""Searches times cells in one flood, at a little under a byte each."""


def leg_moves(maze: Maze, starts: Ints, ends: Ints, limit: int) -> Ints:
    """The length of each leg. One longer than `limit` may be given as any number above it."""
    if tree := tree_of(maze):
        return tree.distances(starts, ends)
    moves = np.concatenate(
        [Flood(maze, starts[part], ends[part], limit=limit).moves for part in _parts(maze, starts)]
    )
    return np.where(moves < 0, limit + 1, moves)


def lines_through(maze: Maze, sequences: Sequence[bytes]) -> list[bytes]:
    """The row for each sequence of subgoals, which has two bytes a cell."""
    stops = np.frombuffer(b"".join(sequences), np.uint16).astype(np.int64)
    counts = np.array([len(sequence) // 2 for sequence in sequences])
    lasts = np.cumsum(counts) - 1
    firsts = lasts - counts + 1
    cells, moves = _legs(maze, np.delete(stops, lasts), np.delete(stops, firsts))
    # Where two legs of a row meet, the subgoal is there twice.
    leg_ends = np.cumsum(moves + 1) - 1
    cells = np.delete(cells, np.delete(leg_ends, np.cumsum(counts - 1) - 1))
    travelled = np.cumsum(np.insert(moves, firsts - np.arange(len(counts)), 0))
    positions = travelled - np.repeat(travelled[firsts], counts)
    return json_lines(cells, stops, positions, counts)


def json_lines(
    cells: NDArray[np.uint16], subgoals: NDArray[np.integer], positions: Ints, counts: Ints
) -> list[bytes]:
    """Rows from their joined paths, subgoals and positions, and each row's number of subgoals."""
    stop_bounds = np.append(0, np.cumsum(counts))
    path_bounds = np.append(0, np.cumsum(positions[stop_bounds[1:] - 1] + 1)).tolist()
    bounds, subgoal_list, position_list = stop_bounds.tolist(), subgoals.tolist(), positions.tolist()
    options = orjson.OPT_SERIALIZE_NUMPY | orjson.OPT_APPEND_NEWLINE
    return [
        orjson.dumps(
            {"path": cells[begin:end], "subgoals": subgoal_list[a:b], "subgoal_pos": position_list[a:b]},
            option=options,
        )
        for begin, end, a, b in zip(path_bounds, path_bounds[1:], bounds, bounds[1:], strict=False)
    ]


def _legs(maze: Maze, starts: Ints, ends: Ints) -> tuple[NDArray[np.uint16], Ints]:
    if tree := tree_of(maze):
        return tree.legs(starts, ends)
    # A leg's ends break its ties, so that a row does not depend on the others in its batch.
    keys = scramble(0, starts << 32 | ends)
    routes = [
        Flood(maze, starts[part], ends[part]).trace(np.arange(len(keys[part])), keys[part])
        for part in _parts(maze, starts)
    ]
    return np.concatenate([part.cells for part in routes]), np.concatenate([part.moves for part in routes])


def _parts(maze: Maze, legs: Ints) -> Iterator[slice]:
    size = _FLOOD_CELLS // maze.size
    return (slice(first, first + size) for first in range(0, len(legs), size))
