"""maze-dataset's `.zanj` files, and its tokens with a maze on each line. Its cells are our rooms."""

import base64
import re
import zipfile
from collections.abc import Iterable, Sequence
from itertools import pairwise
from pathlib import Path
from typing import Any

import numpy as np
import orjson

from maze_explorer.datasets import SPLITS
from maze_explorer.datasets.text import MAX_FILE_BYTES, iter_lines, open_binary, too_large
from maze_explorer.errors import DataError
from maze_explorer.maze.grid import Maze
from maze_explorer.maze.text import MAX_SIDE, too_wide
from maze_explorer.planning.example import Example
from maze_explorer.planning.formats.foreign import (
    Format,
    Rows,
    Solved,
    files_by_split,
    read_array,
    reading,
    unfit,
)
from maze_explorer.planning.rule import illegal_steps

LINKS_START, PATH_START = "<ADJLIST_START>", "<PATH_START>"
_ROOM = re.compile(r"\(\s*(\d{1,9})\s*,\s*(\d{1,9})\s*\)")
_LINK = re.compile(rf"{_ROOM.pattern}\s*<-->\s*{_ROOM.pattern}\s*;?")
_MOST_JSON_BYTES = 2**28
_TRIM = " \t\"',[]"
Room = Sequence[int]


def _read(path: Path) -> Rows:
    return _archive(path) if path.suffix.lower() == ".zanj" else _tokens(path)


def _maze(links: np.ndarray) -> Maze:
    """Plane 0 links a room down, and plane 1 right."""
    grid = np.ones((2 * links.shape[1] + 1, 2 * links.shape[2] + 1), np.uint8)
    grid[1::2, 1::2] = 0
    grid[2:-1:2, 1::2], grid[1::2, 2:-1:2] = links[0, :-1] == 0, links[1, :, :-1] == 0
    return Maze(len(grid), len(grid[0]), grid.tobytes())


def _links(maze: Maze) -> np.ndarray:
    return np.stack([maze.grid[2::2, 1::2], maze.grid[1::2, 2::2]]) == 0


