"""The subgoals that were logged with an output: in a field, our prompt or ground truth, or its tokens."""

import re
from collections.abc import Collection, Sequence
from contextlib import suppress
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.ids import paths_in
from maze_explorer.outputs.reading import CELLS, Reading
from maze_explorer.outputs.record import Fields, as_text, value_at
from maze_explorer.planning.chat import subgoals_asked
from maze_explorer.planning.parse.walks import (
    Tokens,
    Walk,
    as_cells,
    has_own_vocabulary,
    is_walk,
    offset_of,
    spelt,
    tokens_in,
)
from maze_explorer.planning.parse.written_tokens import UnreadableError

SUBGOALS = "subgoals"
_SUBGOAL_KEYS = (SUBGOALS, "subgoal_ids", "subgoal_cells")
_PROMPT_KEYS = ("prompt_ids", "prompt_token_ids", "prompt")
"""A language model's prompt can stand under these too."""
_LISTING_KEYS = (*_SUBGOAL_KEYS, *_PROMPT_KEYS)
_IN_TEXT = {
    # FlexMDM's `text` has the prompt, and its `generated_text` has not.
    "text": re.compile(r"(?>\[[A-Z]++\] )*+(\d[\d ]*+)(?>\[PAD\] )*+\[BOS\].*", re.DOTALL),
    # An anchored model starts from its subgoals, and so needs no prompt.
    "history": re.compile(r"(?>\[[A-Z]++\] )*+(\d++ \d[\d ]*+)(?>\[[A-Z]++\] ?)*+"),
}
_COLLATED, _AS_WRITTEN = re.compile(rb"[PCB]*+([^PE]*?)B?(?:[PE]|\Z)"), re.compile(rb"([^PE]*+)")
_LARGEST_ID = 2**12
_SAMPLE_ROWS = 20


def listing_field(rows: Sequence[Fields], maze: Maze) -> str | None:
    """The field that lists the subgoals as numbers."""
    paths = dict.fromkeys(path for row in rows for path in paths_in(row))
    named = (path for key in _LISTING_KEYS for path in paths if path.rpartition(".")[2] == key)
    return next(
        (path for path in named if any(listed(value_at(row, path), path, maze) is not None for row in rows)),
        None,
    )


def quoting_field(rows: Sequence[Fields], maze: Maze) -> str | None:
    """The field that holds our prompt or ground truth."""
    paths = ((path, row) for row in rows[:_SAMPLE_ROWS] for path in paths_in(row))
    return next((path for path, row in paths if subgoals_asked(as_text(value_at(row, path)), maze)), None)


def listed(value: Any, path: str, maze: Maze) -> Tokens | None:
    """As they were written."""
    key = path.rpartition(".")[2]
    if key not in _LISTING_KEYS or value is None or value == "":
        return None
    with suppress(UnreadableError):
        tokens = tokens_in(value, maze, prose=False)
        # A prompt for another, larger maze still counts, but not one in a vocabulary of words.
        if key in _SUBGOAL_KEYS or (
            len(tokens) >= 2 * (key == "prompt")
            and max(tokens.tolist(), default=0) < max(4 * maze.size, _LARGEST_ID)
        ):
            return tokens
    return None


def logged_subgoals(value: Any, path: str, maze: Maze, reading: Reading) -> tuple[int, ...] | None:
    """In the value of the field `path`."""
    offset = offset_of(reading.subgoal_values, reading)
    # For a few plain numbers, an array costs more than the rest of the row.
    is_plain = type(value) is list and set(map(type, value)) == {int} and not has_own_vocabulary(reading)
    if is_plain and path in _LISTING_KEYS and offset <= min(value) and max(value) < _LARGEST_ID:
        return tuple([each - offset for each in value])
    if (written := listed(value, path, maze)) is not None:
        tokens = as_cells(written, reading.subgoal_values, reading)
        if len(tokens) and min(cells := tuple(tokens.tolist())) >= 0:
            return cells
        found = (_AS_WRITTEN if reading.skip_start is False else _COLLATED).match(spelt(tokens))
        return tuple(tokens[slice(*found.span(1))].tolist()) if found else ()
    if path in _IN_TEXT:
        for _ in range(2):
            value = value[0] if isinstance(value, list) and value else value
        if isinstance(value, str) and (words := _IN_TEXT[path].fullmatch(value)):
            return tuple(as_cells(tokens_in(words[1], maze), CELLS, Reading()).tolist())
    return None if value is None else subgoals_asked(as_text(value), maze)


def prompt_of(walk: Walk, known: Collection[tuple[int, ...]], maze: Maze) -> tuple[int, ...] | None:
    """What stood before [BOS]. Without one, a row's subgoals at the start, after which the output jumps."""
    if len(walk.prompt):
        return tuple(walk.prompt.tolist())
    start = tuple(walk.tokens[:65].tolist())
    counts = [
        count
        for count in range(2, len(start))
        if start[:count] in known and not is_walk(start[: count + 1], maze)
    ]
    # Of two rows whose subgoals start alike, it is the one after which the walk sets out again.
    return start[: max(counts, key=lambda count: (start[count] == start[0], count))] if counts else None
