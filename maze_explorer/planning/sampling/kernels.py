"""One step of a chain over free cells, in which a move to b weighs decay ** distance * weights[b].

A kernel numbers the free cells in its own order, `cells`. `powers[d]` is decay ** d. Sums are made by
`cumsum`, whose order is fixed, so that every machine draws the same cells.
"""

from functools import lru_cache

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import distances
from maze_explorer.planning.sampling.draws import Floats, Ints, Words, swapped, uniform
from maze_explorer.planning.sampling.tree import Tree, tree_of

MAX_TABLE_CELLS = 2_000


class TreeKernel:
    """The tree is cut in two at a passage near its middle, and so is each part, level by level.

    Any two cells are parted by exactly one cut, and their distance is the sum of their distances to it.
    So a step picks a level, and then a cell from the other side of that level's cut.
    """

    def __init__(self, tree: Tree) -> None:
        order, cuts = _cut_up(tree)
        self.cells: Ints = tree.cells[order]
        level, low, middle, high, pivot = np.array(cuts).T
        count = len(order)
        shape = (level.max() + 1, count)
        low, middle, high = (level * count + bound for bound in (low, middle, high))
        # Each cut has two sides. A cell that is already alone at some level has an empty other side.
        begins, ends = np.concatenate([low, middle]), np.concatenate([middle, high])
        sorter = np.argsort(begins)
        entries = np.arange(shape[0] * count)
        side = sorter[np.searchsorted(begins[sorter], entries, "right") - 1]
        is_cut = entries < ends[side]
        self._low = np.where(is_cut, np.concatenate([middle, low])[side], 0)
        self._high = np.where(is_cut, np.concatenate([high, middle])[side], 0)
        pivots = tree.cells[np.tile(pivot, 2)[side]]
        self._cost = tree.distances(np.tile(self.cells, shape[0]), pivots).reshape(shape)
        self.longest = int(self._cost.max())

    def _sums(self, powers: Floats, weights: Floats) -> tuple[Floats, Floats]:
        """Running totals over all levels' cells, and over each cell's levels."""
        decayed = powers.take(self._cost)
        entries = np.zeros(decayed.size + 1)
        np.cumsum(decayed * weights, out=entries[1:])
        levels = decayed * (entries.take(self._high) - entries.take(self._low)).reshape(decayed.shape)
        for level in range(1, len(levels)):
            levels[level] += levels[level - 1]
        return entries, levels

    def spread(self, powers: Floats, weights: Floats) -> Floats:
        """The total weight of the steps from each cell."""
        return self._sums(powers, weights)[1][-1].copy()

    def step(self, powers: Floats, weights: Floats, current: Ints, word: Words) -> tuple[Ints, Ints]:
        """The next cells, and the moves to them."""
        entries, levels = self._sums(powers, weights)
        totals = levels.take(current, axis=1)
        level = (totals[:-1] <= uniform(word) * totals[-1]).sum(0, dtype=np.uint8)
        own = level.astype(np.int64) * len(self.cells) + current
        low, high = self._low.take(own), self._high.take(own)
        floor = entries.take(low)
        other = _pick(entries, floor + uniform(swapped(word)) * (entries.take(high) - floor), low, high)
        return other % len(self.cells), self._cost.take(own) + self._cost.take(other)


class TableKernel:
    """For a small maze with loops: a table of all distances."""

    def __init__(self, maze: Maze) -> None:
        self.cells: Ints = np.array(maze.free_cells)
        self._table = np.array(
            [np.array(distances(maze, cell), np.int16)[self.cells] for cell in maze.free_cells]
        )
        self.longest = int(self._table.max())
        self._latest: tuple[Floats, Floats] | None = None

    def _decayed(self, powers: Floats) -> Floats:
        """The table as powers. A chain takes many steps in a row with the same ones."""
        latest = self._latest
        if latest is None or latest[0] is not powers:
            # Distance 0 is staying in place, which is no step.
            latest = self._latest = powers, np.append(0, powers[1:]).take(self._table)
        return latest[1]

    def spread(self, powers: Floats, weights: Floats) -> Floats:
        # The table is symmetric, and adding whole rows keeps the order of `cumsum` at a fraction of its cost.
        total = np.zeros(len(weights))
        for row, weight in zip(self._decayed(powers), weights.tolist(), strict=True):
            total += row * weight
        return total

    def step(self, powers: Floats, weights: Floats, current: Ints, word: Words) -> tuple[Ints, Ints]:
        rows, row = np.unique(current, return_inverse=True)
        sums, count = self._decayed(powers)[rows], len(self.cells)
        sums *= weights
        np.cumsum(sums, axis=1, out=sums)
        target = uniform(word) * sums[row, -1]
        chosen = np.zeros_like(current)
        for bit in reversed(range(count.bit_length())):
            ahead = np.minimum(chosen + (1 << bit), count - 1)
            chosen = np.where(sums[row, ahead - 1] <= target, ahead, chosen)
        return chosen, self._table[current, chosen].astype(np.int64)


Kernel = TreeKernel | TableKernel


@lru_cache(maxsize=4)
def kernel_of(maze: Maze) -> Kernel | None:
    """None for a large maze with loops, whose table would not fit."""
    if tree := tree_of(maze):
        return TreeKernel(tree)
    return TableKernel(maze) if len(maze.free_cells) <= MAX_TABLE_CELLS else None


def _pick(running: Floats, target: Floats, low: Ints, high: Ints) -> Ints:
    # Rounding can put a target just outside its range.
    return np.maximum(np.minimum(np.searchsorted(running, target, "right"), high) - 1, low)


def _cut_up(tree: Tree) -> tuple[list[int], list[tuple[int, int, int, int, int]]]:
    """An order of the nodes in which every part is a range, and the cuts.

    A cut is (level, low, middle, high, pivot): order[middle:high] is the part that hangs from `pivot`.
    """
    parent = tree.parent.tolist()
    size = [1] * len(parent)
    for node in range(len(parent) - 1, 0, -1):
        size[parent[node]] += size[node]
    order = list(range(len(parent)))
    cuts = []
    parts = [(0, 0, len(order))]
    for level, low, high in parts:
        part, count = order[low:high], high - low
        balance = [abs(2 * size[node] - count) for node in part]
        place = balance.index(min(balance))
        node = pivot = part[place]
        hanging = size[pivot]
        while node != part[0]:
            node = parent[node]
            size[node] -= hanging
        order[low + place : high] = part[place + hanging :] + part[place : place + hanging]
        middle = high - hanging
        cuts.append((level, low, middle, high, pivot))
        if middle - low > 1:
            parts.append((level + 1, low, middle))
        if hanging > 1:
            parts.append((level + 1, middle, high))
    return order, cuts
