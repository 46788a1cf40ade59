"""The mazes of many rows as one array, for work on all of them at once."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze

Integers = NDArray[np.integer]
_MOST_CELLS = 2**22


@dataclass(frozen=True, eq=False)
class Stack:
    """Grids of one shape, of which row i has `walls[which[i]]`. Rows that share a maze share its grid."""

    walls: NDArray[np.bool_]
    which: Integers

    @classmethod
    def of(cls, maze: Maze, rows: int) -> "Stack":
        return cls(maze.grid[None].view(bool), np.zeros(rows, np.intp))

    @property
    def width(self) -> int:
        return self.walls.shape[2]

    @property
    def size(self) -> int:
        return self.walls[0].size

    def take(self, rows: Integers | NDArray[np.bool_] | slice) -> "Stack":
        return replace(self, which=self.which[rows])

    def look_up(self, table: np.ndarray, cells: Integers, lengths: Integers) -> np.ndarray:
        """`table` has a line for each grid, and each row asks for so many of `cells`."""
        return table[0][cells] if len(table) == 1 else table[np.repeat(self.which, lengths), cells]

    def blocked(self, cells: Integers, lengths: Integers) -> NDArray[np.bool_]:
        """The cell `size` stands for any outside the grid."""
        table = np.pad(self.walls.reshape(len(self.walls), -1), ((0, 0), (0, 1)), constant_values=True)
        return self.look_up(table, cells, lengths)


def stacks(mazes: Sequence[Maze], which: Integers) -> Iterator[tuple[Integers, Stack]]:
    """Row i has `mazes[which[i]]`. Gives the rows of each stack with it."""
    by_shape: dict[tuple[int, int], list[int]] = defaultdict(list)
    for place, maze in enumerate(mazes):
        by_shape[maze.height, maze.width].append(place)
    for (height, width), places in by_shape.items():
        most = max(1, _MOST_CELLS // (height * width))
        for part in (places[start : start + most] for start in range(0, len(places), most)):
            walls = np.frombuffer(b"".join(mazes[place].walls for place in part), bool)
            rows = np.flatnonzero(np.isin(which, part))
            yield rows, Stack(walls.reshape(-1, height, width), np.searchsorted(part, which[rows]))
