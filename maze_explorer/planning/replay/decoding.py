"""What a run's decode histories add to its verdicts."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.note import Note
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.judge.variables import nullable
from maze_explorer.planning.replay.history import frame_texts, frames_in, stated_subgoals, valid_frames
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

    def __init__(self, maze: Maze, length_limit: int | None) -> None:
        self._maze, self._limit = maze, length_limit
        self._rows: dict[int, tuple[int, int, tuple[int, ...]]] = {}
        self._odd_lines: list[int] = []

    def add(self, position: int, line: int, history: Any) -> None:
        if (frames := frame_texts(history)) is not None:
            subgoals = stated_subgoals(frames)
            self._rows[position] = len(frames), self._first_valid(frames, subgoals, 0), subgoals
        elif history:
            self._odd_lines.append(line)

    def _first_valid(self, frames: Sequence[str], subgoals: Sequence[int], offset: int) -> int:
        return next(valid_frames(frames, self._maze, subgoals, offset, self._limit), _NONE)

    def judge(
        self,
        positions: Integers,
        subgoals: Ragged,
        success: Flags,
        offset: int,
        read: Callable[[Iterable[int]], Iterator[str]],
        progress: Progress,
    ) -> Decoding:
        """`read` gives rows' texts again, for those that turned out to have other subgoals."""
        if not self._rows:
            return Decoding({}, self._notes())
        rows = [self._rows.get(position, (0, _NONE, ())) for position in positions.tolist()]
        frames, first = (np.array([row[column] for row in rows]) for column in (0, 1))
        asked = subgoals.tuples()
        again = [at for at, row in enumerate(rows) if row[0] and (offset or row[2] != asked[at])]
        for done, (at, raw) in enumerate(zip(again, read(positions[again].tolist()), strict=True)):
            progress(done, len(again))
            texts = frames_in(raw) or []
            frames[at], first[at] = len(texts), self._first_valid(texts, asked[at], offset)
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
            "a list of [tokens as text, number, step]. Such rows have no decode replay."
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
