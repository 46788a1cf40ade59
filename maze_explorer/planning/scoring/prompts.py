"""Where a row of outputs keeps its subgoals, apart from the output itself."""

import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.answers import Row
from maze_explorer.outputs.ids import HOLDER_KEYS
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.parse.sequences import sequence_of
from maze_explorer.planning.parse.written_tokens import UnreadableError

_SUBGOAL_KEYS = ("subgoals", "subgoal_ids", "subgoal_cells")
_PROMPT_KEYS = ("prompt_ids", "prompt_token_ids", "prompt")
"""A language model's prompt can stand under these too."""
_BEFORE_BOS = re.compile(r"(?>\[[A-Z]++\] )*+(\d[\d ]*+)(?>\[PAD\] )*+\[BOS\]")
_CELLS_ALONE = re.compile(r"(?>\[[A-Z]++\] )*+(\d++ \d[\d ]*+)(?>\[[A-Z]++\] ?)*+")
_SAMPLE_ROWS = 50


@dataclass(frozen=True)
class SubgoalField:
    key: str
    read: Callable[[Row], Any]
    """Gives None for a row that has none."""
    place: str


def find_subgoal_field(rows: Sequence[Row], output_keys: Sequence[str], maze: Maze) -> SubgoalField | None:
    for key in _SUBGOAL_KEYS:
        if any(key in row for row in rows):
            return _under(key)
    rows = rows[:_SAMPLE_ROWS]
    for field in map(_under, _PROMPT_KEYS):
        if _in_most(rows, lambda row: _are_cells(field.read(row), maze, 2 if field.key == "prompt" else 1)):  # noqa: B023
            return field
    if any(_in_most(rows, lambda row: _before_bos(row.get(key))) for key in output_keys):  # noqa: B023
        return None
    others = [
        # FlexMDM's `text` has the prompt, and its `generated_text` has not.
        SubgoalField("text", lambda row: _before_bos(row.get("text")), "before [BOS] in 'text'"),
        # An anchored model starts from its subgoals, and so needs no prompt.
        SubgoalField("history", _first_frame, "in the first frame of 'history'"),
        *map(_within, HOLDER_KEYS),
    ]
    return next((field for field in others if _in_most(rows, field.read)), None)


def _under(key: str) -> SubgoalField:
    def read(row: Row) -> Any:
        value = row.get(key)
        return None if isinstance(value, str) and not value.strip() else value

    return SubgoalField(key, read, f"under {key!r}")


def _within(key: str) -> SubgoalField:
    def read(row: Row) -> Any:
        return held.get("subgoals") if isinstance(held := row.get(key), dict) else None

    return SubgoalField(key, read, f"under '{key}.subgoals'")


def _before_bos(text: Any) -> str | None:
    found = _BEFORE_BOS.match(text) if isinstance(text, str) else None
    return found[1] if found else None


def _first_frame(row: Row) -> str | None:
    frame = row.get("history")
    for _ in range(2):
        frame = frame[0] if isinstance(frame, list) and frame else frame
    found = _CELLS_ALONE.fullmatch(frame) if isinstance(frame, str) else None
    return found[1] if found else None


def _are_cells(value: Any, maze: Maze, fewest: int) -> bool:
    with suppress(UnreadableError, RecursionError):
        tokens = sequence_of(value, maze, prose=False)
        # A prompt for another, larger maze still counts, but not one in a vocabulary of words.
        return len(tokens) >= fewest and max(tokens) < max(4 * maze.size, 2**12) + TOKEN_OFFSET
    return False


def _in_most(rows: Sequence[Row], test: Callable[[Row], Any]) -> bool:
    return 2 * sum(bool(test(row)) for row in rows) > len(rows)
