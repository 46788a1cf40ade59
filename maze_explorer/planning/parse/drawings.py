"""An answer that is drawn on the grid: as ids, as logits, or as text within a reply."""

import re
from collections.abc import Mapping, Sequence
from contextlib import suppress
from itertools import groupby
from typing import Any, NamedTuple

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.example import Example
from maze_explorer.planning.marks import FREE, MARK, MARK_CLASS, WALL, codes_of, drawn
from maze_explorer.planning.parse.written_tokens import UnreadableError

_FEWEST_CELLS = 9
_ROW = re.compile(rf"(?:[ \t]*+(?:[Rr]ow *+)?\d++(?: ?[:|] ?| ))?([{MARK_CLASS}]++)(?:(?<= )\d++)?\r?")
_COUNT = r"[ \t|]*+0[ |]++1[ |]++2[ |]++3[ |]++4[\d |]*+\r?$"
_AXIS = re.compile(rf"^{_COUNT}\n(?=.*[#.])|(?<=[#.\d]\n){_COUNT}", re.MULTILINE)
"""The column numbers of a picture, copied above or below a drawing."""
_ROUND_A_ROW = re.compile(r"""\\n|["'`]|(?<=<answer>)|(?=</answer>)|(?<=[Aa]nswer:)""")
_BETWEEN_ROWS = re.compile(r"\s*+,\s*+")
_SPACE = bytes([FREE])


class Drawing(NamedTuple):
    lines: Sequence[bytes]
    """Of ids. One line may hold the whole grid."""
    is_loose: bool = False
    """Its free cells are spaces, which may be lost or added at the ends of a line."""
    is_sure: bool = True
    """Otherwise these numbers are a drawing only if they are as many as their row has cells."""

    @property
    def marks(self) -> int:
        return sum(line.count(MARK) for line in self.lines)


def drawn_numbers(numbers: np.ndarray) -> Drawing | None:
    if len(numbers) < _FEWEST_CELLS or numbers[1] > MARK or numbers.view(np.uint32).max() > MARK:
        return None
    codes = numbers.astype(np.uint8).tobytes()
    is_sure = len(codes) > 2 * _FEWEST_CELLS and 7 * min(map(codes.count, (WALL, FREE))) > len(codes)
    return Drawing([codes], is_sure=is_sure)


def drawn_lists(items: Sequence[Any], board: Maze) -> Drawing | None:
    """From rows of ids, or from logits."""
    if len(items) < 3 or type(items[0]) is not list or len(items[0]) < 3:
        return None
    with suppress(ValueError):
        grid = np.array(items)
        if (
            grid.dtype.kind == "f"
            and (grid.shape[:-1] == (board.size,) or grid.ndim == 3)
            and _are_logits(grid)
        ):
            grid = grid.argmax(axis=-1)
        fits = grid.ndim == 1 or (
            grid.ndim == 2 and len(grid) <= board.height and len(grid[0]) <= board.width
        )
        if fits and grid.dtype.kind in "iuf" and np.isin(grid, range(MARK + 1)).all():
            return Drawing([line.tobytes() for line in np.atleast_2d(grid).astype(np.uint8)])
    return None


def _are_logits(array: np.ndarray) -> bool:
    return array.dtype.kind == "f" and array.shape[-1] == MARK + 1


def as_ids(arrays: Any, board: Maze) -> Any:
    """An array, or a dict of them, with logits as ids and each grid as one line. Padding rows are dropped."""
    if isinstance(arrays, Mapping):
        arrays = {
            key: as_ids(each, board) if isinstance(each, np.ndarray) else each for key, each in arrays.items()
        }
        if not isinstance(inputs := arrays.get("inputs"), np.ndarray) or inputs.shape[1:] != (board.size,):
            return arrays
        real = inputs.any(axis=1)
        return {
            key: each[real] if getattr(each, "shape", ())[:1] == real.shape else each
            for key, each in arrays.items()
        }
    shape = board.height, board.width
    if _are_logits(arrays) and (arrays.shape[-2:-1] == (board.size,) or arrays.shape[-3:-1] == shape):
        arrays = arrays.argmax(axis=-1)
    is_grid = arrays.shape[-2:] == shape and arrays.dtype.kind in "iuf" and arrays.max(initial=0) <= MARK
    return arrays.reshape(*arrays.shape[:-2], -1) if is_grid else arrays


