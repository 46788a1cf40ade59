"""The user's own maze, from a file."""

from maze_explorer.datasets.text import Source, open_binary, open_text
from maze_explorer.errors import DataError
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.text import MAX_CHARACTERS, MAX_SIDE, too_wide
from maze_explorer.planning.formats.foreign import read_array, reading


def read_maze(source: Source) -> Maze:
    if not source.name.lower().endswith(".npy"):
        with open_text(source) as text:
            return Maze.from_text(text.read(MAX_CHARACTERS + 1), str(source))
    with open_binary(source) as file, reading(source, "NumPy file"):
        grid = read_array(file, source)
    if max(grid.shape, default=0) > MAX_SIDE:
        raise too_wide(source)
    if grid.ndim != 2 or grid.dtype.kind not in "biuf":
        raise DataError(
            str(source), f"expected rows of 0 and 1, not {grid.dtype} with the shape {grid.shape}"
        )
    return Maze.from_text(
        "\n".join(" ".join(f"{cell:g}" for cell in row) for row in grid.tolist()), str(source)
    )
