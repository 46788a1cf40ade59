"""A maze from its family, its size and a seed."""

from random import Random

from maze_explorer.maze.carvers import CARVERS
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.loops import FAMILY_LOOPS
from maze_explorer.validation import one_of


def carve(
    family: str,
    size: int,
    seed: int,
    door_fraction: float = 0.3,
    braid_fraction: float = 1.0,
    carver: str = "division",
) -> Maze:
    loops = FAMILY_LOOPS[one_of("family", family, FAMILY_LOOPS)]
    tree = Maze(2 * size + 1, 2 * size + 1, CARVERS[carver](size, Random(seed)))
    if loops is None:
        return tree
    fraction = {"door_fraction": door_fraction, "braid_fraction": braid_fraction}[loops.setting]
    return Maze.from_grid(loops.on_grid(tree, fraction, Random(seed + 1)))


def scatter(size: int, seed: int, wall_fraction: float) -> Maze:
    """Obstacles on a grid of `size` cells a side, with no border."""
    walls = bytearray(size * size)
    for cell in Random(seed).sample(range(len(walls)), round(wall_fraction * len(walls))):
        walls[cell] = 1
    return Maze(size, size, bytes(walls))
