"""A frozen grid of walls (1) and free cells (0). Cell (r, c) is the integer r * width + c."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maze_explorer.errors import MazeExplorerError
from maze_explorer.maze.text import grid_from_text, text_rows


@dataclass(frozen=True, repr=False)
class Maze:
    """`walls` has one byte per cell, so equal mazes compare and hash as equal."""

    height: int
    width: int
    walls: bytes

    @classmethod
    def from_grid(cls, grid: ArrayLike) -> "Maze":
        """From rows of 0 and 1. Raises ValueError for anything else."""
        try:
            array = np.asarray(grid)
        except ValueError:
            raise ValueError("the grid's rows differ in length") from None
        if array.ndim != 2 or array.size == 0 or array.dtype.kind not in "biuf":
            raise ValueError("the grid must be a list of equally long rows of 0 and 1")
        if not ((array == 0) | (array == 1)).all():
            raise ValueError("the grid may hold only 0 (free) and 1 (wall)")
        return cls(array.shape[0], array.shape[1], array.astype(np.uint8).tobytes())

    @classmethod
    def from_text(cls, text: str) -> "Maze":
        """From the drawing that `str(maze)` gives."""
        return cls.from_grid(grid_from_text(text))

    @property
    def size(self) -> int:
        return self.height * self.width

    @property
    def grid(self) -> NDArray[np.uint8]:
        """A read-only (height, width) array."""
        return np.frombuffer(self.walls, np.uint8).reshape(self.height, self.width)

    @cached_property
    def free_cells(self) -> tuple[int, ...]:
        return tuple(np.flatnonzero(self.grid == 0).tolist())

    @cached_property
    def neighbours(self) -> Sequence[tuple[int, ...]]:
        """For each cell, the free cells one move away (up, down, left, right). A wall has none."""
        walls, width, size = self.walls, self.width, self.size
        table: list[tuple[int, ...]] = [()] * size
        for cell in self.free_cells:
            column = cell % width
            around = (
                cell - width,
                cell + width,
                cell - 1 if column else -1,
                cell + 1 if column + 1 < width else -1,
            )
            table[cell] = tuple([other for other in around if 0 <= other < size and not walls[other]])
        return table

    @cached_property
    def moves(self) -> frozenset[tuple[int, int]]:
        """Each (from, to) of two free cells that are neighbours."""
        return frozenset((cell, other) for cell in self.free_cells for other in self.neighbours[cell])

    @cached_property
    def dead_ends(self) -> tuple[int, ...]:
        return tuple(cell for cell in self.free_cells if len(self.neighbours[cell]) == 1)

    def is_free(self, cell: int) -> bool:
        return 0 <= cell < self.size and not self.walls[cell]

    def cell(self, row: int, column: int) -> int:
        if not (0 <= row < self.height and 0 <= column < self.width):
            raise MazeExplorerError(f"({row}, {column}) is outside the {self.height} x {self.width} grid")
        return row * self.width + column

    def position(self, cell: int) -> tuple[int, int]:
        """(row, column)."""
        return divmod(cell, self.width)

    def __str__(self) -> str:
        return "\n".join(text_rows(self.grid.tolist()))

    def __repr__(self) -> str:
        return f"<Maze {self.height} x {self.width}>"

    def _repr_png_(self) -> bytes:
        from maze_explorer.maze.picture import draw_maze, png_bytes

        return png_bytes(draw_maze(self.grid))
