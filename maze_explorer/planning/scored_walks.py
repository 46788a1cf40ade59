"""A run's answers with the rows that they are judged on, in a few arrays."""

import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from typing import Any, cast

import numpy as np
import pandas as pd

from maze_explorer.outputs.collect import Outputs
from maze_explorer.outputs.files.raw_text import RawTexts
from maze_explorer.outputs.match import NO_ROW, Matching
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.written import written_in
from maze_explorer.planning.dataset.targets import Targets, path_digest
from maze_explorer.planning.example import Example
from maze_explorer.planning.judge.bulk import CODES, NO_STEP, OUTCOMES, details_of, explain_all, judge_all
from maze_explorer.planning.judge.drawn import judge_drawings
from maze_explorer.planning.judge.ragged import Flags, Integers, Packed, Ragged
from maze_explorer.planning.judge.variables import junctions, nullable, row_variables
from maze_explorer.planning.marks import drawn
from maze_explorer.planning.parse.shape import walk_shape
from maze_explorer.planning.parse.walks import Walk, answer_for, cells_for, offset_of
from maze_explorer.planning.prediction import Prediction
from maze_explorer.planning.rule import SLACK
from maze_explorer.planning.stack import Stack, stacks
from maze_explorer.processes.workers import Progress, no_progress, stage

MAX_SUBGOALS = 500
_BATCH_ROWS = 2**10


