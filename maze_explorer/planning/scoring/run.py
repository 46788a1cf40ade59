"""Scoring a model's outputs on a planning dataset."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from pathlib import Path, PurePath
from typing import Any

import numpy as np
import pandas as pd

from maze_explorer.errors import SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.outputs.matches import NO_ROW, match_counts
from maze_explorer.outputs.records import FORMS, MAX_ROWS
from maze_explorer.planning.dataset.opening import PlanningDataset
from maze_explorer.planning.scoring.boundaries import find_layout, without_echo, without_row_numbers
from maze_explorer.planning.scoring.bulk import CODES, NO_STEP, OUTCOMES, judge_all
from maze_explorer.planning.scoring.entries import Entries, read_entries
from maze_explorer.planning.scoring.fields import Fields
from maze_explorer.planning.scoring.matching import MATCHES, Matching, match_rows
from maze_explorer.planning.scoring.misreads import field_warnings, maze_warnings, row_warnings
from maze_explorer.planning.scoring.prediction import Prediction
from maze_explorer.planning.scoring.ragged import Integers, Ragged
from maze_explorer.planning.scoring.sources import open_rows
from maze_explorer.planning.scoring.targets import Targets, choose_split, load_targets
from maze_explorer.planning.scoring.values import OFFSETS, VALUES, decide_values, to_cells
from maze_explorer.planning.scoring.variables import VARIABLES, nullable, row_variables
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.planning.tokens import EOS, PAD, token_name
from maze_explorer.planning.verdict import judge, unparseable
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.runs.run import Run
from maze_explorer.validation import one_of

__all__ = ["FORMS", "MATCHES", "VALUES", "Prediction", "score_planning", "score_text"]

MAX_SUBGOALS = 500
_LEAST_GENERATED_ROWS = 50_000
_STOP_REASONS = {EOS: "EOS", PAD: "padding"}


def score_planning(
    predictions: Any,
    dataset: PlanningDataset | PlanningSettings,
    *,
    split: str | None = None,
    name: str | None = None,
    values: str = "auto",
    field: str | None = None,
    match: str = "auto",
    form: str = "auto",
    progress: Progress = no_progress,
) -> Run[Prediction]:
    """`predictions` is a file, or rows in memory. `values`, `field`, `match` and `form` override a guess.

    `progress` gets per cent done.
    """
    one_of("values", values, VALUES)
    one_of("match", match, MATCHES)
    one_of("form", form, FORMS)
    maze, split = dataset.maze, choose_split(dataset, split)
    source = open_rows(predictions, form, field)
    entries, fields = read_entries(source, field, maze, _stage(progress, 0, 50))
    entries, index_notes = without_row_numbers(entries)
    generated = isinstance(dataset, PlanningSettings)
    most = max(_LEAST_GENERATED_ROWS, len(entries)) if generated else MAX_ROWS
    targets = load_targets(dataset, split, most, _stage(progress, 50, 75))

    reading = decide_values(entries, fields, values, maze, targets)
    to_cells(entries.paths, reading.paths)
    to_cells(entries.subgoals, reading.subgoals)
    layout = find_layout(entries, reading.paths, not maze.is_free(0))
    matching = match_rows(layout.entries, targets, match)
    entries, tails = layout.entries.take(matching.kept), layout.tails.take(matching.kept)
    matching = replace(matching, rows=matching.rows[matching.kept])

    asked = _with_questions(entries, matching, targets)
    paths, echo_notes = without_echo(asked.paths, asked.subgoals, maze)
    entries, asked = replace(entries, paths=paths), replace(asked, paths=paths)

    counts = match_counts(matching.rows, targets.size)
    warnings = (
        *_reading_warnings(entries),
        *reading.warnings,
        *layout.warnings,
        *field_warnings(fields, entries, matching, targets),
        *maze_warnings(entries, matching, maze, OFFSETS[reading.paths]),
        *row_warnings(entries, matching, counts, targets, dataset),
    )
    scored = _Scored(maze, asked, tails, matching.rows, targets)
    table, clusters = scored.table(progress), scored.end_pairs()
    notes = (
        _form_note(source.form, fields, entries),
        reading.note,
        *index_notes,
        *layout.notes,
        *echo_notes,
        _match_note(matching, counts, targets),
        f"Distinct end pairs: {clusters.nunique():,}. The interval resamples them whole.",
    )
    progress(100, 100)
    return Run(
        name=name or PurePath(source.name).name,
        task="planning",
        table=table,
        variables=VARIABLES,
        notes=notes,
        warnings=warnings,
        counts=counts,
        _keys=scored.keys(),
        _clusters=clusters,
        _case=scored.prediction,
    )


def score_text(text: str, maze: Maze, subgoals: Sequence[int]) -> Prediction:
    """One typed output, read as a file's would be. Numbers that could be either are cells."""
    rows = [{"prediction": text, "subgoals": list(subgoals)}]
    bare = PlanningDataset(Path(), maze, {}, None, {})
    try:
        return score_planning(rows, bare, field="prediction")[0]
    except SettingsError:
        return score_planning(rows, bare, field="prediction", values="cells")[0]


