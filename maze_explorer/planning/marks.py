"""A maze with a path drawn on it, as one of Maze-Hard's ids for each cell."""

from collections.abc import Iterable, Sequence

import numpy as np
from numpy.typing import NDArray

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import around

Codes = NDArray[np.uint8]
PADDING, WALL, FREE, START, GOAL, MARK = range(6)
CHARACTERS = "?# SGo"
"""By id."""
_IDS = {**{mark: code for code, mark in enumerate(CHARACTERS)}, "█": WALL, ".": FREE, "\xa0": FREE, "E": GOAL}
_IDS |= dict.fromkeys("OXx*", MARK)
MARK_CLASS = "#█ \xa0.SGEoOXx*"
_FROM_TEXT = str.maketrans({mark: chr(code) for mark, code in _IDS.items()})
_UNMARKED = bytes.maketrans(b"\0\1", bytes([FREE, WALL]))
_WALLS = bytes(code == WALL for code in range(256))
_AS_TEXT = bytes.maketrans(bytes(range(len(CHARACTERS))), CHARACTERS.replace(" ", ".").encode())


def codes_of(text: str) -> bytes:
    """`text` has only the characters of MARK_CLASS."""
    return text.translate(_FROM_TEXT).encode()


def drawn(maze: Maze, subgoals: Sequence[int] = (), path: Iterable[int] = ()) -> bytes:
    """Without a path, this is the question."""
    codes = bytearray(maze.walls.translate(_UNMARKED))
    for cell in path:
        codes[cell] = MARK
    if subgoals:
        codes[subgoals[0]], codes[subgoals[-1]] = START, GOAL
    return bytes(codes)


def as_drawing(codes: bytes, width: int) -> str:
    text = codes.translate(_AS_TEXT).decode()
    return "\n".join(text[start : start + width] for start in range(0, len(text), width))


def maze_in(codes: bytes, width: int) -> Maze:
    return Maze(len(codes) // width, width, codes.translate(_WALLS))


def ends_in(codes: bytes) -> tuple[int, ...]:
    """Empty unless it has one start and one goal."""
    return (codes.find(START), codes.find(GOAL)) if codes.count(START) == codes.count(GOAL) == 1 else ()


def path_in(codes: bytes, maze: Maze) -> list[int] | None:
    """None unless the marks are one line from the start to the goal, which never touches itself."""
    if not (ends := ends_in(codes)):
        return None
    path, before, beside = [ends[0]], -1, around(maze)
    while path[-1] != ends[1]:
        onward = [cell for cell in beside[path[-1]] if codes[cell] > FREE and cell != before]
        if len(onward) != 1:
            return None
        before = path[-1]
        path += onward
    return path if len(path) == codes.count(MARK) + 2 else None
