"""Which outputs are attempts at the same request, and which are no request."""

from collections.abc import Hashable
from dataclasses import replace

import numpy as np
import pandas as pd

from maze_explorer.outputs.answers import REQUEST_FAILED, STATUSES
from maze_explorer.outputs.collect import Outputs
from maze_explorer.outputs.ids import SAMPLE_KEYS
from maze_explorer.outputs.match import BY_LINE, BY_NAME, BY_NUMBER, NO_ROW, Matching
from maze_explorer.outputs.note import Note
from maze_explorer.plurals import counted


def request_keys(outputs: Outputs, matching: Matching, own: pd.DataFrame) -> list[Hashable]:
    """For each output: its row, its id, and any field that numbers the samples."""
    numbers = (own[key].astype(str).tolist() for key in own if SAMPLE_KEYS.fullmatch(str(key)))
    return list(zip(matching.rows.tolist(), outputs.keys.keys, *numbers, strict=True))


def without_totals(matching: Matching, outputs: Outputs) -> Matching:
    """A table's line of totals or units names no row, and has no output."""
    empty = (outputs.statuses == STATUSES.index(REQUEST_FAILED)) & ~outputs.problems.astype(bool)
    idle = empty & matching.kept & (matching.rows == NO_ROW)
    if matching.method not in (BY_NAME, BY_NUMBER) or not idle.any():
        return matching
    text = f"Left out {counted(int(idle.sum()), 'line')} with no id and no output"
    note = Note("idle_lines", f"{text}, from line {outputs.lines[idle][0]:,}.")
    return replace(matching, kept=matching.kept & ~idle, notes=(*matching.notes, note))


def without_retried(matching: Matching, outputs: Outputs, own: pd.DataFrame) -> Matching:
    """A failed request that was made again does not count. Lines do not show which request is which."""
    # An empty output may be the model's own doing, so it is never dropped.
    failed = (outputs.statuses == STATUSES.index(REQUEST_FAILED)) & outputs.problems.astype(bool)
    if matching.method == BY_LINE or not failed.any():
        return matching
    requests, turns = request_keys(outputs, matching, own), outputs.keys.turns.tolist()
    answered_in = {
        request: turn for request, turn, fails in zip(requests, turns, failed, strict=True) if not fails
    }
    later = np.array(
        [answered_in.get(request, turn) > turn for request, turn in zip(requests, turns, strict=True)]
    )
    if not (replaced := failed & later & (matching.rows != NO_ROW)).any():
        return matching
    text = f"Left out {counted(int(replaced.sum()), 'failed request')} that a later answer replaces."
    return replace(
        matching, kept=matching.kept & ~replaced, notes=(*matching.notes, Note("replaced_attempts", text))
    )
