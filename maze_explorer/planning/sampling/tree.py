"""Distances and walks in a perfect maze, in memory that grows with n log n."""

from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.sampling.draws import Ints


class Tree:
    """Nodes are the free cells in depth-first order, so each subtree is a range of nodes."""

    def __init__(self, maze: Maze) -> None:
        cells: list[int] = []
        parents, depths = [], []
        neighbours = maze.neighbours
        stack = [(maze.free_cells[0], 0, 0)]
        while stack:
            cell, parent, depth = stack.pop()
            node = len(cells)
            cells.append(cell)
            parents.append(parent)
            depths.append(depth)
            for other in neighbours[cell]:
                if other != cells[parent]:
                    stack.append((other, node, depth + 1))
        self.cells, self.parent, self.depth = np.array(cells), np.array(parents), np.array(depths)
        self.node = np.zeros(maze.size, np.int64)
        self.node[self.cells] = np.arange(len(cells))
        self._cell_above = np.zeros(maze.size, np.uint16)
        self._cell_above[self.cells] = self.cells[self.parent]
        # Row j holds the least depth among the 2**j nodes from each node on.
        self._least = np.tile(self.depth, (len(cells).bit_length(), 1))
        for row in range(1, len(self._least)):
            previous, span = self._least[row - 1], 1 << row - 1
            np.minimum(previous[:-span], previous[span:], out=self._least[row, :-span])

    def distances(self, starts: Ints, ends: Ints) -> Ints:
        """Moves between cells."""
        a, b = self.node[starts], self.node[ends]
        low, high = np.minimum(a, b), np.maximum(a, b)
        row = np.frexp(np.maximum(high - low, 1))[1].astype(np.int64) - 1
        last = high + 1 - (1 << row)
        # The shallowest node in (low, high] is a child of the two's lowest common ancestor.
        fork = np.minimum(self._least[row, np.minimum(low + 1, last)], self._least[row, last]) - 1
        return np.where(a == b, 0, self.depth[a] + self.depth[b] - 2 * fork)

    def legs(self, starts: Ints, ends: Ints) -> tuple[NDArray[np.uint16], Ints]:
        """The cells of all legs, each with both its ends, and each leg's moves."""
        moves = self.distances(starts, ends)
        rise = (moves + self.depth[self.node[starts]] - self.depth[self.node[ends]]) // 2
        lasts = np.cumsum(moves + 1) - 1
        cells = np.empty(lasts[-1] + 1, np.uint16)
        # Climb from both ends of every leg, the longest climbs first, so those under way are a prefix.
        climbs = np.concatenate([rise + 1, moves - rise])
        order = np.argsort(-climbs)
        at = np.concatenate([starts, ends])[order].astype(np.uint16)
        place = np.concatenate([lasts - moves, lasts])[order]
        step = np.where(order < len(starts), 1, -1)
        for count in np.searchsorted(-climbs[order], -np.arange(climbs.max())).tolist():
            at, place = at[:count], place[:count]
            cells[place] = at
            at = self._cell_above.take(at)
            place += step[:count]
        return cells, moves


@lru_cache(maxsize=4)
def tree_of(maze: Maze) -> Tree | None:
    """None if the maze has a loop."""
    free = maze.grid == 0
    passages = np.count_nonzero(free[1:] & free[:-1]) + np.count_nonzero(free[:, 1:] & free[:, :-1])
    return Tree(maze) if passages < np.count_nonzero(free) else None
