"""One row of a planning dataset."""

from dataclasses import dataclass, field
from typing import Any

from maze_explorer.drawing.plottable import Plottable
from maze_explorer.maze.grid import Maze

TOKEN_OFFSET = 7
"""xlm-core's token id of a cell is the cell plus this."""


@dataclass(frozen=True)
class Example(Plottable):
    """A walk through ordered subgoals, with `path[subgoal_pos[i]] == subgoals[i]`."""

    maze: Maze = field(repr=False)
    path: tuple[int, ...]
    subgoals: tuple[int, ...]
    subgoal_pos: tuple[int, ...]
    length_limit: int | None = field(default=None, repr=False, compare=False)
    """The most cells that a row of its dataset may have."""
    frame: Maze | None = field(default=None, repr=False, compare=False)
    """Where each row has its own maze: a blank grid as large as the largest, which numbers the token ids."""

    @property
    def board(self) -> Maze:
        """What an answer is read on."""
        return self.frame or self.maze

    def to_dict(self) -> dict[str, list[Any]]:
        """The row as its JSONL file holds it."""
        return {
            "path": list(self.path),
            "subgoals": list(self.subgoals),
            "subgoal_pos": list(self.subgoal_pos),
            **({"grid": self.maze.rows} if self.frame else {}),
        }

    def _repr_png_(self) -> bytes:
        from maze_explorer.maze.picture import draw_maze, png_bytes

        return png_bytes(draw_maze(self.maze.grid, self.path, self.subgoals))
