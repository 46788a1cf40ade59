"""A maze from text: a drawing, line art, or 0 and 1 (wall) as plain text, CSV or JSON."""

import json
import re
import textwrap
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from maze_explorer.errors import DataError

MAX_SIDE = 500
MAX_CHARACTERS = 30 * MAX_SIDE**2
"""NumPy's `savetxt` takes 25 for a cell."""
_DRAWN = {"#": "#", "█": "#", " ": ".", "\xa0": ".", ".": ".", "S": "S", "E": "G", "G": "G"}
_LINE_ART = _DRAWN | dict.fromkeys("+-|", "#")
_NUMBERS = {"0": ".", "1": "#", "false": ".", "true": "#", "S": "S", "E": "G", "G": "G"}
_FENCE = re.compile(r"(?m)^ *+```.*")
_NUMBER = re.compile(r"([01])\.0*(?:[Ee]\+00)?(?![^\s,;\"'\]])|[^\s,;\"'\[\]]+")


class Drawing(NamedTuple):
    rows: list[str]
    """Of `#` and `.`."""
    ends: tuple[int, ...]
    """The cells that are marked as the start and as the goal, where there are any."""


class _Cell(NamedTuple):
    mark: str
    column: int


def read_drawing(text: str, source: str) -> Drawing:
    """Anything else is refused with its line and column. Errors call the text `source`."""
    if len(text) > MAX_CHARACTERS:
        raise too_wide(source)
    text = _FENCE.sub("", text)
    lines = _json_rows(text, source) if text.lstrip().startswith("{") else _lines(text)
    filled = [number for number, line in enumerate(lines, 1) if line.strip(" \t,;[]\x1a")]
    if not filled:
        raise DataError(source, "holds no maze")
    # Among spaces that are free cells, an empty line may be a row.
    is_numeric = re.search("[01]|true|false", lines[filled[0] - 1])
    numbers = filled if is_numeric else range(filled[0], filled[-1] + 1)
    lines = [lines[number - 1] for number in numbers]
    if len(lines) > MAX_SIDE:
        raise too_wide(source)
    if is_numeric:
        marks, rows = _NUMBERS, list(map(_numbers, lines))
    elif lines[0].lstrip().startswith("+"):
        marks, rows = _LINE_ART, list(_line_art(lines, filled[0], source))
    else:
        marks, rows = _DRAWN, list(_characters(lines))
    if len(rows[0]) > MAX_SIDE:
        raise too_wide(source)
    return _checked(rows, marks, numbers, source)


def too_wide(source: object) -> DataError:
    return DataError(str(source), f"a maze may have at most {MAX_SIDE} cells a side")


def _lines(text: str) -> list[str]:
    """A list of rows, as JSON or Python prints it, gets a line for each."""
    if not text.lstrip().startswith("["):
        return text.splitlines()
    lists = re.findall(r"\[([^\[\]]*)\]", text.replace("\n", ""))
    if text.count("[") > 1:
        return [re.sub(r"""(?<!\s)\s*+["'](.)["']\s*+,?""", r"\1", row) for row in lists]
    return re.findall(r"""["']([^"'\n]*)["']""", text) or lists


def _json_rows(text: str, source: str) -> list[str]:
    try:
        return _lines(json.dumps(json.loads(text)["grid"], ensure_ascii=False))
    except json.JSONDecodeError as error:
        raise DataError(source, f"column {error.colno}: not valid JSON ({error.msg})", error.lineno) from None
    except (KeyError, RecursionError):
        raise DataError(source, 'has no "grid"') from None


def _numbers(line: str) -> list[_Cell]:
    """With separators between them, or with none."""
    cells = [_Cell(found[1] or found[0], found.start() + 1) for found in _NUMBER.finditer(line)]
    if len(cells) != 1 or cells[0].mark in _NUMBERS:
        return cells
    return [_Cell(mark, column) for column, mark in enumerate(cells[0].mark, cells[0].column)]


def _characters(lines: Sequence[str]) -> Iterator[list[_Cell]]:
    """Spaces that are free cells may be lost at a line's end. Beside dots or a border, they only indent."""
    has_dots, inner = any("." in line for line in lines), textwrap.dedent("\n".join(lines)).split("\n")
    has_border = re.fullmatch("[#█SEG](?: [#█SEG]){2,}+", inner[0].rstrip())
    is_spaced = bool(has_dots or has_border) and not any(line[1::2].strip() for line in inner)
    is_framed = has_dots or is_spaced or not inner[0].rstrip().strip("#█SEG")
    indent = len(lines[0]) - len(inner[0]) if is_framed else 0
    lines = [line.rstrip() if is_framed else line for line in lines]
    width = 0 if has_dots or is_framed else max(map(len, lines))
    if is_framed and not has_dots:
        # A short line has an opening in the right border, unless it ends just before it with a wall.
        whole = len(lines[0])
        lines = [
            line if len(line) == whole - 1 and line[-1] in "#█" and line[-2] == " " else line.ljust(whole)
            for line in lines
        ]
    for line in lines:
        cells = [_Cell(mark, column) for column, mark in enumerate(line.ljust(width), 1)]
        yield cells[indent :: 1 + is_spaced]


def _line_art(lines: Sequence[str], first: int, source: str) -> Iterator[list[_Cell]]:
    """Each post is one cell, and so is all that lies between two."""
    posts = [column for column, mark in enumerate(lines[0]) if mark == "+"]
    edges = [edge for post in posts for edge in (post, post + 1)]
    for number, line in enumerate(lines):
        if line[edges[-1] :].strip() or line[: edges[0]].strip():
            raise DataError(source, "this line reaches beyond the + signs of the first", first + number)
        row = []
        for place, (start, end) in enumerate(pairwise(edges)):
            cells = [_Cell(mark, column) for column, mark in enumerate(line[start:end], start + 1)]
            blank = _Cell("+" if number % 2 == place % 2 == 0 else " ", start + 1)
            drawn = (cell for cell in cells if cell.mark != " ")
            row.append(min(drawn, key=lambda cell: cell.mark in "+-|.", default=blank))
        yield row


def _checked(
    rows: Sequence[Sequence[_Cell]], marks: dict[str, str], lines: Sequence[int], source: str
) -> Drawing:
    ends: dict[str, int] = {}
    width = len(rows[0])
    for number, row in enumerate(rows):
        for place, (mark, column) in enumerate(row):
            if mark not in marks or marks[mark] in ends:
                usual = "0, 1 (a wall)" if marks is _NUMBERS else "# (a wall), a space or a dot"
                fault = "is a second start or goal" if mark in marks else f"is none of {usual}, S, E and G"
                raise DataError(source, f"column {column}: {mark[:20]!r} {fault}", lines[number])
            if marks[mark] in "SG":
                ends[marks[mark]] = number * width + place
        if len(row) != width:
            problem = (
                f"column {row[-1].column if row else 1}: {len(row)} cells, where the first row has {width}"
            )
            raise DataError(source, problem, lines[number])
    drawn = ["".join("#" if marks[cell.mark] == "#" else "." for cell in row) for row in rows]
    return Drawing(drawn, tuple(ends[mark] for mark in "SG" if mark in ends))
