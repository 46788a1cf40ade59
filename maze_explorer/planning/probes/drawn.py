"""Probes whose rows are drawn anew by the dataset's rules. None has the ends of a training row."""

from collections.abc import Callable
from dataclasses import dataclass, fields
from random import Random
from typing import Any

from maze_explorer.errors import DataError, SettingsError
from maze_explorer.maze.grid import Maze
from maze_explorer.planning.dataset.opening import PlanningDataset
from maze_explorer.planning.dataset.training import training_index
from maze_explorer.planning.example import Example
from maze_explorer.planning.sampling import endless_rows
from maze_explorer.planning.settings import WHOLE_NUMBER_RANGES, PlanningSettings
from maze_explorer.processes.workers import Progress
from maze_explorer.randomness import MAX_SEED

MORE_SUBGOALS = 4
"""How far beyond the training rows the counts go."""
_MOST_DRAWS = 600_000
_FIRST_LOOK = 20_000


@dataclass(frozen=True, kw_only=True)
class _OnMaze(PlanningSettings):
    """Another seed gives other rows, but would give another maze too."""

    given: Maze

    @property
    def maze(self) -> Maze:
        return self.given


def novel_rows(dataset: PlanningDataset, count: int, rng: Random, progress: Progress) -> list[Example]:
    settings = _rules(dataset, rng)
    index = training_index(dataset, lambda *_: progress(0, count))
    taken = index.end_pairs

    def is_novel(row: Example) -> bool:
        return _ends(row) not in taken and index.holder(row.subgoals) is None

    return _kept(settings, is_novel, count, "lie on no training path", progress)


def rows_with_more_subgoals(
    dataset: PlanningDataset, count: int, rng: Random, progress: Progress
) -> list[Example]:
    most, taken = _rules(dataset, rng).tier_config.max_subgoals, set()
    for row in dataset.splits.get("train", ()):
        progress(0, count)
        most = max(most, len(row.subgoals))
        taken.add(_ends(row))
    limit = min(WHOLE_NUMBER_RANGES["max_subgoals"][1], dataset.max_path_length, len(dataset.maze.free_cells))
    if most >= limit:
        raise SettingsError("kind", f"the dataset has up to {most} subgoals, and a row cannot have more")
    settings = _rules(dataset, rng, min_subgoals=most + 1, max_subgoals=min(most + MORE_SUBGOALS, limit))
    what = f"have more than {most} subgoals within {dataset.max_path_length:,} cells"
    return _kept(settings, lambda row: _ends(row) not in taken, count, what, progress)


def _rules(dataset: PlanningDataset, rng: Random, **changes: Any) -> PlanningSettings:
    if dataset.settings is None:
        raise DataError(
            dataset.store.path, "records no settings that give its maze, so no more rows can be drawn"
        )
    given = {each.name: getattr(dataset.settings, each.name) for each in fields(dataset.settings)}
    values: dict[str, Any] = {**given, "seed": rng.randrange(MAX_SEED), **changes}
    return _OnMaze(**values, given=dataset.maze)


def _ends(row: Example) -> frozenset[int]:
    return frozenset((row.path[0], row.path[-1]))


def _kept(
    settings: PlanningSettings, keeps: Callable[[Example], bool], count: int, what: str, progress: Progress
) -> list[Example]:
    rows: list[Example] = []
    for drawn, row in enumerate(endless_rows(settings), 1):
        if keeps(row):
            rows.append(row)
        if len(rows) == count:
            return rows
        if drawn % 100 == 0:
            progress(len(rows), count)
        if drawn == _MOST_DRAWS or (drawn == _FIRST_LOOK and count * drawn > (len(rows) + 1) * _MOST_DRAWS):
            found = f"of {drawn:,} rows drawn, only {len(rows):,} {what} and have new ends"
            break
    else:
        found = f"only {len(rows):,} rows can be drawn that {what} and have new ends"
    if not rows:
        raise SettingsError("kind", f"{found}; choose another kind")
    raise SettingsError("num_rows", f"{found}; use {len(rows):,}")
