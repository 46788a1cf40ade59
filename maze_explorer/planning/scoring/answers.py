"""Reading each output of a run as a walk, with the subgoals that its row carries."""

import re
import struct
from array import array
from collections.abc import Collection, Sequence
from itertools import compress, pairwise
from numbers import Real
from typing import Any

import numpy as np

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.answers import AnswerReader, Reply, Row
from maze_explorer.outputs.envelopes import as_plain
from maze_explorer.outputs.note import Note, warning
from maze_explorer.outputs.raw_text import RawTexts
from maze_explorer.outputs.reading import Outputs
from maze_explorer.outputs.record import Record, Records
from maze_explorer.planning.example import TOKEN_OFFSET
from maze_explorer.planning.judge.ragged import Ragged
from maze_explorer.planning.parse.sequences import OBJECT_KEYS, is_one_sequence, pair_of, sequence_of
from maze_explorer.planning.parse.written_tokens import UnreadableError, are_neighbours
from maze_explorer.planning.replay.decoding import Histories
from maze_explorer.planning.replay.history import HISTORY
from maze_explorer.planning.scoring.entries import Entries
from maze_explorer.planning.scoring.prompts import SubgoalField, find_subgoal_field
from maze_explorer.plurals import counted

_MASK_KEYS = ("mask", "pred_mask")
_PAD = " [PAD]"
_SAMPLE_MASKS = 1000
_STEP_COLUMN = re.compile(r"(?:[a-z]+_?)?\d+")


class WalkReader(AnswerReader):
    output_keys = ("pred_ids", "prediction", "pred", "predicted_path", "pred_path", "pred_cells")
    neutral_keys = ("text", "path", "cells", "ids", "token_ids", "tokens", "sequence", "answer")
    object_keys = OBJECT_KEYS
    dataset_keys = ("path", "subgoals", "subgoal_pos")
    array_layout = "(rows, length) cells or token ids"

    def __init__(self, maze: Maze, length_limit: int | None = None) -> None:
        self._maze = maze
        self._paths, self._subgoals = _Sequences(maze), _Sequences(maze)
        self._has_subgoals: list[bool] = []
        self._problems: list[str | None] = []
        self._mask_key: str | None = None
        self.subgoal_field: SubgoalField | None = None
        self.raws = RawTexts(None)
        self.histories = Histories(maze, length_limit)

    def is_one_answer(self, items: Sequence[Any], *, alone: bool = False) -> bool:
        if not alone:
            return is_one_sequence(items)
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

    def holds_answer(self, value: Any) -> bool:
        return len(self._sequence(value)) > 1

    def same_answer(self, one: Any, other: Any) -> bool:
        """By their moves, since one may be cells and the other ids, with special tokens or a prompt."""
        walks = ([n for n in self._sequence(value) if n >= TOKEN_OFFSET] for value in (one, other))
        short, long = sorted(([b - a for a, b in pairwise(walk)] for walk in walks), key=len)
        return short == long[-len(short) :]

    def answer_columns(self, names: Sequence[str]) -> tuple[str, ...]:
        steps = tuple(filter(_STEP_COLUMN.fullmatch, names))
        return steps if len(steps) > 2 else ()

    def from_columns(self, cells: Row) -> Any:
        return list(cells.values())

    def start(self, records: Records, output_keys: Sequence[str]) -> Collection[str]:
        rows = [record.value for record in records.head if isinstance(record.value, dict)]
        self.raws = RawTexts(records.source)
        self.subgoal_field = field = find_subgoal_field(rows, output_keys, self._maze)
        self._mask_key = next((key for key in _MASK_KEYS if any(key in row for row in rows)), None)
        return [*self.dataset_keys, *_MASK_KEYS, *([field.key] if field else [])]

    def add(self, reply: Reply, row: Row, record: Record) -> str | None:
        self.raws.add(record)
        if HISTORY in row:
            self.histories.add(len(self._problems), record.line, row[HISTORY])
        own = self.subgoal_field.read(row) if self.subgoal_field else None
        problem = None
        if fault := self._subgoals.add(own):
            problem, own = f"its subgoals cannot be read ({fault})", None
        if reply.problem:
            problem = f"it {reply.problem}"
        if problem:
            self._paths.add(None)
        elif reply.answer is not reply.whole and isinstance(reply.answer, str) and not reply.answer.strip():
            self._paths.add(None)
            problem = "it ends before it gives an answer"
        else:
            problem = self._paths.add(reply.answer, row.get(self._mask_key) if self._mask_key else None)
        self._has_subgoals.append(own is not None)
        self._problems.append(problem)
        return problem

    def notes(self) -> Sequence[Note]:
        masked, broken = self._paths.masked, self._paths.broken_by_mask
        text = f"Tokens whose {self._mask_key!r} is 0 are left out of {counted(masked, 'path')}."
        if 2 * broken > min(masked, _SAMPLE_MASKS):
            advice = (
                "That breaks most of them. If the field marks something else, such as subgoals, rename it."
            )
            return [warning("mask", f"{text} {advice}")]
        return [Note("mask", text)] if masked else []

    def entries(self, outputs: Outputs) -> Entries:
        return Entries(
            positions=np.arange(len(outputs)),
            lines=outputs.lines,
            problems=np.array(self._problems, object),
            blank=outputs.blank,
            has_subgoals=np.array(self._has_subgoals),
            subgoals=self._subgoals.finish(),
            paths=self._paths.finish(),
        )

    def _sequence(self, value: Any) -> list[int]:
        try:
            return sequence_of(value, self._maze)
        except (UnreadableError, RecursionError):
            return []


