"""Scoring a model's outputs on a planning dataset."""

import hashlib
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from maze_explorer.datasets.store import Store
from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.containers.opening import open_records
from maze_explorer.outputs.matching.questions import BY_CONTENT, NO_ROW, Matching, within
from maze_explorer.outputs.note import OTHER_ROWS, Note
from maze_explorer.outputs.raw_text import RawTexts
from maze_explorer.outputs.reading import Outputs
from maze_explorer.outputs.record import MAX_ROWS
from maze_explorer.planning.dataset.opening import SOURCE_ROW, LengthLimit, PlanningDataset
from maze_explorer.planning.dataset.targets import (
    Reference,
    Targets,
    choose_split,
    load_targets,
    path_digest,
    source_rows,
)
from maze_explorer.planning.dataset.training import SHORTEST_ROUTE
from maze_explorer.planning.judge import train_lookup
from maze_explorer.planning.judge.bulk import CODES, NO_STEP, OUTCOMES, explain_all, judge_all
from maze_explorer.planning.judge.misreads import (
    OTHER_MAZE,
    anchor_warnings,
    are_the_targets,
    maze_warnings,
    row_warnings,
)
from maze_explorer.planning.judge.ragged import Flags, Integers, Ragged
from maze_explorer.planning.judge.train_lookup import IN_TRAIN
from maze_explorer.planning.judge.variables import CONDITIONS, VARIABLES, nullable, row_variables
from maze_explorer.planning.judge.verdict import SLACK, judge, unparseable
from maze_explorer.planning.parse.moves import walked
from maze_explorer.planning.prediction import Prediction
from maze_explorer.planning.replay.decoding import DECODE_VARIABLES
from maze_explorer.planning.replay.history import HISTORY
from maze_explorer.planning.scoring.answers import WalkReader
from maze_explorer.planning.scoring.boundaries import find_layout, without_echo, without_row_numbers
from maze_explorer.planning.scoring.entries import Entries
from maze_explorer.planning.scoring.questions import WalkQuestions
from maze_explorer.planning.scoring.values import OFFSETS, decide_values, to_cells
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.planning.tokens import EOS, PAD, VALUES, token_name
from maze_explorer.processes.workers import Progress, stage
from maze_explorer.runs.run import Rate, Run
from maze_explorer.runs.scorer import Judgement, Scorer
from maze_explorer.runs.scoring import score_records
from maze_explorer.validation import one_of

MAX_SUBGOALS = 500
_LEAST_GENERATED_ROWS = 50_000
_STOP_REASONS = {EOS: "EOS", PAD: "padding"}
_BATCH_ROWS = 2**10


