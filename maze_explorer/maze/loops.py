"""The families of maze. Each starts from a tree, and differs in how it adds loops.

A family does so in two ways: on a whole grid, where the order of the draws makes each maze equal to
xlm-core's, and among rooms whose walls may refuse to open. numpy is imported only for types, because
--help lists these names.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from random import Random
from typing import TYPE_CHECKING, Protocol

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from maze_explorer.maze.grid import Maze


class Rooms(Protocol):
    def __iter__(self) -> Iterator[int]: ...

    def is_dead_end(self, room: int) -> bool: ...

    def walled_off(self, room: int) -> list[int]:
        """The neighbours that this room could be joined to."""

    def try_opening(self, room: int, other: int) -> bool: ...


@dataclass(frozen=True)
class Loops:
    setting: str
    """The setting that gives the fraction."""
    on_grid: Callable[["Maze", float, Random], "NDArray[np.uint8]"]
    among_rooms: Callable[[Rooms, float, Random], None]


def _open_grid_walls(tree: "Maze", fraction: float, rng: Random) -> "NDArray[np.uint8]":
    grid = tree.grid.copy()
    free = grid == 0
    separates = (free[:-2, 1:-1] & free[2:, 1:-1]) | (free[1:-1, :-2] & free[1:-1, 2:])
    candidates = list(zip(*(separates & ~free[1:-1, 1:-1]).nonzero(), strict=True))
    for row, column in rng.sample(candidates, int(fraction * len(candidates))):
        grid[row + 1, column + 1] = 0
    return grid


def _open_room_walls(rooms: Rooms, fraction: float, rng: Random) -> None:
    walls = [(room, other) for room in rooms for other in rooms.walled_off(room) if room < other]
    for room, other in rng.sample(walls, int(fraction * len(walls))):
        rooms.try_opening(room, other)


def _braid_grid(tree: "Maze", fraction: float, rng: Random) -> "NDArray[np.uint8]":
    grid, side = tree.grid.copy(), tree.width
    dead_ends = list(tree.dead_ends)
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
    return grid


def _braid_rooms(rooms: Rooms, fraction: float, rng: Random) -> None:
    dead_ends = [room for room in rooms if rooms.is_dead_end(room)]
    for room in rng.sample(dead_ends, int(fraction * len(dead_ends))):
        others = rooms.walled_off(room)
        rng.shuffle(others)
        for other in others:
            if rooms.try_opening(room, other):
                break


FAMILY_LOOPS: dict[str, Loops | None] = {
    "perfect": None,
    # Opens a share of the inner walls.
    "imperfect": Loops("door_fraction", _open_grid_walls, _open_room_walls),
    # Gives a share of the dead ends a second way out.
    "braided": Loops("braid_fraction", _braid_grid, _braid_rooms),
}


def has_loops(family: str) -> bool:
    return FAMILY_LOOPS.get(family) is not None
