"""A grid as text: `#` is a wall and `.` a free cell."""

from collections.abc import Iterable

_MARKS = ".#"


def grid_from_text(text: str) -> list[list[int]]:
    """Any white space parts the rows. Raises ValueError for another mark."""
    rows = text.split()
    if any(row.strip(_MARKS) for row in rows):
        raise ValueError("the maze must be rows of # and .")
    return [list(map(_MARKS.index, row)) for row in rows]


def text_rows(grid: Iterable[Iterable[int]]) -> list[str]:
    return ["".join(_MARKS[wall] for wall in row) for row in grid]
