"""A run's twins, taken two at a time."""

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

import pandas as pd

from maze_explorer.exits.dataset.catalogue import ExitsCatalogue
from maze_explorer.exits.instance import ExitInstance, twin_of
from maze_explorer.exits.judge.verdict import ReplyVerdict
from maze_explorer.exits.twins import twin_index
from maze_explorer.outputs.note import Note, warning
from maze_explorer.runs.run import Run

BOTH_RIGHT = "pairs with both right"


class Twin(NamedTuple):
    """`line` and `verdict` are None if the run has no reply to it."""

    instance: ExitInstance
    line: int | None = None
    verdict: ReplyVerdict | None = None


def both_right(scored: pd.DataFrame) -> pd.Series:
    """For each pair with a reply to each twin. With several samples, it is the chance that one of each is."""
    rates = _rates(scored)
    return rates.prod()[rates.size() == 2]


def pair_notes(scored: pd.DataFrame) -> Iterator[Note]:
    sizes = _rates(scored).size()
    if halves := int((sizes != 2).sum()):
        yield warning(
            "half_pairs",
            f"{halves:,} of {len(sizes):,} pairs have a reply to one twin only. "
            f"The share of {BOTH_RIGHT} leaves them out.",
        )


def twin_in(run: Run[ReplyVerdict], position: int, instance: ExitInstance | None) -> Twin | None:
    """The other twin of the instance at a position. Of several samples, the n-th goes with the n-th."""
    if instance is None or instance.pair_id is None:
        return None
    rows, catalogue, split = run.table["row"], ExitsCatalogue(run.dataset), str(run.split)
    row = int(rows.iloc[position])
    twin = twin_of(instance, row, catalogue.size(split), partial(catalogue.instance, split))
    if twin is None:
        return None
    own, others = (rows.index[(rows == each).fillna(False)].tolist() for each in (row, twin_index(row)))
    if not others:
        return Twin(twin)
    other = others[own.index(position) % len(others)]
    return Twin(twin, int(run.table["line"].iloc[other]), run[other])


def _rates(scored: pd.DataFrame) -> "pd.api.typing.SeriesGroupBy":
    """Each twin's share of right replies, by pair."""
    return scored.groupby(["pair_id", "instance_id"])["success"].mean().groupby(level="pair_id")
