"""What a run's decode histories add to its verdicts."""

from collections.abc import Callable, Container, Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from maze_explorer.outputs.note import Note
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.drawn import is_solution
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.judge.variables import nullable
from maze_explorer.planning.replay.history import (
    frame_texts,
    history_in,
    marks_by_frame,
    own_frames,
    stated_subgoals,
    valid_frames,
)
from maze_explorer.plurals import counted
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.finding import Finding

LOST = "solved_then_lost"
DECODE_VARIABLES = {LOST: "Solved, then lost"}
_NONE = -1


@dataclass(frozen=True)
class Decoding:
    columns: dict[str, Any]
    notes: tuple[Note, ...] = ()
    findings: tuple[Finding, ...] = ()


class Histories:
    """Each history is judged as it streams by, on the subgoals that it states, and is not kept."""

    def __init__(self, bare: Example) -> None:
        self._bare = bare
        self._rows: dict[int, tuple[int, int, tuple[int, ...]]] = {}
        self._lines: dict[int, int] = {}
        self._odd_lines: list[int] = []

    def add(self, position: int, line: int, history: Any) -> None:
        """One that needs its row's own maze, or may be of drawings, is left for later."""
        if not self._bare.frame and (frames := frame_texts(history)) is not None:
            subgoals = stated_subgoals(frames)
            valid = valid_frames(frames, self._bare.maze, subgoals, 0, self._bare.length_limit)
            self._rows[position] = len(frames), next(valid, _NONE), subgoals
        elif history:
            self._rows[position], self._lines[position] = (1, _NONE, (_NONE,)), line

    def judge(
        self,
        positions: Integers,
        subgoals: Ragged,
        row_at: Callable[[int], Example],
        drawn: Container[int],
        success: Flags,
        offset: int,
        read: Callable[[Iterable[int]], Iterator[str]],
        progress: Progress,
    ) -> Decoding:
        """`read` gives rows' texts again, for those that turned out to have other subgoals."""
        if not self._rows:
            return Decoding({})
        rows = [self._rows.get(position, (0, _NONE, ())) for position in positions.tolist()]
        frames, first = (np.array([row[column] for row in rows]) for column in (0, 1))
        asked = subgoals.tuples()
        again = [at for at, row in enumerate(rows) if row[0] and (offset or row[2] != asked[at])]
        for done, (at, raw) in enumerate(zip(again, read(positions[again].tolist()), strict=True)):
            progress(done, len(again))
            frames[at], first[at] = _first_valid(history_in(raw), row_at(at), at in drawn, offset)
            if not frames[at] and positions[at] in self._lines:
                self._odd_lines.append(self._lines[positions[at]])
        if not frames.any():
            return Decoding({}, self._notes())
        lost = (first != _NONE) & ~success
        columns = {
            "frames": nullable(frames, frames > 0),
            "first_valid_frame": nullable(first, first != _NONE),
            LOST: pd.arrays.BooleanArray(lost, frames == 0),
        }
        return Decoding(columns, self._notes(), _findings(lost, success))

    def _notes(self) -> tuple[Note, ...]:
        if not self._odd_lines:
            return ()
        text = (
            f"In {counted(len(self._odd_lines), 'row')}, from line {self._odd_lines[0]:,}, 'history' is not "
            "a list of [tokens as text, number, step], or of drawings. Such rows have no decode replay."
        )
        return (Note("odd_history", text),)


def _findings(lost: Flags, success: Flags) -> tuple[Finding, ...]:
    if not lost.any():
        return ()
    sentence = (
        f"Finds a solution for {(lost | success).sum():,} of {counted(len(lost), 'row')} and keeps "
        f"{success.sum():,}: {lost.sum():,} of the {counted(int((~success).sum()), 'failure')} "
        f"{'was' if lost.sum() == 1 else 'were'} valid in an earlier frame."
    )
    return (Finding("decode", (LOST,), sentence, lost, "solved, then lost", float(lost.mean())),)


def _first_valid(history: Any, row: Example, is_drawn: bool, offset: int) -> tuple[int, int]:
    """The number of frames, and the first that solves the row."""
    if is_drawn:
        marks = marks_by_frame(history, row)
        return len(marks), next(
            (at for at, each in enumerate(marks) if is_solution(row.maze, row.subgoals, each)), _NONE
        )
    frames, offset = own_frames(history, row, offset)
    return len(frames), next(valid_frames(frames, row.maze, row.subgoals, offset, row.length_limit), _NONE)
