"""Which rows of a run could be copied from a training path."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import replace

import numpy as np
import pandas as pd

from maze_explorer.errors import DataError
from maze_explorer.outputs.note import Note
from maze_explorer.planning.dataset.opening import PlanningDataset
from maze_explorer.planning.dataset.training import TRAIN_LOOKUP, training_index, training_mazes
from maze_explorer.planning.judge.ragged import Ragged
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.run import Rate, Run

IN_TRAIN, NOT_IN_TRAIN = "in_train", "not_in_train"
OF_PATHS = "On a training path", "a training path through their subgoals"
OF_MAZES = "Its maze is in train", "a maze from the training split"
_REPORT_EVERY = 2000


def unknown(rows: int) -> pd.arrays.BooleanArray:
    """The column until the training split has been searched."""
    return pd.arrays.BooleanArray(np.zeros(rows, bool), np.ones(rows, bool))


def with_train_lookup(
    subgoals: Ragged, digests: Callable[[], Iterable[str]], run: Run, progress: Progress
) -> Run:
    """Where each row has its own maze, `digests` gives those, and it is they that training may have shown."""
    has_many = run.dataset.has_many_mazes
    try:
        column = np.array([*_in_train(subgoals, digests, run.dataset, progress)])
    except DataError as error:
        note = Note("no_lookup", f"The training split was not searched, so {IN_TRAIN} is unknown. {error}")
        return replace(run, remarks=(*run.remarks, note))
    novel = run.solved[~column & (subgoals.lengths > 0)]
    title, is_telling = f"on no training {'maze' if has_many else 'path'}", bool(column.any()) or not has_many
    rates = [Rate(NOT_IN_TRAIN, title, int(novel.sum()), len(novel))] * bool(len(novel) and is_telling)
    return replace(
        run,
        side_rates=(*run.side_rates, *rates),
        table=run.table.assign(**{IN_TRAIN: pd.arrays.BooleanArray(column, subgoals.lengths == 0)}),
        figures={
            **run.figures,
            **{each.name: each.share for each in rates},
            TRAIN_LOOKUP: float(column.mean()),
        },
        baselines=(*run.baselines, *[TRAIN_LOOKUP] * (not has_many)),
    )


def _in_train(
    subgoals: Ragged, digests: Callable[[], Iterable[str]], dataset: PlanningDataset, progress: Progress
) -> Iterator[bool]:
    if dataset.has_many_mazes:
        yield from map(training_mazes(dataset.splits["train"], progress).__contains__, digests())
        return
    index = training_index(dataset, progress)
    for done, goals in enumerate(subgoals.tuples()):
        if done % _REPORT_EVERY == 0:
            progress(done, len(subgoals))
        yield index.holder(goals) is not None
