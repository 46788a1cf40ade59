"""Recursive division, and two ways to add loops to its tree.

A maze of size m is a (2m+1) x (2m+1) grid. Rooms lie at odd rows and columns, and walls run along even ones.
The order of the draws from `random.Random` is fixed: it makes each maze equal to xlm-core's.
"""

from functools import lru_cache
from random import Random

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze import FAMILIES
from maze_explorer.maze.grid import Maze
from maze_explorer.validation import one_of


@lru_cache(maxsize=16)
def carve(family: str, size: int, seed: int, door_fraction: float = 0.3, braid_fraction: float = 1.0) -> Maze:
    one_of("family", family, FAMILIES)
    grid = _divide(size, Random(seed))
    if family == "imperfect":
        _open_doors(grid, door_fraction, Random(seed + 1))
    elif family == "braided":
        _braid(grid, braid_fraction, Random(seed + 1))
    return Maze.from_grid(grid)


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


def _open_doors(grid: NDArray[np.uint8], fraction: float, rng: Random) -> None:
    free = grid == 0
    separates = (free[:-2, 1:-1] & free[2:, 1:-1]) | (free[1:-1, :-2] & free[1:-1, 2:])
    candidates = (np.argwhere(separates & ~free[1:-1, 1:-1]) + 1).tolist()
    for row, column in rng.sample(candidates, int(fraction * len(candidates))):
        grid[row, column] = 0


def _braid(grid: NDArray[np.uint8], fraction: float, rng: Random) -> None:
    side = len(grid)
    dead_ends = list(Maze.from_grid(grid).dead_ends)
    rng.shuffle(dead_ends)
    for cell in dead_ends[: int(fraction * len(dead_ends))]:
        row, column = divmod(cell, side)
        doors = [
            (row + down, column + across)
            for down, across in ((-1, 0), (1, 0), (0, -1), (0, 1))
            if 0 < row + 2 * down < side
            and 0 < column + 2 * across < side
            and grid[row + down, column + across]
            and not grid[row + 2 * down, column + 2 * across]
        ]
        if doors:
            grid[rng.choice(doors)] = 0