class _Sequences:
    def __init__(self, maze: Maze) -> None:
        self._maze = maze
        self._values = array("i")
        self._ends = array("q", [0])
        self.masked = self.broken_by_mask = 0

    def add(self, value: Any, mask: Any = None) -> str | None:
        """Adds one sequence. If there is none, adds an empty one and returns the reason."""
        try:
            if value is not None:
                self._extend(value if mask is None or isinstance(mask, str) else self._masked(value, mask))
            return None
        except UnreadableError as error:
            return str(error)
        except RecursionError:
            return "it is nested too deeply"
        finally:
            self._ends.append(len(self._values))

    def _extend(self, value: Any) -> None:
        # Most files hold lists of integers, which `pack` checks and copies at C speed.
        if type(value) is list and value and type(value[0]) is int and type(value[-1]) is int:
            try:
                return self._append(value)
            except struct.error:
                pass
        if type(value) is str and value.endswith(_PAD + _PAD):
            # Half of a log can be padding, and one [PAD] says as much.
            end = value.find(_PAD, max(0, value.find("[BOS]")))
            if value.count(_PAD, end) * len(_PAD) == len(value) - end:
                value = value[: end + len(_PAD)]
        return self._append(sequence_of(value, self._maze))

    def _append(self, numbers: list[int]) -> None:
        self._values.frombytes(struct.pack(f"{len(numbers)}i", *numbers))

    def _masked(self, value: Any, mask: Any) -> list[int]:
        path = sequence_of(value, self._maze)
        if not isinstance(mask, list) or len(mask) != len(path):
            raise UnreadableError("its mask is not as long as its path")
        kept = list(compress(path, mask))
        if len(kept) < len(path):
            self.masked += 1
            if self.masked <= _SAMPLE_MASKS:
                (steps, jumps), (steps_before, jumps_before) = self._steps(kept), self._steps(path)
                self.broken_by_mask += jumps > jumps_before or steps == 0 < steps_before
        return kept

    def _steps(self, path: list[int]) -> tuple[int, int]:
        """How many go to a neighbour, and how many do not."""
        near = [are_neighbours(a, b, self._maze) for a, b in pairwise(path)]
        return sum(near), len(near) - sum(near)

    def finish(self) -> Ragged:
        ends = np.array(self._ends)
        return Ragged(np.frombuffer(self._values, np.int32), ends[:-1], ends[1:])
