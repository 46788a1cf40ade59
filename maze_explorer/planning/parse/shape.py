"""What a walk looks like to the shared reader."""

import re
from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from numbers import Real
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.answers import AnswerShape
from maze_explorer.outputs.record import as_plain
from maze_explorer.planning.parse.sequences import OBJECT_KEYS, is_one_sequence, pair_of, sequence_of
from maze_explorer.planning.parse.written_tokens import UnreadableError

MASK_KEYS = ("mask", "pred_mask")
STEP_COLUMN = re.compile(r"(?:[a-z]+_?)?\d+")


@lru_cache(maxsize=8)
def walk_shape(maze: Maze) -> AnswerShape:
    return AnswerShape(
        output_keys=("pred_ids", "prediction", "pred", "predicted_path", "pred_path", "pred_cells"),
        neutral_keys=("text", "path", "cells", "ids", "token_ids", "tokens", "sequence", "answer"),
        object_keys=OBJECT_KEYS,
        dataset_keys=("path", "subgoals", "subgoal_pos", *MASK_KEYS),
        step_columns=STEP_COLUMN,
        array_layout="(rows, length) cells or token ids",
        is_one_answer=is_one_sequence,
        is_lone_answer=_is_lone_walk,
        holds_answer=partial(_holds_walk, maze),
    )


def _is_lone_walk(items: Sequence[Any]) -> bool:
    if all(isinstance(item, Real) for item in items):
        return True
    # Rows of two cells each look like pairs, but seldom like neighbouring ones.
    pairs = [
        pair
        for item in items
        if (pair := pair_of(as_plain(item))) and all(isinstance(part, Real) for part in pair)
    ]
    if len(pairs) < max(2, len(items)):
        return False
    return 2 * sum(abs(a - c) + abs(b - d) == 1 for (a, b), (c, d) in pairwise(pairs)) >= len(pairs) - 1


def _holds_walk(maze: Maze, value: Any) -> bool:
    try:
        return len(sequence_of(value, maze)) > 1
    except (UnreadableError, RecursionError):
        return False
