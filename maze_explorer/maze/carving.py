"""Recursive division, to whose tree a family adds its loops.

A maze of size m is a (2m+1) x (2m+1) grid. Rooms lie at odd rows and columns, and walls run along even ones.
The order of the draws from `random.Random` is fixed: it makes each maze equal to xlm-core's.
"""

from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.loops import FAMILY_LOOPS
from maze_explorer.validation import one_of


@lru_cache(maxsize=16)
def carve(family: str, size: int, seed: int, door_fraction: float = 0.3, braid_fraction: float = 1.0) -> Maze:
    loops = FAMILY_LOOPS[one_of("family", family, FAMILY_LOOPS)]
    tree = Maze.from_grid(_divide(size, Random(seed)))
    if loops is None:
        return tree
    fraction = {"door_fraction": door_fraction, "braid_fraction": braid_fraction}[loops.setting]
    return Maze.from_grid(loops.on_grid(tree, fraction, Random(seed + 1)))


def _divide(size: int, rng: Random) -> NDArray[np.uint8]:
    side = 2 * size + 1
    grid = np.ones((side, side), np.uint8)
    grid[1:-1, 1:-1] = 0
    chambers = [(1, side - 2, 1, side - 2)]
    while chambers:
        top, bottom, left, right = chambers.pop()
        if top == bottom or left == right:
            continue
        # The upper or left part goes on the stack last, so it is finished first.
        if bottom - top > right - left:
            row = rng.choice(range(top + 1, bottom, 2))
            grid[row, left : right + 1] = 1
            grid[row, rng.choice(range(left, right + 1, 2))] = 0
            chambers += [(row + 1, bottom, left, right), (top, row - 1, left, right)]
        else:
            column = rng.choice(range(left + 1, right, 2))
            grid[top : bottom + 1, column] = 1
            grid[rng.choice(range(top, bottom + 1, 2)), column] = 0
            chambers += [(top, bottom, column + 1, right), (top, bottom, left, column - 1)]
    return grid
