"""Which rows of a run could be copied from a training path."""

from dataclasses import replace

import numpy as np
import pandas as pd

from maze_explorer.errors import DataError
from maze_explorer.outputs.note import Note
from maze_explorer.planning.dataset.training import TRAIN_LOOKUP, training_index
from maze_explorer.planning.judge.ragged import Ragged
from maze_explorer.processes.workers import Progress
from maze_explorer.runs.run import Rate, Run

IN_TRAIN, NOT_IN_TRAIN = "in_train", "not_in_train"
TITLE, CONDITION = "On a training path", "a training path through their subgoals"
_REPORT_EVERY = 2000


def unknown(rows: int) -> pd.arrays.BooleanArray:
    """The column until the training split has been searched."""
    return pd.arrays.BooleanArray(np.zeros(rows, bool), np.ones(rows, bool))


def with_train_lookup(subgoals: Ragged, run: Run, progress: Progress) -> Run:
    try:
        index = training_index(run.dataset, progress)
    except DataError as error:
        note = Note("no_lookup", f"The training paths were not searched, so {IN_TRAIN} is unknown. {error}")
        return replace(run, remarks=(*run.remarks, note))
    column = np.zeros(len(subgoals), bool)
    for done, goals in enumerate(subgoals.tuples()):
        if done % _REPORT_EVERY == 0:
            progress(done, len(column))
        column[done] = index.holder(goals) is not None
    novel = run.solved[~column & (subgoals.lengths > 0)]
    rates = [Rate(NOT_IN_TRAIN, "on no training path", int(novel.sum()), len(novel))] * bool(len(novel))
    return replace(
        run,
        side_rates=(*run.side_rates, *rates),
        table=run.table.assign(**{IN_TRAIN: pd.arrays.BooleanArray(column, subgoals.lengths == 0)}),
        figures={
            **run.figures,
            **{each.name: each.share for each in rates},
            TRAIN_LOOKUP: float(column.mean()),
        },
        baselines=(*run.baselines, TRAIN_LOOKUP),
    )
