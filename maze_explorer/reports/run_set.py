"""Several runs as one sequence."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import overload

import pandas as pd

from maze_explorer.reports.tables import dataset_titles, models_by_datasets
from maze_explorer.runs.logs.names import free_name
from maze_explorer.runs.logs.search import order
from maze_explorer.runs.run import COVERAGE, Run
from maze_explorer.runs.series import Series, series_of

LABELS = ("model", "step")


class RunSet(Sequence[Run]):
    """Ordered by model and step, with names that differ. `runs["ilm step 400"]` finds one by its name.

    `problems` has a message for each log that could not be scored.
    """

    def __init__(self, runs: Iterable[Run], problems: Iterable[str] = ()) -> None:
        self.problems = tuple(problems)
        named: dict[str, Run] = {}
        for run in sorted(runs, key=lambda run: order(run.model, run.step)):
            name = free_name(run.name, named)
            named[name] = replace(run, name=name)
        for series in series_of(named.values()):
            for run in series.runs:
                before = series.before(run)
                remarks = (*run.remarks, *(note for note in series.caveats(run) if note not in run.remarks))
                named[run.name] = replace(run, previous=before and named[before.name], remarks=remarks)
        self._runs = list(named.values())

    def __len__(self) -> int:
        return len(self._runs)

    @overload
    def __getitem__(self, which: int | str) -> Run: ...
    @overload
    def __getitem__(self, which: slice) -> list[Run]: ...
    def __getitem__(self, which: int | str | slice) -> Run | list[Run]:
        return {run.name: run for run in self}[which] if isinstance(which, str) else self._runs[which]

    @cached_property
    def series(self) -> list[Series]:
        return series_of(self)

    @cached_property
    def table(self) -> pd.DataFrame:
        """Every run's table, with its `model` and `step` in front."""
        tables = [
            run.table.rename(columns=own_labels(run)).assign(model=run.model, step=run.step) for run in self
        ]
        table = pd.concat([each.astype({"step": "Int64"}) for each in tables], ignore_index=True)
        return table[[*LABELS, *table.columns.drop(list(LABELS))]]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each run. `low` and `high` are the ends of its 95% interval."""
        rows = [
            {"name": run.name, "model": run.model, "step": run.step, "dataset": title, "rows": len(run)}
            | {"successes": run.successes, "success_rate": run.success_rate}
            | {"low": run.interval[0], "high": run.interval[1], "warnings": len(run.warnings)}
            | {rate.name: rate.share for rate in run.side_rates}
            | {COVERAGE: run.figures.get(COVERAGE)}
            for run, title in zip(self, dataset_titles(self), strict=True)
        ]
        return pd.DataFrame(rows).astype({"step": "Int64"})

    def by_dataset(self, form: str = "markdown") -> str:
        """Each model's last checkpoint on each dataset, as csv, markdown or latex."""
        return models_by_datasets(
            [series.runs[-1] for series in self.series if _is_latest(series, self)], form
        )

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self), *(f"Not scored: {problem}" for problem in self.problems)])


def _is_latest(series: Series, runs: RunSet) -> bool:
    """A log without a step, beside the same model's checkpoints, is the final one."""
    last = series.runs[-1]
    same = (
        run
        for run in runs
        if (run.series, run.split) == (last.series, last.split) and run.dataset == last.dataset
    )
    return last.step is None or all(run.step is not None for run in same)


def own_labels(run: Run) -> dict[str, str]:
    """New names for the user's fields that are called as the labels of a run are."""
    renamed = {}
    for label in set(LABELS) & set(run.own_fields):
        renamed[label] = f"own_{label}"
        while renamed[label] in run.table:
            renamed[label] = f"own_{renamed[label]}"
    return renamed
