"""The success rule, for verdicts, replays, checks and xlm-core's metric alike."""

from collections.abc import Hashable, Iterable, Sequence
from itertools import pairwise

from maze_explorer.maze.grid import Maze
from maze_explorer.maze.search import around, distances

SLACK = 1.25
"""A walk may exceed its dataset's limit by this much, as xlm-core's do. A tour of the maze is longer."""


def solves(
    maze: Maze, cells: Sequence[int], subgoals: Sequence[int], length_limit: int | None = None
) -> bool:
    """`judge.verdict` also says which part of this a sequence breaks."""
    return (
        bool(subgoals)
        and visits_in_order(cells, subgoals)
        and not illegal_steps(maze, cells)
        and not is_too_long(maze, len(cells), subgoals, length_limit)
    )


def visits_in_order(cells: Iterable[Hashable], subgoals: Iterable[Hashable]) -> bool:
    rest = iter(cells)
    return all(subgoal in rest for subgoal in subgoals)


def illegal_steps(maze: Maze, cells: Sequence[int]) -> list[int]:
    """A walk starts on a free cell, and every later step is one of the maze's moves."""
    start, beside = [0] if cells and not maze.is_free(cells[0]) else [], around(maze)
    walls, size = maze.walls, maze.size
    return start + [
        step
        for step, (cell, other) in enumerate(pairwise(cells), 1)
        if not (0 <= cell < size and other in beside[cell]) or walls[other] or walls[cell]
    ]


def shortest_length(maze: Maze, subgoals: Sequence[int]) -> int:
    """In cells, or 0 if no walk joins them. A subgoal that repeats has to be left and entered again."""
    if not all(map(maze.is_free, subgoals)):
        return 0
    moves = [distances(maze, start)[end] or 2 for start, end in pairwise(subgoals)]
    return 0 if min(moves, default=0) < 0 else sum(moves) + 1


def longest_allowed(length_limit: int) -> int:
    return int(SLACK * length_limit)


def is_too_long(maze: Maze, length: int, subgoals: Sequence[int], length_limit: int | None) -> bool:
    """Subgoals from outside the dataset may need more than its limit. Their shortest walk then sets it."""
    if length_limit is None or length <= longest_allowed(length_limit):
        return False
    return length > longest_allowed(shortest_length(maze, subgoals))
