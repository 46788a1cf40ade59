"""What a walk looks like to the shared reader."""

from collections.abc import Sequence
from functools import lru_cache, partial
from itertools import pairwise
from numbers import Real
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.answers import AnswerShape, Reply
from maze_explorer.outputs.record import as_plain
from maze_explorer.planning.parse.drawings import as_ids, drawing_of, drawn_lists
from maze_explorer.planning.parse.sequences import OBJECT_KEYS, is_one_sequence, pair_of
from maze_explorer.planning.parse.walks import STEP_COLUMN, as_written

MASK_KEYS = ("mask", "pred_mask")


@lru_cache(maxsize=8)
def walk_shape(maze: Maze) -> AnswerShape:
    return AnswerShape(
        output_keys=("pred_ids", "prediction", "pred", "predicted_path", "pred_path", "pred_cells"),
        neutral_keys=("text", "path", "cells", "ids", "token_ids", "tokens", "sequence", "logits", "answer"),
        object_keys=OBJECT_KEYS,
        dataset_keys=("path", "subgoals", "subgoal_pos", "grid", "inputs", "labels", *MASK_KEYS),
        step_columns=STEP_COLUMN,
        array_layout=f"(rows, length) cells or token ids, or drawings of {maze.height} x {maze.width}",
        is_one_answer=partial(_is_one_answer, maze),
        from_arrays=partial(as_ids, board=maze),
        is_lone_answer=_is_lone_walk,
        holds_answer=partial(_holds_walk, maze),
    )


def _is_one_answer(maze: Maze, items: Sequence[Any]) -> bool:
    if items and isinstance(items[0], str) and 1 < len(items) <= maze.height and "#" in str(items):
        return all(isinstance(item, str) and len(item) < 2 * maze.width for item in items) and bool(
            drawing_of(items, maze)
        )
    return is_one_sequence(items) or (len(items) <= maze.size and drawn_lists(items, maze) is not None)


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
    written = as_written(Reply(value, value), maze)
    return len(written.tokens) > 1 or written.drawing is not None