@dataclass(frozen=True)
class ScoredWalks:
    """Each sequence has an element for each output that the match keeps."""

    bare: Example
    """What all rows have in common."""
    positions: Integers
    """Among all the outputs that were read."""
    lines: Integers
    rows: Integers
    problems: np.ndarray
    """None, or why it cannot be judged."""
    subgoals: Ragged
    paths: Ragged
    tails: Ragged
    drawings: Mapping[int, bytes]
    targets: Targets
    raws: RawTexts
    reading: Reading

    @classmethod
    def of(
        cls, outputs: Outputs[Walk], matching: Matching, targets: Targets, bare: Example, raws: RawTexts
    ) -> "ScoredWalks":
        positions = np.flatnonzero(matching.kept)
        rows = np.where(matching.rows < len(targets), matching.rows, NO_ROW)[positions]
        lack = (
            f"it matches no {matching.split} row {matching.how}" if matching.split else "it has no subgoals"
        )
        asked: list[Sequence[int]] = []
        problem: str | None
        problems, paths, tails, drawings = [], [], [], {}
        for position, row in zip(positions.tolist(), rows.tolist(), strict=True):
            walk, key = outputs.answers[position], outputs.keys.keys[position]
            own = key if isinstance(key, tuple) and not bare.frame else None
            subgoals: Any = own if row == NO_ROW else targets.subgoals[row]
            if subgoals is None or len(subgoals) > MAX_SUBGOALS:
                fault = lack if subgoals is None else f"it has more than the limit of {MAX_SUBGOALS} subgoals"
                subgoals, cells, problem = (), walk.tokens, (not walk.drawing and walk.problem) or fault
            elif walk.drawing or walk.numbering:
                on = targets.held[row] if bare.frame else replace(bare, subgoals=subgoals)
                cells, drawing, problem = answer_for(walk, on)
                if drawing:
                    drawings[len(asked)] = drawing
            else:
                cells = cells_for(walk, subgoals, targets.held[row].maze if bare.frame else bare.maze)
                problem = walk.problem
            asked.append(subgoals)
            problems.append(problem)
            paths.append(cells)
            tails.append(walk.tail)
        columns = np.array(problems, object), Ragged.of(asked), Ragged.joined(paths), Ragged.joined(tails)
        return cls(
            bare,
            positions,
            outputs.lines[positions],
            rows,
            *columns,
            drawings,
            targets,
            raws,
            matching.reading,
        )

    def asked(self, place: int) -> Example:
        """The row of an output. It has no path if only its subgoals are known."""
        if (row := int(self.rows[place])) == NO_ROW:
            return replace(self.bare, subgoals=tuple(self.subgoals[place]))
        return self.targets.held[row] if self.targets.held else self.targets.example(row)

    @cached_property
    def _distinct(self) -> tuple[list[Example], Integers]:
        """A row for each maze, and each output's place among them."""
        if not self.targets.held:
            return [self.bare], np.zeros(len(self.rows), np.intp)
        rows, which = np.unique(self.rows, return_inverse=True)
        return [self.bare if row == NO_ROW else self.targets.held[row] for row in rows.tolist()], which

    def by_maze(self, read: Callable[[Example], Any]) -> np.ndarray:
        """For each output, something that follows from its maze."""
        examples, which = self._distinct
        return np.array([*map(read, examples)])[which]

    def table(self, progress: Progress = no_progress) -> pd.DataFrame:
        examples, which = self._distinct
        limits, parts, done = self.by_maze(lambda row: row.length_limit or np.inf), [], 0
        for places, stack in stacks([row.maze for row in examples], which):
            share = stage(
                progress, 100 * done // len(which), 100 * (done := done + len(places)) // len(which)
            )
            parts.append(pd.DataFrame(self._columns(places, stack, limits[places], share), places))
        table = (pd.concat(parts).sort_index() if len(parts) > 1 else parts[0]).reset_index(drop=True)
        if self.targets.held:
            table["maze_size"] = nullable(self.by_maze(lambda row: row.maze.side), self.rows != NO_ROW)
        return table

    def _columns(
        self, places: Integers, stack: Stack, limits: np.ndarray, progress: Progress
    ) -> dict[str, Any]:
        paths, subgoals, rows = self.paths.take(places), self.subgoals.take(places), self.rows[places]
        scored, is_drawn = ~self.problems[places].astype(bool), np.isin(places, [*self.drawings])
        of_drawings = self._judge_drawings(places[is_drawn], stack.take(is_drawn))
        lengths = paths.lengths
        lengths[is_drawn] = of_drawings.pop("lengths", 0)
        variables = row_variables(stack, subgoals, lengths, scored, stage(progress, 0, 20))
        shortest = variables["optimal_length"].to_numpy(int, na_value=0)
        allowed = SLACK * np.maximum(limits, shortest)
        kinds, steps = judge_all(stack, paths, subgoals, allowed, stage(progress, 20, 100))
        kinds[is_drawn], kinds[~scored] = of_drawings.pop("kinds", 0), CODES["unparseable"]
        success = kinds == CODES["ok"]
        columns = {
            "success": success,
            "kind": pd.Categorical.from_codes(kinds, pd.Index(OUTCOMES)),
            "optimal": success & (lengths == shortest),
            "exact": self._equal_targets(paths, rows, success & (rows != NO_ROW) & ~is_drawn),
            **variables,
            "first_bad_step": nullable(steps, scored & (steps != NO_STEP)),
        }
        if held := self.targets.held:
            targets = Ragged.joined(
                [held[row].path if row != NO_ROW else paths.values[:0] for row in rows.tolist()]
            )
            columns["junctions"] = nullable(junctions(stack, targets), rows != NO_ROW)
        for name in ("redrawn_cells", "cell_accuracy", "copy_accuracy") if self.drawings else ():
            column = pd.Series(of_drawings.get(name, ()), np.flatnonzero(is_drawn), float).reindex(
                range(len(places))
            )
            columns[name] = (
                column.mask(rows == NO_ROW).astype("Int64" if name == "redrawn_cells" else "Float64").array
            )
        if self.drawings:
            columns["exact"] |= success & (columns["cell_accuracy"] == 1).to_numpy(bool, na_value=False)
        return columns

    def _judge_drawings(self, places: Integers, stack: Stack) -> dict[str, Any]:
        if not len(places):
            return {}
        rows = [*map(self.asked, places.tolist())]
        grids = (
            [self.drawings[place] for place in places.tolist()],
            [drawn(row.maze, row.subgoals) for row in rows],
            [drawn(row.maze, row.subgoals, np.asarray(row.path).tolist()) for row in rows],
        )
        arrays = (np.frombuffer(b"".join(each), np.uint8).reshape(len(rows), -1) for each in grids)
        return judge_drawings(stack, np.array([row.subgoals for row in rows]), *arrays)

    def _equal_targets(self, paths: Ragged, rows: Integers, among: Flags) -> Flags:
        paths, digests = paths.take(among), self.targets.path_digests
        spans = zip(paths.starts.tolist(), paths.ends.tolist(), rows[among].tolist(), strict=True)
        equal = among.copy()
        equal[among] = [path_digest(paths.values[start:end]) == digests[row] for start, end, row in spans]
        return equal

    @cached_property
    def _maze_keys(self) -> Integers:
        """Kept within 53 bits, so that they stay distinct where pandas turns them into floats."""
        return self.by_maze(
            lambda row: hash((zlib.crc32(row.maze.walls), zlib.adler32(row.maze.walls), row.maze.width)) >> 11
        )

    def keys(self) -> pd.Series:
        keys = [*map(hash, zip(self._maze_keys.tolist(), self.subgoals.tuples(), strict=True))]
        return pd.Series(nullable(np.array(keys) >> 11, self.subgoals.lengths > 0))

    def clusters(self) -> pd.Series:
        """Rows are alike if they share a maze or, where all do, their ends."""
        subgoals, size = self.subgoals, self.bare.maze.size
        ends = subgoals.at(subgoals.starts, 0), subgoals.at(subgoals.ends - 1, 0)
        keys = self._maze_keys if self.bare.frame else np.minimum(*ends) * size + np.maximum(*ends)
        return pd.Series(nullable(keys, subgoals.lengths > 0))

    def packed(self) -> "ScoredWalks":
        """Good for `prediction` and `details` only. The paths are most of what a folder's runs hold."""
        return replace(self, paths=cast(Ragged, Packed(self.paths)), tails=cast(Ragged, Packed(self.tails)))

    def prediction(self, position: int) -> Prediction:
        row = self.asked(position)
        return Prediction.of(
            self.drawings.get(position) or self.paths[position],
            self.tails[position],
            self.problems[position],
            replace(row, path=tuple(map(int, row.path))),
            int(self.lines[position]),
            partial(self.raws.__getitem__, int(self.positions[position])),
            offset_of(self.reading.values, self.reading),
            partial(self._written, position),
        )

    def _written(self, place: int, raw: str) -> str:
        if (held := self.raws.written.get(int(self.positions[place]))) is not None:
            return held
        others = np.flatnonzero(self.lines[:place] != self.lines[place])
        return written_in(raw, place - 1 - others.max(initial=-1), self.reading, walk_shape(self.bare.board))

    def details(self, positions: Iterable[int]) -> Iterator[dict[str, Any]]:
        chosen = np.array(list(positions), np.int64)
        raws = self.raws.read(self.positions[chosen].tolist())
        for start in range(0, len(chosen), _BATCH_ROWS):
            for details in self._explained(chosen[start : start + _BATCH_ROWS]):
                details["raw"] = next(raws)
                yield details

    def _explained(self, part: Integers) -> Iterator[dict[str, Any]]:
        if not (self.bare.frame or self.drawings):
            paths, subgoals = self.paths.take(part), self.subgoals.take(part)
            return explain_all(self.bare.maze, paths, subgoals, self.problems[part], self.bare.length_limit)
        verdicts = (self.prediction(place).verdict for place in part.tolist())
        return (
            details_of(
                each.sentence,
                each.kinds,
                each.subgoals,
                each.subgoal_status,
                each.drawn.marks if each.drawn else each.cells,
            )
            for each in verdicts
        )
