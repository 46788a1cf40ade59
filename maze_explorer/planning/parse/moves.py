"""Walks that are given as moves from the first subgoal."""

from collections.abc import Sequence

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.tokens import UNK

MOVES = range(-(2**29) - 20, -(2**29) - 16)
"""Up, down, left and right. Among cells, each move stands as a value below any number that is read."""
MOVE_NAMES = {
    name: move
    for move, words in zip(MOVES, ("up north", "down south", "left west", "right east"), strict=True)
    for word in words.split()
    for name in (word, word[0])
} | dict(zip("↑↓←", MOVES, strict=False))
_STEPS = dict(zip(MOVES, ((-1, 0), (1, 0), (0, -1), (0, 1)), strict=True))


def walked(tokens: Sequence[int], first: int, maze: Maze) -> list[int]:
    """With the cell that each move leads to in its place."""
    cells = [first] if tokens and tokens[0] in _STEPS else []
    for token in tokens:
        if token in _STEPS:
            (row, column), (down, right) = divmod(cells[-1], maze.width), _STEPS[token]
            inside = (
                0 <= cells[-1] < maze.size
                and 0 <= row + down < maze.height
                and 0 <= column + right < maze.width
            )
            token = maze.cell(row + down, column + right) if inside else UNK
        cells.append(token)
    return cells
