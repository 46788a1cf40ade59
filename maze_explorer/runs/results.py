"""What a paper reports: for each model and dataset, one test run of each seed."""

import statistics
from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

from maze_explorer.errors import SettingsError
from maze_explorer.runs.logs.names import run_name
from maze_explorer.runs.run import Run
from maze_explorer.runs.series import Series, dataset_key
from maze_explorer.validation import one_of

SUCCESS = "success"
SELECTIONS = BEST, LAST = ("best", "last")
_OR_LAST = "Select last to take each seed's last checkpoint"


@dataclass(frozen=True)
class Result:
    model: str
    runs: tuple[Run, ...]
    """One for each seed."""
    warnings: tuple[str, ...]
    """Of those runs, and of how they were chosen."""

    def values(self, metric: str) -> list[float]:
        return [measured(run, metric) for run in self.runs]

    def mean(self, metric: str) -> float:
        return statistics.fmean(self.values(metric))

    def std(self, metric: str) -> float | None:
        """The sample's, which one seed lacks."""
        return statistics.stdev(self.values(metric)) if len(self.runs) > 1 else None

    def has(self, metric: str) -> bool:
        return metric == SUCCESS or all(metric in run.figures for run in self.runs)


def measured(run: Run, metric: str) -> float:
    if metric != SUCCESS and metric not in run.figures:
        known = ", ".join([SUCCESS, *run.figures])
        raise SettingsError("metric", f"{run.name} has no {metric!r}; use one of {known}")
    return run.success_rate if metric == SUCCESS else run.figures[metric]


def results_of(series: Sequence[Series], metric: str, select: str, problems: Sequence[str]) -> list[Result]:
    """A log that could not be scored may be any model's best."""
    one_of("select", select, SELECTIONS)
    models: dict[tuple[str, object], list[Series]] = {}
    for each in series:
        models.setdefault((each.model, dataset_key(each.runs[0])), []).append(each)
    unread = tuple(f"Not scored: {each}" for each in problems)
    results = (_result(own, metric, select) for own in models.values())
    return [replace(each, warnings=each.warnings + unread) for each in results]


def _result(series: Sequence[Series], metric: str, select: str) -> Result:
    model, seeds = series[0].model, list(dict.fromkeys(each.seed for each in series))
    if None in seeds and len(seeds) > 1:
        stray = next(each.runs[0] for each in series if each.seed is None)
        problem = f"some runs of {model} name a seed, and {stray.file or stray.name} does not"
        raise SettingsError("name", f"{problem}; put it into a folder such as seed=0")
    splits = [each.split for each in series]
    reported = "test" if select == BEST or "test" in splits else splits[0]
    runs, warnings = [], []
    for seed in seeds:
        name, own = run_name(model, None, seed), [each for each in series if each.seed == seed]
        tests = _by_step(own, reported)
        if select == BEST:
            if not (validations := _by_step(own, "validation")):
                problem = f"{name} has no validation logs, and the best step is never chosen on test"
                raise SettingsError("select", f"{problem}. {_OR_LAST}")
            best = max(validations.values(), key=lambda run: measured(run, metric))
            if best.step not in tests:
                at = "without a step" if best.step is None else f"at step {best.step}"
                problem = f"{name} is best on validation {at}, and has no test log {at}"
                raise SettingsError("select", f"{problem}. {_OR_LAST}")
            warnings += [f"{best.name}, which chose the step: {text}" for text in best.warnings]
            run = tests[best.step]
        elif tests:
            run = [*tests.values()][-1]
        else:
            raise SettingsError("select", f"{name} has no {reported} log, and other seeds of {model} have")
        measured(run, metric)
        runs.append(run)
        warnings += [f"{run.name}: {note.sentence()}" for note in run.remarks if note.is_caveat]
    if len(forms := {run.asked.get("shown_as") for run in runs} - {None}) > 1:
        problem = f"the seeds of {model} were shown the maze as {' and '.join(sorted(map(str, forms)))}"
        raise SettingsError("name", f"{problem}; give each form its own model's name")
    if select == LAST and len({run.step for run in runs}) > 1:
        warnings.append(f"The seeds of {model} end at different steps, so some may be unfinished.")
    return Result(model, tuple(runs), tuple(warnings))


def _by_step(series: Sequence[Series], split: str | None) -> dict[int | None, Run]:
    """In order. A log without a step is the final model's."""
    runs = [run for each in series if each.split == split for run in each.runs]
    runs.sort(key=lambda run: (run.step is None, run.step or 0))
    for one, other in pairwise(runs):
        if one.step == other.step:
            both = f"{one.file or one.name} and {other.file or other.name}"
            problem = f"{both} have the same model, seed, split and step"
            raise SettingsError("name", f"{problem}; give each its model's name, or score only one")
    return {run.step: run for run in runs}