def last_drawing(text: str) -> tuple[Drawing, str, str] | None:
    """The last with marks, or else the last. Also the text before it and after it."""
    if "#" not in text and "█" not in text:
        return None
    lines = [
        line
        for line in _ROUND_A_ROW.sub("\n", _AXIS.sub("", text)).split("\n")
        if not _BETWEEN_ROWS.fullmatch(line)
    ]
    found, end = [], 0
    for is_drawn, group in groupby(map(_ROW.fullmatch, lines), bool):
        rows = [each[1] if each else "" for each in group]
        start, end = end, end + len(rows)
        if is_drawn and (drawing := _drawing(rows)):
            found.append((drawing.marks > 0, start, end, drawing))
    if not found:
        return None
    _, start, end, drawing = max(found)
    return drawing, "\n".join(lines[:start]), "\n".join(lines[end:])


def _drawing(rows: list[str]) -> Drawing | None:
    walled = [row for row in rows if "#" in row or "█" in row]
    if sum(map(len, rows)) < _FEWEST_CELLS or not "".join(walled).strip("#* "):
        return None
    if has_dots := any("." in row for row in walled):
        rows = [row.strip() for row in rows]
        rows = rows if any(row.strip()[1::2].strip() for row in walled) else [row[::2] for row in rows]
    return Drawing([*map(codes_of, rows)], is_loose=not has_dots)


def _without_edges(lines: Sequence[bytes], maze: Maze) -> Sequence[bytes]:
    """Short lines round a drawing are formatting, or words such as "So"."""
    height = 1 if max(map(len, lines)) > 2 * maze.width else maze.height
    while len(lines) > height and min(len(lines[0]), len(lines[-1])) < maze.width:
        lines = lines[1:] if len(lines[0]) <= len(lines[-1]) else lines[:-1]
    return lines


def fitted(drawing: Drawing, row: Example) -> bytes | None:
    """An id for each of the maze's cells. None if it is no drawing after all. Raises UnreadableError."""
    maze, board = row.maze, row.board
    lines = _without_edges(drawing.lines, maze) if len(drawing.lines) > 1 else drawing.lines
    whole = b"".join(lines)
    if len(whole) == maze.size and (len(lines) == 1 or {*map(len, lines)} == {maze.width}):
        return whole
    if len(whole) == board.size and not drawing.is_loose:  # Padded to the dataset's largest.
        return np.frombuffer(whole, np.uint8).reshape(board.grid.shape)[: maze.height, : maze.width].tobytes()
    if not drawing.is_sure:
        return None
    if drawing.is_loose and 1 < len(lines) < maze.height:
        # A first or last row of nothing but spaces goes when a reply is stripped.
        top, bottom = (
            [b""] * (1 not in edge) for edge in (maze.walls[: maze.width], maze.walls[-maze.width :])
        )
        lines = [*top, *lines, *bottom][: maze.height]
    if len(lines) not in (1, maze.height):
        raise UnreadableError(f"its drawing has {len(lines):,} rows, and the maze {maze.height}")
    question, width = drawn(maze, row.subgoals), maze.size // len(lines)
    return b"".join(
        _aligned(
            line,
            question[at * width : (at + 1) * width],
            drawing.is_loose,
            f"row {at} of " * (len(lines) > 1),
        )
        for at, line in enumerate(lines)
    )


def _aligned(line: bytes, question: bytes, is_loose: bool, where: str) -> bytes:
    """Spaces that were lost go back where the walls then agree best."""
    if len(line) == len(question):
        return line
    core = line.strip(_SPACE)
    missing = len(question) - len(core)
    before, after = (len(question) - len(rest) for rest in (question.lstrip(_SPACE), question.rstrip(_SPACE)))
    if not is_loose or not 0 <= missing <= before + after:
        raise UnreadableError(f"{where}its drawing has {len(line):,} cells, and not {len(question):,}")
    tries = (
        (_SPACE * left + core).ljust(len(question), _SPACE)
        for left in range(max(0, missing - after), min(before, missing) + 1)
    )
    pad = line.rjust if line.endswith(_SPACE) else line.ljust
    as_written = [pad(len(question), _SPACE)] * (len(line) < len(question))
    return max([*as_written, *tries], key=lambda each: sum(map(int.__eq__, each, question)))


def drawing_of(value: Any, board: Maze) -> Drawing | None:
    """For a value that is nothing else: a logged question, or a frame of a history."""
    if isinstance(value, list) and value and isinstance(value[0], str):
        value = "\n".join(map(str, value))
    if isinstance(value, str):
        return found[0] if (found := last_drawing(value)) else None
    if not isinstance(value, list) or not value:
        return None
    if type(value[0]) is list:
        return drawn_lists(value, board)
    with suppress(TypeError, ValueError):
        if len(codes := bytes(value)) >= _FEWEST_CELLS and max(codes) <= MARK:
            return Drawing([codes])
    return None
