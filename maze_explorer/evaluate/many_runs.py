"""Scoring many logs at once: files, folders of checkpoints, and runs by name."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import closing
from dataclasses import replace
from functools import lru_cache, partial
from os import PathLike
from pathlib import Path
from typing import Any, NamedTuple

from maze_explorer.datasets.text import Stamp, stamp_of
from maze_explorer.errors import DataError, MazeExplorerError, SettingsError
from maze_explorer.evaluate.logs import Leads, Scoring, outcome_of, score_log, score_logs
from maze_explorer.evaluate.one_run import Shards, score_outputs
from maze_explorer.evaluate.task_guess import shows_a_task
from maze_explorer.outputs.files import first_rows
from maze_explorer.outputs.match import BY_LINE
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import Progress, no_progress, stage
from maze_explorer.reports.run_set import RunSet
from maze_explorer.runs.logs.names import SUFFIX, UNNAMED_MODEL, run_name, without_seed
from maze_explorer.runs.logs.search import Log, Search, find_logs
from maze_explorer.runs.run import Run
from maze_explorer.validation import is_folder, user_path


class _Work(NamedTuple):
    places: Sequence[str]
    score: Callable[[Progress], Scoring]
    """It gives an outcome for each place, and reports on the one under way."""


def search(
    paths: Sequence[Path], within: Path | None = None, dataset: Any = None, given: Reading | None = None
) -> Search:
    """With a dataset, files that are the shards of one run are one log."""

    def are_shards(files: tuple[Path, ...]) -> bool:
        parts = (files[:2], files) if dataset is not None else ()
        return bool(parts) and all(
            _answer_different_rows(each, tuple(map(stamp_of, each)), dataset, given) for each in parts
        )

    return find_logs(paths, lambda path: _holds_outputs(path, stamp_of(path)), within, are_shards)


@lru_cache(maxsize=256)
def _answer_different_rows(
    files: tuple[Path, ...], _: tuple[Stamp, ...], dataset: Any, given: Reading | None
) -> bool:
    """A distributed sampler evens its shards out with a few rows twice."""
    try:
        run = score_outputs(Shards(files), dataset, given or Reading(), is_one_of_many=True)
    except MazeExplorerError:
        return False
    shards = run.table.get("shard", run.table["line"] * 0).groupby(run.question_keys).nunique()
    return run.reading.match != BY_LINE and (shards > 1).sum() < min(len(files), len(shards) / 4)


@lru_cache(maxsize=2**14)
def _holds_outputs(path: Path, _: Stamp) -> bool:
    try:
        return shows_a_task(first_rows(path))
    except MazeExplorerError:
        return False


def problem_of(place: object, error: Exception, explain: Callable[[Any], str]) -> str:
    """A message that starts with the file."""
    is_placed = isinstance(error, DataError) and error.source == str(place)
    return explain(error) if is_placed else f"{place}: {explain(error)}"


def score_many(
    given: Any,
    dataset: Any,
    options: Reading,
    progress: Progress = no_progress,
    explain: Callable[[MazeExplorerError], str] = str,
) -> RunSet:
    """`dataset` may be None if all are runs already. If nothing can be scored, that is an error."""
    errors: list[tuple[object, MazeExplorerError]] = []
    by_name = given.items() if isinstance(given, Mapping) else [(None, given)]
    work = [each for name, value in by_name for each in _work(name, value, dataset, options, errors)]
    runs, finished, count = [], 0, sum(len(each.places) for each in work)

    def report(done: int, total: int) -> None:
        overall(100 * finished + 100 * done // max(total, 1), 100 * count)

    overall = stage(progress, 0, 100)
    for places, score in work:
        with closing(score(report)) as outcomes:
            for place, outcome in zip(places, outcomes, strict=True):
                if isinstance(outcome, Run):
                    outcome = outcome_of(outcome.completed, stage(report, 100, 100))
                runs.append(outcome) if isinstance(outcome, Run) else errors.append((place, outcome))
                finished += 1
    if not runs:
        if not errors:
            raise SettingsError("predictions", "give at least one file, folder or run")
        if len({str(each) for _, each in errors}) == 1:
            raise errors[0][1]
        raise MazeExplorerError(f"None of the logs can be scored. {problem_of(*errors[0], explain)}")
    progress(100, 100)
    return RunSet(runs, sorted(problem_of(place, error, explain) for place, error in errors))


def _work(
    name: Any, value: Any, dataset: Any, options: Reading, errors: list[tuple[object, Any]]
) -> Iterator[_Work]:
    # A glob gives its paths only once.
    value = list(value) if isinstance(value, Iterator) else value
    parts = _parts(value)
    if name is None and parts is None:
        raise SettingsError("predictions", "use paths or runs, or a dict of each model's outputs by its name")
    if dataset is None and not (parts is not None and all(isinstance(part, Run) for part in parts)):
        raise SettingsError("dataset", "give the dataset to score the outputs on")
    if parts is None:
        yield _Work([str(name)], partial(_alone, partial(score_outputs, value, dataset, options, str(name))))
        return
    found = search(
        [user_path("predictions", part) for part in parts if not isinstance(part, Run)],
        None,
        dataset,
        options,
    )
    errors += [(error.source, error) for error in found.problems]
    has_models = len({log.model for log in found.logs}) > 1
    has_splits = len({log.split for log in found.logs}) > 1
    own, own_seed = without_seed(str(name))
    own = own or UNNAMED_MODEL
    logs = []
    for log in reversed(found.logs):
        if name is not None:
            model = f"{own}/{log.model}" if has_models else own
            seed = log.seed if own_seed is None else own_seed
            title = run_name(model, log.step, seed, log.split if has_splits else None)
            log = replace(
                log, name=title if len(found.logs) > 1 else str(name), model=model, seed=seed, series=(model,)
            )
        logs.append(log)
    yield _Work([str(log.path) for log in logs], partial(_together, logs, dataset, options))
    for run in (part for part in parts if isinstance(part, Run)):
        if name is not None:
            seed = run.seed if own_seed is None else own_seed
            title = run_name(own, run.step, seed) if len(parts) > 1 else str(name)
            run = replace(run, name=title, model=own, seed=seed, series=(own,))
        yield _Work([run.name], partial(_alone, partial(lambda scored, _: scored, run)))


def _alone(score: Callable[[Progress], Run], progress: Progress) -> Scoring:
    yield outcome_of(score, progress)


def _together(logs: Sequence[Log], dataset: Any, given: Reading, progress: Progress) -> Scoring:
    leads: Leads = {}
    return score_logs(
        logs, dataset, given, leads, lambda log: outcome_of(score_log, log, dataset, given, leads, progress)
    )


def _parts(value: Any) -> list[Any] | None:
    """The paths and runs in it. None for outputs in memory, which may be texts too."""
    if isinstance(value, str | PathLike | Run):
        return [value]
    if not isinstance(value, list | tuple | RunSet):
        return None
    items = [run for item in value for run in (item if isinstance(item, RunSet) else [item])]
    if not all(isinstance(item, str | PathLike | Run) for item in items):
        return None
    texts = [item for item in items if isinstance(item, str)]
    return items if not texts or any(map(_is_path, texts)) else None


def _is_path(text: str) -> bool:
    return bool(SUFFIX.search(text)) or (bool(text) and is_folder(user_path("predictions", text)))
