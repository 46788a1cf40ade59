"""Scoring within a training loop."""

import logging
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from typing import Any

import numpy as np

from maze_explorer import api
from maze_explorer.errors import MazeExplorerError, SettingsError
from maze_explorer.evaluate.one_run import check_options, score_outputs
from maze_explorer.evaluate.step_logs import StepLogs, fingerprint, header_of
from maze_explorer.outputs.files import open_records
from maze_explorer.outputs.files.memory import on_host
from maze_explorer.outputs.match import BY_LINE
from maze_explorer.outputs.reading import Reading
from maze_explorer.outputs.record import BLANK, MAX_ROWS
from maze_explorer.runs.run import SOLVED
from maze_explorer.tasks import task_of
from maze_explorer.validation import one_of, user_path, whole_number

_INDEX, _PREDICTION = "index", "prediction"
_POOR_RATE, _FAR_MORE = 0.7, 0.15


class Evaluator:
    """Call it with a model's outputs for a split. Numbers are token ids, unless `reading` says otherwise."""

    def __init__(
        self,
        dataset: "api.Location | api.Dataset | api.Settings",
        split: str = "validation",
        *,
        log_dir: api.Location | None = None,
        overwrite: bool = False,
        reading: Reading | None = None,
        **options: Any,
    ) -> None:
        """`overwrite` deletes an earlier run's logs, from the first step that this one writes."""
        self._dataset = api.open_dataset(dataset) if isinstance(dataset, str | PathLike) else dataset
        task, given = task_of(self._dataset), Reading.of(reading, split=split, **options)
        check_options(given, task)
        if given.parse and log_dir is not None:
            raise SettingsError("parse", "a log cannot hold a function; apply it to the outputs first")
        self._scorer = scorer = task.scorer(self._dataset, MAX_ROWS, False)
        self._size = scorer.size(one_of("split", split, scorer.stated_sizes))
        self.reading = scorer.settled(replace(given, form=None))
        self._judge, self._fingerprint = scorer.batch_judge(self.reading), fingerprint(scorer, split)
        self._logs = (
            None if log_dir is None else StepLogs(user_path("log_dir", log_dir), split, overwrite=overwrite)
        )
        self._calls, self._has_warned = 0, False

    def __call__(self, outputs: Any, *, step: int | None = None, rows: Any = None) -> dict[str, float]:
        """The shares among these outputs. `rows` are their places in the split, unless they answer it all."""
        if self._logs:
            step = whole_number("step", np.asarray(on_host(step)).tolist(), 0, 10**12 - 1)
        outputs = on_host(outputs)
        places: Any
        columns, is_array = None, isinstance(outputs, np.ndarray) and outputs.ndim == 2 and outputs.size > 0
        if is_array and self._judge and outputs.dtype.kind in "iu" and not self.reading.parse:
            values, places = outputs, self._places(rows, len(outputs))
            columns = self._judge(outputs, places)
        if columns is None:
            values = self._values(outputs)
            has_ids = rows is None and all(isinstance(value, dict) for value in values)
            places = None if has_ids else self._places(rows, len(values))
        lines, reading = self._lines(values, places)
        header = header_of(reading, self._fingerprint)
        if columns is None:
            columns, places = self._scored([{**lines[0], **header}, *lines[1:]])
        if self._logs and step is not None:
            self._logs.write(step, lines, places.tolist(), header)
        self._calls += 1
        # It is slow, and a model has to learn something before it can show a misreading.
        if self._calls.bit_count() == 1 and not self._has_warned:
            self._doubt(lines, reading, columns["success"])
        kinds = np.bincount(columns["kind"], minlength=len(self._scorer.kinds)) / len(columns["kind"])
        shares = {name: float(np.mean(columns[name])) for name in self._scorer.measures}
        faults = zip(self._scorer.kinds, kinds.tolist(), strict=True)
        return shares | {f"kind/{kind}": share for kind, share in faults if kind != SOLVED}

    def _values(self, outputs: Any) -> list[Any]:
        source = user_path("outputs", outputs) if isinstance(outputs, str | PathLike) else outputs
        records = open_records(source, self.reading, self._scorer.shape)
        if not (
            values := [
                each.raw if each.problem else each.value for each in records if each.value is not BLANK
            ]
        ):
            raise SettingsError("outputs", "give at least one")
        return values

    def _places(self, rows: Any, count: int) -> np.ndarray:
        split = f"the {self.reading.split} split has {self._size:,} rows"
        if rows is None and count != self._size:
            raise SettingsError(
                "rows", f"there are {count:,} outputs, and {split}. Say which rows they answer"
            )
        rows = slice(None) if rows is None else rows
        places = np.arange(self._size)[rows] if isinstance(rows, slice) else np.asarray(on_host(rows))
        places = np.flatnonzero(places) if places.dtype == bool and places.shape == (self._size,) else places
        if places.shape != (count,) or places.dtype.kind not in "iu":
            raise SettingsError("rows", f"use a whole number for each of the {count:,} outputs")
        if places.min() < 0 or places.max() >= self._size:
            raise SettingsError("rows", f"{split}, so use 0 to {self._size - 1:,}")
        return places.astype(np.intp)

    def _lines(self, values: Any, places: np.ndarray | None) -> tuple[list[Any], Reading]:
        """As a log holds them, and how that is read."""
        if places is None:
            return values, self.reading
        are_records = all(isinstance(value, dict) for value in values)
        lines = [
            {**value, _INDEX: row} if are_records else {_INDEX: row, _PREDICTION: value}
            for value, row in zip(values, places.tolist(), strict=True)
        ]
        field = self.reading.field if are_records else _PREDICTION
        return lines, replace(self.reading, field=field, match=_INDEX, first_id=0, id_part=1)

    def _scored(self, lines: list[Any]) -> tuple[Mapping[str, np.ndarray], np.ndarray]:
        """Also each line's row."""
        run = score_outputs(lines, self._dataset, Reading(parse=self.reading.parse))
        if run.reading.match == BY_LINE:
            self._places(None, len(lines))
        if strays := run.counts["unmatched"]:
            raise SettingsError("outputs", f"{strays:,} of them match no {run.split} row. Give their rows")
        table = run.table
        columns = {name: table[name].to_numpy(float) for name in self._scorer.measures}
        rows = table.groupby("line")["row"].first().reindex(range(1, len(lines) + 1), fill_value=-1)
        return columns | {"kind": table["kind"].cat.codes.to_numpy()}, rows.to_numpy(int)

    def _doubt(self, lines: list[Any], reading: Reading, success: np.ndarray) -> None:
        """Warns if `score`, left to find the reading itself, would get far more."""
        if success.mean() >= _POOR_RATE:
            return
        layout = {name: getattr(reading, name) for name in ("split", "field", "match", "first_id", "parse")}
        with suppress(MazeExplorerError):
            run = score_outputs(lines, self._dataset, Reading(**layout))
            texts = [note.sentence() for note in run.remarks if note.is_warning and note.remedy]
            if run.success_rate > success.mean() + _FAR_MORE:
                found = replace(run.reading, **dict.fromkeys(layout))
                texts = [f"As read, {success.mean():.0%} succeed, and {run.success_rate:.0%} with {found!r}."]
            for text in texts[:1]:
                self._has_warned = True
                logging.getLogger("maze_explorer").warning("%s", text)