@dataclass(frozen=True)
class _Scored:
    """Entries with the subgoals that they are scored on."""

    maze: Maze
    entries: Entries
    tails: Ragged
    rows: Integers
    targets: Targets

    def table(self, progress: Progress) -> pd.DataFrame:
        paths, subgoals = self.entries.paths, self.entries.subgoals
        scored = ~self.entries.problems.astype(bool)
        kinds, steps = judge_all(self.maze, paths, subgoals, _stage(progress, 75, 95))
        kinds[~scored] = CODES["unparseable"]
        columns = {
            "line": self.entries.lines,
            "row": nullable(self.rows, self.rows != NO_ROW),
            "success": kinds == CODES["ok"],
            "kind": pd.Categorical.from_codes(kinds, pd.Index(OUTCOMES)),
            **row_variables(self.maze, subgoals, paths.lengths, scored, _stage(progress, 95, 99)),
            "first_bad_step": nullable(steps, scored & (steps != NO_STEP)),
        }
        return pd.DataFrame(columns)

    def keys(self) -> pd.Series:
        subgoals = self.entries.subgoals
        maze = int.from_bytes(hashlib.sha256(self.maze.walls).digest()[:7])
        keys = [hash((maze, self.maze.width, *subgoals[entry])) for entry in range(len(subgoals))]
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
            verdict = judge(self.maze, entries.paths[position], entries.subgoals[position])
        return Prediction(
            line=int(entries.lines[position]),
            verdict=verdict,
            target=None if row == NO_ROW else self.targets.example(row),
            raw=entries.raws[position],
            stop_reason=_STOP_REASONS[tail[0]] if tail else "end of output",
            after_stop=tuple(token_name(token) for token in tail[1:] if token != PAD),
        )


def _stage(progress: Progress, start: int, end: int) -> Progress:
    reached = start

    def report(done: int, total: int) -> None:
        nonlocal reached
        reached = max(reached, start + (end - start) * min(done, total) // max(total, 1))
        progress(reached, 100)

    return report


def _with_questions(entries: Entries, matching: Matching, targets: Targets) -> Entries:
    if matching.method == "subgoals":
        subgoals, asked, lack = (
            entries.subgoals,
            entries.has_subgoals,
            "it has no subgoals, unlike other rows",
        )
    else:
        subgoals = Ragged.of(
            [() if row == NO_ROW else targets.subgoals[row] for row in matching.rows.tolist()]
        )
        asked, lack = matching.rows != NO_ROW, f"no {targets.split} row matches its {matching.method}"
    problems = entries.problems.copy()
    problems[~asked & ~problems.astype(bool)] = lack
    excessive = subgoals.lengths > MAX_SUBGOALS
    problems[excessive] = f"it has more than the limit of {MAX_SUBGOALS} subgoals"
    subgoals = subgoals.between(subgoals.starts, np.where(excessive, subgoals.starts, subgoals.ends))
    return replace(entries, subgoals=subgoals, problems=problems)


def _form_note(form: str, fields: Fields, entries: Entries) -> str:
    note = f"Read {len(entries):,} {'row' if len(entries) == 1 else 'rows'} as {form}"
    if fields.steps:
        note += ", with a column for each step"
    elif fields.paths:
        note += f", with the path under {' or '.join(map(repr, fields.paths))}"
    if fields.subgoals:
        note += f" and the subgoals under {fields.subgoals!r}"
    if len(bad := entries.lines[entries.problems.astype(bool)]):
        note += f". {len(bad):,} cannot be read, the first on line {bad[0]:,}"
    return f"{note}."


def _reading_warnings(entries: Entries) -> Iterator[str]:
    bad = np.flatnonzero(entries.problems.astype(bool))
    if 2 * len(bad) > len(entries):
        yield (
            f"Most rows cannot be read, and count as failures. On line {entries.lines[bad[0]]:,}, "
            f"{entries.problems[bad[0]]}. Check the form and the field."
        )


def _match_note(matching: Matching, counts: dict[str, int], targets: Targets) -> str:
    if targets.split is None:
        return "The dataset has no rows, so each prediction is scored on its own subgoals."
    others = ", ".join(f"{count:,} {name}" for name, count in counts.items() if count and name != "matched")
    note = f"Matched {counts['matched']:,} of {targets.size:,} {targets.split} rows {matching.how}"
    return f"{note} ({others})." if others else f"{note}."