class PlanningScorer(Scorer):
    task = "planning"
    detail_names = ("sentence", "kinds", "subgoals", "subgoal_status", "cells", "raw")
    reader: WalkReader

    def __init__(self, dataset: Reference, values: str = "auto") -> None:
        self.dataset, self._values = dataset, one_of("values", values, VALUES)
        self.reader = WalkReader(dataset.maze, dataset.length_limit)

    def questions(self, outputs: Outputs, split: str | None, progress: Progress) -> WalkQuestions:
        """Also settles what the numbers are, and where each path starts and stops: matching needs both."""
        maze, field = self.dataset.maze, self.reader.subgoal_field
        entries, numbers = without_row_numbers(self.reader.entries(outputs), outputs)
        most = (
            max(_LEAST_GENERATED_ROWS, len(entries))
            if isinstance(self.dataset, PlanningSettings)
            else MAX_ROWS
        )
        targets = load_targets(self.dataset, choose_split(self.dataset, split), most, progress)
        keys = outputs.fields.outputs
        reading = decide_values(
            entries,
            keys[0] if len(keys) == 1 else "",
            field.key if field else "",
            self._values,
            maze,
            targets,
        )
        to_cells(entries.paths, reading.paths)
        to_cells(entries.subgoals, reading.subgoals)
        layout = find_layout(entries, reading.paths, maze, targets)
        self._tails, self._offset = layout.tails, OFFSETS[reading.paths]
        place = [Note("subgoal_field", f"The subgoals are {field.place}.")] if field else []
        self._notes = (*place, *reading.notes, *layout.notes)
        self._questions = WalkQuestions(layout.entries, targets, maze, numbers)
        return self._questions

    def judge(self, outputs: Outputs, matching: Matching, progress: Progress) -> Judgement:
        maze, targets, kept = self.dataset.maze, self._questions.targets, matching.kept
        rows = within(matching.rows[kept], len(targets))
        given = self._questions.entries.take(kept)
        asked = _with_questions(given, rows, matching, targets)
        paths, echo_notes = without_echo(asked.paths, asked.subgoals, maze)
        asked = replace(asked, paths=walked(paths, asked.subgoals, maze))
        given = replace(given, paths=asked.paths)

        raws = self.reader.raws
        limit = self.dataset.length_limit
        scored = _Scored(maze, limit, asked, self._tails.take(kept), rows, targets, raws, self._offset)
        table, clusters = scored.table(stage(progress, 0, 90)), scored.end_pairs()
        decoding = self.reader.histories.judge(
            asked, table["success"].to_numpy(), self._offset, raws.read, stage(progress, 90, 100)
        )
        field = self.reader.subgoal_field
        is_anchored = field is not None and field.key == HISTORY
        doubts = [*row_warnings(given, rows, matching, table["kind"], targets, self.dataset)]
        is_misread = any(note.is_warning for note in self._notes)
        are_other_rows = any(note.code == OTHER_ROWS for note in doubts) and not is_misread
        notes = (
            *self._notes,
            *(anchor_warnings(given, rows, matching, bool(outputs.ids)) if is_anchored else ()),
            *echo_notes,
            *decoding.notes,
            *maze_warnings(given, rows, matching, maze, self._offset, are_other_rows),
            *doubts,
            Note(
                "end_pairs",
                f"Distinct end pairs: {clusters.nunique():,}. The interval allows for rows that share one.",
            ),
        )
        if foreign := next((note for note in notes if note.code == OTHER_MAZE), None):
            raise DataError(outputs.name, foreign.text)
        columns, variables, conditions = dict(decoding.columns), dict(VARIABLES), dict(CONDITIONS)
        slow_part = None
        if isinstance(self.dataset, PlanningDataset) and "train" in self.dataset.splits:
            columns[IN_TRAIN] = train_lookup.unknown(len(table))
            variables[IN_TRAIN], conditions[IN_TRAIN] = train_lookup.TITLE, train_lookup.CONDITION
            slow_part = partial(train_lookup.with_train_lookup, asked.subgoals)
        if sources := source_rows(self.dataset, targets.split):
            found = np.append(sources, NO_ROW)[rows]
            columns[SOURCE_ROW] = nullable(found, found != NO_ROW)
        return Judgement(
            table=table.assign(**columns),
            variables=variables | (DECODE_VARIABLES if decoding.columns else {}),
            conditions=conditions,
            figures={
                "optimal": float(table["optimal"].mean()),
                "exact": float(table["exact"].mean()),
                SHORTEST_ROUTE: float((~table["forced_detour"].fillna(True)).mean()),
            },
            side_rates=(Rate("optimal", "optimal", int(table["optimal"].sum()), len(table)),),
            baselines=(SHORTEST_ROUTE,),
            slow_part=slow_part,
            findings=decoding.findings,
            notes=notes,
            keys=scored.keys(),
            clusters=clusters,
            case=scored.prediction,
            details=scored.details,
            copies_truth=partial(are_the_targets, given, rows, targets),
        )


def score_walks(
    predictions: Any, dataset: Reference, name: str | None = None, values: str = "auto"
) -> Run[Prediction]:
    scorer = PlanningScorer(dataset, values)
    return score_records(open_records(predictions, scorer.reader), scorer, {}, name).completed()


def score_text(text: str, maze: Maze, subgoals: Sequence[int], length_limit: int | None = None) -> Prediction:
    """One typed output, read as a file's would be. Numbers that could be either are cells."""
    rows = [{"prediction": text, "subgoals": list(subgoals)}]
    bare = PlanningDataset(Store(Path()), maze, {}, None, {}, LengthLimit(length_limit, None))
    try:
        return score_walks(rows, bare)[0]
    except SettingsError:
        return score_walks(rows, bare, values="cells")[0]


