"""A run's walks with the subgoals that they are judged on, in a few arrays."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.collect import Outputs
from maze_explorer.outputs.files.raw_text import RawTexts
from maze_explorer.outputs.match import NO_ROW, Matching
from maze_explorer.planning.dataset.targets import Reference, Targets, path_digest
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.bulk import CODES, NO_STEP, OUTCOMES, explain_all, judge_all
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.judge.variables import nullable, row_variables
from maze_explorer.planning.parse.walks import Walk, cells_for, offset_of
from maze_explorer.planning.prediction import Prediction
from maze_explorer.planning.rule import SLACK
from maze_explorer.processes.workers import Progress, no_progress, stage

MAX_SUBGOALS = 500
_BATCH_ROWS = 2**10


@dataclass(frozen=True)
class ScoredWalks:
    """Each sequence has an element for each output that the match keeps."""

    maze: Maze
    length_limit: int | None
    positions: Integers
    """Among all the outputs that were read."""
    lines: Integers
    rows: Integers
    problems: np.ndarray
    """None, or why it cannot be judged."""
    subgoals: Ragged
    paths: Ragged
    tails: Ragged
    targets: Targets
    raws: RawTexts
    offset: int

    @classmethod
    def of(
        cls, outputs: Outputs[Walk], matching: Matching, targets: Targets, dataset: Reference, raws: RawTexts
    ) -> "ScoredWalks":
        maze, positions = dataset.maze, np.flatnonzero(matching.kept)
        rows = np.where(matching.rows < len(targets), matching.rows, NO_ROW)[positions]
        lack = (
            f"it matches no {matching.split} row {matching.how}" if matching.split else "it has no subgoals"
        )
        asked: list[Sequence[int]] = []
        problems, paths, tails = [], [], []
        for position, row in zip(positions.tolist(), rows.tolist(), strict=True):
            walk, key = outputs.answers[position], outputs.keys.keys[position]
            subgoals: Any = (
                targets.subgoals[row] if row != NO_ROW else key if isinstance(key, tuple) else None
            )
            problem = walk.problem or (lack if subgoals is None else None)
            if subgoals and len(subgoals) > MAX_SUBGOALS:
                subgoals, problem = None, f"it has more than the limit of {MAX_SUBGOALS} subgoals"
            asked.append(subgoals or ())
            problems.append(problem)
            paths.append(cells_for(walk, asked[-1], maze))
            tails.append(walk.tail)
        columns = np.array(problems, object), Ragged.of(asked), Ragged.joined(paths), Ragged.joined(tails)
        offset = offset_of(matching.reading.values, matching.reading)
        return cls(
            maze,
            dataset.length_limit,
            positions,
            outputs.lines[positions],
            rows,
            *columns,
            targets,
            raws,
            offset,
        )

    def _judged(self, shortest: Integers, progress: Progress) -> tuple[Integers, Integers]:
        allowed = None if self.length_limit is None else SLACK * np.maximum(self.length_limit, shortest)
        kinds, steps = judge_all(self.maze, self.paths, self.subgoals, allowed, progress)
        kinds[self.problems.astype(bool)] = CODES["unparseable"]
        return kinds, steps

    def successes(self) -> Flags:
        return self._judged(np.zeros(len(self.rows), int), no_progress)[0] == CODES["ok"]

    def table(self, progress: Progress) -> pd.DataFrame:
        lengths, scored = self.paths.lengths, ~self.problems.astype(bool)
        variables = row_variables(self.maze, self.subgoals, lengths, scored, stage(progress, 0, 20))
        shortest = variables["optimal_length"].to_numpy(int, na_value=0)
        kinds, steps = self._judged(shortest, stage(progress, 20, 100))
        success = kinds == CODES["ok"]
        columns = {
            "success": success,
            "kind": pd.Categorical.from_codes(kinds, pd.Index(OUTCOMES)),
            "optimal": success & (lengths == shortest),
            "exact": self._equal_targets(success & (self.rows != NO_ROW)),
            **variables,
            "first_bad_step": nullable(steps, scored & (steps != NO_STEP)),
        }
        return pd.DataFrame(columns)

    def _equal_targets(self, among: Flags) -> Flags:
        paths, digests = self.paths.take(among), self.targets.path_digests
        spans = zip(paths.starts.tolist(), paths.ends.tolist(), self.rows[among].tolist(), strict=True)
        equal = among.copy()
        equal[among] = [path_digest(paths.values[start:end]) == digests[row] for start, end, row in spans]
        return equal

    def keys(self) -> pd.Series:
        maze = int.from_bytes(hashlib.sha256(self.maze.walls).digest()[:7])
        keys = [hash((maze, self.maze.width, own)) for own in self.subgoals.tuples()]
        # Kept within 53 bits, so that they stay distinct where pandas turns them into floats.
        return pd.Series(nullable(np.array(keys) >> 11, self.subgoals.lengths > 0))

    def end_pairs(self) -> pd.Series:
        subgoals = self.subgoals
        ends = subgoals.at(subgoals.starts, 0), subgoals.at(subgoals.ends - 1, 0)
        return pd.Series(
            nullable(np.minimum(*ends) * self.maze.size + np.maximum(*ends), subgoals.lengths > 0)
        )

    def prediction(self, position: int) -> Prediction:
        row = int(self.rows[position])
        own = Example(self.maze, (), tuple(self.subgoals[position]), (), self.length_limit)
        return Prediction.of(
            self.paths[position],
            self.tails[position],
            self.problems[position],
            own if row == NO_ROW else self.targets.example(row),
            int(self.lines[position]),
            partial(self.raws.__getitem__, int(self.positions[position])),
            self.offset,
        )

    def details(self, positions: Iterable[int]) -> Iterator[dict[str, Any]]:
        chosen = np.array(list(positions), np.int64)
        raws = self.raws.read(self.positions[chosen].tolist())
        for start in range(0, len(chosen), _BATCH_ROWS):
            part = chosen[start : start + _BATCH_ROWS]
            paths, subgoals = self.paths.take(part), self.subgoals.take(part)
            for details in explain_all(self.maze, paths, subgoals, self.problems[part], self.length_limit):
                details["raw"] = next(raws)
                yield details
