"""Scoring logs one after another, with a second process once that pays."""

import io
import pickle
import time
from collections import Counter
from collections.abc import Callable, Generator, Sequence
from dataclasses import replace
from functools import lru_cache, partial
from typing import Any

import cloudpickle

from maze_explorer.errors import MazeExplorerError
from maze_explorer.evaluate.one_run import Lead, Shards, score_outputs
from maze_explorer.outputs.note import OTHER_DATASET, UNTELLING, warning
from maze_explorer.outputs.reading import Reading
from maze_explorer.processes.workers import AssistedPool, Progress, no_progress, usable_cores
from maze_explorer.runs.logs.search import Log
from maze_explorer.runs.run import Run

Leads = dict[tuple[str, ...], Lead]
Outcome = Run | MazeExplorerError
Scoring = Generator[Outcome, None, None]

_WORTH_A_WORKER = 2.0
"""Seconds of work that are left. A worker takes about one to start."""
_latest: list[Outcome] = []
"""In a worker, it keeps the dataset's rows loaded for the next log."""


def score_log(log: Log, dataset: Any, given: Reading, leads: Leads, progress: Progress = no_progress) -> Run:
    """`leads` keeps the first telling log of each series, which should be its last checkpoint.

    The split that a path names counts, unless the user gave both the file and another split.
    """
    if log.split and not (log.was_named and given.split):
        given = replace(given, split=log.split)
    lead = leads.get(log.series)
    lead = None if lead and lead.file == log.path else lead
    run = score_outputs(
        Shards(log.shards), dataset, given, log.name, progress, is_one_of_many=True, lead=lead
    )
    if log.is_lone_shard and run.counts["missing"]:
        text = "This is named as a shard, but joins no others. For that, ids must count over the whole split."
        run = replace(run, remarks=(warning("lone_shard", text), *run.remarks))
    codes = {note.code for note in run.remarks}
    if lead is None and codes.isdisjoint(UNTELLING):
        leads[log.series] = Lead(log.path, run.reading, codes.isdisjoint(OTHER_DATASET))
    return replace(run, model=log.model, step=log.step, seed=log.seed, series=log.series)


def outcome_of(score: Callable[..., Run], *arguments: Any) -> Outcome:
    try:
        return score(*arguments)
    except MazeExplorerError as error:
        return error


def score_logs(
    logs: Sequence[Log],
    dataset: Any,
    given: Reading,
    leads: Leads,
    here: Callable[[Log], Outcome],
    is_known: Callable[[Log], bool] = lambda _: False,
) -> Scoring:
    """In their order. `here` scores one in this process, and gets all those that it has scored before."""
    # The user's function and a dataset's downloads stay in this process.
    may_share = not (given.parse or getattr(getattr(dataset, "store", None), "address", None))
    done, spent = 0, 0.0
    while done < len(logs) and not (may_share and spent * (len(logs) - done) > _WORTH_A_WORKER * done):
        started = time.perf_counter()
        outcome = here(logs[done])
        done, spent = done + 1, spent + time.perf_counter() - started
        yield outcome
    if len(logs) - done < 2 or usable_cores() < 2:
        yield from map(here, logs[done:])
        return
    lengths = Counter(log.series for log in logs)

    def stays(log: Log) -> bool:
        return is_known(log) or (log.series not in leads and lengths[log.series] > 1)

    elsewhere = partial(_score_elsewhere, cloudpickle.dumps(dataset), given)
    tasks = ((log, leads.get(log.series)) for log in logs[done:])
    with AssistedPool() as pool:
        for result in pool.map(elsewhere, tasks, lambda task: here(task[0]), lambda task: stays(task[0])):
            if isinstance(result, bytes):
                result, found = _Unpickler(result, dataset).load()
                leads.update(found | leads)
            yield result


def _score_elsewhere(packed: bytes, given: Reading, task: tuple[Log, Lead | None]) -> Any:
    (log, lead), dataset, file = task, _unpacked(packed), io.BytesIO()
    leads = {log.series: lead} if lead else {}
    _latest[:] = [outcome_of(score_log, log, dataset, given, leads)]
    _Pickler(file, dataset).dump((_latest[0], leads))
    return file.getvalue()


_unpacked = lru_cache(maxsize=1)(pickle.loads)


class _Pickler(cloudpickle.Pickler):
    """The dataset does not travel back, so all runs share the caller's."""

    def __init__(self, file: io.BytesIO, dataset: Any) -> None:
        super().__init__(file)
        self._dataset = dataset

    def persistent_id(self, value: Any) -> str | None:
        return "dataset" if value is self._dataset else None


class _Unpickler(pickle.Unpickler):
    def __init__(self, packed: bytes, dataset: Any) -> None:
        super().__init__(io.BytesIO(packed))
        self._dataset = dataset

    def persistent_load(self, _: Any) -> Any:
        return self._dataset
