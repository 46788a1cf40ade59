"""Several runs as one sequence."""

import logging
from collections.abc import Iterable, Sequence
from dataclasses import replace
from functools import cached_property
from typing import TYPE_CHECKING, overload

import pandas as pd

from maze_explorer.errors import MazeExplorerError
from maze_explorer.reports.charts import baseline_curves, curve_groups, success_curves
from maze_explorer.reports.tables import ResultTable, dataset_titles
from maze_explorer.runs.logs.names import free_name, run_name
from maze_explorer.runs.logs.search import order
from maze_explorer.runs.results import BEST, LAST, SUCCESS, results_of
from maze_explorer.runs.run import COVERAGE, Run
from maze_explorer.runs.series import Series, series_of
from maze_explorer.validation import one_of

if TYPE_CHECKING:
    from matplotlib.axes import Axes


class RunSet(Sequence[Run]):
    """Ordered by model and step, with names that differ. `runs["ilm step 400"]` finds one by its name.

    `problems` has a message for each log that could not be scored.
    """

    def __init__(self, runs: Iterable[Run], problems: Iterable[str] = ()) -> None:
        self.problems = tuple(problems)
        named: dict[str, Run] = {}
        for run in sorted(
            runs, key=lambda run: order(run_name(run.model, None, run.seed, run.split), run.step)
        ):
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
        """Every run's table, with its `labels` in front."""
        tables = [
            run.table.rename(columns=own_labels(run, self.labels)).assign(
                **{name: getattr(run, name) for name in self.labels}
            )
            for run in self
        ]
        numbers = {name: "Int64" for name in ("step", "seed") if name in self.labels}
        table = pd.concat([each.astype(numbers) for each in tables], ignore_index=True)
        return table[[*self.labels, *table.columns.drop(self.labels)]]

    @cached_property
    def labels(self) -> list[str]:
        """What tells the runs apart."""
        differing = (name for name in ("seed", "split") if len({getattr(run, name) for run in self}) > 1)
        return ["model", *differing, "step"]

    @cached_property
    def summary(self) -> pd.DataFrame:
        """A row for each run. `low` and `high` are the ends of its 95% interval."""
        rows = [
            {"name": run.name, "model": run.model, "seed": run.seed, "split": run.split, "step": run.step}
            | {"dataset": title, "rows": len(run)}
            | {"successes": run.successes, "success_rate": run.success_rate}
            | {"low": run.interval[0], "high": run.interval[1], "warnings": len(run.warnings)}
            | {rate.name: rate.share for rate in run.side_rates}
            | {COVERAGE: run.figures.get(COVERAGE)}
            for run, title in zip(self, dataset_titles(self), strict=True)
        ]
        return pd.DataFrame(rows).astype({"step": "Int64", "seed": "Int64"})

    def results(self, metric: str = SUCCESS, select: str = BEST) -> pd.DataFrame:
        """For each model and dataset, the mean over seeds on test, at each seed's best step on validation."""
        table = self.result_table(metric, select)
        for text in dict.fromkeys(text for each in table.results for text in each.warnings):
            logging.getLogger("maze_explorer").warning("%s", text)
        return pd.DataFrame(table.records).astype({"std": float})

    def by_dataset(self, form: str = "markdown", metric: str = SUCCESS, select: str = LAST) -> str:
        """`results` as a table of models by datasets, in csv, markdown or latex."""
        return self.result_table(metric, select).written(form)

    def result_table(self, metric: str, select: str | None) -> ResultTable:
        """Unless `select` says, the step is chosen on validation if there are logs of that and of test."""
        select = select or (BEST if {run.split for run in self} >= {"validation", "test"} else LAST)
        return ResultTable(results_of(self.series, metric, select, self.problems), metric, select)

    def plot_curves(self, ax: "Axes | None" = None, *, split: str | None = None) -> "Axes":
        """Success by step, with a curve for each model. `split` is test, if that has curves."""
        from maze_explorer.drawing.figures import draw_curves

        charts = {each[0].split: each for each in curve_groups(self.series)}
        if len(charts) < len(curve_groups(self.series)) or not charts:
            problem = (
                "are on several datasets; score each apart" if charts else "have no model with two steps"
            )
            raise MazeExplorerError(f"These runs {problem}.")
        usual = "test" if "test" in charts else next(iter(charts))
        own = charts[one_of("split", split, [*map(str, charts)]) if split else usual]
        return draw_curves([*success_curves(own, self.series), *baseline_curves(own)], own[0].split, ax)

    def __repr__(self) -> str:
        return "\n".join([*map(repr, self), *(f"Not scored: {problem}" for problem in self.problems)])


def own_labels(run: Run, labels: Sequence[str]) -> dict[str, str]:
    """New names for the user's fields that are called as the labels of a run are."""
    renamed = {}
    for label in set(labels) & set(run.own_fields):
        renamed[label] = f"own_{label}"
        while renamed[label] in run.table:
            renamed[label] = f"own_{renamed[label]}"
    return renamed