@dataclass(frozen=True)
class _Scored:
    """Entries with the subgoals that they are scored on."""

    maze: Maze
    length_limit: int | None
    entries: Entries
    tails: Ragged
    rows: Integers
    targets: Targets
    raws: RawTexts
    offset: int

    def table(self, progress: Progress) -> pd.DataFrame:
        paths, subgoals = self.entries.paths, self.entries.subgoals
        scored = ~self.entries.problems.astype(bool)
        variables = row_variables(self.maze, subgoals, paths.lengths, scored, stage(progress, 0, 20))
        shortest, limit = variables["optimal_length"].to_numpy(int, na_value=0), self.length_limit
        allowed = None if limit is None else SLACK * np.maximum(limit, shortest)
        kinds, steps = judge_all(self.maze, paths, subgoals, allowed, stage(progress, 20, 100))
        kinds[~scored] = CODES["unparseable"]
        success = kinds == CODES["ok"]
        columns = {
            "success": success,
            "kind": pd.Categorical.from_codes(kinds, pd.Index(OUTCOMES)),
            "optimal": success & (paths.lengths == shortest),
            "exact": self._equal_targets(success & (self.rows != NO_ROW)),
            **variables,
            "first_bad_step": nullable(steps, scored & (steps != NO_STEP)),
        }
        return pd.DataFrame(columns)

    def _equal_targets(self, among: Flags) -> Flags:
        paths, digests = self.entries.paths.take(among), self.targets.path_digests
        spans = zip(paths.starts.tolist(), paths.ends.tolist(), self.rows[among].tolist(), strict=True)
        equal = among.copy()
        equal[among] = [path_digest(paths.values[start:end]) == digests[row] for start, end, row in spans]
        return equal

    def keys(self) -> pd.Series:
        subgoals = self.entries.subgoals
        maze = int.from_bytes(hashlib.sha256(self.maze.walls).digest()[:7])
        keys = [hash((maze, self.maze.width, own)) for own in subgoals.tuples()]
        # Kept within 53 bits, so that they stay distinct where pandas turns them into floats.
        return pd.Series(nullable(np.array(keys) >> 11, subgoals.lengths > 0))

    def end_pairs(self) -> pd.Series:
        subgoals = self.entries.subgoals
        ends = subgoals.at(subgoals.starts, 0), subgoals.at(subgoals.ends - 1, 0)
        return pd.Series(
            nullable(np.minimum(*ends) * self.maze.size + np.maximum(*ends), subgoals.lengths > 0)
        )

    def prediction(self, position: int) -> Prediction:
        entries, row, tail = self.entries, int(self.rows[position]), self.tails[position]
        if problem := entries.problems[position]:
            verdict = unparseable(self.maze, entries.subgoals[position], problem)
        else:
            verdict = judge(self.maze, entries.paths[position], entries.subgoals[position], self.length_limit)
        target = None if row == NO_ROW else self.targets.example(row)
        return Prediction(
            line=int(entries.lines[position]),
            verdict=replace(verdict, length_limit=self.length_limit, target=target.path if target else None),
            target=target,
            _read_raw=partial(self.raws.__getitem__, int(entries.positions[position])),
            _offset=self.offset,
            stop_reason=_STOP_REASONS[tail[0]] if tail else "end of output",
            after_stop=tuple(token_name(token) for token in tail[1:] if token != PAD),
        )

    def details(self, positions: Iterable[int]) -> Iterator[dict[str, Any]]:
        positions = list(positions)
        raws = self.raws.read(self.entries.positions[positions].tolist())
        for start in range(0, len(positions), _BATCH_ROWS):
            part = self.entries.take(np.array(positions[start : start + _BATCH_ROWS]))
            for details in explain_all(
                self.maze, part.paths, part.subgoals, part.problems, self.length_limit
            ):
                details["raw"] = next(raws)
                yield details


def _with_questions(entries: Entries, rows: Integers, matching: Matching, targets: Targets) -> Entries:
    if matching.method == BY_CONTENT:
        subgoals, asked, lack = (
            entries.subgoals,
            entries.has_subgoals,
            "it has no subgoals, unlike other rows",
        )
    else:
        subgoals = Ragged.of([() if row == NO_ROW else targets.subgoals[row] for row in rows.tolist()])
        asked, lack = rows != NO_ROW, f"it matches no {targets.split} row {matching.how}"
    problems = entries.problems.copy()
    problems[~asked & ~problems.astype(bool)] = lack
    excessive = subgoals.lengths > MAX_SUBGOALS
    problems[excessive] = f"it has more than the limit of {MAX_SUBGOALS} subgoals"
    subgoals = subgoals.between(subgoals.starts, np.where(excessive, subgoals.starts, subgoals.ends))
    return replace(entries, subgoals=subgoals, problems=problems)
