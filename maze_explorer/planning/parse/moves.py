"""Walks that are given as moves from the first subgoal."""

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.tokens import UNK

MOVES = UP, DOWN, LEFT, RIGHT = range(-(2**29) - 20, -(2**29) - 16)
"""Among cells, each move stands as a value below any number that is read."""
MOVE_NAMES = {
    name: move
    for move, words in zip(MOVES, ("up north", "down south", "left west", "right east"), strict=True)
    for word in words.split()
    for name in (word, word[0])
} | dict(zip("↑↓←", MOVES, strict=False))
_STEPS = dict(zip(MOVES, ((-1, 0), (1, 0), (0, -1), (0, 1)), strict=True))


def is_move(values: Integers) -> Flags:
    return (values >= UP) & (values <= RIGHT)


def shift_of(moves: list[int], maze: Maze) -> int:
    """The last cell of the walk, less its first."""
    return sum(row * maze.width + column for row, column in (_STEPS.get(move, (0, 0)) for move in moves))


def walked(paths: Ragged, subgoals: Ragged, maze: Maze) -> Ragged:
    """With the cell that each move leads to in its place."""
    if paths.values.min(initial=0) > RIGHT:
        return paths
    firsts = subgoals.at(subgoals.starts, UNK).tolist()
    walks = [np.array(_walk(paths[row], first, maze), np.int32) for row, first in enumerate(firsts)]
    return Ragged.packed(np.concatenate(walks), np.array([len(walk) for walk in walks]))


def _walk(tokens: list[int], first: int, maze: Maze) -> list[int]:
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
