"""The maze that was logged with an output: as a grid, in maze-dataset's tokens, or in our prompt."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.ids import paths_in
from maze_explorer.outputs.record import Fields, as_text, decode, value_at
from maze_explorer.planning.chat import maze_asked, subgoals_asked
from maze_explorer.planning.formats.maze_dataset import LINKS_START, question_in
from maze_explorer.planning.marks import MARK, WALL, drawn
from maze_explorer.planning.parse.drawings import drawing_of

_GRID_KEYS = ("grid", "maze", "inputs", "input", "input_ids", "question", "prompt")
_SAMPLE_ROWS = 20


def grid_field(rows: Sequence[Fields], board: Maze) -> str | None:
    paths = ((path, row) for row in rows[:_SAMPLE_ROWS] for path in paths_in(row))
    return next((path for path, row in paths if logged_grid(row, path, board)), None)


def logged_grid(fields: Fields, path: str, board: Maze) -> tuple[bytes, tuple[int, ...]] | None:
    """As ids, with its subgoals if they are not among those."""
    value = value_at(fields, path)
    if not (type(value) is list and value and type(value[0]) is int):
        text = " ".join(value) if isinstance(value, list) and {*map(type, value)} == {str} else as_text(value)
        if LINKS_START in text:
            with suppress(ValueError):
                return drawn(*question_in(text)), ()
        if "subgoals" in text and (maze := maze_asked(text)):
            return drawn(maze), subgoals_asked(text, maze) or ()
    if path.rpartition(".")[2] not in _GRID_KEYS or not (drawing := drawing_of(_unpacked(value), board)):
        return None
    lines, width = drawing.lines, max(map(len, drawing.lines))
    codes = b"".join(line.ljust(width, b"\2") for line in lines)
    if MARK in codes or not codes.strip(bytes([0, WALL])):
        return None
    subgoals = _unpacked(value_at(fields, f"{path.rpartition('.')[0]}.subgoals".lstrip(".")))
    return codes, tuple(subgoals) if isinstance(subgoals, list) and {*map(type, subgoals)} == {int} else ()


def _unpacked(value: Any) -> Any:
    """A table holds a list as text."""
    with suppress(ValueError):
        return decode(value) if isinstance(value, str) and value.startswith("[") else value
    return value