def _solved(maze: Maze, rooms: Sequence[Room]) -> Solved:
    """Raises ValueError."""
    cells = [maze.cell(2 * row + 1, 2 * column + 1) for row, column in rooms]
    path = [*cells[:1], *(cell for a, b in pairwise(cells) for cell in ((a + b) // 2, b))]
    if not path or illegal_steps(maze, path):
        raise ValueError("its solution is no walk through its maze")
    return Solved(maze, path)


def _archive(path: Path) -> Rows:
    with open_binary(path) as file, reading(path, "file of maze-dataset"), zipfile.ZipFile(file) as archive:
        if sum(each.file_size for each in archive.infolist()) > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
        if archive.getinfo("__zanj__.json").file_size > _MOST_JSON_BYTES:
            raise too_large(path, _MOST_JSON_BYTES)
        links, solutions = _stored(orjson.loads(archive.read("__zanj__.json")), archive, path)
        if not len(links) or len(links) != len(solutions) or any(each.shape[:-2] != (2,) for each in links):
            raise ValueError("it needs a solution and two planes of links for each maze")
        height, width = (2 * max(each.shape[axis] for each in links) + 1 for axis in (1, 2))
        longest = 2 * max(map(len, solutions)) - 1
    if max(height, width) > MAX_SIDE:
        raise too_wide(path)

    def solved(row: int) -> Solved:
        try:
            return _solved(_maze(links[row]), solutions[row].tolist())
        except (ValueError, TypeError):
            raise DataError(path, f"maze {row:,}: its solution is no walk through it") from None

    return Rows(path, len(links), height, width, longest, lambda row: _maze(links[row]), solved)


def _stored(whole: Any, archive: zipfile.ZipFile, path: Path) -> tuple[Any, Any]:
    """Each maze's links and solution. Large datasets hold them as arrays."""

    def array(value: Any) -> np.ndarray:
        if isinstance(value, dict) and "$ref" in value:
            with archive.open(value["$ref"]) as member:
                return read_array(member, f"{path}/{value['$ref']}")
        if isinstance(value, dict) and isinstance(text := value["data"], str):
            is_hex = "hex" in value["__muutils_format__"]
            content = bytes.fromhex(text) if is_hex else base64.b64decode(text)
            return np.frombuffer(content, value["dtype"]).reshape(value["shape"])
        return np.array(value["data"] if isinstance(value, dict) else value)

    if "maze_connection_lists" not in whole:
        mazes = whole["mazes"]
        if isinstance(mazes, dict):
            mazes = [*map(orjson.loads, archive.read(mazes["$ref"]).splitlines())]
        return [array(each["connection_list"]) for each in mazes], [array(each["solution"]) for each in mazes]
    links, lengths = array(whole["maze_connection_lists"]), array(whole["maze_solution_lengths"])
    if "maze_solutions_concat" in whole:
        return links, np.split(array(whole["maze_solutions_concat"]), np.cumsum(lengths)[:-1])
    return links, [
        each[:length] for each, length in zip(array(whole["maze_solutions"]), lengths, strict=True)
    ]


def _part(text: str, name: str) -> str:
    start, end = (f"<{name}_{edge}>" for edge in ("START", "END"))
    inner, is_closed, _ = text.rpartition(start)[2].partition(end)
    if start not in text or not is_closed:
        raise ValueError(f"expected maze-dataset's tokens, and found no {start} with its {end}")
    return inner


def _rooms(text: str, name: str) -> list[Room]:
    return [(int(row), int(column)) for row, column in _ROOM.findall(_part(text, name))]


def question_in(text: str) -> tuple[Maze, tuple[int, ...]]:
    """The maze of a line of tokens, and its ends. Raises ValueError."""
    listed, ends = _part(text, "ADJLIST"), [*_rooms(text, "ORIGIN"), *_rooms(text, "TARGET")]
    if odd := _LINK.sub("", listed).strip(_TRIM):
        raise ValueError(f"{odd[:20]!r} is no link such as (0,1) <--> (0,2) ;")
    pairs = np.array(_LINK.findall(listed), int).reshape(-1, 2, 2)
    if len(ends) != 2 or (np.abs(pairs[:, 0] - pairs[:, 1]).sum(axis=1) != 1).any():
        raise ValueError("it needs one origin, one target, and links between neighbours")
    # The tokens give no size, and maze-dataset's grids are square.
    if 2 * (side := max(pairs.max(initial=0), *ends[0], *ends[1]) + 1) >= MAX_SIDE:
        raise ValueError(too_wide("").problem)
    links = np.zeros((2, side, side), bool)
    links[(pairs[:, 0, 0] == pairs[:, 1, 0]).astype(int), *pairs.min(axis=1).T] = True
    maze = _maze(links)
    return maze, tuple(maze.cell(2 * row + 1, 2 * column + 1) for row, column in ends)


def _tokens(path: Path) -> Rows:
    rows, size = [], 0
    for line, text in iter_lines(path):
        try:
            maze, ends = question_in(text)
            rows.append(_solved(maze, _rooms(text, "PATH")))
            if (rows[-1].path[0], rows[-1].path[-1]) != ends:
                raise ValueError("its path does not lead from its origin to its target")
        except ValueError as error:
            hint = ". To use a drawing of a maze, give it as --maze" * ("#" in text or "+-" in text)
            raise DataError(path, f"{error}{hint}", line) from None
        if (size := size + maze.size) > MAX_FILE_BYTES:
            raise too_large(path, MAX_FILE_BYTES)
    if not rows:
        raise DataError(path, "has no rows")
    side, longest = max(row.maze.width for row in rows), max(len(row.path) for row in rows)
    return Rows(path, len(rows), side, side, longest, lambda row: rows[row].maze, rows.__getitem__)


def _write(split: str, rows: Iterable[Example], folder: Path) -> Path:
    with (path := folder / f"{split}.txt").open("w", newline="\n") as file:
        for index, row in enumerate(rows):
            maze, places = row.maze, [row.maze.position(cell) for cell in row.path[::2]]
            if len(row.subgoals) != 2:
                raise unfit("maze-dataset", split, index, f"has {len(row.subgoals)} subgoals, and not two")
            if not (maze.height == maze.width and maze.width % 2 and _maze(_links(maze)) == maze):
                raise unfit("maze-dataset", split, index, "is no square of rooms with walls between them")
            if len(row.path) % 2 == 0 or not all(r & c & 1 for r, c in places):
                problem = "starts or ends between two rooms. Those of many mazes never do"
                raise unfit("maze-dataset", split, index, problem)
            links = (
                f"({r},{c}) <--> ({r + 1 - plane},{c + plane}) ;"
                for plane, r, c in np.argwhere(_links(maze)).tolist()
            )
            rooms = [f"({r // 2},{c // 2})" for r, c in places]
            parts = {"ADJLIST": links, "ORIGIN": rooms[:1], "TARGET": rooms[-1:], "PATH": rooms}
            print(
                *(f"<{name}_START> {' '.join(part)} <{name}_END>" for name, part in parts.items()), file=file
            )
    return path


def _files(path: Path) -> dict[str, Path]:
    return files_by_split(path, [".txt", ".zanj"])


FORMAT = Format(
    "maze-dataset's format", _files, _read, [f"{split}.txt" for split in SPLITS], _write, in_rooms=True
)
