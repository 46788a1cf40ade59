"""The rows that predictions are scored against: a dataset's split, or the one that settings would give."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import islice

import numpy as np

from maze_explorer.datasets import SPLITS
from maze_explorer.errors import SettingsError
from maze_explorer.planning.dataset.opening import PlanningDataset, Split
from maze_explorer.planning.example import Example
from maze_explorer.planning.sampling.stream import MAX_BROWSED_ROWS, iter_examples, row_stream
from maze_explorer.planning.scoring.ragged import Integers
from maze_explorer.planning.settings import PlanningSettings
from maze_explorer.processes.workers import Progress, no_progress
from maze_explorer.validation import one_of

Reference = PlanningDataset | PlanningSettings

_REPORT_EVERY = 2000


@dataclass(frozen=True)
class Targets:
    """`subgoals` has each row's, or those of the first rows only where `size` is larger."""

    split: str | None
    size: int
    subgoals: Sequence[tuple[int, ...]]
    example: Callable[[int], Example]

    def __len__(self) -> int:
        return len(self.subgoals)

    @cached_property
    def rows(self) -> dict[tuple[int, ...], int]:
        """The first row that has these subgoals."""
        return {subgoals: row for row, subgoals in reversed(list(enumerate(self.subgoals)))}

    @cached_property
    def ends(self) -> tuple[Integers, Integers]:
        firsts, lasts = (np.array([own[end] for own in self.subgoals], np.int64) for end in (0, -1))
        return firsts, lasts


def split_names(reference: Reference) -> list[str]:
    if isinstance(reference, PlanningSettings):
        return [split for split, size in reference.split_sizes.items() if size]
    return list(reference.splits)


def choose_split(reference: Reference, split: str | None) -> str | None:
    """None where there are no rows at all, as with a bare maze.json."""
    names = split_names(reference)
    if split is not None:
        one_of("split", split, SPLITS)
    if not names:
        return None
    if split is None and len(names) == 1:
        return names[0]
    if (split or "test") not in names:
        if isinstance(reference, PlanningDataset) and not reference.needs_rows:
            return None
        raise SettingsError("split", f"the dataset has no {split or 'test'} rows; use {' or '.join(names)}")
    return split or "test"


def load_targets(
    reference: Reference, split: str | None, most: int, progress: Progress = no_progress
) -> Targets:
    """At most `most` rows are read or generated."""
    if split is None:
        return Targets(None, 0, (), ().__getitem__)
    if isinstance(reference, PlanningSettings):
        return _generated(reference, split, min(most, MAX_BROWSED_ROWS), progress)
    rows = reference.splits[split]
    subgoals = list(islice(_subgoals(rows, progress), most))
    return Targets(split, len(subgoals) if len(subgoals) < most else len(rows), subgoals, rows.__getitem__)


def _generated(settings: PlanningSettings, split: str, most: int, progress: Progress) -> Targets:
    size = settings.split_sizes[split]
    subgoals: list[tuple[int, ...]] = []
    try:
        for example in islice(iter_examples(settings, split), most):
            if len(subgoals) % _REPORT_EVERY == 0:
                progress(len(subgoals), min(size, most))
            subgoals.append(example.subgoals)
    except SettingsError:
        # The maze cannot fill the split. The explorer shows the rows that exist, so those are scored.
        subgoals = [example.subgoals for example in row_stream(settings, split).head(min(size, most))]
        size = len(subgoals)
    return Targets(split, size, subgoals, lambda row: row_stream(settings, split).row(row))


def _subgoals(split: Split, progress: Progress) -> Iterator[tuple[int, ...]]:
    """Checks the subgoals alone: to build every example would take longer than scoring."""
    cells, size = frozenset(range(split.maze.size)), len(split)
    for count, (line, row) in enumerate(split.file):
        if count % _REPORT_EVERY == 0:
            progress(count, size)
        own = row.get("subgoals") if isinstance(row, dict) else None
        if isinstance(own, list) and set(map(type, own)) == {int} and cells.issuperset(own):
            yield tuple(own)
        else:
            yield split.parse(line, row).subgoals
