"""Whether a file's numbers are cells or token ids. Taking one for the other scores 0% without any error."""

from collections.abc import Container, Sequence
from dataclasses import dataclass

import numpy as np

from maze_explorer.errors import SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.note import Note, warning
from maze_explorer.planning.dataset.targets import Targets
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.judge.ragged import Ragged
from maze_explorer.planning.parse.moves import MOVES
from maze_explorer.planning.parse.written_tokens import LARGEST, SETTLED
from maze_explorer.planning.scoring.entries import Entries
from maze_explorer.planning.tokens import BOS, EOS, PAD

OFFSETS = {"cells": 0, "ids": TOKEN_OFFSET}
TITLES = {"cells": "cells", "ids": f"token ids (cell + {TOKEN_OFFSET})"}

_SAMPLE_ROWS = 300
_CLEAR_LEAD = 0.1
_OVERWHELMING_LEAD = 0.25
_ENOUGH_ROWS = 5


@dataclass(frozen=True)
class Reading:
    """`paths` and `subgoals` are each "cells" or "ids"."""

    paths: str
    subgoals: str
    notes: tuple[Note, ...]


def decide_values(
    entries: Entries, path_key: str, subgoal_key: str, values: str, maze: Maze, targets: Targets
) -> Reading:
    """By how many numbers are free cells and how many paths start on their subgoal, under each reading."""
    rows = np.flatnonzero(entries.readable)
    rows = rows[:: max(1, len(rows) // _SAMPLE_ROWS)].tolist()
    written = [entries.paths[row] for row in rows]
    paths = [_numbers(path) for path in written]
    goals = [_numbers(entries.subgoals[row]) for row in rows]
    goal_values = _subgoal_values(goals, subgoal_key, maze, targets.rows)
    if not any(paths):
        return Reading("cells", goal_values or "cells", (Note("values", _no_numbers_note(written)),))
    if subgoal_key:
        firsts = [own[0] - OFFSETS[goal_values] if own and goal_values else None for own in goals]
    else:
        firsts = [targets.subgoals[row][0] if row < len(targets) else None for row in rows]
    free = {name: _free_share(paths, offset, maze) for name, offset in OFFSETS.items()}
    fit = {name: free[name] + _start_share(paths, firsts, offset) for name, offset in OFFSETS.items()}
    lead, likelier = abs(fit["cells"] - fit["ids"]), max(fit, key=fit.__getitem__)
    overwhelming = lead >= _OVERWHELMING_LEAD and len(rows) >= _ENOUGH_ROWS
    shares = f"as cells, {free['cells']:.0%} of them are free cells; as ids, {free['ids']:.0%}"
    hint, clue = _hint(written, path_key)
    warnings = []
    if values != "auto":
        chosen, reason = values, "as asked"
        if overwhelming and likelier != values:
            text = f"The numbers are read as {values}, as asked, but look like {likelier}: {shares}."
            warnings.append(warning("other_values", text, "To read them so", values=likelier))
    elif hint and (hint == likelier or not overwhelming):
        chosen, reason = hint, f"since {clue} ({shares})"
    elif lead >= max(_CLEAR_LEAD, min(1, 1.5 / sum(map(len, paths)))):  # One wall proves nothing.
        chosen, reason = likelier, f"which fits better ({shares})"
    else:
        raise SettingsError(
            "values",
            f"are these numbers cells, or token ids (cell + {TOKEN_OFFSET})? "
            f"The file does not show it: {shares}. "
            "Choose cells or ids, and check that the run was made on this maze",
        )
    return Reading(
        chosen,
        goal_values or chosen,
        (Note("values", f"Numbers are read as {TITLES[chosen]}, {reason}."), *warnings),
    )


def to_cells(sequences: Ragged, values: str) -> None:
    """In place, since the paths of a large run take a hundred megabytes."""
    for start in range(0, len(sequences.values), 2**18):
        part = sequences.values[start : start + 2**18]
        if part.min() < -LARGEST:
            part -= np.where(part < -LARGEST, SETTLED, OFFSETS[values]).astype(part.dtype)
        else:
            part -= OFFSETS[values]


def _numbers(sequence: list[int]) -> list[int]:
    """Without the values that are special tokens as ids, and border walls or padding as cells."""
    return [value for value in sequence if value >= TOKEN_OFFSET]


def _no_numbers_note(written: list[list[int]]) -> str:
    if any(value - SETTLED in MOVES for path in written for value in path[:1]):
        return "Paths are read as moves from the first subgoal."
    pairs = any(SETTLED <= value < -LARGEST for path in written for value in path)
    return (
        "Paths are read as pairs: (row, col), unless x and y are named." if pairs else "No path holds a cell."
    )


def _free_share(sequences: list[list[int]], offset: int, maze: Maze) -> float:
    # Distinct values, so that a model that repeats one token does not decide alone.
    free, distinct = {cell + offset for cell in maze.free_cells}, list(map(set, sequences))
    return sum(len(values & free) for values in distinct) / max(1, sum(map(len, distinct)))


def _start_share(paths: list[list[int]], firsts: Sequence[int | None], offset: int) -> float:
    starts = [path[0] - offset == first for path, first in zip(paths, firsts, strict=True) if path]
    return sum(starts) / len(starts)


def _subgoal_values(
    goals: list[list[int]], key: str, maze: Maze, known: Container[tuple[int, ...]]
) -> str | None:
    """Subgoals can be cells beside a path of ids. None leaves them to be read like the path."""
    fit = {
        name: _free_share(goals, offset, maze)
        + sum(tuple(value - offset for value in own) in known for own in goals) / max(1, len(goals))
        for name, offset in OFFSETS.items()
    }
    if abs(fit["cells"] - fit["ids"]) >= (_CLEAR_LEAD if len(goals) >= _ENOUGH_ROWS else 1):
        return max(fit, key=fit.__getitem__)
    if key.endswith("ids"):
        return "ids"
    if key in ("text", "history"):
        return "cells"
    return "cells" if fit["cells"] > fit["ids"] else "ids" if fit["ids"] > fit["cells"] else None


def _hint(written: list[list[int]], key: str) -> tuple[str | None, str]:
    """What the file's layout says, apart from the maze."""

    def in_most(*values: int) -> bool:
        return 2 * sum(any(value in path for value in values) for path in written) > len(written)

    if in_most(SETTLED + BOS, SETTLED + EOS, SETTLED + PAD):
        return "cells", "special tokens are written by name"
    if key.endswith("ids"):
        return "ids", f"the key is {key}"
    if key.endswith("cells"):
        return "cells", f"the key is {key}"
    if in_most(EOS + TOKEN_OFFSET):
        return "ids", "most rows hold 3, the id of [EOS]"
    return None, ""
