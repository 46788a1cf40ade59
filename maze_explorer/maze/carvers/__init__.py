"""The ways to carve a tree, to which a family adds its loops.

A carver turns a size m and a random stream into a (2m+1) x (2m+1) grid. Rooms lie at odd rows and columns,
and walls run along even ones.
"""

from collections.abc import Callable
from functools import lru_cache
from random import Random

from numpy.typing import ArrayLike

from maze_explorer.maze.carvers import division
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.loops import FAMILY_LOOPS
from maze_explorer.validation import one_of

CARVERS: dict[str, Callable[[int, Random], ArrayLike]] = {"division": division.carve}


@lru_cache(maxsize=16)
def carve(
    family: str,
    size: int,
    seed: int,
    door_fraction: float = 0.3,
    braid_fraction: float = 1.0,
    carver: str = "division",
) -> Maze:
    loops = FAMILY_LOOPS[one_of("family", family, FAMILY_LOOPS)]
    tree = Maze.from_grid(CARVERS[carver](size, Random(seed)))
    if loops is None:
        return tree
    fraction = {"door_fraction": door_fraction, "braid_fraction": braid_fraction}[loops.setting]
    return Maze.from_grid(loops.on_grid(tree, fraction, Random(seed + 1)))
