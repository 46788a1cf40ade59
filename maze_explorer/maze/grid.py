"""A frozen grid of walls (1) and free cells (0). Cell (r, c) is the integer r * width + c."""

import base64
import hashlib
import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from maze_explorer.errors import MazeExplorerError
from maze_explorer.maze.text import MAX_SIDE, read_drawing, too_wide

_AS_TEXT, _AS_WALLS = bytes.maketrans(b"\0\1", b".#"), bytes.maketrans(b".#", b"\0\1")


@dataclass(frozen=True, repr=False)
class Maze:
    """`walls` has one byte per cell, so equal mazes compare and hash as equal."""

    height: int
    width: int
    walls: bytes
    ends: tuple[int, ...] = field(default=(), compare=False)
    """The start and the goal, if its drawing marks them."""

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
    def from_text(cls, text: str, source: str = "the drawing") -> "Maze":
        """From a drawing, line art, or 0 and 1 as text, CSV or JSON. Errors call the text `source`."""
        rows, ends = read_drawing(text, source)
        return replace(cls.from_rows(rows), ends=ends)

    @classmethod
    def from_rows(cls, rows: object) -> "Maze":
        """The inverse of `rows`. Raises ValueError for anything else."""
        is_text = isinstance(rows, list) and set(map(type, rows)) == {str} and len(set(map(len, rows))) == 1
        marks = "".join(rows).encode(errors="replace") if isinstance(rows, list) and is_text else b""
        if not isinstance(rows, list) or not marks or marks.strip(b"#."):
            raise ValueError("the grid must be a list of equally long strings of # and .")
        return cls(len(rows), len(rows[0]), marks.translate(_AS_WALLS))

    @classmethod
    def from_code(cls, code: str) -> "Maze":
        """The inverse of `code`. Raises ValueError for anything else."""
        if not (found := re.fullmatch(r"([1-9]\d{0,2})x([1-9]\d{0,2})-([\w-]+)", code, re.ASCII)):
            raise ValueError("this is no maze's code")
        height, width = int(found[1]), int(found[2])
        if max(height, width) > MAX_SIDE:
            raise too_wide("the code")
        bits = np.frombuffer(base64.urlsafe_b64decode(found[3] + "=="), np.uint8)
        if len(bits) != -(-height * width // 8):
            raise ValueError("the maze's code is cut short, or too long")
        return cls(height, width, np.unpackbits(bits, count=height * width).tobytes())

    @property
    def rows(self) -> list[str]:
        """Of `#` and `.`."""
        text = self.walls.translate(_AS_TEXT).decode()
        return [text[start : start + self.width] for start in range(0, self.size, self.width)]

    @property
    def code(self) -> str:
        """A short text, for a link."""
        bits = base64.urlsafe_b64encode(np.packbits(self.grid).tobytes()).decode().rstrip("=")
        return f"{self.height}x{self.width}-{bits}"

    @property
    def digest(self) -> bytes:
        """Equal for a maze that is turned or mirrored."""
        grid = self.grid
        upright = [each for each in (grid, grid.T) if each.shape[0] <= each.shape[1]]
        views = (view for each in upright for view in (each, each[::-1], each[:, ::-1], each[::-1, ::-1]))
        least = min(map(np.ndarray.tobytes, views))
        return hashlib.sha256(b"%d:%b" % (len(upright[0]), least)).digest()[:12]

    @property
    def side(self) -> int:
        """As `maze_size` counts: rooms within a border, and otherwise cells."""
        walls, width = self.walls, self.width
        border = walls[:width] + walls[-width:] + walls[::width] + walls[width - 1 :: width]
        return max(self.height, width) // (2 if self.height & width & 1 and 0 not in border else 1)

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
        return "\n".join(self.rows)

    def __repr__(self) -> str:
        return f"<Maze {self.height} x {self.width}>"

    def _repr_png_(self) -> bytes:
        from maze_explorer.maze.picture import draw_maze, png_bytes

        return png_bytes(draw_maze(self.grid))


@lru_cache(maxsize=32)
def blank(height: int, width: int) -> Maze:
    """A grid without walls."""
    return Maze(height, width, bytes(height * width))
