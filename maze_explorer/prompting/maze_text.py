"""The ways to write a maze out for a model."""

from collections.abc import Callable, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.reading import ADJACENCY, GRID


class TextForm(NamedTuple):
    opening: str
    """How a built-in template starts."""
    write: Callable[[Maze], str]


@lru_cache(maxsize=8)
def _grid(maze: Maze) -> str:
    """With spaces, so that a tokeniser gives each cell a token of its own."""
    digits = len(str(maze.height - 1))
    return "\n".join(f"Row {number:>{digits}}: {' '.join(row)}" for number, row in enumerate(maze.rows))


@lru_cache(maxsize=8)
def _adjacency(maze: Maze) -> str:
    """In reading order, which says nothing of a route."""
    names = {cell: str(maze.position(cell)) for cell in maze.free_cells}
    return "\n".join(
        f"{name}: {', '.join(names[other] for other in sorted(maze.neighbours[cell])) or 'none'}"
        for cell, name in names.items()
    )


_SIZE = "Here is a maze of {{ height }} rows and {{ width }} columns"
TEXT_FORMS: Mapping[str, TextForm] = {
    GRID: TextForm(_SIZE + ", in which # is a wall and . is a free cell.\n\n{{ maze }}", _grid),
    ADJACENCY: TextForm(
        _SIZE + ". Each line gives a free cell, and then the free cells that are one step from it. "
        "Every other cell is a wall.\n\n{{ maze }}",
        _adjacency,
    ),
}
COORDINATES = (
    "A cell is written as (row, column). Rows count from 0 at the top, and columns from 0 at the left."
)


def maze_fields(maze: Maze, show: str) -> dict[str, Any]:
    """For a template. Beside a picture there is no text of the maze, or the run would not be of a picture."""
    written = {"maze": TEXT_FORMS[show].write(maze), "rows": maze.rows} if show in TEXT_FORMS else {}
    return {"height": maze.height, "width": maze.width, **written}
