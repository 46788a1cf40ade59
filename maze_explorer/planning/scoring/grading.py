"""One reply's score from its ground truth alone, as `score` gives it amid ordinary replies."""

from collections.abc import Sequence
from functools import partial
from itertools import takewhile

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.answers import Reply
from maze_explorer.planning.judge.ragged import Ragged
from maze_explorer.planning.judge.verdict import judge
from maze_explorer.planning.parse.moves import walked
from maze_explorer.planning.parse.sequences import sequence_of
from maze_explorer.planning.parse.written_tokens import UnreadableError
from maze_explorer.planning.scoring.answers import WalkReader
from maze_explorer.planning.scoring.values import to_cells
from maze_explorer.planning.tokens import EOS, PAD
from maze_explorer.task_interface import Grader


def grader(maze: Maze, subgoals: Sequence[int], length_limit: int | None) -> Grader:
    return Grader(WalkReader(maze), partial(_grade, maze, subgoals, length_limit))


def _grade(maze: Maze, subgoals: Sequence[int], length_limit: int | None, reply: Reply) -> float:
    try:
        paths = Ragged.of([sequence_of(reply.answer, maze)])
    except (UnreadableError, RecursionError):
        return 0.0
    # A chat model knows nothing of xlm-core's token ids.
    to_cells(paths, "cells")
    cells = walked(paths, Ragged.of([subgoals]), maze)[0]
    walk = list(takewhile(lambda cell: cell not in (EOS, PAD), cells))
    return float(judge(maze, walk, subgoals, length_limit).success)
